package orbit

import (
	"math"
	"math/big"

	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
)

// A Value is the point X·2^ExponentX + i·Y·2^ExponentY, each part a float64 within a unit in its last place.
// An exponent is 0 unless its part is smaller than 2^−200 and not 0; then the mantissa lies between ½ and 1 in size.
type Value struct {
	X, Y                 float64
	ExponentX, ExponentY int32
}

// smallExponent is the power of two below which a part gets an exponent of its own.
const smallExponent = -200

// ValueOf rounds a point.
func ValueOf(p scene.Point) (v Value) {
	round := func(d decimal.Decimal) (float64, int32) {
		if d.IsZero() {
			return 0, 0
		}
		bits := 128 + max(0, int(-float64(d.Exponent())*math.Log2(10))-d.Coefficient().BitLen())
		f := new(big.Float).SetInt(fixed(d, bits))
		exponent := f.MantExp(f)
		mantissa, _ := f.Float64()
		return part(mantissa, exponent-bits)
	}
	v.X, v.ExponentX = round(p.Re)
	v.Y, v.ExponentY = round(p.Im)
	return v
}

// Complex returns v in float64, where a very small part becomes 0.
func (v Value) Complex() complex128 {
	if v.ExponentX|v.ExponentY == 0 {
		return complex(v.X, v.Y)
	}
	return complex(math.Ldexp(v.X, int(v.ExponentX)), math.Ldexp(v.Y, int(v.ExponentY)))
}

// Scaled returns v as mantissa·2^exponent. The exponent is 0 unless v as a whole is smaller than 2^−200 and not 0.
func (v Value) Scaled() (mantissa complex128, exponent int) {
	switch {
	case v.X == 0:
		exponent = int(v.ExponentY)
	case v.Y == 0:
		exponent = int(v.ExponentX)
	default:
		exponent = int(max(v.ExponentX, v.ExponentY))
	}
	v.ExponentX -= int32(exponent)
	v.ExponentY -= int32(exponent)
	return v.Complex(), exponent
}

// norm returns |v|², which is 0 for a very small value.
func (v Value) norm() float64 {
	z := v.Complex()
	return float64(real(z)*real(z)) + float64(imag(z)*imag(z))
}

func valueOfComplex(z complex128) (v Value) {
	v.X, v.ExponentX = part(real(z), 0)
	v.Y, v.ExponentY = part(imag(z), 0)
	return v
}

// part returns x·2^scale as a part of a Value.
func part(x float64, scale int) (float64, int32) {
	mantissa, exponent := math.Frexp(x)
	exponent += scale
	if x == 0 || exponent > smallExponent {
		return math.Ldexp(mantissa, exponent), 0
	}
	return mantissa, int32(exponent)
}

// fixed returns d·2^bits, rounded towards 0.
func fixed(d decimal.Decimal, bits int) *big.Int {
	x := d.Coefficient()
	if x.Sign() == 0 {
		return x
	}
	tens := int64(d.Exponent())
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(max(tens, -tens)), nil)
	x.Lsh(x, uint(bits))
	if tens < 0 {
		return x.Quo(x, scale)
	}
	return x.Mul(x, scale)
}
