package palette

import (
	"image/color"
	"math"
	"sort"

	"github.com/lucasb-eyer/go-colorful"
)

// Fit returns the given stops with as many more as it takes to follow another program's way of blending them, which
// exact gives for positions from 0 up to 1.
func Fit(stops []Stop, exact func(position float64) colorful.Color) []Stop {
	const tolerance, narrowest = 2.0 / 255, 1.0 / 256
	for {
		curve := newCurve(stops)
		var added []Stop
		for i := range stops {
			from, width := curve[i+2].at, curve[i+3].at-curve[i+2].at
			at := func(t float64) float64 { return math.Mod(from+t*width, 1) }
			off := func(t float64) bool { return curve.at(at(t)).DistanceRgb(exact(at(t))) > tolerance }
			if width > narrowest && (off(0.1) || off(0.3) || off(0.5) || off(0.7) || off(0.9)) {
				// A short number keeps the native file readable.
				middle := math.Mod(math.Round(at(0.5)*1e4)/1e4, 1)
				added = append(added, Stop{middle, RGBA(exact(middle))})
			}
		}
		if added == nil {
			return stops
		}
		stops = Sorted(append(added, stops...))
	}
}

// FitRGB is Fit for a blend of sRGB values, in which weight gives the share of the second of two stops.
func FitRGB(stops []Stop, weight func(t float64) float64) []Stop {
	n := len(stops)
	return Fit(stops, func(position float64) colorful.Color {
		next := sort.Search(n, func(i int) bool { return stops[i].At > position })
		from, to := stops[(next+n-1)%n], stops[next%n]
		switch next {
		case 0:
			from.At--
		case n:
			to.At++
		}
		return floats(from.Color).BlendRgb(floats(to.Color), weight((position-from.At)/(to.At-from.At)))
	})
}

// Sorted puts stops in order, in place. Those at one position keep theirs.
func Sorted(stops []Stop) []Stop {
	sort.SliceStable(stops, func(i, j int) bool { return stops[i].At < stops[j].At })
	return stops
}

// Sample returns the colours of a valid palette at n even steps, the first at 0.
func (p Palette) Sample(n int) []color.RGBA {
	colors, curve := make([]color.RGBA, n), newCurve(p.Stops)
	for i := range colors {
		colors[i] = RGBA(curve.at(float64(i) / float64(n)))
	}
	return colors
}

// RGBA rounds c to an opaque colour.
func RGBA(c colorful.Color) color.RGBA {
	r, g, b := c.Clamped().RGB255()
	return color.RGBA{R: r, G: g, B: b, A: 255}
}

func floats(c color.RGBA) colorful.Color {
	return colorful.Color{R: float64(c.R) / 255, G: float64(c.G) / 255, B: float64(c.B) / 255}
}
