package main

import (
	"slices"

	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/lane"
)

var textures = [...]string{"Stripe", "Trap"}

// A sample is what a point gives the textures: it moves each average towards its target at the rate.
type sample struct {
	rate    lane.Value
	targets [len(textures)]lane.Value
}

// sample is the twin of deep.Texture. It gives the lanes outside the mask a rate of 0.
func (j job) sample(mask lane.Value, z number) sample {
	mask = mask.MaskFor(lane.Float32)
	z = z.narrow().where(mask)
	yy := z.y.MulAdd(z.y, 0x1p-60)
	size := z.x.MulAdd(z.x, yy)
	rate := j.Var(mask.Select(j.Const(lane.Float32, deep.TextureRate), 0))
	j.If(size.Greater(16).Any(), func() {
		fade := size.Log2().MulSub(0.1, 0.4).Max(0).Min(1)
		rate.Set(fade.Polynomial(1, 0, -3, 2).Mul(rate))
	})
	// The stripe is ½ + 2xy·(x² − y²)/size², and the trap (size + 1)²/((size + 1)² + 64·(size − 1)²).
	// They share one division.
	square := size.Mul(size)
	above := size.MulAdd(2, square).Add(1)
	below := size.NegMulAdd(256, above.Mul(65))
	inverse := j.Const(lane.Float32, 1).Div(square.Mul(below))
	wave := z.x.Add(z.x).Mul(z.y).Mul(z.x.MulSub(z.x, yy))
	return sample{rate.Value, [...]lane.Value{wave.Mul(below).MulAdd(inverse, 0.5), above.Mul(square).Mul(inverse)}}
}

func (o orbits) addTexture(mask lane.Value, z number) {
	s := o.sample(mask, z)
	for i, name := range textures {
		average := o.column(name)
		average.Set(s.targets[i].Sub(average).MulAdd(s.rate, average))
	}
}

// observeHidden takes the textures of the orbits of a mask through the points that a jump hides, as deep.Backstep
// describes. The jump lands at the sum of its Z and two other terms.
func (r record) observeHidden(mask lane.Value, fromC, fromT wide) {
	// Only the orbits that open a Julia set have a Place.
	opening := r.Var(r.Const(lane.Float64, 0))
	v := newVariable(r.wideOffset().in(r.scaleC).narrow(), 0)
	r.when("Julia", func() {
		opening.SetWhere(r.index.Equal(r.get("Place")), 1)
		v.set(r.narrow(0, 0))
	})
	remembered := r.get("N").Add(r.length).Min(0).Add(deep.TextureMemory)
	left := r.Var(mask.And(r.wants(device.Texture)).Select(r.length.Sub(1).Add(opening).Min(remembered).To(lane.Float32), 0))
	r.If(left.Greater(0).Any(), func() {
		unit, zero := r.exponentT.Add(r.scaleT).Max(r.exponentC.Add(r.scaleC)), r.Const(lane.Float32, 0)
		w := newVariable(fromC.in(unit).plus(fromT.in(unit)).narrow(), 0)
		weight, sums, k := r.Var(r.Const(lane.Float32, 1)), [...]lane.Var{r.Var(zero), r.Var(zero)}, r.Counter(0)
		backsteps := r.args.Field("Jumps").Field("Backsteps")
		r.Loop(func() {
			going := left.Greater(0)
			r.BreakIf(going.None())
			back := r.load(r.index, func(index any) []lane.Place {
				numbers := backsteps.At(index).At(k).Numbers()
				return slices.Concat(numbers[:4], numbers[2:])
			})
			at, gain, injection := point(back[0], back[1]), point(back[2], back[3]), point(back[6], back[7])
			m := injection.timesPlus(v.scaled(-1), w.number)
			root, shrink := r.root(gain.times(m).where(going))
			w.set(m.times(shrink))

			s := r.sample(going, at.times(root))
			share := weight.Mul(s.rate)
			for i, sum := range sums {
				sum.Set(share.MulAdd(s.targets[i], sum))
			}
			weight.Set(weight.Sub(share))
			left.Set(left.Sub(1))
			k.Set(k.Add(1))
		})
		for i, name := range textures {
			r.column(name).Set(weight.MulAdd(r.get(name), sums[i]))
		}
	})
}

// root returns s, the principal root of 1 + x for the formula's power p, and p/(1 + s + … + sᵖ⁻¹).
func (j job) root(x number) (s, shrink number) {
	// Most points are so near the reference's that the binomial series will do: s = 1 + shrink·x/p.
	r, unit := j.args.Field("Jumps").Field("PerPower").Load(), j.narrow(1, 0)
	first := r.MulSub(0.5, 0.5)
	inner := x.scaled(first.Mul(r.MulSub(1.0/3, 2.0/3)))
	ratio := newVariable(point(inner.x.Add(first), inner.y).timesPlus(x, unit), 0)
	root := newVariable(x.scaled(r).timesPlus(ratio.number, unit), 0)
	const small, largest = 1.0 / 16, 8
	extent := x.extent()
	large := extent.Less(small).Not()
	j.If(large.Any(), func() {
		// An offset that is out of range can only be one that did not matter.
		s, shrink := j.anyRoot(x.where(extent.Less(largest)).plus(unit))
		root.setWhere(large, s)
		ratio.setWhere(large, shrink)
	})
	return root.number, ratio.number
}

// anyRoot is root for any a = 1 + x.
func (j job) anyRoot(a number) (s, shrink number) {
	unit, power := j.narrow(1, 0), j.formula.Field("Power")
	root, ratio := newVariable(unit, 0), newVariable(unit, 0)
	j.IfElse(power.Scalar().Equal(2), func() {
		size := a.norm().Sqrt()
		// This is twice the root's real part, and kept from 0.
		twice := size.Add(a.x).MulAdd(2, 0x1p-20).Sqrt()
		root.set(point(twice.Mul(0.5), a.y.Div(twice)))
		ratio.set(point(root.x.Add(1), root.y.Neg()).scaled(j.Const(lane.Float32, 2).Div(size.Add(1).Add(twice))))
	}, func() {
		p := power.Load().To(lane.Float32)
		less, more := p.Sub(1), p.Add(1)
		const halleySteps = 3
		j.Repeat(halleySteps, func() {
			raised := j.formula.raised(root.number)
			root.set(root.times(raised.scaled(less).plus(a.scaled(more))).times(raised.scaled(more).plus(a.scaled(less)).inverse()))
		})
		j.Repeat(power.Scalar().Sub(1), func() { ratio.set(ratio.timesPlus(root.number, unit)) })
		ratio.set(ratio.inverse().scaled(p))
	})
	return root.number, ratio.number
}

func (j job) narrow(x, y float64) number {
	return point(j.Const(lane.Float32, x), j.Const(lane.Float32, y))
}
