package lane

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An allocator replaces virtual registers by real ones, in one pass over the code. When none is free, the value that
// is needed last makes way (Belady's rule), and goes to the spill area. Where paths meet, moves make them agree.
type allocator struct {
	*routine
	source []instruction
	uses   *uses
	now    bank
	// goals are what the loops round this point started with, and arrivals the jumps to labels that are still ahead.
	goals    []bank
	arrivals []arrival
	// stubs come after the routine's end.
	stubs []instruction
	// slots lists the values that have a place in the spill area.
	slots []reg.ID
	// fetches lists a value each time that it is read from there.
	fetches []reg.ID
	// touched tells which cells the innermost loop has given out.
	touched [len(bank{})]bool
}

func (r *routine) allocate() {
	r.settleFusions()
	r.coalesce()
	a := &allocator{routine: r, source: r.code, uses: r.findUses()}
	for i, real := range r.available() {
		a.now[i].real = real
	}
	r.code = nil
	a.span(0, len(a.source))
	r.code, r.spilled = append(r.code, a.stubs...), len(a.slots)*r.vectorBytes()
}

// available lists the real registers. Go's stack and frame pointers, R15 and the spill base are left out.
func (r *routine) available() (all []reg.Register) {
	add := func(kind reg.Kind, index reg.Index) {
		all = append(all, reg.LookupPhysical(kind, index, r.whole(kind)))
	}
	for _, index := range []reg.Index{0, 1, 2, 3, 6, 7, 8, 9, 10, 11, 12, 14} {
		add(reg.KindGP, index)
	}
	for index := range reg.Index(7) {
		add(reg.KindOpmask, index+1)
	}
	for index := range reg.Index(2 * r.target.lanes) {
		add(reg.KindVector, index)
	}
	return all
}

// A cell is a real register, and the value in it or 0. It is dirty if the spill area may not hold the same.
type cell struct {
	real  reg.Register
	value reg.ID
	dirty bool
}

func (c cell) suits(id reg.ID) bool { return c.real != nil && c.real.Kind() == id.Kind() }

// A bank is all the real registers.
type bank [12 + 7 + 32]cell

// find returns the index of a value's cell, or −1.
func (b *bank) find(id reg.ID) int {
	for i := range b {
		if b[i].value == id {
			return i
		}
	}
	return -1
}

func (b *bank) clear(i int) { b[i].value, b[i].dirty = 0, false }

// forget drops the values that are dead at a point.
func (a *allocator) forget(b *bank, point int) {
	for i := range b {
		if b[i].value != 0 && !a.uses.alive(b[i].value, point) {
			b.clear(i)
		}
	}
}

func (a *allocator) slot(id reg.ID) operand.Mem {
	if !slices.Contains(a.slots, id) {
		a.slots = append(a.slots, id)
	}
	return spillSlot(firstSpill + slices.Index(a.slots, id)*a.vectorBytes())
}

func (a *allocator) put(f form) { a.code = append(a.code, instruction{forms: []form{f}}) }

func (a *allocator) transfer(id reg.ID, from, to operand.Op) { a.put(use(movers[id.Kind()], from, to)) }

func (a *allocator) save(c *cell) {
	if c.dirty {
		a.transfer(c.value, c.real, a.slot(c.value))
		c.dirty = false
	}
}

// goal returns the cell in which the nearest meeting of paths expects a value, or −1.
func (a *allocator) goal(id reg.ID) int {
	for _, b := range slices.Backward(a.goals) {
		if i := b.find(id); i >= 0 {
			return i
		}
	}
	for _, arrival := range slices.Backward(a.arrivals) {
		if i := arrival.bank.find(id); i >= 0 {
			return i
		}
	}
	return -1
}

