package scene

import (
	"math"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"
)

// A Point is an exact complex number.
type Point struct{ Re, Im decimal.Decimal }

// NewPoint returns the shortest decimal point that rounds to z.
func NewPoint(z complex128) Point {
	return Point{decimal.NewFromFloat(real(z)), decimal.NewFromFloat(imag(z))}
}

// Equal reports whether p and q are the same number.
func (p Point) Equal(q Point) bool { return p.Re.Equal(q.Re) && p.Im.Equal(q.Im) }

// Complex returns p rounded to float64.
func (p Point) Complex() complex128 { return complex(scaled(p.Re, 0), scaled(p.Im, 0)) }

// A View places the picture in the plane. A position in the picture is an offset from its middle, x to the right and
// y up, measured in picture heights; it stands for the point Center + 4/Zoom·Matrix·offset.
type View struct {
	Center Point
	Zoom   decimal.Decimal
	// Rotate is in degrees.
	Rotate float64
	Mirror bool
	// Stretch scales offsets along the direction StretchAngle (degrees), and divides them across it. It is 1 for none.
	Stretch, StretchAngle float64
}

// NewView returns an upright view.
func NewView(re, im, zoom float64) View {
	return View{Center: NewPoint(complex(re, im)), Zoom: decimal.NewFromFloat(zoom), Stretch: 1}
}

// Equal reports whether v and w are the same view.
func (v View) Equal(w View) bool {
	return v.Rotate == w.Rotate && v.Mirror == w.Mirror && v.Stretch == w.Stretch && v.StretchAngle == w.StretchAngle &&
		v.Zoom.Equal(w.Zoom) && v.Center.Equal(w.Center)
}

// Matrix mirrors, then stretches, then rotates an offset. Its determinant is ±1.
func (v View) Matrix() mgl64.Mat2 {
	m := mgl64.Rotate2D(mgl64.DegToRad(v.Rotate))
	if v.Stretch != 1 {
		axes := mgl64.Rotate2D(mgl64.DegToRad(v.StretchAngle))
		m = m.Mul2(axes).Mul2(mgl64.Diag2(mgl64.Vec2{v.Stretch, 1 / v.Stretch})).Mul2(axes.Transpose())
	}
	if v.Mirror {
		m = m.Mul2(mgl64.Diag2(mgl64.Vec2{1, -1}))
	}
	return m
}

// Depth returns log₂ of the zoom: the number of doublings from zoom 1.
func (v View) Depth() float64 {
	mantissa, tens := scientific(v.Zoom)
	return math.Log2(mantissa) + float64(tens)*log2Ten
}

// At returns the point at an offset.
func (v View) At(offset mgl64.Vec2) Point {
	mantissa, tens := scientific(v.Zoom)
	step := v.Matrix().Mul2x1(offset).Mul(4 / mantissa)
	places := spareDigits + int32(math.Ceil(math.Abs(math.Log10(v.Stretch))))
	move := func(from decimal.Decimal, by float64) decimal.Decimal {
		if by == 0 {
			return from
		}
		return from.Add(decimal.NewFromFloat(by).Round(places).Shift(-tens))
	}
	return Point{move(v.Center.Re, step[0]), move(v.Center.Im, step[1])}
}

// Offset is the inverse of At. Its parts stop growing at 1e150, so that lengths stay finite.
func (v View) Offset(p Point) mgl64.Vec2 {
	mantissa, tens := scientific(v.Zoom)
	part := func(to, from decimal.Decimal) float64 {
		return mgl64.Clamp(scaled(to.Sub(from), tens), -1e150, 1e150) * mantissa / 4
	}
	return v.Matrix().Inv().Mul2x1(mgl64.Vec2{part(p.Re, v.Center.Re), part(p.Im, v.Center.Im)})
}

// Moved returns the view centred on an offset.
func (v View) Moved(offset mgl64.Vec2) View {
	v.Center = v.At(offset)
	return v
}

// Zoomed returns the view that is deeper by some doublings, within the limits of zoom, and keeps the point at an
// offset in its place.
func (v View) Zoomed(about mgl64.Vec2, doublings float64) View {
	depth := v.Depth()
	doublings = mgl64.Clamp(depth+doublings, MinZoomExponent*log2Ten, MaxZoomExponent*log2Ten) - depth
	if doublings == 0 {
		return v
	}
	mantissa, tens := scientific(v.Zoom)
	whole, fraction := math.Modf(math.Log10(mantissa) + doublings/log2Ten)
	w := v
	w.Zoom = decimal.NewFromFloat(math.Pow(10, fraction)).Round(zoomPlaces).Shift(tens + int32(whole))
	w.Center = v.At(about)
	return w.Moved(about.Mul(-1))
}

const (
	log2Ten = math.Ln10 / math.Ln2
	// spareDigits are kept beyond the picture's height when the centre moves.
	spareDigits = 12
	zoomPlaces  = 12
)

// scientific splits d into mantissa·10^tens, with a mantissa that is 0 or near 1 in size.
func scientific(d decimal.Decimal) (mantissa float64, tens int32) {
	digits := d.Coefficient()
	drop := max(int32(float64(digits.BitLen())/log2Ten)-18, 0)
	if drop > 0 {
		digits.Quo(digits, powerOfTen(int(drop)))
	}
	leading, _ := digits.Float64()
	if leading == 0 {
		return 0, 0
	}
	shift := int(math.Log10(math.Abs(leading)))
	return leading / math.Pow10(shift), d.Exponent() + drop + int32(shift)
}

// scaled returns d·10^tens as a float64.
func scaled(d decimal.Decimal, tens int32) float64 {
	const beyondFloat64 = 400
	size := float64(d.Coefficient().BitLen())/log2Ten + float64(d.Exponent()) + float64(tens)
	switch {
	case d.IsZero() || size < -beyondFloat64:
		return 0
	case size > beyondFloat64:
		return math.Inf(d.Sign())
	}
	// Parsing is several times as fast as the fraction that InexactFloat64 reduces. Beyond the range it gives ±Inf.
	d = d.Shift(tens).Truncate(max(0, 25-int32(size)))
	x, _ := strconv.ParseFloat(d.Coefficient().String()+"e"+strconv.Itoa(int(d.Exponent())), 64)
	return x
}
