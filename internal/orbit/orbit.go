// Package orbit iterates one point in high precision.
package orbit

import (
	"math"
	"math/big"

	"cardioid/internal/orbit/layout"
	"cardioid/internal/scene"
)

//go:generate go run ./generate -out limbs_amd64.s -stubs stubs_amd64.go -pkg orbit

// Escape is the size of z beyond which an orbit ends.
const Escape = 16

const foldsAfter = scene.AbsReAfter | scene.AbsImAfter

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
	power int
	folds scene.Folds
	taper taper
	arithmetic

	z, c, minusC pair
	// valid counts the limbs of z that hold its value, and now holds those.
	valid          int
	now            pair
	last, roundedC Value
	// overflow is the |z|² above which the next value is sure to escape, and might not fit in a number.
	overflow        float64
	onAxis, escaped bool
	// squaring is made when steps are first taken in vectors.
	squaring *layout.Squaring
}

// New returns the orbit at z₀.
func New(spec Spec) *Orbit { return newOrbit(spec, bestInstructions) }

func newOrbit(spec Spec, set instructions) *Orbit {
	o := &Orbit{power: spec.Power, folds: spec.Folds, taper: newTaper(spec)}
	o.valid = o.taper.most
	o.arithmetic = newArithmetic(set, o.valid, &o.z, &o.c, &o.minusC)
	o.now = o.z
	o.last, o.roundedC = o.z.set(spec.Start), o.c.set(spec.C)
	o.subtract(o.minusC.x, o.minusC.x, o.c.x)
	o.subtract(o.minusC.y, o.minusC.y, o.c.y)
	o.overflow = math.Pow(Escape+1+math.Sqrt(o.roundedC.norm()), 2/float64(spec.Power))
	o.onAxis = spec.Start.Im.IsZero() && spec.C.Im.IsZero()
	if spec.Varies == Start {
		o.taper.pass(o.last)
	}
	return o
}

// Fill computes the next len(z) values, of which the very first is z₁, and returns how many it wrote. The orbit ends
// with its first value beyond Escape; after that Fill returns 0. If powers is not nil, powers[i] is the power of the
// step that gave z[i], before the later folds and before C is added. It is taken from the high-precision product, so a
// part that nearly cancels keeps its digits.
func (o *Orbit) Fill(z, powers []Value) int {
	done := 0
	for done < len(z) && !o.escaped {
		var power *Value
		if powers != nil {
			power = &powers[done]
		}
		o.resize(o.taper.limbs)
		switch norm := o.last.norm(); {
		case norm > o.overflow:
			o.leave(power)
			done++
		case power == nil && norm <= layout.Large*layout.Large && o.power == 2 && o.folds&foldsAfter == 0:
			done += o.squareSteps(z[done:])
		default:
			o.step(power)
			done++
		}
		z[done-1] = o.last
		o.escaped = o.last.norm() > Escape*Escape
		o.taper.pass(o.last)
	}
	return done
}

// Exact returns the parts of the latest value with all their digits, unless it has escaped.
func (o *Orbit) Exact() (x, y *big.Float) {
	return o.now.x.float(), o.now.y.float()
}

// resize changes the precision of z.
func (o *Orbit) resize(limbs int) {
	if limbs == o.valid {
		return
	}
	if limbs > o.valid {
		o.z.x.top(limbs).extend(o.valid)
		o.z.y.top(limbs).extend(o.valid)
	}
	o.valid, o.now = limbs, o.z.top(limbs)
}

func (o *Orbit) step(power *Value) {
	z := &o.now
	z.x.fold(o.folds&scene.AbsRe != 0, false)
	z.y.fold(o.folds&scene.AbsIm != 0, o.folds&scene.NegateIm != 0)
	w := o.raise(z, o.power)
	if power != nil {
		*power = w.value()
	}
	w.x.fold(o.folds&scene.AbsReAfter != 0, false)
	w.y.fold(o.folds&scene.AbsImAfter != 0, false)
	o.add(z.x, w.x, o.c.x.top(o.valid))
	o.add(z.y, w.y, o.c.y.top(o.valid))
	o.last = z.value()
}

// leave takes the last step, which is too large for fixed point and needs no more than float64.
func (o *Orbit) leave(power *Value) {
	abs := func(x float64, fold scene.Folds) float64 {
		if o.folds&fold != 0 {
			return math.Abs(x)
		}
		return x
	}
	z := o.last.Complex()
	z = complex(abs(real(z), scene.AbsRe), abs(imag(z), scene.AbsIm))
	if o.folds&scene.NegateIm != 0 {
		z = complex(real(z), -imag(z))
	}
	w := z
	for range o.power - 1 {
		w *= z
	}
	if power != nil {
		*power = valueOfComplex(w)
	}
	o.last = valueOfComplex(complex(abs(real(w), scene.AbsReAfter), abs(imag(w), scene.AbsImAfter)) + o.roundedC.Complex())
}
