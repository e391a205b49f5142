package main

import (
	"math"

	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

// A glide is a run of perturbed steps without exponents. Most steps can be taken so, since an offset that is far
// below the reference skips instead.
type glide struct {
	follower
	began lane.Value
	taken lane.Var
}

// leastExponent bounds an offset and its growth in a step, so that their product is well within the type's range.
func (f follower) leastExponent() int {
	if f.kind == lane.Float64 {
		return -300
	}
	return -40
}

// glide takes the orbits of a mask as far as it can, and drops from the mask those that come to a place with skips.
func (f follower) glide(stepping lane.Var) {
	began := stepping.And(f.get("E").Greater(f.leastExponent()))
	f.If(began.Any(), func() {
		g, place := glide{f, began, f.Var(f.real(0))}, began.Select(f.get("Place"), 0)
		// Neighbours are mostly at the same place.
		first := place.First()
		f.IfElse(began.AndNot(place.Equal(first)).None(), func() { g.run(first.Spread(), true) }, func() { g.run(place, false) })
		taken := g.taken.To(lane.Int32)
		f.column("Place").Set(f.get("Place").Add(taken))
		f.column("N").Set(g.steps())
		stepping.Set(stepping.AndNot(f.atSkips().And(taken.Greater(0))))
	})
}

func (g glide) steps() lane.Value { return g.get("N").Add(g.taken.To(lane.Float64)) }

// run glides from some places, which may be all alike.
func (g glide) run(from lane.Value, alike bool) {
	z, end := g.z(), g.table.Field("End").Load()
	derivatives := len(z.tangents)
	delta, c := newVariable(wide{z.number, g.get("E")}.plain(), derivatives), newVariable(point(g.real(0), g.real(0)), derivatives)
	g.If(g.args.Field("Julia").IsTrue().Not(), func() {
		offset := g.trueOffset()
		// A c so small is lost in any sum, and might be subnormal.
		offset.e = offset.e.Less(5*g.leastExponent()/2).Select(deep.None, offset.e)
		c.set(offset.plain())
	})
	load := func(table string, place lane.Value) referencePoint {
		var index any = place
		if alike {
			index = place.First()
		}
		v := g.LoadAll(g.table.Field(table).At(index).Numbers()...)
		return referencePoint{v[0], v[1], v[2], v[3]}
	}
	moving, age := g.Var(g.began.MaskFor(g.kind)), g.Counter(0)
	g.Loop(func() {
		// Every lane's place moves on, so that the loads need not wait for the steps.
		place := from.Add(age.Spread()).Min(end)
		reference := load("Orbit", place)
		size := delta.x.Abs().Max(delta.y.Abs())
		moving.Set(size.Greater(math.Ldexp(1, g.leastExponent())).And(size.Less(g.bound(reference, place, age.Spread()))).And(moving))
		g.BreakIf(moving.None())

		at := reference.plain()
		g.observe(moving.MaskFor(lane.Int32), visit{wide{at.plus(delta.value()), g.integer(0)}, g.steps, true})
		delta.setWhere(moving.Value, g.perturbed(delta.number, at, units{
			reference: func() number { return at },
			offset:    func(m number) number { return m },
			power:     func() number { return load("Powers", place.Min(end.Sub(1))).plain() },
		}).plus(c.number))
		g.taken.SetWhere(moving.Value, g.taken.Add(1))
		age.Set(age.Add(1))
	})
	to := wide{delta.number, g.integer(0)}.normal()
	z.setWhere(g.began, to.m)
	g.column("E").SetWhere(g.began, to.e)
}

// bound returns the size below which an offset glides on from a point of the reference.
func (g glide) bound(reference referencePoint, place, age lane.Value) lane.Value {
	e, floor := reference.exponentX.Max(reference.exponentY), g.leastExponent()
	skippable := place.And(deep.SkipLength - 1).Equal(0).And(age.Greater(0))
	allowed := e.Mul(g.formula.Field("Power").Load().Sub(1)).Greater(floor).AndNot(g.isEnd(place).Or(skippable))
	return allowed.Select(e.Sub(releaseBits), floor).PowerOfTwo(g.kind)
}

func (p referencePoint) plain() number {
	return point(p.x.Mul(p.exponentX.PowerOfTwo(p.x.Kind())), p.y.Mul(p.exponentY.PowerOfTwo(p.y.Kind())))
}
