package deep

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// A wideMatrix is m·2^e, where the largest entry of m lies from 1 up to 2.
type wideMatrix struct {
	m mgl64.Mat2
	e int
}

var identity = wideMatrix{m: mgl64.Ident2()}

func (w wideMatrix) normal() wideMatrix {
	size := max(math.Abs(w.m[0]), math.Abs(w.m[1]), math.Abs(w.m[2]), math.Abs(w.m[3]))
	if size < 0x1p-1000 || w.e < None {
		return wideMatrix{e: None}
	}
	e := exponent(size)
	return wideMatrix{w.m.Mul(two(-e)), w.e + e}
}

func (w wideMatrix) mul(v wideMatrix) wideMatrix {
	return wideMatrix{w.m.Mul2(v.m), w.e + v.e}.normal()
}

func (w wideMatrix) add(v wideMatrix) wideMatrix {
	e := max(w.e, v.e)
	return wideMatrix{w.m.Mul(two(w.e - e)).Add(v.m.Mul(two(v.e - e))), e}.normal()
}

// similarityScale returns how much m lengthens every vector, given that it only turns, mirrors and scales.
func (w wideMatrix) similarityScale() float64 { return math.Sqrt(w.m[0]*w.m[0] + w.m[1]*w.m[1]) }

// bound returns at least how much m lengthens any vector.
func (w wideMatrix) bound() float64 {
	return math.Sqrt(w.m[0]*w.m[0] + w.m[1]*w.m[1] + w.m[2]*w.m[2] + w.m[3]*w.m[3])
}

// stepJacobian returns the derivative in z of the step from z, given the power that it folds afterwards.
func stepJacobian(z, power Step[float64], spec Spec) wideMatrix {
	sign := func(fold scene.Folds, part float64) float64 {
		if spec.Folds&fold != 0 && part < 0 {
			return -1
		}
		return 1
	}
	beforeX, beforeY := sign(scene.AbsRe, z.X), sign(scene.AbsIm, z.Y)*sign(scene.NegateIm, -1)
	afterX, afterY := sign(scene.AbsReAfter, power.X), sign(scene.AbsImAfter, power.Y)
	w := wideStep(z)
	d := slope(complex(real(w.m)*beforeX, imag(w.m)*beforeY), spec.Power)
	return wideMatrix{mgl64.Mat2{
		afterX * real(d) * beforeX, afterY * imag(d) * beforeX,
		-afterX * imag(d) * beforeY, afterY * real(d) * beforeY,
	}, w.e * (spec.Power - 1)}.normal()
}
