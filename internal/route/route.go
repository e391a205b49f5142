// Package route moves a view: along the smooth path to a known place, or towards detail for ever.
package route

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
)

// reach weighs panning against zooming. At this value, both ends of a long route are just in view at its top.
const reach = 0.5

// A Route is the shortest path between two views, where panning by a picture's height is as long as zooming by a
// few doublings: it zooms out, across and in again. It is the path of van Wijk and Nuij ("Smooth and efficient zooming
// and panning", 2003), a semicircle over the line between the centres, with the picture's height as altitude:
//
//	along = R·tanh(s)    reach·height = R/cosh(s)
//
// Everything is worked out from logarithms, so the ends may lie at any depth.
type Route struct {
	from, to scene.View
	// start and end are the values of s at the two views, and direction leads from one centre to the other.
	start, end float64
	direction  mgl64.Vec2
	length     float64
}

// Between returns the route from one view to another.
func Between(from, to scene.View) Route {
	r := Route{from: from, to: to}
	var apart float64
	r.direction, apart = separation(from.Center, to.Center)
	first, last := logAltitude(from), logAltitude(to)
	// Centres that are the same to well below a pixel give a semicircle so large that its side is a plain zoom.
	apart = max(apart, min(first, last)-40)
	top := max(first, last, apart)
	square := func(log float64) float64 { return math.Exp(2 * (log - top)) }
	r.start = asinhScaled((square(first)-square(last)-square(apart))/2, 2*top-first-apart)
	r.end = asinhScaled((square(first)-square(last)+square(apart))/2, 2*top-last-apart)

	turn := math.Abs(mgl64.DegToRad(turnBetween(from, to))) + strain(to).Sub(strain(from)).Len()
	r.length = max(r.end-r.start, turn) / math.Ln2
	return r
}

// Length is measured in doublings: that of a plain zoom is its change of depth.
func (r Route) Length() float64 { return r.length }

// At returns the view at a distance along the route. From Length on, it is exactly the destination.
func (r Route) At(distance float64) scene.View {
	if distance >= r.length {
		return r.to
	}
	if distance <= 0 {
		return r.from
	}
	share := distance / r.length
	s := r.start + share*(r.end-r.start)
	// The centre is measured from the end on this side of the top, which is never more than a picture away.
	anchor, at := r.to, r.end
	if s < 0 {
		anchor, at = r.from, r.start
	}
	view := scene.View{Center: anchor.Center, Zoom: anchor.Zoom, Stretch: 1}.Zoomed(mgl64.Vec2{}, (logCosh(s)-logCosh(at))/math.Ln2)
	away := math.Exp(logCosh(s-at)-logCosh(at)) * math.Tanh(s-at)
	view = view.Moved(r.direction.Mul(reach * away))

	view.Mirror = anchor.Mirror
	view.Rotate = r.from.Rotate + share*turnBetween(r.from, r.to)
	view.Stretch, view.StretchAngle = r.from.Stretch, r.from.StretchAngle
	if first, last := strain(r.from), strain(r.to); first != last {
		now := first.Add(last.Sub(first).Mul(share))
		view.Stretch, view.StretchAngle = math.Exp(now.Len()), mgl64.RadToDeg(math.Atan2(now[1], now[0]))/2
	}
	return view
}

// Heading describes the motion at a distance along the route as a zoom: the offset that stays in its place, and the
// change of depth for each unit of distance, from −1 to 1.
func (r Route) Heading(distance float64) (focus mgl64.Vec2, rate float64) {
	if distance >= r.length {
		return mgl64.Vec2{}, 0
	}
	pace := (r.end - r.start) / r.length
	s := r.start + max(distance, 0)*pace
	// At the top the motion is a pan, which is a very slow zoom about a very distant point.
	const nearTop = 1e-3
	s = math.Copysign(max(math.Abs(s), nearTop), s)
	focus = r.At(distance).Matrix().Inv().Mul2x1(r.direction.Mul(reach / math.Sinh(s)))
	return focus, math.Tanh(s) * pace / math.Ln2
}

// separation returns the direction from p to q and the logarithm of their distance, which is −Inf for one point.
func separation(p, q scene.Point) (direction mgl64.Vec2, logDistance float64) {
	if p.Equal(q) {
		return mgl64.Vec2{}, math.Inf(-1)
	}
	tens := int32(math.MinInt32)
	for _, part := range []decimal.Decimal{q.Re.Sub(p.Re), q.Im.Sub(p.Im)} {
		if !part.IsZero() {
			tens = max(tens, part.Exponent()+int32(float64(part.Coefficient().BitLen())*math.Ln2/math.Ln10))
		}
	}
	step := scene.View{Center: p, Zoom: decimal.New(4, -tens), Stretch: 1}.Offset(q)
	return step.Normalize(), math.Log(step.Len()) + float64(tens)*math.Ln10
}

func logAltitude(v scene.View) float64 { return math.Log(4*reach) - v.Depth()*math.Ln2 }

// turnBetween returns the shorter way round, in degrees.
func turnBetween(from, to scene.View) float64 { return math.Remainder(to.Rotate-from.Rotate, 360) }

// strain returns a view's stretch as a vector, so that the stretches between two others lie on a line.
func strain(v scene.View) mgl64.Vec2 {
	sin, cos := math.Sincos(2 * mgl64.DegToRad(v.StretchAngle))
	return mgl64.Vec2{cos, sin}.Mul(math.Log(v.Stretch))
}

// asinhScaled returns asinh(x·e^log), also where that product would overflow.
func asinhScaled(x, log float64) float64 {
	size := math.Log(math.Abs(x)) + log
	if size > 20 {
		return math.Copysign(size+math.Ln2, x)
	}
	return math.Copysign(math.Asinh(math.Exp(size)), x)
}

func logCosh(x float64) float64 {
	x = math.Abs(x)
	return x + math.Log1p(math.Exp(-2*x)) - math.Ln2
}
