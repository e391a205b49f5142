package ui

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// A Rect is an area in points, from the window's top left corner.
type Rect struct{ X, Y, W, H float64 }

// Contains reports whether p lies in r.
func (r Rect) Contains(p mgl64.Vec2) bool {
	return p[0] >= r.X && p[0] < r.X+r.W && p[1] >= r.Y && p[1] < r.Y+r.H
}

// Inset returns r with margins taken off each side.
func (r Rect) Inset(x, y float64) Rect { return Rect{r.X + x, r.Y + y, r.W - 2*x, r.H - 2*y} }

// Middle returns the centre of r.
func (r Rect) Middle() mgl64.Vec2 { return r.At(mgl64.Vec2{0.5, 0.5}) }

// At returns the point that lies at shares of the width and the height.
func (r Rect) At(share mgl64.Vec2) mgl64.Vec2 {
	return mgl64.Vec2{r.X + share[0]*r.W, r.Y + share[1]*r.H}
}

// Share is the inverse of At.
func (r Rect) Share(p mgl64.Vec2) mgl64.Vec2 {
	return mgl64.Vec2{(p[0] - r.X) / max(r.W, 1), (p[1] - r.Y) / max(r.H, 1)}
}

// Split cuts r at a distance from its left edge, or from its right edge if the distance is negative.
func (r Rect) Split(at float64) (left, right Rect) {
	if at < 0 {
		at += r.W
	}
	return Rect{r.X, r.Y, at, r.H}, Rect{r.X + at, r.Y, r.W - at, r.H}
}

// Cell returns the i-th of n equal parts of r, from left to right, with gaps between them.
func (r Rect) Cell(i, n int, gap float64) Rect {
	width := (r.W+gap)/float64(n) - gap
	return Rect{r.X + float64(i)*(width+gap), r.Y, width, r.H}
}

// Around returns the rectangle of a size that is centred on p.
func Around(p mgl64.Vec2, w, h float64) Rect { return Rect{p[0] - w/2, p[1] - h/2, w, h} }

// Pixels returns the pixels that r covers.
func (u *UI) Pixels(r Rect) image.Rectangle {
	return image.Rectangle{
		Min: image.Pt(u.pixel(r.X), u.pixel(r.Y)),
		Max: image.Pt(u.pixel(r.X+r.W), u.pixel(r.Y+r.H)),
	}
}

func (u *UI) pixel(points float64) int { return int(math.Round(points * u.scale)) }
