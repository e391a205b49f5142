package flight

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// An area is an upright rectangle: of offsets in a course's view, or of places in a layer.
type area struct{ min, max mgl64.Vec2 }

// zoomed returns what a view of a shows after a zoom about a point.
func (a area) zoomed(about mgl64.Vec2, doublings float64) area {
	scale := math.Exp2(-doublings)
	return area{about.Add(a.min.Sub(about).Mul(scale)), about.Add(a.max.Sub(about).Mul(scale))}
}

// grown returns a with a margin on every side, given as a share of its size.
func (a area) grown(margin float64) area {
	by := a.size().Mul(margin)
	return area{a.min.Sub(by), a.max.Add(by)}
}

func (a area) moved(by mgl64.Vec2) area { return area{a.min.Add(by), a.max.Add(by)} }

func (a area) union(b area) area {
	return area{mgl64.Vec2{min(a.min[0], b.min[0]), min(a.min[1], b.min[1])}, mgl64.Vec2{max(a.max[0], b.max[0]), max(a.max[1], b.max[1])}}
}

// clipped returns the part of a that lies in b, which it overlaps.
func (a area) clipped(b area) area {
	return area{mgl64.Vec2{max(a.min[0], b.min[0]), max(a.min[1], b.min[1])}, mgl64.Vec2{min(a.max[0], b.max[0]), min(a.max[1], b.max[1])}}
}

func (a area) overlaps(b area) bool {
	return a.min[0] < b.max[0] && b.min[0] < a.max[0] && a.min[1] < b.max[1] && b.min[1] < a.max[1]
}

func (a area) contains(b area) bool {
	return a.min[0] <= b.min[0] && b.max[0] <= a.max[0] && a.min[1] <= b.min[1] && b.max[1] <= a.max[1]
}

func (a area) size() mgl64.Vec2 { return a.max.Sub(a.min) }

func (a area) middle() mgl64.Vec2 { return a.min.Add(a.max).Mul(0.5) }
