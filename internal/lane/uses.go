package lane

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"
)

// uses tells where a routine's instructions need their virtual registers.
type uses struct {
	routine       *routine
	code          []instruction
	reads, writes [][]reg.ID
	lives         map[reg.ID]points
	// readers lists the instructions that read each value, in order.
	readers map[reg.ID][]int
	// loopEnds leads from the label at the top of a loop to that after it, and loops from each instruction to the top
	// of the innermost loop round it, or to −1. A loop's top counts as outside it.
	loopEnds map[int]int
	loops    []int
	choices  map[int][]memoryChoice
}

func (r *routine) findUses() *uses {
	u := &uses{
		routine: r, code: r.code, lives: r.lives(), loops: slices.Repeat([]int{-1}, len(r.code)+1),
		readers: map[reg.ID][]int{}, loopEnds: map[int]int{}, choices: map[int][]memoryChoice{},
	}
	labels := map[string]int{}
	for at, in := range r.code {
		reads, writes := r.effects(in)
		u.reads, u.writes, labels[in.label] = append(u.reads, reads), append(u.writes, writes), at
		for _, id := range reads {
			u.readers[id] = append(u.readers[id], at)
		}
	}
	// Outer loops are listed first.
	for _, loop := range r.loops {
		top, end := labels[loop.top], labels[loop.end]
		u.loopEnds[top] = end
		for at := top + 1; at < end; at++ {
			u.loops[at] = top
		}
	}
	return u
}

func (u *uses) alive(id reg.ID, point int) bool { return u.lives[id].has(point) }

// nextReader returns the first instruction from one on that reads a value, or the length of the code.
func (u *uses) nextReader(id reg.ID, from int) int {
	readers := u.readers[id]
	if i, _ := slices.BinarySearch(readers, from); i < len(readers) {
		return readers[i]
	}
	return len(u.code)
}

func (u *uses) within(id reg.ID, from, to int) bool { return u.nextReader(id, from) < to }

// distance estimates how many instructions run, from one on, before a value is read.
func (u *uses) distance(id reg.ID, at int) int {
	const longLoop = 1 << 12
	next, top := u.nextReader(id, at), u.loops[at]
	switch end := u.loopEnds[top]; {
	case top < 0 || next < end:
		return next - at
	case u.within(id, top, end) && u.alive(id, before(top)):
		return end - at + u.nextReader(id, top) - top
	default:
		return longLoop + u.distance(id, end)
	}
}

// A memoryChoice is a form of an instruction, with the index of an operand that may lie in memory.
type memoryChoice struct {
	form    form
	operand int
}

func (u *uses) memoryChoices(at int) []memoryChoice {
	choices, known := u.choices[at]
	if known {
		return choices
	}
	for _, f := range u.code[at].forms {
		for i, o := range f.operands {
			v, isRegister := o.(reg.Register)
			if !isRegister || slices.Contains(u.writes[at], v.ID()) {
				continue
			}
			direct, elsewhere := form{f.how, slices.Clone(f.operands)}, false
			direct.operands[i] = spillSlot(0)
			direct.renamed(func(other reg.Register) reg.Register {
				elsewhere = elsewhere || other.ID() == v.ID()
				return other
			})
			if _, err := u.routine.build(direct); err == nil && !elsewhere {
				choices = append(choices, memoryChoice{f, i})
			}
		}
	}
	u.choices[at] = choices
	return choices
}
