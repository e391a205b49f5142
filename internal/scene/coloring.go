package scene

import (
	"image/color"
	"reflect"

	"cardioid/internal/palette"
)

// A Transfer is the curve g that leads from counts to positions in the palette:
//
//	position = Shift + Density·g(max(count − Range.Low, 0) / Range.Unit)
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
	// Quantiles are evenly spaced ranks of (count − Low)/Unit, in rising order. Only Histogram needs them.
	Quantiles []float64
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

// Equal reports whether c and d are the same in every respect.
func (c Coloring) Equal(d Coloring) bool { return reflect.DeepEqual(c, d) }
