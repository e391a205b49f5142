package lane

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// An arrival is a jump forwards, by its index in the allocated code, and the registers as it leaves them.
type arrival struct {
	label string
	jump  int
	bank  bank
}

// span allocates the instructions from one up to another.
func (a *allocator) span(from, to int) {
	for at := from; at < to; at++ {
		in := a.source[at]
		a.forget(&a.now, before(at))
		if end, isTop := a.uses.loopEnds[at]; isTop {
			a.loop(at, end)
			at = end - 1
		} else if in.label != "" {
			a.meet(at)
		} else if label, jumps := in.target(); jumps {
			a.arrivals = append(a.arrivals, arrival{label, len(a.code), a.now})
			a.code = append(a.code, in)
		} else {
			a.instruction(at)
		}
	}
}

// loop allocates a loop, whose last instruction jumps to its top. It starts with the registers as a trial of it ends.
func (a *allocator) loop(top, end int) {
	outside, code, start := *a, a.code, a.now
	// turn starts afresh, and returns what the loop reads from the spill area.
	turn := func() []reg.ID {
		*a = outside
		a.code, a.arrivals, a.touched = code, slices.Clone(a.arrivals), [len(bank{})]bool{}
		a.conform(a.now, start)
		a.code, a.now, a.fetches = append(a.code, a.source[top]), start, nil
		a.goals = append(a.goals, start)
		a.span(top+1, end-1)
		a.forget(&a.now, before(top))
		return a.fetches
	}
	turn()
	start = a.now
	const mostTrials = 3
	for trial := 1; ; trial++ {
		fetches := turn()
		next := a.now
		if a.fill(&next, fetches, top, end); next == start || trial == mostTrials {
			break
		}
		start = next
	}
	a.conform(a.now, start)
	a.closeLoop(a.source[end-1], a.source[end].label)
	a.goals, a.fetches = outside.goals, slices.Concat(outside.fetches, a.fetches)
	for i, touched := range outside.touched {
		a.touched[i] = a.touched[i] || touched
	}
}

// fill puts the values that a loop reads most often from the spill area into the cells that it has no use for.
func (a *allocator) fill(b *bank, fetches []reg.ID, top, end int) {
	counts := map[reg.ID]int{}
	for _, id := range fetches {
		counts[id]++
	}
	wanted := slices.Compact(slices.SortedFunc(slices.Values(fetches), func(p, q reg.ID) int {
		return cmp.Or(counts[q]-counts[p], cmp.Compare(p, q))
	}))
	for _, id := range wanted {
		for i, c := range b {
			idle := !a.touched[i] && (c.value == 0 || !a.uses.within(c.value, top, end))
			if idle && c.suits(id) && b.find(id) < 0 && a.uses.alive(id, before(top)) {
				b[i].value, b[i].dirty = id, false
			}
		}
	}
}

// closeLoop jumps back to the top. If the loop ends with a test, one conditional jump does for both.
func (a *allocator) closeLoop(back instruction, end string) {
	last := len(a.code) - 1
	if label, _ := a.code[last].target(); label == end && a.code[last].opposite != nil {
		a.code[last] = instruction{forms: []form{{a.code[last].opposite, back.forms[0].operands}}}
		a.now, a.arrivals = a.arrivals[len(a.arrivals)-1].bank, a.arrivals[:len(a.arrivals)-1]
		return
	}
	a.code = append(a.code, back)
}

// meet makes the paths to a label agree. The first is changed least, since it may be the one that skips a rare branch.
func (a *allocator) meet(at int) {
	label := a.source[at].label
	var paths []arrival
	a.arrivals = slices.DeleteFunc(a.arrivals, func(path arrival) bool {
		if path.label == label {
			paths = append(paths, path)
		}
		return path.label == label
	})
	if !a.code[len(a.code)-1].leaves {
		paths = append(paths, arrival{jump: -1, bank: a.now})
	}
	a.now = paths[0].bank
	a.forget(&a.now, before(at))
	for _, path := range paths[1:] {
		for i, c := range a.now {
			if other := path.bank.find(c.value); c.value != 0 && other >= 0 {
				a.now[i].dirty = c.dirty || path.bank[other].dirty
			} else if !c.dirty {
				a.now.clear(i)
			}
		}
	}
	for _, path := range slices.Backward(paths) {
		a.forget(&path.bank, before(at))
		first := len(a.code)
		if a.conform(path.bank, a.now); path.jump >= 0 && len(a.code) > first {
			stub, jump := fmt.Sprint(label, "_", path.jump), &a.code[path.jump]
			jump.forms = []form{use(jump.forms[0].how, operand.LabelRef(stub))}
			a.put(use(x86.JMP, operand.LabelRef(label)))
			a.stubs, a.code = slices.Concat(a.stubs, []instruction{{label: stub}}, a.code[first:]), a.code[:first]
		}
	}
	a.code = append(a.code, a.source[at])
}

// conform moves values from where they are to where they are expected. That leaves the flags alone.
func (a *allocator) conform(from, to bank) {
	for i, c := range from {
		if goal := to.find(c.value); c.value != 0 && (goal < 0 || !to[goal].dirty) {
			if a.save(&from[i]); goal < 0 {
				from.clear(i)
			}
		}
	}
	for {
		misplaced, ready := -1, -1
		for i, c := range from {
			if c.value != 0 && c.value != to[i].value {
				if misplaced = i; from[to.find(c.value)].value == 0 {
					ready = i
				}
			}
		}
		if misplaced < 0 {
			break
		}
		// If none is ready they form a ring, and one steps aside.
		i, goal := misplaced, slices.IndexFunc(from[:], func(c cell) bool { return c.value == 0 && c.suits(from[misplaced].value) })
		if ready >= 0 {
			i, goal = ready, to.find(from[ready].value)
		}
		if goal < 0 {
			a.save(&from[i])
		} else {
			a.transfer(from[i].value, from[i].real, from[goal].real)
			from[goal].value, from[goal].dirty = from[i].value, from[i].dirty
		}
		from.clear(i)
	}
	for i, c := range to {
		if c.value != 0 && from[i].value == 0 {
			a.transfer(c.value, a.fetch(c.value), c.real)
		}
	}
}
