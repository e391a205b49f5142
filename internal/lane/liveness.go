package lane

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// points is a set of moments in a routine: there is one before and one after each instruction.
type points []uint64

func before(instruction int) int { return 2 * instruction }
func after(instruction int) int  { return 2*instruction + 1 }

func (p points) has(point int) bool { return p[point/64]>>(point%64)&1 != 0 }
func (p points) add(point int)      { p[point/64] |= 1 << (point % 64) }

func (p points) meets(q points) bool {
	for i, word := range p {
		if word&q[i] != 0 {
			return true
		}
	}
	return false
}

func (p points) include(q points) {
	for i, word := range q {
		p[i] |= word
	}
}

func (p points) count() (n int) {
	for _, word := range p {
		n += bits.OnesCount64(word)
	}
	return n
}

// A life tells when a virtual register holds something, and estimates how often it is used.
type life struct {
	points points
	weight float64
}

// effects lists the virtual registers that an instruction reads and writes.
func (r *routine) effects(in instruction) (reads, writes []reg.ID) {
	virtuals := func(registers ...reg.Register) (ids []reg.ID) {
		for _, v := range registers {
			if v != nil && v.ID().IsVirtual() {
				ids = append(ids, v.ID())
			}
		}
		return ids
	}
	switch {
	case in.label != "":
		return nil, nil
	case in.fused != nil:
		for _, o := range in.forms[0].operands {
			reads = append(reads, o.(reg.Register).ID())
		}
		return reads[:3:3], reads[3:]
	}
	built := r.mustBuild(in.forms[0])
	// Avo would have x xor x read nothing.
	built.CancellingInputs = false
	return virtuals(built.InputRegisters()...), virtuals(append(built.OutputRegisters(), in.spoils)...)
}

// predecessors lists the instructions that can run just before each one.
func (r *routine) predecessors() [][]int {
	labels := map[operand.LabelRef]int{}
	for i, in := range r.code {
		labels[operand.LabelRef(in.label)] = i
	}
	from := make([][]int, len(r.code)+1)
	for i, in := range r.code {
		if in.label == "" && len(in.forms[0].operands) == 1 {
			if to, jumps := in.forms[0].operands[0].(operand.LabelRef); jumps {
				from[labels[to]] = append(from[labels[to]], i)
				if !r.mustBuild(in.forms[0]).IsConditional {
					continue
				}
			}
		}
		from[i+1] = append(from[i+1], i)
	}
	return from
}

// lives follows each read backwards to the writes that can reach it.
func (r *routine) lives() map[reg.ID]*life {
	const turnsPerLoop, writeCost = 8, 2
	lives, from := map[reg.ID]*life{}, r.predecessors()
	reads, writes := make([][]reg.ID, len(r.code)), make([][]reg.ID, len(r.code))
	for i, in := range r.code {
		reads[i], writes[i] = r.effects(in)
		for _, id := range slices.Concat(reads[i], writes[i]) {
			if lives[id] == nil {
				lives[id] = &life{points: make(points, len(r.code)/32+1)}
			}
			lives[id].weight += math.Pow(turnsPerLoop, float64(in.depth))
		}
		// A read from memory is nearly free, but a write makes the next read wait.
		for _, id := range writes[i] {
			lives[id].weight += writeCost * math.Pow(turnsPerLoop, float64(in.depth))
		}
	}
	var reach func(id reg.ID, alive points, i int)
	reach = func(id reg.ID, alive points, i int) {
		if alive.has(before(i)) {
			return
		}
		alive.add(before(i))
		for _, earlier := range from[i] {
			alive.add(after(earlier))
			if !slices.Contains(writes[earlier], id) {
				reach(id, alive, earlier)
			}
		}
	}
	for i := range r.code {
		for _, id := range reads[i] {
			reach(id, lives[id].points, i)
		}
		for _, id := range writes[i] {
			lives[id].points.add(after(i))
		}
	}
	return lives
}
