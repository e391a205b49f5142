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

func step(j job) {
	j.interleavePlain()
	j.drain("Stepping", func(o orbits, present lane.Value) {
		s := stepper{o, o.z(), o.affine("C"), j.rule("NearNorm"), j.Var(j.real(0))}
		present = present.MaskFor(j.kind)
		o.column("X").Set(present.Select(s.z.x, layout.Far))
		o.mark(present, o.plainState)
		j.eachForm(s.z, s.c, func(shape layout.Shape, z variable, c number) {
			s := s
			s.z, s.c = z, c
			s.pass(shape)
		})

		o.hold("N")
		o.column("N").Set(s.steps())
		norm := s.z.norm()
		going := s.free(norm, norm).MaskFor(lane.Int32)
		ended := j.Var(present.AndNot(norm.Less(farNorm)).MaskFor(lane.Int32))
		if j.variant != direct {
			o.sendAny("Near", norm.Less(s.near).MaskFor(lane.Int32))
		}
		o.holdWatched()
		j.If(going.Any(), func() { ended.Set(ended.Or(o.watch(going, wide{s.z.number, j.integer(0)}, o.plainState))) })
		o.sendAny("Ended", ended.Value)
		going = going.AndNot(ended)
		if j.variant == sloped {
			j.IfElse(j.args.Field("Sprints").IsTrue(), func() { o.sendAny("Sprinting", going) }, func() { o.sendAny("Stepping", going) })
		} else {
			o.sendAny([...]string{direct: "Sprinting", lean: "Stepping"}[j.variant], going)
		}
	})
}

func (s stepper) steps() lane.Value { return s.get("N").Add(s.taken.To(lane.Float64)) }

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
		going, taken := j.Var(present), j.Var(j.real(0))
		o.mark(present, o.plainState)
		j.eachForm(z, o.affine("C"), func(shape layout.Shape, z variable, c number) {
			ahead := newVariable(z.number, len(z.tangents))
			j.Repeat(strides, func() {
				j.Repeat(stepsPerStride, func() { ahead.set(j.formula.step(shape, ahead.number, c)) })
				going.Set(ahead.norm().Less(farNorm).And(going))
				z.setWhere(going.Value, ahead.number)
				taken.SetWhere(going.Value, taken.Add(stepsPerStride))
			})
		})

		o.holdWatched()
		o.column("N").Set(o.get("N").Add(taken.To(lane.Float64)))
		ended := o.watch(going.Value, wide{z.number, j.integer(0)}, o.plainState)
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
