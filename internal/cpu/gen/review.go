package main

import (
	"math"
	"slices"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/lane"
)

func reviewKernels() []lane.Definition {
	return slices.Concat(
		inBothTypes("Recall", "starts the reviews of the orbits of Ended, whose counts are in Results.", lean, recall),
		inBothTypes("Step", "takes plain steps with each orbit of a review's Stepping.", again, stepAgain),
	)
}

func recall(j job) {
	ended := j.queue("Ended")
	j.variant = again
	j.Each(ended.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) {
		mark := func(which int, column string) lane.Value {
			return ended.Field("Marks").At(which).Field(column).From(at).Load()
		}
		count, newer := j.args.Field("Results").Field("Counts").From(at).Load(), mark(0, "N")
		escaped, inside := count.Less(device.Undecided), count.Greater(device.Undecided)
		// This is the step at which the orbit was first far.
		last := j.rule("PerLog2Power").To(lane.Float64).MulAdd(math.Log2(math.Log(layout.Far)), count).Floor()
		late := escaped.And(newer.Add(deep.TextureMemory).Greater(last))
		given := map[string]lane.Value{
			"Counts": count, "Period": inside.Select(newer.Neg().Max(0), 0).To(lane.Int32),
			// Twice round is enough for a cycle, whose nearest point may come last.
			"N": escaped.Select(late.Select(mark(1, "N"), newer).Sub(last), newer.MulAdd(-2, -2)),
		}
		for _, column := range stateColumns[1:] {
			given[column] = late.Select(mark(1, column), mark(0, column))
		}
		for _, column := range []string{"Index", "OffsetX", "OffsetY"} {
			given[column] = ended.Field(column).From(at).Load()
		}
		wanted := j.Var(j.integer(0))
		j.when("Texture", func() { wanted.SetWhere(escaped, int(device.Texture)) })
		j.when("Periodic", func() { wanted.SetWhere(inside, int(device.Period)) })
		given["Wanted"] = wanted.Value

		o := j.orbitsOf(given)
		going, plain := present.And(o.unfinished()), given["E"].Equal(layout.Plain)
		o.sendAny("Ended", present.AndNot(going))
		o.sendAny("Stepping", going.And(plain))
		o.sendAny("Leaping", going.AndNot(plain))
	})
}

func (o orbits) wants(channel device.Channels) lane.Value { return o.get("Wanted").Equal(int(channel)) }

// remembers returns the mask of the orbits whose textures take in the point at step n.
func (o orbits) remembers(n lane.Value) lane.Value {
	return o.wants(device.Texture).AndNot(n.Less(-deep.TextureMemory))
}

// unfinished returns the mask of the orbits whose review goes on.
func (o orbits) unfinished() lane.Value { return o.get("Wanted").Greater(0).And(o.get("N").Less(0)) }

// A visit is a point z that orbits are about to step from, after so many steps. Those that are following a reference
// have more digits than z shows.
type visit struct {
	z         wide
	steps     func() lane.Value
	following bool
}

// observe notes a point of the orbits of a mask.
func (o orbits) observe(mask lane.Value, at visit) {
	if o.variant != again {
		return
	}
	o.when("Texture", func() {
		remembered := o.remembers(at.steps()).And(mask)
		o.If(remembered.Any(), func() { o.addTexture(remembered, at.z.plain()) })
	})
	o.when("Periodic", func() { o.measure(o.wants(device.Period).And(mask), at) })
}

// measure takes a cycle's period for the time between two visits to its point nearest 0, where its points are
// furthest apart.
func (o orbits) measure(mask lane.Value, at visit) {
	z, saved, period := at.z, o.variable("SavedX", "SavedY"), o.column("Period")
	here := wide{z.m, z.e.Sub(o.get("SavedE")).Min(40)}.plain()
	// Few points get past this test.
	mask = here.norm().LessEqual(saved.norm().Mul(1.125)).MaskFor(lane.Int32).And(mask)
	o.If(mask.Any(), func() {
		n, miss := at.steps(), here.distance(saved.number)
		back := mask.And(miss.LessEqual(saved.extent().Mul(1.0 / 128)))
		period.SetWhere(period.Equal(0).And(back), n.Sub(o.get("SavedAt")).To(lane.Int32))
		if !at.following {
			// An orbit that is all the way back has shown every point of its cycle.
			unit := o.get("SavedE").Sub(z.e).PowerOfTwo(o.kind)
			o.column("Wanted").SetWhere(back.And(miss.Mul(unit).Less(o.rule("Tolerance"))), 0)
		}

		nearer := mask.AndNot(back).And(here.norm().Less(saved.norm()))
		o.save(nearer, z.normal())
		o.column("SavedAt").SetWhere(nearer, n)
		period.SetWhere(nearer, 0)
	})
}

func stepAgain(j job) {
	j.interleave(2)
	j.drain("Stepping", func(o orbits, present lane.Value) {
		o.holdWatched()
		z, c, near := o.z(), o.affine("C"), j.rule("NearNorm")
		// A pass is short, so it can count in the number type.
		const mostSteps = 2 * stepsPerStride * strides
		first := o.get("N").Max(-2 * mostSteps).To(j.kind)
		n := j.Var(first)
		steps := func() lane.Value { return o.get("N").Add(n.Sub(first).To(lane.Float64)) }
		run := func(channel device.Channels, until int, observe func(moving lane.Value)) {
			moving := j.Var(o.wants(channel).And(present).MaskFor(j.kind))
			j.Repeat(mostSteps, func() {
				norm := z.norm()
				moving.Set(near.LessEqual(norm).And(norm.Less(farNorm).And(n.Less(until).And(moving))))
				if channel == device.Period {
					moving.Set(moving.And(o.wants(channel)))
				}
				j.BreakIf(moving.None())
				observe(moving.Value)
				// The step must round as it did the first time, or a chaotic orbit would go another way.
				next := newVariable(z.number, 0)
				j.eachForm(z, c, func(shape layout.Shape, z variable, c number) { next.set(j.formula.step(shape, z.number, c)) })
				z.setWhere(moving.Value, next.number)
				n.SetWhere(moving.Value, n.Add(1))
			})
		}
		j.when("Texture", func() {
			run(device.Texture, -deep.TextureMemory, func(lane.Value) {})
			run(device.Texture, 0, func(moving lane.Value) { o.addTexture(moving, z.number) })
		})
		j.when("Periodic", func() {
			run(device.Period, 0, func(moving lane.Value) { o.measure(moving, visit{wide{z.number, j.integer(0)}, steps, false}) })
		})

		o.column("N").Set(steps())
		going, leaping := present.And(o.unfinished()).And(z.norm().Less(farNorm)), z.norm().Less(near)
		o.sendAny("Ended", present.AndNot(going))
		o.sendAny("Leaping", going.And(leaping))
		o.sendAny("Stepping", going.AndNot(leaping))
	})
}
