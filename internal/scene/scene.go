// Package scene says what to draw: formula, view, iteration limit and colouring.
package scene

// The limits of a scene. Input beyond them is refused.
const (
	MinPower = 2
	MaxPower = 8
	// MaxIterations keeps a float64 count right to 1/8192.
	MaxIterations = 1_000_000_000_000
	// MinZoomExponent and MaxZoomExponent bound the zoom, as powers of ten.
	MinZoomExponent = -2
	MaxZoomExponent = 100_000
	// MaxDigits bounds the digits and the decimal places of a coordinate.
	MaxDigits = 250_000
	// MaxCoordinate bounds the absolute value of a coordinate.
	MaxCoordinate = 100
	// MaxSide bounds the width and the height of a picture, in pixels.
	MaxSide = 100_000
)

// Auto is the Iterations of a scene that lets the limit follow the picture.
const Auto = 0

// A Scene is a value: nothing it points to is ever changed. Compare scenes with Equal, not with ==.
type Scene struct {
	Formula Formula
	Power   int
	// Julia is the seed of a Julia set, and nil for the set of all seeds.
	Julia *Point
	View
	Iterations int64
	// Period is that of the minibrot at the centre, or 0 if unknown. It does not change the picture.
	Period   int64
	Coloring Coloring
}

// Default returns the Mandelbrot set at home.
func Default() Scene {
	s := Scene{Formula: Formulas[0], Power: 2, Coloring: DefaultColoring()}
	s.View = s.Home()
	return s
}

// SameFractal reports whether s and t give every point the same orbit.
func (s Scene) SameFractal(t Scene) bool {
	if s.Formula != t.Formula || s.Power != t.Power || (s.Julia == nil) != (t.Julia == nil) {
		return false
	}
	return s.Julia == nil || s.Julia.Equal(*t.Julia)
}

// Equal reports whether s and t are the same in every respect.
func (s Scene) Equal(t Scene) bool {
	return s.SameFractal(t) && s.View.Equal(t.View) && s.Iterations == t.Iterations && s.Period == t.Period &&
		s.Coloring.Equal(t.Coloring)
}
