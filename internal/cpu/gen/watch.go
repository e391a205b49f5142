package main

import (
	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

// watch ends those orbits of a mask that have fallen into a cycle or reached the limit, and returns their mask.
// Their z is not an offset, and is normal unless e is 0.
func (o orbits) watch(mask lane.Value, z wide) (ended lane.Value) {
	mask = mask.MaskFor(lane.Int32)
	n, savedAt := o.get("N"), o.get("SavedAt")
	back := z.m.distance(o.variable("SavedX", "SavedY").number).Less(o.rule("Tolerance"))
	// An orbit in a slow passage hardly moves from one step to the next, but it does over a sixth of its life.
	cycle := mask.And(savedAt.Mul(1.2).LessEqual(n)).And(back)
	if o.variant != direct {
		cycle = z.e.Equal(o.get("SavedE")).And(cycle)
	}
	inside, searching := o.Var(cycle), o.Var(mask.AndNot(cycle))
	if o.variant == detailed {
		o.when("Periodic", func() { o.watchPeriod(mask, inside, searching) })
	}
	undecided := searching.AndNot(n.Less(o.rule("LastStep")))
	o.save(searching.And(savedAt.Mul(1.5).Less(n)), z)
	o.settle(inside.Value, undecided)
	return inside.Or(undecided)
}

func (o orbits) save(mask lane.Value, z wide) {
	o.variable("SavedX", "SavedY").setWhere(mask, z.m.value())
	o.column("SavedAt").SetWhere(mask, o.get("N"))
	if o.variant != direct {
		o.column("SavedE").SetWhere(mask, z.e)
	}
}

// unsaved is a point that no orbit comes back to.
func (j job) unsaved() wide { return wide{point(j.real(layout.Far), j.real(layout.Far)), j.integer(0)} }

// measuring returns the mask of the orbits whose period is being measured.
func (o orbits) measuring() lane.Value { return o.get("MeasureUntil").Greater(0) }

// watchPeriod keeps an orbit that has come back going for twice as long again, while its period is measured.
func (o orbits) watchPeriod(mask lane.Value, inside, searching lane.Var) {
	n, until := o.get("N"), o.column("MeasureUntil")
	measuring := mask.And(o.measuring())
	found := inside.AndNot(measuring)
	inside.Set(measuring.AndNot(n.Less(until)))
	searching.Set(searching.AndNot(measuring))
	until.SetWhere(found, n.Sub(o.get("SavedAt")).MulAdd(2, n.Add(2)))
	o.save(found, o.unsaved())
}

// observe notes the point z, which the orbits of a mask are about to step from, after so many steps.
func (o orbits) observe(mask lane.Value, z wide, n func() lane.Value) {
	if o.variant != detailed {
		return
	}
	z.m = z.m.value()
	o.when("Texture", func() { o.addTexture(mask, z.plain()) })
	o.when("Periodic", func() {
		measuring := mask.And(o.measuring())
		o.If(measuring.Any(), func() { o.measure(measuring, z, n()) })
	})
}

// addTexture is the twin of deep.Texture.
func (o orbits) addTexture(mask lane.Value, z number) {
	z, mask = point(z.x.To(lane.Float32), z.y.To(lane.Float32)), mask.MaskFor(lane.Float32)
	size := z.norm().Add(0x1p-60)
	rate, fading := o.Var(o.Const(lane.Float32, deep.TextureRate)), size.Greater(16)
	o.If(fading.And(mask).Any(), func() {
		fade := size.Log2().MulSub(0.1, 0.4).Max(0).Min(1)
		rate.SetWhere(fading, fade.Polynomial(deep.TextureRate, 0, -3*deep.TextureRate, 2*deep.TextureRate))
	})
	one := o.Const(lane.Float32, 1)
	twice := z.squared().scaled(one.Div(size))
	// 1/(1 + 64·miss²), where miss = (size − 1)/(size + 1). Far out, only the rate matters.
	near := size.Min(farNorm)
	above, below := near.Add(1).Mul(near.Add(1)), near.Sub(1)
	targets := []lane.Value{twice.x.MulAdd(twice.y, 0.5), above.Div(below.Mul(64).MulAdd(below, above))}
	for i, name := range []string{"Stripe", "Trap"} {
		average := o.column(name)
		average.SetWhere(mask, targets[i].Sub(average).MulAdd(rate, average))
	}
}

// measure takes a cycle's period for the time between two visits to its point nearest 0, where its points are
// furthest apart.
func (o orbits) measure(mask lane.Value, z wide, n lane.Value) {
	saved, period := o.variable("SavedX", "SavedY"), o.column("Period")
	here := wide{z.m, z.e.Sub(o.get("SavedE")).Min(40)}.plain()
	back := mask.And(here.distance(saved.number).LessEqual(saved.extent().Mul(1.0 / 128)))
	period.SetWhere(period.Equal(0).And(back), n.Sub(o.get("SavedAt")).To(lane.Int32))

	nearer := mask.AndNot(back).And(here.norm().Less(saved.norm()))
	o.save(nearer, z.normal())
	o.column("SavedAt").SetWhere(nearer, n)
	period.SetWhere(nearer, 0)
}
