package main

import (
	"math"

	"cardioid/internal/device"
	"cardioid/internal/lane"
)

// watch ends those orbits of a mask that have fallen into a cycle or reached the limit, and returns their mask.
// Their z is not an offset, and is normal unless e is 0. They are in the given state.
func (o orbits) watch(mask lane.Value, z wide, now func() state) (ended lane.Value) {
	mask = mask.MaskFor(lane.Int32)
	n, savedAt := o.get("N"), o.get("SavedAt")
	back := z.m.distance(o.variable("SavedX", "SavedY").number).Less(o.rule("Tolerance"))
	// An orbit in a slow passage hardly moves from one step to the next, but it does over a sixth of its life.
	cycle := mask.And(savedAt.Mul(1.2).LessEqual(n)).And(back)
	if o.variant != direct {
		cycle = z.e.Equal(o.get("SavedE")).And(cycle)
	}
	searching := mask.AndNot(cycle)
	undecided := searching.AndNot(n.Less(o.rule("LastStep")))
	o.save(searching.And(savedAt.Mul(1.5).Less(n)), z)
	ended = cycle.Or(undecided)
	o.If(ended.Any(), func() {
		o.when("Periodic", func() { o.markCycle(cycle, now()) })
		o.column("N").SetWhere(undecided, device.Undecided)
		o.column("N").SetWhere(cycle, math.Inf(1))
	})
	return ended
}

func (o orbits) save(mask lane.Value, z wide) {
	o.variable("SavedX", "SavedY").setWhere(mask, z.m.value())
	o.column("SavedAt").SetWhere(mask, o.get("N"))
	if o.variant != direct {
		o.column("SavedE").SetWhere(mask, z.e)
	}
}
