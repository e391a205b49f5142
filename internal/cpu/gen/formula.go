package main

import (
	"cardioid/internal/cpu/layout"
	"cardioid/internal/lane"
)

// A formula describes the step that a layout.Formula holds.
type formula struct {
	k *lane.Kernel
	lane.Place
	// square says that the power is known to be 2.
	square bool
}

// ifHigher runs a body if the power is above 2.
func (f formula) ifHigher(body func()) {
	if !f.square {
		f.k.If(f.Field("Power").Scalar().Equal(2).Not(), body)
	}
}

func (f formula) sign(fold string) lane.Value { return f.Field(fold).Load() }

// absolute takes the absolute values of the parts of z whose folds apply.
func (f formula) absolute(z number, foldX, foldY string) number {
	signX, signY := f.sign(foldX), f.sign(foldY)
	return z.flipped(z.x.And(signX), z.y.And(signY)).movedTo(point(z.x.AndNot(signX), z.y.AndNot(signY)))
}

func (f formula) negated(z number) number {
	sign := f.sign("NegateIm")
	return z.each(func(p number) number { return point(p.x, p.y.Xor(sign)) })
}

func (f formula) foldedBefore(z number) number { return f.negated(f.absolute(z, "AbsRe", "AbsIm")) }

func (f formula) foldedAfter(z number) number { return f.absolute(z, "AbsReAfter", "AbsImAfter") }

// raised returns z^power.
func (f formula) raised(z number) number {
	w := newVariable(z.value().squared(), 0)
	f.ifHigher(func() { f.raise(w, z.value(), "Stages") })
	return f.withPowerRule(w.number, z)
}

// withPowerRule gives w the derivatives of z^power.
func (f formula) withPowerRule(w, z number) number {
	if len(z.tangents) == 0 {
		return w
	}
	lower := newVariable(z.value(), 0)
	f.ifHigher(func() {
		lower.set(lower.squared())
		f.raise(lower, z.value(), "LowerStages")
	})
	return w.withProductRule(z, lower.scaled(f.Field("Power").Load().To(z.x.Kind())), number{})
}

// raise takes w from z² through some stages.
func (f formula) raise(w variable, z number, stages string) {
	for stage := range 4 {
		f.k.If(f.Field(stages).At(stage).IsTrue(), func() {
			if stage%2 == 0 {
				w.set(w.times(z))
			} else {
				w.set(w.squared())
			}
		})
	}
}

// power returns a step without its c.
func (f formula) power(z number) number {
	folded := newVariable(z, len(z.tangents))
	f.k.If(f.Field("FoldedBefore").IsTrue(), func() { folded.set(f.foldedBefore(folded.number)) })
	w := newVariable(f.raised(folded.number), len(z.tangents))
	f.k.If(f.Field("FoldedAfter").IsTrue(), func() { w.set(f.foldedAfter(w.number)) })
	return w.number
}

// step returns the next z.
func (f formula) step(shape layout.Shape, z, c number) number {
	switch shape {
	case layout.Square:
		return z.squaredPlus(c)
	case layout.FoldedBeforeSquare:
		return f.foldedBefore(z).squaredPlus(c)
	case layout.FoldedAfterSquare:
		return f.foldedAfter(z.squared()).plus(c)
	}
	return f.power(z).plus(c)
}
