package ui

import (
	"image"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A Style is a typeface at a size.
type Style uint8

// The styles of text.
const (
	Body Style = iota
	Strong
	Small
	Title
	Mono
)

var styles = [...]struct {
	file   []byte
	points float64
}{
	Body:   {goregular.TTF, 13},
	Strong: {gomedium.TTF, 13},
	Small:  {gomedium.TTF, 11},
	Title:  {gomedium.TTF, 18},
	Mono:   {gomono.TTF, 12},
}

const (
	// subpixels is the number of places in a pixel at which a glyph can start.
	subpixels = 4
	// maxGlyphs bounds a face's memory, whatever text is pasted.
	maxGlyphs = 2048
)

// A face keeps the glyphs that it has drawn, which opentype does not.
type face struct {
	font.Face
	capHeight int
	glyphs    map[glyphKey]glyph
}

type glyphKey struct {
	letter rune
	shift  fixed.Int26_6
}

type glyph struct {
	mask    *image.Alpha
	advance fixed.Int26_6
}

func newFace(style Style, scale float64) *face {
	parsed, err := opentype.Parse(styles[style].file)
	if err != nil {
		panic(err)
	}
	sized, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: styles[style].points * scale, DPI: 72})
	if err != nil {
		panic(err)
	}
	return &face{Face: sized, capHeight: sized.Metrics().CapHeight.Round(), glyphs: map[glyphKey]glyph{}}
}

// glyph returns a letter whose pen starts at x, with the mask's origin at the whole pixel of x on the baseline.
func (f *face) glyph(letter rune, x fixed.Int26_6) glyph {
	key := glyphKey{letter, x & (64 - 64/subpixels)}
	g, ok := f.glyphs[key]
	if ok {
		return g
	}
	bounds, mask, from, advance, _ := f.Glyph(fixed.Point26_6{X: key.shift}, letter)
	g = glyph{image.NewAlpha(bounds), advance}
	if mask != nil {
		draw.Draw(g.mask, bounds, mask, from, draw.Src)
	}
	if len(f.glyphs) >= maxGlyphs {
		clear(f.glyphs)
	}
	f.glyphs[key] = g
	return g
}

// fit returns the longest start of text that is at most so many pixels wide, and its width.
func (f *face) fit(text string, pixels int) (string, int) {
	var width fixed.Int26_6
	for i, letter := range text {
		next := width + f.glyph(letter, 0).advance
		if next.Ceil() > pixels {
			return text[:i], width.Ceil()
		}
		width = next
	}
	return text, width.Ceil()
}

func (u *UI) face(style Style) *face {
	if u.faces[style] == nil {
		u.faces[style] = newFace(style, u.scale)
	}
	return u.faces[style]
}

// Width returns the width of a line of text in points, rounded up so that the text fits into it.
func (u *UI) Width(text string, style Style) float64 {
	_, pixels := u.face(style).fit(text, 1<<16)
	return float64(pixels+1) / u.scale
}
