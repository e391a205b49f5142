package flight

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A course is a Wish in the light of those before it. It is never changed.
type course struct {
	Wish
	device device.Device
	// serial rises when the picture wished for changes. epoch rises when it leaps to one that has nothing to do
	// with the last, so that neither samples nor colours carry over.
	serial, epoch uint64
	// These are the times of the last change of the picture, of its view or fractal, of its Julia seed and of its size.
	changed, moved, reseeded, resized time.Time
	depth                             float64
	// drift is the speed of a pan, in heights a second.
	drift mgl64.Vec2
}

// then returns the course after a further wish.
func (c *course) then(w Wish, d device.Device, now time.Time) *course {
	next := *c
	next.Wish, next.device = w, d
	if w.Goal != nil {
		goal := *w.Goal
		next.Goal = &goal
	}
	if c.serial > 0 && w.Size == c.Size && d == c.device && w.Scene.Equal(c.Scene) {
		return &next
	}
	next.serial++
	next.changed = now
	if next.paused() {
		return &next
	}
	if c.epoch > 0 && w.Size == c.Size && w.Scene.SameFractal(c.Scene) && w.Scene.View.Equal(c.Scene.View) {
		return &next
	}
	next.moved, next.depth, next.drift = now, w.Scene.Depth(), mgl64.Vec2{}
	if c.epoch > 0 && w.Size != c.Size {
		next.resized = now
	}
	if c.epoch == 0 || !akin(w.Scene, c.Scene) || !near(w.Scene.View, c.Scene.View, leap+math.Abs(w.Speed)) {
		next.epoch++
	} else if !w.Scene.SameFractal(c.Scene) {
		next.reseeded = now
	} else if w.Speed == 0 && w.Scene.Zoom.Equal(c.Scene.Zoom) {
		const shortestFrame = 1.0 / 240
		drift := w.Scene.Offset(c.Scene.Center).Mul(-1 / max(now.Sub(c.moved).Seconds(), shortestFrame))
		next.drift = drift.Add(c.drift).Mul(0.5)
	}
	return &next
}

// leap is the change of view, in doublings, beyond which samples and colours are of no more use.
const leap = 6

// akin reports whether two scenes differ in their fractals by no more than a Julia seed.
func akin(s, t scene.Scene) bool {
	return s.Formula == t.Formula && s.Power == t.Power && (s.Julia == nil) == (t.Julia == nil)
}

// near reports whether two views overlap or nearly so, and lie within some doublings of each other.
func near(v, w scene.View, doublings float64) bool {
	const heights = 4
	return math.Abs(v.Depth()-w.Depth()) <= doublings && min(v.Offset(w.Center).Len(), w.Offset(v.Center).Len()) <= heights
}

func sameGoal(a, b *scene.View) bool { return a == b || a != nil && b != nil && a.Equal(*b) }

// These are the longest times from one seed of an animation to the next, and from one size of a drag.
const betweenSeeds, betweenSizes = 60 * time.Millisecond, 60 * time.Millisecond

// animated reports whether the Julia seed is on the move.
func (c *course) animated() bool { return time.Since(c.reseeded) < betweenSeeds }

func (c *course) paused() bool { return c.Size.X <= 0 || c.Size.Y <= 0 }

func (c *course) pixels() int { return c.Size.X * c.Size.Y }

func (c *course) channels() device.Channels { return device.ChannelsOf(c.Scene.Coloring) }

// level is log₂ of the pixels in a unit of the plane, but for a constant.
func (c *course) level() float64 { return c.depth + math.Log2(float64(c.Size.Y)) }

// left returns the doublings that the zoom has still to go, which may be infinite and have the sign of Speed.
func (c *course) left() float64 {
	if c.Speed == 0 {
		return 0
	}
	if c.Goal != nil {
		if left := c.Goal.Depth() - c.depth; left*c.Speed >= 0 {
			return left
		}
	}
	return math.Inf(int(math.Copysign(1, c.Speed)))
}

// zoomIn returns the doublings that the view will zoom in some seconds.
func (c *course) zoomIn(seconds float64) float64 {
	return math.Copysign(min(math.Abs(c.Speed)*seconds, math.Abs(c.left())), c.Speed)
}

// sceneIn predicts the scene in some seconds.
func (c *course) sceneIn(seconds float64) scene.Scene {
	s := c.Scene
	switch doublings := c.zoomIn(seconds); {
	case c.Goal != nil && doublings != 0 && doublings == c.left():
		s.View = *c.Goal
	case c.Goal != nil && doublings > 2:
		// A route bends towards its goal, which a zoom about the focus would miss by ever more heights.
		s.Center = c.Goal.Center
		s.View = s.Zoomed(mgl64.Vec2{}, doublings)
	default:
		s.View = s.Zoomed(c.focus(), doublings)
	}
	return s
}

// focus returns Focus, but no further away than a prediction can be trusted.
func (c *course) focus() mgl64.Vec2 {
	const furthest = 2
	return c.Focus.Mul(min(1, furthest/c.Focus.Len()))
}

// view returns the area of the pixels' centres, and a little more.
func (c *course) view() area {
	half := mgl64.Vec2{float64(c.Size.X) - 0.5, float64(c.Size.Y) - 0.5}.Mul(0.5 / float64(c.Size.Y))
	return area{half.Mul(-1), half}
}
