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

// A pass ends early if a look finds no orbit moving.
const stepsPerLook, squaresPerTest = 6, 3

// step holds each orbit at its first point that is near or far. Such a point fails its test again at each step.
func step(j job) {
	if j.variant == detailed {
		j.interleave(2)
	} else {
		j.interleave(4)
	}
	j.drain("Stepping", func(o orbits, present lane.Value) {
		z, c := o.z(), o.affine("C")
		present = present.MaskFor(j.kind)
		z.vars[0].Set(present.Select(z.x, layout.Far))
		if j.variant == detailed {
			o.holdWatched()
		}
		near, taken := j.rule("NearNorm"), j.Var(j.real(0))
		free := func() lane.Value {
			norm := z.norm()
			if j.variant == direct {
				return norm.Less(farNorm)
			}
			return near.LessEqual(norm).And(norm.Less(farNorm))
		}
		j.eachShape(func(shape layout.Shape) {
			z, c := z, c
			if shape == layout.Square && j.variant == detailed {
				z, c.tangents = z.first(1), c.tangents[:1]
			}
			// One test serves a stride of steps, if nothing else needs them and the last cannot overflow.
			stride := 1
			if j.variant == direct && shape != layout.AnyShape {
				stride = squaresPerTest
			}
			advance := func(moving lane.Value) {
				o.observe(moving, wide{z.number, j.integer(0)}, func() lane.Value { return o.get("N").Add(taken.To(lane.Float64)) })
				next := z.number
				for range stride {
					next = j.formula.step(shape, next, c)
				}
				z.setWhere(moving, next)
				taken.SetWhere(moving, taken.Add(stride))
			}
			if stride > 1 {
				j.Repeat(stepsPerPass/stride, func() {
					moving := free()
					j.BreakIf(moving.None())
					advance(moving)
				})
				return
			}
			j.Repeat(stepsPerPass/stepsPerLook, func() {
				j.Repeat(stepsPerLook, func() { advance(free()) })
				j.BreakIf(free().None())
			})
		})

		o.hold("N")
		o.column("N").Set(o.get("N").Add(taken.To(lane.Float64)))
		going := free().MaskFor(lane.Int32)
		ended := j.Var(present.AndNot(z.norm().Less(farNorm)).MaskFor(lane.Int32))
		if j.variant != direct {
			o.sendAny("Leaping", z.norm().Less(near).MaskFor(lane.Int32))
		}
		o.holdWatched()
		j.If(going.Any(), func() { ended.Set(ended.Or(o.watch(going, wide{z.number, j.integer(0)}))) })
		o.sendAny("Ended", ended.Value)
		o.sendAny(map[bool]string{true: "Sprinting", false: "Stepping"}[j.variant == direct], going.AndNot(ended))
	})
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
