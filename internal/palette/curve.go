package palette

import (
	"math"
	"sort"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/lucasb-eyer/go-colorful"
)

// A knot is a stop in Oklab.
type knot struct {
	at  float64
	lab mgl64.Vec3
}

// A curve is a cycle of knots, with two more at each end from the cycles before and after. Between knots it is the
// monotone cubic of Fritsch and Butland (1984): straight blends would show a bright or dark line at every stop.
type curve []knot

func newCurve(stops []Stop) curve {
	n := len(stops)
	c := make(curve, n+4)
	for i := range c {
		place := i - 2 + 2*n
		stop := stops[place%n]
		l, a, b := floats(stop.Color).OkLab()
		c[i] = knot{stop.At + float64(place/n-2), mgl64.Vec3{l, a, b}}
	}
	return c
}

// at returns the colour at a position from 0 up to 1.
func (c curve) at(position float64) colorful.Color {
	i := sort.Search(len(c), func(i int) bool { return c[i].at > position }) - 1
	before, from, to, after := c[i-1], c[i], c[i+1], c[i+2]
	width := to.at - from.at
	t := (position - from.at) / width
	var lab mgl64.Vec3
	for k := range lab {
		rise := to.lab[k] - from.lab[k]
		start := tangent(rise, width, from.lab[k]-before.lab[k], from.at-before.at)
		end := tangent(rise, width, after.lab[k]-to.lab[k], after.at-to.at)
		lab[k] = from.lab[k] + t*rise + t*(1-t)*((1-t)*(start-rise)-t*(end-rise))
	}
	return colorful.OkLab(lab[0], lab[1], lab[2]).Clamped()
}

// tangent returns the slope, per width of a segment, at the end where it meets another one.
func tangent(rise, width, otherRise, otherWidth float64) float64 {
	if otherWidth == 0 {
		return rise
	}
	if math.Signbit(rise) != math.Signbit(otherRise) || rise == 0 || otherRise == 0 {
		return 0
	}
	own, other := width+2*otherWidth, 2*width+otherWidth
	return (own + other) / (own/rise + other*otherWidth/(width*otherRise))
}
