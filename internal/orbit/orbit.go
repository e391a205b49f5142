// Package orbit iterates one point in high precision.
package orbit

import (
	"math/big"

	"cardioid/internal/scene"
)

// A Spec describes an orbit: z₀ = Start, then z ← fold(fold(z)^Power) + C.
type Spec struct {
	Start, C scene.Point
	Power    int
	Folds    scene.Folds
	// Rounding may move the orbit no more than a change of 2^Resolution in what Varies would. The precision of each
	// step follows from that.
	Varies     Variable
	Resolution int
}

// A Variable is the quantity in which the orbit's neighbours differ from it.
type Variable int

// The variables.
const (
	// Parameter is c: the orbit is the reference of a view of the set of all seeds.
	Parameter Variable = iota
	// Start is z₀: the orbit is the reference of a view of a Julia set.
	Start
	// FirstValue is z₁: the orbit is the critical orbit of a Julia set, and starts at 0.
	FirstValue
)

// An Orbit is an iteration under way. It belongs to one goroutine at a time.
type Orbit struct {
	spec         Spec
	taper        taper
	x, y, cx, cy *big.Int
	bits         int
	last         Value
	escaped      bool
}

// New returns the orbit at z₀.
func New(spec Spec) *Orbit {
	o := &Orbit{spec: spec, taper: newTaper(spec), last: ValueOf(spec.Start)}
	o.bits = o.taper.most
	o.x, o.y = fixed(spec.Start.Re, o.bits), fixed(spec.Start.Im, o.bits)
	o.cx, o.cy = fixed(spec.C.Re, o.bits), fixed(spec.C.Im, o.bits)
	return o
}

// Fill computes the next len(z) values, of which the very first is z₁, and returns how many it wrote. The orbit ends
// with its first value beyond Escape; after that Fill returns 0. If powers is not nil, powers[i] is the power of the
// step that gave z[i], before the later folds and before C is added. It is taken from the high-precision product, so a
// part that nearly cancels keeps its digits.
func (o *Orbit) Fill(z, powers []Value) int {
	folds := o.spec.Folds
	for i := range z {
		if o.escaped {
			return i
		}
		bits := o.taper.next(o.last)
		x, y := o.x, o.y
		if folds&scene.AbsRe != 0 {
			x.Abs(x)
		}
		if folds&scene.AbsIm != 0 {
			y.Abs(y)
		}
		if folds&scene.NegateIm != 0 {
			y.Neg(y)
		}
		var a, b big.Int
		u, v := new(big.Int).Mul(a.Add(x, y), b.Sub(x, y)), new(big.Int).Mul(a.Lsh(x, 1), y)
		for range o.spec.Power - 2 {
			a.Sub(a.Mul(u, x), b.Mul(v, y))
			v.Add(v.Mul(v, x), b.Mul(u, y))
			u.Set(&a)
		}
		have := o.bits * o.spec.Power
		if powers != nil {
			powers[i] = valueOfFixed(u, v, have)
		}
		if folds&scene.AbsReAfter != 0 {
			u.Abs(u)
		}
		if folds&scene.AbsImAfter != 0 {
			v.Abs(v)
		}
		x.Add(shift(u, bits-have), shift(a.Set(o.cx), bits-o.taper.most))
		y.Add(shift(v, bits-have), shift(a.Set(o.cy), bits-o.taper.most))
		o.bits, o.last = bits, valueOfFixed(x, y, bits)
		z[i] = o.last
		w := o.last.Complex()
		o.escaped = real(w)*real(w)+imag(w)*imag(w) > Escape*Escape
	}
	return len(z)
}

// Escape is the size of z beyond which an orbit ends.
const Escape = 16

func shift(x *big.Int, by int) *big.Int {
	if by < 0 {
		return x.Rsh(x, uint(-by))
	}
	return x.Lsh(x, uint(by))
}

func valueOfFixed(x, y *big.Int, bits int) (v Value) {
	var f big.Float
	v.X, v.ExponentX = part(f.SetPrec(53).SetInt(x), -bits)
	v.Y, v.ExponentY = part(f.SetInt(y), -bits)
	return v
}
