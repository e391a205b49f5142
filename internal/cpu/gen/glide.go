package main

import (
	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

// A glide is a run of perturbed steps without exponents. Most steps can be taken so, since an offset that is far
// below the reference skips instead. A glide may pause after any step, and that changes nothing for the orbit.
type glide struct {
	follower
	delta variable
	// c is what a step adds to an offset.
	c             number
	moving, taken lane.Var
	age           lane.Counter
}

func (f follower) newGlide(mask lane.Value, delta number) glide {
	c := newVariable(point(f.real(0), f.real(0)), len(delta.tangents))
	f.If(f.args.Field("Julia").IsTrue().Not(), func() {
		offset := f.trueOffset()
		// A c so small is lost in any sum, and might be subnormal.
		offset.e = offset.e.Less(5*layout.LeastExponent(f.bits())/2).Select(deep.None, offset.e)
		c.set(offset.plain())
	})
	return glide{f, newVariable(delta, len(delta.tangents)), c.number, f.Var(mask.MaskFor(f.kind)), f.Var(f.real(0)), f.Counter(0)}
}

// A waypoint is a deep.Glide.
type waypoint struct {
	at        number
	low, high lane.Value
	power     func() number
}

func (f follower) waypoint(index any) waypoint {
	entry := f.table.Field("Glides").At(index).Numbers()
	v := f.LoadAll(entry[:4]...)
	return waypoint{point(v[0], v[1]), v[2], v[3], func() number {
		v := f.LoadAll(entry[2:]...)
		return point(v[2], v[3])
	}}
}

// longestGlide bounds the steps between two looks at an orbit's marks and at the clock.
const longestGlide = 64

// run takes steps from the places that an index gives, until fewer than so many sixteenths of some orbits are moving.
// It ignores the first Low if that is finite and armed is 0.
func (g glide) run(of lane.Scalar, sixteenths int, armed lane.Var, index func() any) {
	if g.variant != lean {
		g.loop(of, sixteenths, armed, index)
		return
	}
	// The loop over higher powers would take the registers that the square needs.
	squaring := g
	squaring.formula.square = true
	g.IfElse(g.formula.Field("Power").Scalar().Equal(2),
		func() { squaring.loop(of, sixteenths, armed, index) }, func() { g.loop(of, sixteenths, armed, index) })
}

func (g glide) loop(of lane.Scalar, sixteenths int, armed lane.Var, index func() any) {
	// The orbits that have stopped run on here, so that no step waits for a test.
	ahead, least := newVariable(g.delta.number, len(g.delta.tangents)), of.Mul(sixteenths)
	g.Loop(func() {
		w, size := g.waypoint(index()), ahead.largerPart()
		g.moving.Set(w.low.Mul(armed).LessEqual(size).And(size.Less(w.high).And(g.moving)))
		g.BreakIf(g.moving.Count().Mul(16).Less(least))
		g.observe(g.moving.Value, visit{wide{w.at.plus(ahead.value()), g.integer(0)}, g.steps, true})
		ahead.set(g.perturbed(ahead.number, w.at, units{
			reference: func() number { return w.at },
			offset:    func(m number) number { return m },
			power:     w.power,
		}).plus(g.c))
		g.delta.setWhere(g.moving.Value, ahead.number)
		g.taken.SetWhere(g.moving.Value, g.taken.Add(1))
		armed.Set(1)
		g.age.Set(g.age.Add(1))
		g.BreakIf(g.age.Equal(longestGlide))
	})
}

// release returns where some orbits are that have glided to a place, and the mask of those that leave the reference.
func (g glide) release(mask, place lane.Value) (z number, leaving lane.Value) {
	w := g.waypoint(place)
	leaving = w.high.LessEqual(g.delta.largerPart()).MaskFor(lane.Int32).And(mask)
	return g.delta.plus(w.at.where(leaving)), leaving
}

func (g glide) steps() lane.Value { return g.get("N").Add(g.taken.To(lane.Float64)) }

// glide takes the orbits of a mask, for which no skip holds, as far as it can. It leaves in the mask those that need
// an exponent.
func (f follower) glide(stepping lane.Var) {
	began := stepping.And(f.get("E").Greater(layout.LeastExponent(f.bits())))
	f.If(began.Any(), func() {
		g, from, end := f.newGlide(began, f.delta().plain()), began.Select(f.get("Place"), 0), f.table.Field("End")
		run := func(index func() any) { g.run(began.Count(), 8, f.Var(f.real(0)), index) }
		// Every lane's place moves on, so that the loads need not wait for the steps.
		apart := func() { run(func() any { return from.Add(g.age).Min(end.Load()) }) }
		if first := from.First(); f.variant == again {
			apart()
		} else {
			// Neighbours are mostly at the same place.
			f.IfElse(began.AndNot(from.Equal(first)).Any(), apart, func() { run(func() any { return first.Add(g.age) }) })
		}

		to := from.Add(g.taken.To(lane.Int32))
		plain, leaving := g.release(began, to)
		z := wide{plain, f.integer(0)}.normal()
		f.z().setWhere(began, z.m)
		f.column("E").SetWhere(began, z.e)
		f.column("N").Set(g.steps())
		f.column("Place").SetWhere(began, leaving.Select(-1, to))
		f.land(leaving, f.z(), z)
		stepping.Set(stepping.AndNot(leaving.Or(g.taken.Greater(0).Or(g.moving))))
	})
}

// pass takes the orbits of Passing through their close passes. They all join the reference at its start, and most
// leave it within a few steps, so this does far less than follow, with the same results.
func pass(j job) {
	j.interleaveIfLean(2)
	j.drain("Passing", func(o orbits, present lane.Value) {
		o.hold("E", "Place")
		o.holdWatched()
		f := follower{leap{orbits: o}, j.args.Field("Skips")}
		o.mark(present, o.plainState)
		from := f.delta().normal()
		// A very close pass needs its exponent.
		began := from.e.Mul(j.formula.Field("Power").Load()).Greater(layout.LeastExponent(j.bits())).And(present)
		ended := o.watch(began, from, o.plainState)
		began = began.AndNot(ended)

		g := f.newGlide(began, f.z().number)
		g.delta.set(j.formula.power(g.delta.number).plus(g.c))
		g.run(present.Count(), 1, j.Var(j.real(1)), func() any { return g.age })
		z, left := g.release(began, g.taken.To(lane.Int32))

		f.z().setWhere(began, z)
		o.column("N").SetWhere(began, g.steps().Add(1))
		near := z.norm().Less(j.rule("NearNorm"))
		o.sendAny("Ended", ended)
		o.sendAny("Stepping", left.AndNot(near))
		rest := present.AndNot(left.Or(ended))
		j.If(rest.Any(), func() {
			z := f.delta().normal()
			f.z().setWhere(rest, z.m)
			o.column("E").Set(z.e)
			o.column("Place").SetWhere(began.And(rest), g.taken.To(lane.Int32))
			o.send("Leaping", rest)
		})
		o.sendAny("Passing", left.And(near))
	})
}
