package main

import (
	"slices"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/lane"
)

func plainKernels() []lane.Definition {
	const (
		comment = "takes a few plain steps with each orbit of Stepping, and tests each point."
		sprints = "takes many plain steps with each orbit of Sprinting, and tests few points."
	)
	return slices.Concat(
		inBothTypes("Sprint", sprints, direct, sprint),
		inBothTypes("Sprint", sprints, sloped, sprint),
		inBothTypes("Step", comment, direct, step),
		inBothTypes("Step", comment, lean, step),
		inBothTypes("Step", comment, sloped, step),
	)
}

// Orbits are watched for cycles only between two passes through a kernel. So a pass has a number of steps that most
// common periods divide.
const (
	stepsPerPass            = 24
	stepsPerStride, strides = 12, 5
)

// A stepper is a vector of orbits from Stepping. Each is held at a point that is near or far, because such a point
// fails its test again at each step.
type stepper struct {
	orbits
	z     variable
	c     number
	near  lane.Value
	taken lane.Var
}

// passes repeats a pass, which adds up the steps taken and drops orbits from going, while nearly all go on. That
// spares them the way through the queues. It returns the mask of the orbits that watch has ended.
func (o orbits) passes(most any, going lane.Var, pass func(taken lane.Var)) lane.Value {
	o.holdWatched()
	ended, least := o.Var(going.Xor(going).MaskFor(lane.Int32)), going.Count().Mul(7)
	o.Repeat(most, func() {
		o.mark(going.Value, o.plainState)
		taken := o.Var(o.real(0))
		pass(taken)
		o.column("N").Set(o.get("N").Add(taken.To(lane.Float64)))
		o.BreakIf(going.None())
		ended.Set(o.watch(going.Value, wide{o.z().number, o.integer(0)}, o.plainState))
		o.BreakIf(ended.Any())
		o.BreakIf(going.Count().Mul(8).Less(least))
	})
	return ended.Value
}

const mostPasses = 8

func step(j job) {
	j.interleavePlain()
	j.drain("Stepping", func(o orbits, present lane.Value) {
		s := stepper{orbits: o, z: o.z(), c: o.affine("C"), near: j.rule("NearNorm")}
		present = present.MaskFor(j.kind)
		o.column("X").Set(present.Select(s.z.x, layout.Far))
		free, most := j.Var(present), j.Counter(mostPasses)
		j.when("Sprints", func() { most.Set(1) })
		ended := o.passes(most, free, func(taken lane.Var) {
			j.eachForm(s.z, s.c, func(shape layout.Shape, z variable, c number) { stepper{o, z, c, s.near, taken}.pass(shape) })
			free.Set(s.free(s.z.norm(), s.z.norm()))
		})

		norm, going := s.z.norm(), free.MaskFor(lane.Int32).AndNot(ended)
		if j.variant != direct {
			o.sendAny("Near", norm.Less(s.near))
		}
		o.sendAny("Ended", ended.Or(present.AndNot(norm.Less(farNorm))))
		o.sendAny("Onward", going)
	})
}

// free returns the mask of the orbits that may step from a norm, if they come no nearer to 0 than another.
func (s stepper) free(norm, nearest lane.Value) lane.Value {
	if s.variant == direct {
		return norm.Less(farNorm)
	}
	return s.near.LessEqual(nearest).And(norm.Less(farNorm))
}

// advance takes some steps, all or none, and returns the mask of the orbits that took them.
func (s stepper) advance(shape layout.Shape, steps int) lane.Value {
	next, norm := s.formula.step(shape, s.z.number, s.c), s.z.norm()
	nearest := norm
	for range steps - 1 {
		nearest, next = next.norm().Min(nearest), s.formula.step(shape, next, s.c)
	}
	moving := s.free(norm, nearest)
	s.z.setWhere(moving, next)
	s.taken.SetWhere(moving, s.taken.Add(steps))
	return moving
}

// So many squarings of a point that is not far cannot overflow.
const squarings = 3

// pass takes up to stepsPerPass steps, and ends early when no orbit is moving.
func (s stepper) pass(shape layout.Shape) {
	if shape == layout.AnyShape {
		s.passSingly(shape)
	} else {
		s.passInStrides(shape)
	}
}

func (s stepper) held() lane.Condition { return s.free(s.z.norm(), s.z.norm()).None() }

func (s stepper) passSingly(shape layout.Shape) {
	s.Repeat(stepsPerPass/squarings, func() {
		s.Repeat(squarings, func() { s.advance(shape, 1) })
		s.BreakIf(s.held())
	})
}

func (s stepper) passInStrides(shape layout.Shape) {
	if s.variant == direct {
		s.Repeat(stepsPerPass/squarings, func() {
			s.BreakIf(s.held())
			s.advance(shape, squarings)
		})
		return
	}
	s.Repeat(stepsPerPass/squarings-1, func() { s.BreakIf(s.advance(shape, squarings).None()) })
	// These bring an orbit that was held before a close pass up to it.
	s.Repeat(squarings, func() { s.advance(shape, 1) })
}

// eachForm describes a loop for each form of step that deserves its own, with only the derivatives that it needs.
func (j job) eachForm(z variable, c number, loop func(layout.Shape, variable, number)) {
	if j.variant != sloped {
		j.Switch(j.formula.Field("Shape").Scalar(), int(layout.Shapes), func(i int) { loop(layout.Shape(i), z, c) })
		return
	}
	j.Switch(j.args.Field("Form").Scalar(), len(layout.Forms), func(i int) {
		form := layout.Forms[i]
		loop(form.Shape, z.first(form.Derivatives), number{c.x, c.y, c.tangents[:form.Derivatives]})
	})
}

// sprint sends an orbit that escapes in a stride back to Stepping, as it was before that stride.
func sprint(j job) {
	j.interleavePlain()
	j.drain("Sprinting", func(o orbits, present lane.Value) {
		z := o.z()
		present = present.MaskFor(j.kind)
		going, c := j.Var(present), o.affine("C")
		ended := o.passes(mostPasses, going, func(taken lane.Var) {
			j.eachForm(z, c, func(shape layout.Shape, z variable, c number) {
				ahead := newVariable(z.number, len(z.tangents))
				j.Repeat(strides, func() {
					j.Repeat(stepsPerStride, func() { ahead.set(j.formula.step(shape, ahead.number, c)) })
					going.Set(ahead.norm().Less(farNorm).And(going))
					z.setWhere(going.Value, ahead.number)
					taken.SetWhere(going.Value, taken.Add(stepsPerStride))
				})
			})
		})
		o.sendAny("Ended", ended)
		o.sendAny("Stepping", present.AndNot(going))
		o.send("Sprinting", going.AndNot(ended))
	})
}

// interleavePlain leaves the sloped kernels registers for their derivatives.
func (j job) interleavePlain() {
	if j.variant == sloped {
		j.interleave(2)
	} else {
		j.interleave(4)
	}
}
