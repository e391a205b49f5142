package scene

import (
	"image/color"
	"math"
	"reflect"

	"cardioid/internal/palette"
)

// A Transfer is the curve g that leads from counts to positions in the palette:
//
//	position = Shift + Density·(1 + Range.Boost)·g(max(count − Range.Low, 0) / Range.Unit)
//
// where one cycle of the palette has length 1.
type Transfer int32

// The transfers. The kernels use the same values.
const (
	Linear    Transfer = iota // g(x) = x
	Root                      // g(x) = √x
	CubeRoot                  // g(x) = ∛x
	Log                       // g(x) = ln(1 + x)
	Histogram                 // g(x) is the place of x among Range.Quantiles, from 0 to 1
)

// A Range fits a colouring to the counts of one view.
type Range struct {
	Low, Unit float64
	// Boost adds to the density of a view whose detail would otherwise be pale.
	Boost float64
	// Quantiles are evenly spaced ranks of (count − Low)/Unit, in rising order. Only Histogram needs them.
	Quantiles []float64
}

// Toward returns the range that lies a share of the way from r to another.
func (r *Range) Toward(to *Range, share float64) *Range {
	mix := func(a, b float64) float64 { return a + share*(b-a) }
	between := &Range{Low: mix(r.Low, to.Low), Unit: r.Unit * math.Pow(to.Unit/r.Unit, share), Boost: mix(r.Boost, to.Boost)}
	for i, quantile := range to.Quantiles {
		if len(r.Quantiles) == len(to.Quantiles) {
			quantile = mix(r.Quantiles[i], quantile)
		}
		between.Quantiles = append(between.Quantiles, quantile)
	}
	return between
}

// A Coloring turns samples into colours. Each strength runs from 0, which is off, to 1.
type Coloring struct {
	Palette        palette.Palette
	Transfer       Transfer
	Density, Shift float64
	// Range is nil while it follows the view.
	Range *Range

	// Distance is the strength with which filaments are drawn, from the distance estimate.
	Distance float64
	// Relief is the strength of the lighting. The light's direction (anticlockwise from the right) and height are in degrees.
	Relief, LightAngle, LightHeight float64
	// Stripes and Traps are the strengths of the two orbit textures.
	Stripes, Traps float64

	// Inside is the colour of the set itself, unless Periods colours it by the length of its cycles.
	Inside  color.RGBA
	Periods bool
}

// DefaultColoring returns the colouring of a scene that names none.
func DefaultColoring() Coloring {
	return Coloring{Palette: palette.Default(), Transfer: Log, Density: 0.45, LightAngle: 135, LightHeight: 45, Inside: color.RGBA{A: 255}}
}

// BoostedDensity returns the factor of the transfer, for a colouring that has a Range.
func (c Coloring) BoostedDensity() float64 { return c.Density * (1 + c.Range.Boost) }

// Equal reports whether c and d are the same in every respect.
func (c Coloring) Equal(d Coloring) bool { return reflect.DeepEqual(c, d) }
