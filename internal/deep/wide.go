package deep

import (
	"math"

	"cardioid/internal/orbit"
)

// A wide is the complex number m·2^e, for sizes beyond the range of float64.
type wide struct {
	m complex128
	e int
}

func wideOf(v orbit.Value) wide {
	if v.ExponentX|v.ExponentY == 0 {
		return wide{m: complex(v.X, v.Y)}
	}
	x, y := wide{complex(v.X, 0), int(v.ExponentX)}.normal(), wide{complex(0, v.Y), int(v.ExponentY)}.normal()
	return x.add(y)
}

// value is the inverse of wideOf.
func (w wide) value() orbit.Value {
	const small = -200
	if w.e > small || w.m == 0 {
		return orbit.Value{X: real(w.m) * two(w.e), Y: imag(w.m) * two(w.e)}
	}
	return orbit.Value{X: real(w.m), Y: imag(w.m), ExponentX: int32(w.e), ExponentY: int32(w.e)}
}

// normal returns w with the larger part of its mantissa from 1 up to 2.
func (w wide) normal() wide {
	e := largestExponent(w.m)
	if e < leastExponent || w.e < None {
		return wide{e: None}
	}
	return wide{scale(w.m, two(-e)), w.e + e}
}

// A mantissa whose largest exponent is below leastExponent counts as 0.
const leastExponent = -1000

func largestExponent(z complex128) int {
	return int(max(math.Float64bits(real(z))<<1, math.Float64bits(imag(z))<<1)>>53) - 1023
}

func (w wide) mul(v wide) wide { return wide{w.m * v.m, w.e + v.e}.normal() }

func (w wide) add(v wide) wide {
	e := max(w.e, v.e)
	return wide{scale(w.m, two(w.e-e)) + scale(v.m, two(v.e-e)), e}.normal()
}

// log2 returns log₂|w|, which is None for 0.
func (w wide) log2() float64 { return max(math.Log2(norm(w.m))/2+float64(w.e), None) }

// two returns 2^e, flushed to 0 or held at the largest power that float64 has.
func two(e int) float64 { return math.Float64frombits(uint64(min(max(e+1023, 0), 2046)) << 52) }

// exponent returns ⌊log₂ x⌋ for a normal x above 0.
func exponent(x float64) int { return int(math.Float64bits(x)>>52) - 1023 }

func norm(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func scale(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

// inverse is 1/z without the care for range that makes Go's division slow.
func inverse(z complex128) complex128 { return scale(complex(real(z), -imag(z)), 1/norm(z)) }

// slope returns the derivative of z^power.
func slope(z complex128, power int) complex128 {
	d := scale(z, float64(power))
	for range power - 2 {
		d *= z
	}
	return d
}
