package film

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

// A dive is a zoom towards a scene's centre, which glides from its place in the whole set to the picture's middle.
type dive struct {
	target scene.Scene
	// top and bottom are the first depth and the last.
	top, bottom float64
	// focus is the target's offset in the first view.
	focus   mgl64.Vec2
	seconds float64
}

const (
	// leastDive is the doublings that a zoom has even if its scene shows the whole set.
	leastDive = 2
	// glide is the doublings in which the focus reaches the middle.
	glide = 5
	// widestFocus keeps the focus in the first picture, as an offset.
	widestFocus = 0.6
)

func (s *script) addZoom() error {
	target := s.Scenes[0]
	d := &dive{target: target, bottom: target.Depth(), seconds: s.Seconds}
	if s.From != nil {
		d.top = *s.From
	} else {
		home := target.Home()
		home.Rotate, home.Mirror = target.Rotate, target.Mirror
		focus := home.Offset(target.Center)
		d.top = min(home.Depth()-max(math.Log2(focus.Len()/widestFocus), 0), d.bottom-leastDive)
		d.focus = focus.Mul(math.Exp2(d.top - home.Depth()))
	}
	d.top = min(max(d.top, scene.MinZoomExponent*math.Log2(10)), d.bottom)
	if d.seconds == 0 {
		d.seconds = s.duration(d.bottom-d.top, 1)
	}
	return s.add(&clip{at: d.at, anchors: s.Scenes, dive: d}, d.seconds)
}

func (d *dive) depth(time float64) float64 {
	return d.bottom - (d.bottom-d.top)*(1-eased(time, d.seconds))
}

// time is the inverse of depth.
func (d *dive) time(depth float64) float64 {
	before, after := 0.0, 1.0
	for range 40 {
		if middle := (before + after) / 2; d.depth(middle) < depth {
			before = middle
		} else {
			after = middle
		}
	}
	return after
}

// offset returns the target's offset in the view at a depth.
func (d *dive) offset(depth float64) mgl64.Vec2 {
	if depth >= d.bottom {
		return mgl64.Vec2{}
	}
	return d.focus.Mul(1 - engine.SmoothStep((depth-d.top)/min(glide, d.bottom-d.top)))
}

// stretch returns that of the view at a depth. It grows steadily from none to the target's.
func (d *dive) stretch(depth float64) float64 {
	if depth >= d.bottom {
		return d.target.Stretch
	}
	return math.Pow(d.target.Stretch, (depth-d.top)/(d.bottom-d.top))
}

// centred returns the scene at a depth, with the target in the middle.
func (d *dive) centred(depth float64) scene.Scene {
	s := d.target
	if depth >= d.bottom {
		return s
	}
	s.View, s.Period = s.Zoomed(mgl64.Vec2{}, depth-d.bottom), 0
	s.Stretch = d.stretch(depth)
	if !suitsAnyDepth(s.Coloring) {
		s.Coloring.Range = nil
	}
	return s
}

func (d *dive) at(time float64) scene.Scene {
	depth := d.depth(time)
	s := d.centred(depth)
	s.View = s.Moved(d.offset(depth).Mul(-1))
	return s
}

// suitsAnyDepth reports whether a colouring ties colours to counts from the very lowest, as other programs' files do.
func suitsAnyDepth(c scene.Coloring) bool {
	return c.Range != nil && c.Range.Low <= 0 && c.Transfer != scene.Histogram
}
