package main

import (
	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

// A number is a complex number in each lane, with its derivatives along none, one or both of the offset's axes.
type number struct {
	x, y     lane.Value
	tangents []number
}

func point(x, y lane.Value) number { return number{x: x, y: y} }

func pointAt(pair lane.Place) number { return point(pair.At(0).Load(), pair.At(1).Load()) }

func (a number) value() number { return point(a.x, a.y) }

// each applies a linear map to the number and its derivatives.
func (a number) each(apply func(number) number) number {
	result := apply(a.value())
	for _, t := range a.tangents {
		result.tangents = append(result.tangents, apply(t))
	}
	return result
}

// movedTo returns the number that has a's derivatives and another value.
func (a number) movedTo(value number) number { return number{value.x, value.y, a.tangents} }

func (a number) scaled(by any) number {
	return a.each(func(p number) number { return point(p.x.Mul(by), p.y.Mul(by)) })
}

func (a number) doubled() number { return point(a.x.Add(a.x), a.y.Add(a.y)) }

// where returns a in the lanes of a mask, and 0 in the others.
func (a number) where(mask lane.Value) number {
	mask = mask.MaskFor(a.x.Kind())
	return a.each(func(p number) number { return point(mask.Select(p.x, 0), mask.Select(p.y, 0)) })
}

// flipped negates each part in the lanes where a sign bit is set.
func (a number) flipped(signX, signY lane.Value) number {
	return a.each(func(p number) number { return point(p.x.Xor(signX), p.y.Xor(signY)) })
}

// mapped applies the real matrix that has these columns.
func (a number) mapped(first, second number) number {
	return a.each(func(p number) number {
		return point(first.x.MulAdd(p.x, second.x.Mul(p.y)), first.y.MulAdd(p.x, second.y.Mul(p.y)))
	})
}

func (a number) plus(b number) number {
	if len(a.tangents) < len(b.tangents) {
		a, b = b, a
	}
	sum := point(a.x.Add(b.x), a.y.Add(b.y))
	for i, t := range a.tangents {
		sum.tangents = append(sum.tangents, t.plusAny(b.tangent(i)))
	}
	return sum
}

// tangent returns nil for a derivative that is known to be 0.
func (a number) tangent(i int) *number {
	if i < len(a.tangents) {
		return &a.tangents[i]
	}
	return nil
}

func (a number) plusAny(b *number) number {
	if b == nil {
		return a
	}
	return a.plus(*b)
}

func (a number) times(b number) number { return a.timesPlusAny(b, nil) }

func (a number) timesPlus(b, c number) number { return a.timesPlusAny(b, &c) }

func (a number) timesPlusAny(b number, c *number) number {
	if c == nil {
		return point(a.x.MulSub(b.x, a.y.Mul(b.y)), a.y.MulAdd(b.x, a.x.Mul(b.y))).withProductRule(a, b, number{})
	}
	x, y := a.y.NegMulAdd(b.y, c.x), a.x.MulAdd(b.y, c.y)
	return point(a.x.MulAdd(b.x, x), a.y.MulAdd(b.x, y)).withProductRule(a, b, *c)
}

// withProductRule gives a the derivatives of f·g + c, where g may stand for a constant.
func (a number) withProductRule(f, g, c number) number {
	for i := range max(len(f.tangents), len(g.tangents), len(c.tangents)) {
		sum := c.tangent(i)
		for _, pair := range [][2]number{{f, g}, {g, f}} {
			if t := pair[0].tangent(i); t != nil {
				sum = new(t.timesPlusAny(pair[1].value(), sum))
			}
		}
		a.tangents = append(a.tangents, *sum)
	}
	return a
}

func (a number) squared() number {
	twice := a.doubled()
	return point(a.x.MulSub(a.x, a.y.Mul(a.y)), a.y.Mul(twice.x)).withProductRule(a, twice, number{})
}

func (a number) squaredPlus(c number) number {
	twice, rest := a.doubled(), a.y.NegMulAdd(a.y, c.x)
	return point(a.x.MulAdd(a.x, rest), a.y.MulAdd(twice.x, c.y)).withProductRule(a, twice, c)
}

// inverse returns 1/a, or 0 for 0.
func (a number) inverse() number {
	return point(a.x, a.y.Neg()).scaled(a.x.Kernel().Const(a.x.Kind(), 1).Div(a.norm().Add(0x1p-100)))
}

// narrow returns the value in float32.
func (a number) narrow() number { return point(a.x.To(lane.Float32), a.y.To(lane.Float32)) }

func (a number) dot(b number) lane.Value { return a.x.MulAdd(b.x, a.y.Mul(b.y)) }

func (a number) norm() lane.Value { return a.dot(a) }

func (a number) largerPart() lane.Value { return a.x.Abs().Max(a.y.Abs()) }

// extent returns |x| + |y|.
func (a number) extent() lane.Value { return a.x.Abs().Add(a.y.Abs()) }

func (a number) distance(b number) lane.Value { return point(a.x.Sub(b.x), a.y.Sub(b.y)).extent() }

// parts lists the real numbers in a.
func (a number) parts() []lane.Value {
	parts := []lane.Value{a.x, a.y}
	for _, t := range a.tangents {
		parts = append(parts, t.x, t.y)
	}
	return parts
}

// A variable is a number that can be changed.
type variable struct {
	number
	vars []lane.Var
}

func variableOf(vars ...lane.Var) variable {
	v := variable{point(vars[0].Value, vars[1].Value), vars}
	for i := 2; i < len(vars); i += 2 {
		v.tangents = append(v.tangents, point(vars[i].Value, vars[i+1].Value))
	}
	return v
}

// newVariable returns a variable with room for a number of derivatives.
func newVariable(initial number, tangents int) variable {
	var vars []lane.Var
	for _, part := range initial.padded(tangents).parts() {
		vars = append(vars, part.Kernel().Var(part))
	}
	return variableOf(vars...)
}

// padded spells out the derivatives that are 0.
func (a number) padded(tangents int) number {
	zero := a.x.Kernel().Const(a.x.Kind(), 0)
	for len(a.tangents) < tangents {
		a.tangents = append(a.tangents[:len(a.tangents):len(a.tangents)], point(zero, zero))
	}
	return a
}

// first returns the variable without its later derivatives.
func (v variable) first(tangents int) variable {
	return variableOf(v.vars[:min(2+2*tangents, len(v.vars))]...)
}

func (v variable) set(to number) { v.assign(to.padded(len(v.tangents)).parts()) }

func (v variable) setWhere(mask lane.Value, to number) {
	mask, parts := mask.MaskFor(v.x.Kind()), to.padded(len(v.tangents)).parts()
	for i, old := range v.vars {
		parts[i] = mask.Select(parts[i], old)
	}
	v.assign(parts)
}

func (v variable) assign(parts []lane.Value) {
	for i, part := range v.vars {
		part.Set(parts[i])
	}
}

// A wide is the number m·2^e.
type wide struct {
	m number
	e lane.Value
}

// in returns the number in units of 2^e.
func (w wide) in(e any) number { return w.m.scaled(w.e.Sub(e).PowerOfTwo(w.m.x.Kind())) }

func (w wide) plain() number { return w.m.scaled(w.e.PowerOfTwo(w.m.x.Kind())) }

// normal brings the larger part of the mantissa between 1 and 2.
func (w wide) normal() wide {
	shift := w.m.largerPart().Exponent()
	zero := shift.Equal(w.m.x.Kind().LeastExponent())
	return wide{w.m.scaled(shift.InversePowerOfTwo(w.m.x.Kind())), zero.Select(deep.None, w.e.Add(shift).Max(deep.None))}
}

// size returns ⌊log₂|w|²⌋.
func (w wide) size() lane.Value { return w.m.norm().Exponent().Add(w.e.Add(w.e)) }

func (w wide) plus(term wide) wide {
	top := w.e.Max(term.e)
	return wide{w.in(top).plus(term.in(top)), top}
}
