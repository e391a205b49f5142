package main

import (
	"slices"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/lane"
)

func plainKernels() []lane.Definition {
	const comment = "takes a few plain steps with each orbit of Stepping, and tests each point."
	return slices.Concat(
		inBothTypes("Sprint", "takes many plain steps with each orbit of Sprinting, and tests few points.", direct, sprint),
		inBothTypes("Step", comment, direct, step),
		inBothTypes("Step", comment, lean, step),
		inBothTypes("Step", comment, detailed, step),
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
	if j.variant == detailed {
		j.interleave(2)
	} else {
		j.interleave(4)
	}
	j.drain("Stepping", func(o orbits, present lane.Value) {
		s := stepper{o, o.z(), o.affine("C"), j.rule("NearNorm"), j.Var(j.real(0))}
		present = present.MaskFor(j.kind)
		o.column("X").Set(present.Select(s.z.x, layout.Far))
		if j.variant == detailed {
			o.holdWatched()
		}
		j.eachShape(s.pass)

		o.hold("N")
		o.column("N").Set(s.steps())
		norm := s.z.norm()
		going := s.free(norm, norm).MaskFor(lane.Int32)
		ended := j.Var(present.AndNot(norm.Less(farNorm)).MaskFor(lane.Int32))
		if j.variant != direct {
			o.sendAny("Leaping", norm.Less(s.near).MaskFor(lane.Int32))
		}
		o.holdWatched()
		j.If(going.Any(), func() { ended.Set(ended.Or(o.watch(going, wide{s.z.number, j.integer(0)}))) })
		o.sendAny("Ended", ended.Value)
		o.sendAny([...]string{direct: "Sprinting", lean: "Stepping", detailed: "Stepping"}[j.variant], going.AndNot(ended))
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
	s.observe(moving, wide{s.z.number, s.integer(0)}, s.steps)
	s.z.setWhere(moving, next)
	s.taken.SetWhere(moving, s.taken.Add(steps))
	return moving
}

// pass takes up to stepsPerPass steps, and ends early when no orbit is moving.
func (s stepper) pass(shape layout.Shape) {
	// So many squarings of a point that is not far cannot overflow.
	const stride = 3
	singly := func() { s.Repeat(stride, func() { s.advance(shape, 1) }) }
	held := func() lane.Condition { return s.free(s.z.norm(), s.z.norm()).None() }
	if s.variant == detailed && shape == layout.Square {
		s.z, s.c.tangents = s.z.first(1), s.c.tangents[:1]
	}
	switch {
	case s.variant == detailed || shape == layout.AnyShape:
		s.Repeat(stepsPerPass/stride, func() {
			singly()
			s.BreakIf(held())
		})
	case s.variant == direct:
		s.Repeat(stepsPerPass/stride, func() {
			s.BreakIf(held())
			s.advance(shape, stride)
		})
	default:
		s.Repeat(stepsPerPass/stride-1, func() { s.BreakIf(s.advance(shape, stride).None()) })
		// These bring an orbit that was held before a close pass up to it.
		singly()
	}
}

// eachShape describes a loop for each shape of step that deserves its own.
func (j job) eachShape(loop func(layout.Shape)) {
	shape := j.formula.Field("Shape").Scalar()
	if j.variant == detailed {
		j.IfElse(shape.Equal(int(layout.Square)), func() { loop(layout.Square) }, func() { loop(layout.AnyShape) })
		return
	}
	j.Switch(shape, int(layout.Shapes), func(i int) { loop(layout.Shape(i)) })
}

// sprint sends an orbit that escapes in a stride back to Stepping, as it was before that stride.
func sprint(j job) {
	j.interleave(4)
	j.drain("Sprinting", func(o orbits, present lane.Value) {
		z, c := o.z(), o.affine("C")
		present = present.MaskFor(j.kind)
		going, taken := j.Var(present), j.Var(j.real(0))
		j.eachShape(func(shape layout.Shape) {
			ahead := newVariable(z.number, 0)
			j.Repeat(strides, func() {
				j.Repeat(stepsPerStride, func() { ahead.set(j.formula.step(shape, ahead.number, c)) })
				going.Set(ahead.norm().Less(farNorm).And(going))
				z.setWhere(going.Value, ahead.number)
				taken.SetWhere(going.Value, taken.Add(stepsPerStride))
			})
		})

		o.holdWatched()
		o.column("N").Set(o.get("N").Add(taken.To(lane.Float64)))
		ended := o.watch(going.Value, wide{z.number, j.integer(0)})
		o.sendAny("Ended", ended)
		o.sendAny("Stepping", present.AndNot(going))
		o.send("Sprinting", going.AndNot(ended))
	})
}
