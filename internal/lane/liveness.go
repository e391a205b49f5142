package lane

import (
	"slices"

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
	labels := map[string]int{}
	for i, in := range r.code {
		labels[in.label] = i
	}
	from := make([][]int, len(r.code)+1)
	for i, in := range r.code {
		if to, jumps := in.target(); jumps {
			from[labels[to]] = append(from[labels[to]], i)
		}
		if !in.leaves {
			from[i+1] = append(from[i+1], i)
		}
	}
	return from
}

// lives returns the points at which each virtual register holds something. It follows each read backwards to the
// writes that can reach it.
func (r *routine) lives() map[reg.ID]points {
	lives, from := map[reg.ID]points{}, r.predecessors()
	reads, writes := make([][]reg.ID, len(r.code)), make([][]reg.ID, len(r.code))
	for i, in := range r.code {
		reads[i], writes[i] = r.effects(in)
		for _, id := range slices.Concat(reads[i], writes[i]) {
			if lives[id] == nil {
				lives[id] = make(points, len(r.code)/32+1)
			}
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
			reach(id, lives[id], i)
		}
		for _, id := range writes[i] {
			lives[id].add(after(i))
		}
	}
	return lives
}