// remoteness tells how little it costs to take a value's register away at an instruction.
func (a *allocator) remoteness(c cell, at int) int {
	// A value that need not be stored is mostly read as an operand, for nothing.
	const cleanBias = 3
	if c.dirty {
		return a.uses.distance(c.value, at)
	}
	return cleanBias * a.uses.distance(c.value, at)
}

// vacancy returns the best cell for a value, among those that hold none of some others.
func (a *allocator) vacancy(id reg.ID, at int, kept []reg.ID) (best int) {
	const free = 1 << 40
	goal, bestScore := a.goal(id), -1
	for i, c := range a.now {
		score := free
		switch {
		case !c.suits(id) || slices.Contains(kept, c.value):
			continue
		case c.value != 0:
			score = a.remoteness(c, at)
		case i == goal:
			return i
		case len(a.goals) == 0 || a.goals[len(a.goals)-1][i].value == 0:
			score++
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// occupy gives a cell to a value.
func (a *allocator) occupy(i int, id reg.ID) {
	a.save(&a.now[i])
	a.now[i].value, a.touched[i] = id, true
}

func (a *allocator) fetch(id reg.ID) operand.Mem {
	a.fetches = append(a.fetches, id)
	return a.slot(id)
}

// instruction gives registers to one that is no label.
func (a *allocator) instruction(at int) {
	in, reads, writes := a.source[at], a.uses.reads[at], a.uses.writes[at]
	if in.isMove {
		a.copy(at, reads[0], writes[0])
		return
	}
	f, inMemory := a.withSlotOperand(at)
	for _, id := range reads {
		if id != inMemory && a.now.find(id) < 0 {
			i := a.vacancy(id, at, reads)
			a.occupy(i, id)
			a.transfer(id, a.fetch(id), a.now[i].real)
		}
	}
	operands := a.now
	a.forget(&a.now, after(at))
	for _, id := range writes {
		i := operands.find(id)
		if i < 0 {
			i = a.vacancy(id, at+1, writes)
			a.occupy(i, id)
		}
		a.now[i].value, a.now[i].dirty = id, true
	}
	a.put(f.renamed(func(v reg.Register) reg.Register {
		if !v.ID().IsVirtual() {
			return v
		}
		i := operands.find(v.ID())
		if i < 0 {
			i = a.now.find(v.ID())
		}
		return reg.LookupPhysical(v.Kind(), a.now[i].real.ID().Index(), reg.Spec(v.Mask()))
	}))
}

// copy does a move, by no instruction if it can.
func (a *allocator) copy(at int, from, to reg.ID) {
	source := a.now.find(from)
	if source < 0 {
		i := a.vacancy(to, at+1, nil)
		a.occupy(i, to)
		a.transfer(to, a.fetch(from), a.now[i].real)
		a.now[i].dirty = true
		return
	}
	a.forget(&a.now, after(at))
	i := a.vacancy(to, at+1, nil)
	if a.now[source].value == 0 && i != a.goal(to) {
		i = source
	}
	if c := a.now[i]; c.value != 0 && a.remoteness(c, at+1) < a.uses.distance(to, at+1) {
		a.transfer(to, a.now[source].real, a.slot(to))
		return
	}
	if a.occupy(i, to); i != source {
		a.transfer(to, a.now[source].real, a.now[i].real)
	}
	a.now[i].dirty = true
}

// withSlotOperand returns a form of an instruction, and the value if any that this reads straight from the spill area.
func (a *allocator) withSlotOperand(at int) (chosen form, inMemory reg.ID) {
	chosen, farthest := a.source[at].forms[0], -1
	for _, choice := range a.uses.memoryChoices(at) {
		id := choice.form.operands[choice.operand].(reg.Register).ID()
		if distance := a.uses.distance(id, at+1); a.now.find(id) < 0 && distance > farthest {
			chosen, inMemory, farthest = form{choice.form.how, slices.Clone(choice.form.operands)}, id, distance
			chosen.operands[choice.operand] = a.fetch(id)
		}
	}
	return chosen, inMemory
}
