package formats

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
)

// magnitude returns the power of ten just above the size of d.
func magnitude(d decimal.Decimal) int32 { return int32(d.NumDigits()) + d.Exponent() }

// float returns d rounded, or an infinity if it is too large.
func float(d decimal.Decimal) float64 { return real(scene.Point{Re: d}.Complex()) }

// rounded returns x as a decimal without the noise in its last digits. What is not finite becomes 0.
func rounded(x float64) decimal.Decimal {
	const digits = 14
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return decimal.Zero
	}
	d := decimal.NewFromFloat(x)
	return d.Round(digits - magnitude(d))
}

// times returns a zoom multiplied by a factor. It keeps all its digits if the factor is 1.
func times(zoom decimal.Decimal, factor float64) decimal.Decimal {
	if rounded(factor).Equal(decimal.NewFromInt(1)) {
		return zoom
	}
	tens := magnitude(zoom)
	return rounded(factor * float(zoom.Shift(-tens))).Shift(tens)
}

// zoomOfHeight returns the zoom of a picture that is so high, or 0 if the height is 0.
func zoomOfHeight(height decimal.Decimal) decimal.Decimal {
	tens := magnitude(height)
	return rounded(4 / float(height.Shift(-tens))).Shift(-tens)
}

// shape gives v the mirror, stretch and rotation of a matrix, and lets its zoom take up the matrix's scale.
func shape(v scene.View, m mgl64.Mat2) scene.View {
	const noise = 1e-9
	scale := math.Sqrt(math.Abs(m.Det()))
	if v.Mirror = m.Det() < 0; v.Mirror {
		m = m.Mul2(mgl64.Diag2(mgl64.Vec2{1, -1}))
	}
	// The polar decomposition: what is left after the nearest rotation is symmetric, and so a stretch.
	angle := math.Atan2(m.At(1, 0)-m.At(0, 1), m.Trace())
	rest := mgl64.Rotate2D(-angle).Mul2(m).Mul(1 / scale)
	along, across := (rest.At(0, 0)-rest.At(1, 1))/2, rest.At(0, 1)
	v.Rotate, v.Stretch, v.StretchAngle = degrees(angle), 1, 0
	if excess := math.Hypot(along, across); !(excess < noise) {
		v.Stretch, v.StretchAngle = rest.Trace()/2+excess, degrees(math.Atan2(across, along)/2)
	}
	v.Zoom = times(v.Zoom, 1/scale)
	return v
}

// degrees converts radians, without the noise in the last digits.
func degrees(radians float64) float64 {
	return negated(-math.Round(mgl64.RadToDeg(radians)*1e10) / 1e10)
}

// negated returns -x, and 0 for 0, where the minus sign would print.
func negated(x float64) float64 { return 0 - x }
