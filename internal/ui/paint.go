package ui

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/math/fixed"
)

// A mark is one thing to draw, in pixels: text if it has a face, else a rounded box that holds a picture or a colour.
// Equal marks look the same.
type mark struct {
	box, clip image.Rectangle
	color     color.NRGBA
	// A stroke of 0 fills the box.
	radius, stroke float64
	picture        *image.RGBA
	face           *face
	text           string
}

// paint draws the part of m that lies in area.
func (m *mark) paint(dst *image.RGBA, area image.Rectangle) {
	area = area.Intersect(m.clip).Intersect(m.box)
	switch {
	case area.Empty():
	case m.face != nil:
		m.paintText(dst.SubImage(area).(*image.RGBA))
	default:
		m.paintBox(dst, area)
	}
}

// overhang is the room in a text's box for glyphs that reach past their advance.
const overhang = 2

func (m *mark) paintText(dst *image.RGBA) {
	ink := image.NewUniform(m.color)
	baseline := (m.box.Min.Y + m.box.Max.Y + m.face.capHeight) / 2
	x := fixed.I(m.box.Min.X + overhang)
	for _, letter := range m.text {
		g := m.face.glyph(letter, x)
		draw.DrawMask(dst, g.mask.Rect.Add(image.Pt(x.Floor(), baseline)), ink, image.Point{}, g.mask, g.mask.Rect.Min, draw.Over)
		x += g.advance
	}
}

// paintBox works out the coverage near the left and right edges only; between them it is the same all along a row.
func (m *mark) paintBox(dst *image.RGBA, area image.Rectangle) {
	rim := int(max(m.radius, m.stroke)) + 1
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; {
			end := x + 1
			if x >= m.box.Min.X+rim {
				end = max(end, min(area.Max.X, m.box.Max.X-rim))
			}
			if cover := m.coverage(x, y); cover > 0 {
				m.blend(dst.Pix[dst.PixOffset(x, y):dst.PixOffset(end, y)], image.Pt(x, y), uint32(cover*255+0.5))
			}
			x = end
		}
	}
}

// coverage returns the share of a pixel that the box covers, from the pixel's distance to the rounded edge.
func (m *mark) coverage(x, y int) float64 {
	halfX, halfY := float64(m.box.Dx())/2, float64(m.box.Dy())/2
	radius := min(m.radius, halfX, halfY)
	dx := math.Abs(float64(x-m.box.Min.X)+0.5-halfX) - halfX + radius
	dy := math.Abs(float64(y-m.box.Min.Y)+0.5-halfY) - halfY + radius
	outside := max(dx, dy) - radius
	if dx > 0 && dy > 0 {
		outside = math.Sqrt(dx*dx+dy*dy) - radius
	}
	cover := min(max(0.5-outside, 0), 1)
	if m.stroke > 0 {
		cover -= min(max(0.5-outside-m.stroke, 0), 1)
	}
	return cover
}

// blend lays the mark over a run of premultiplied pixels that starts at a place.
func (m *mark) blend(run []byte, at image.Point, cover uint32) {
	alpha := cover * uint32(m.color.A) / 255
	over := func(r, g, b byte, under []byte) {
		under[0] = byte((uint32(r)*alpha + uint32(under[0])*(255-alpha)) / 255)
		under[1] = byte((uint32(g)*alpha + uint32(under[1])*(255-alpha)) / 255)
		under[2] = byte((uint32(b)*alpha + uint32(under[2])*(255-alpha)) / 255)
		under[3] = byte(alpha + uint32(under[3])*(255-alpha)/255)
	}
	if m.picture != nil {
		row := m.picture.Pix[(at.Y-m.box.Min.Y)*m.picture.Rect.Dy()/m.box.Dy()*m.picture.Stride:]
		for x := at.X - m.box.Min.X; len(run) >= 4; x, run = x+1, run[4:] {
			from := row[4*(x*m.picture.Rect.Dx()/m.box.Dx()):]
			over(from[0], from[1], from[2], run)
		}
		return
	}
	// What lies under a run is nearly always one colour, which is then blended once and copied.
	if bytes.Equal(run[4:], run[:len(run)-4]) {
		over(m.color.R, m.color.G, m.color.B, run)
		for done := 4; done < len(run); done *= 2 {
			copy(run[done:], run[:done])
		}
		return
	}
	for ; len(run) >= 4; run = run[4:] {
		over(m.color.R, m.color.G, m.color.B, run)
	}
}
