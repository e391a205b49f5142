// Package camera moves a view smoothly. Positions are offsets in the sense of scene.View.
package camera

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/route"
	"cardioid/internal/scene"
)

const (
	// easeSeconds is the time in which a move covers all but 1/e of what is left.
	easeSeconds = 0.075
	// unseen is a move, in picture heights, that is too small to ease.
	unseen = 4e-4
)

// A Camera holds a view and the part of its moves that is still to come. Its centre never leaves the limits of a scene.
type Camera struct {
	view scene.View
	left move
	// anchor is the offset that zooming keeps in place, and speed the doublings a second in the last Step.
	anchor mgl64.Vec2
	speed  float64
	trip   *trip
}

type move struct {
	pan                mgl64.Vec2
	doublings, degrees float64
}

type trip struct {
	route.Trip
	to      scene.View
	elapsed float64
}

// View returns the present view.
func (c *Camera) View() scene.View { return c.view }

// Goal returns the view in which the camera will come to rest.
func (c *Camera) Goal() scene.View {
	if c.trip != nil {
		return c.trip.to
	}
	return c.apply(c.left)
}

// Moving reports whether Step would change the view.
func (c *Camera) Moving() bool { return c.trip != nil || c.left != move{} }

// Travelling reports whether the camera is on its way along a route.
func (c *Camera) Travelling() bool { return c.trip != nil }

// Heading returns the offset that is being zoomed about, and the doublings a second.
func (c *Camera) Heading() (focus mgl64.Vec2, speed float64) { return c.anchor, c.speed }

// Jump goes to a view at once, and stops there.
func (c *Camera) Jump(to scene.View) { *c = Camera{view: bounded(to)} }

// Drag brings the point at one offset to another, at once.
func (c *Camera) Drag(from, to mgl64.Vec2) {
	c.view, c.anchor, c.trip = c.apply(move{pan: from.Sub(to)}), to, nil
}

// Twist turns the picture clockwise at once.
func (c *Camera) Twist(degrees float64) { c.view, c.trip = c.apply(move{degrees: degrees}), nil }

// Pan eases the centre towards an offset.
func (c *Camera) Pan(by mgl64.Vec2) { c.left.pan, c.trip = c.left.pan.Add(by), nil }

// Zoom eases in by some doublings, and keeps the point at an offset in its place.
func (c *Camera) Zoom(about mgl64.Vec2, doublings float64) {
	c.left.doublings += doublings
	c.anchor, c.trip = about, nil
}

// Turn eases the picture clockwise.
func (c *Camera) Turn(degrees float64) {
	c.left.degrees += degrees
	c.trip = nil
}

// Distance returns the length of the route to a view, in doublings.
func (c *Camera) Distance(to scene.View) float64 { return route.Between(c.view, to).Length() }

// Travel follows the route to a view at so many doublings a second.
func (c *Camera) Travel(to scene.View, speed float64) {
	to = bounded(to)
	*c = Camera{view: c.view, trip: &trip{Trip: route.Between(c.view, to).Timed(speed), to: to}}
}

// Step lets some time pass.
func (c *Camera) Step(seconds float64) {
	switch {
	case c.trip != nil:
		c.travel(seconds)
	case c.Moving():
		c.ease(seconds)
	default:
		c.speed = 0
	}
}

func (c *Camera) travel(seconds float64) {
	if c.trip.elapsed += seconds; c.trip.elapsed >= c.trip.Duration() {
		c.Jump(c.trip.to)
		return
	}
	c.view = bounded(c.trip.At(c.trip.elapsed))
	c.anchor, c.speed = c.trip.Heading(c.trip.elapsed)
}

func (c *Camera) ease(seconds float64) {
	kept := math.Exp(-seconds / easeSeconds)
	rest := move{c.left.pan.Mul(kept), c.left.doublings * kept, c.left.degrees * kept}
	if rest.pan.Len()+math.Abs(rest.doublings)+math.Abs(mgl64.DegToRad(rest.degrees)) < unseen {
		rest = move{}
	}
	c.view = c.apply(move{c.left.pan.Sub(rest.pan), c.left.doublings - rest.doublings, c.left.degrees - rest.degrees})
	c.left, c.speed = rest, rest.doublings/easeSeconds
}

func (c *Camera) apply(m move) scene.View {
	if m == (move{}) {
		return c.view
	}
	v := bounded(c.view.Zoomed(c.anchor, m.doublings).Moved(m.pan))
	if m.degrees == 0 {
		return v
	}
	// The turn is on the screen, so it comes before the mirror and the stretch, whose axis must make up for it.
	if v.Mirror {
		m.degrees = -m.degrees
	}
	v.Rotate = angle(v.Rotate + m.degrees)
	if v.Stretch != 1 {
		v.StretchAngle = angle(v.StretchAngle - m.degrees)
	}
	return v
}

// angle returns degrees from −180 to 180, rounded so that eased turns add up to whole numbers.
func angle(degrees float64) float64 {
	rounded := mgl64.Round(math.Remainder(degrees, 360), 9)
	if whole := math.Round(rounded); math.Abs(rounded-whole) < 1e-6 {
		return float64(int(whole))
	}
	return rounded
}

func bounded(v scene.View) scene.View {
	v.Center = Bounded(v.Center)
	return v
}

// Bounded returns the nearest point that a scene may hold.
func Bounded(p scene.Point) scene.Point {
	z := p.Complex()
	if math.Abs(real(z)) >= scene.MaxCoordinate {
		p.Re = decimal.NewFromFloat(math.Copysign(scene.MaxCoordinate, real(z)))
	}
	if math.Abs(imag(z)) >= scene.MaxCoordinate {
		p.Im = decimal.NewFromFloat(math.Copysign(scene.MaxCoordinate, imag(z)))
	}
	return p
}
