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
		inBothTypes("Sprint", sprints, detailed, sprint),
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

// textureMemory is the number of an orbit's last steps outside which a texture has under a thousandth of its weight.
const textureMemory = 48

// A stepper is a vector of orbits from Stepping. Each is held at a point that is near or far, because such a point
// fails its test again at each step.
type stepper struct {
	orbits
	z     variable
	c     number
	near  lane.Value
	taken lane.Var
	// observing says that each point is observed.
	observing bool
}

func step(j job) {
	j.interleavePlain()
	j.drain("Stepping", func(o orbits, present lane.Value) {
		s := stepper{o, o.z(), o.affine("C"), j.rule("NearNorm"), j.Var(j.real(0)), false}
		present = present.MaskFor(j.kind)
		o.column("X").Set(present.Select(s.z.x, layout.Far))
		if j.variant == detailed {
			o.holdWatched()
		}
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
			o.sendAny("Leaping", norm.Less(s.near).MaskFor(lane.Int32))
		}
		o.holdWatched()
		j.If(going.Any(), func() { ended.Set(ended.Or(o.watch(going, wide{s.z.number, j.integer(0)}))) })
		o.sendAny("Ended", ended.Value)
		if going = going.AndNot(ended); j.variant != detailed {
			o.sendAny([...]string{direct: "Sprinting", lean: "Stepping"}[j.variant], going)
			return
		}
		staying := j.Var(going)
		j.when("Sprints", func() {
			staying.Set(going.And(o.measuring()))
			o.sendAny("Sprinting", going.AndNot(staying))
		})
		o.sendAny("Stepping", staying.Value)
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
	if s.observing {
		s.observe(moving, wide{s.z.number, s.integer(0)}, s.steps)
	}
	s.z.setWhere(moving, next)
	s.taken.SetWhere(moving, s.taken.Add(steps))
	return moving
}

// So many squarings of a point that is not far cannot overflow.
const squarings = 3

// pass takes up to stepsPerPass steps, and ends early when no orbit is moving.
func (s stepper) pass(shape layout.Shape) {
	s.observing = s.variant == detailed
	switch {
	case shape == layout.AnyShape || (s.observing && len(s.z.tangents) == 0):
		s.passSingly(shape)
	case s.observing:
		s.IfElse(s.args.Field("Observed").IsTrue(), func() { s.passSingly(shape) }, func() { s.passInStrides(shape) })
	default:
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
	if s.observing = false; s.variant == direct {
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
	if j.variant != detailed {
		j.Switch(j.formula.Field("Shape").Scalar(), int(layout.Shapes), func(i int) { loop(layout.Shape(i), z, c) })
		return
	}
	j.Switch(j.args.Field("Form").Scalar(), len(layout.Forms), func(i int) {
		form := layout.Forms[i]
		loop(form.Shape, z.first(form.Derivatives), number{c.x, c.y, c.tangents[:form.Derivatives]})
	})
}

// sprint sends an orbit that escapes in a stride back to Stepping, as it was before that stride. For a texture it
// does so when a scout escapes, which runs as far ahead as the texture remembers.
func sprint(j job) {
	j.interleavePlain()
	j.drain("Sprinting", func(o orbits, present lane.Value) {
		z := o.z()
		present = present.MaskFor(j.kind)
		going, taken := j.Var(present), j.Var(j.real(0))
		j.eachForm(z, o.affine("C"), func(shape layout.Shape, z variable, c number) {
			run := func(steps int, runners ...variable) {
				j.Repeat(steps, func() {
					for _, r := range runners {
						r.set(j.formula.step(shape, r.number, number{c.x, c.y, c.tangents[:len(r.tangents)]}))
					}
				})
				going.Set(runners[0].norm().Less(farNorm).And(going))
			}
			race := func(strides int, scouts ...variable) {
				ahead := newVariable(z.number, len(z.tangents))
				j.Repeat(strides, func() {
					run(stepsPerStride, append(scouts, ahead)...)
					z.setWhere(going.Value, ahead.number)
					taken.SetWhere(going.Value, taken.Add(stepsPerStride))
				})
			}
			if j.variant != detailed {
				race(strides)
				return
			}
			j.IfElse(j.args.Field("Texture").IsTrue(), func() {
				scout := newVariable(z.value(), 0)
				run(textureMemory, scout)
				j.If(going.Any(), func() { race(2*strides, scout) })
			}, func() { race(strides) })
		})

		o.holdWatched()
		o.column("N").Set(o.get("N").Add(taken.To(lane.Float64)))
		ended := o.watch(going.Value, wide{z.number, j.integer(0)})
		o.sendAny("Ended", ended)
		if j.variant == detailed {
			present = present.AndNot(ended.MaskFor(j.kind))
			going.Set(going.AndNot(o.measuring().MaskFor(j.kind)))
		}
		o.sendAny("Stepping", present.AndNot(going))
		o.send("Sprinting", going.AndNot(ended))
	})
}

// interleavePlain leaves the detailed kernels registers for their derivatives.
func (j job) interleavePlain() {
	if j.variant == detailed {
		j.interleave(2)
	} else {
		j.interleave(4)
	}
}
