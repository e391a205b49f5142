package deep

import (
	"math"

	"cardioid/internal/scene"
)

// A wideMatrix is 2^e times the matrix with the columns x and y. It is normal if its largest entry lies from 1 up to 2.
type wideMatrix struct {
	x, y complex128
	e    int
}

var identity = wideMatrix{x: 1, y: 1i}

func (w wideMatrix) normal() wideMatrix {
	e := max(largestExponent(w.x), largestExponent(w.y))
	if e < leastExponent || w.e < None {
		return wideMatrix{e: None}
	}
	return wideMatrix{scale(w.x, two(-e)), scale(w.y, two(-e)), w.e + e}
}

func (w *wideMatrix) times(column complex128) complex128 {
	return scale(w.x, real(column)) + scale(w.y, imag(column))
}

// follow sets w to by·w, which is not normal.
func (w *wideMatrix) follow(by *wideMatrix) {
	w.x, w.y, w.e = by.times(w.x), by.times(w.y), max(w.e+by.e, None-1)
}

// add adds v to w, which is then not normal.
func (w *wideMatrix) add(v *wideMatrix) {
	e := max(w.e, v.e)
	own, other := two(w.e-e), two(v.e-e)
	w.x, w.y, w.e = scale(w.x, own)+scale(v.x, other), scale(w.y, own)+scale(v.y, other), e
}

// similarityNorm returns the square of how much w lengthens every vector, given that it only turns, mirrors and scales.
func (w *wideMatrix) similarityNorm() wide { return wide{complex(norm(w.x), 0), 2 * w.e} }

// bound returns at least the square of how much w lengthens any vector.
func (w *wideMatrix) bound() wide { return wide{complex(norm(w.x)+norm(w.y), 0), 2 * w.e} }

func (w *wideMatrix) entries() [4]float64 {
	return [4]float64{real(w.x), imag(w.x), real(w.y), imag(w.y)}
}

// setJacobian sets w to the derivative in z of the step from z, given the power that it folds afterwards. Its entries
// are below 2¹⁴.
func (w *wideMatrix) setJacobian(z, power *Step[float64], spec *Spec) {
	sign := func(fold scene.Folds, part float64) float64 {
		if spec.Folds&fold == 0 {
			return 1
		}
		return math.Copysign(1, part)
	}
	beforeX, beforeY := sign(scene.AbsRe, z.X), sign(scene.AbsIm, z.Y)*sign(scene.NegateIm, -1)
	afterX, afterY := sign(scene.AbsReAfter, power.X), sign(scene.AbsImAfter, power.Y)
	at := wideStep(*z)
	d := slope(complex(real(at.m)*beforeX, imag(at.m)*beforeY), spec.Power)
	w.x = complex(afterX*real(d)*beforeX, afterY*imag(d)*beforeX)
	w.y = complex(-afterX*imag(d)*beforeY, afterY*real(d)*beforeY)
	w.e = max(at.e*(spec.Power-1), None)
}
