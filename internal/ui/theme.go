package ui

import "image/color"

// The colours of the interface.
var (
	Ink    = color.NRGBA{232, 234, 240, 255}
	Faint  = color.NRGBA{148, 155, 172, 255}
	Accent = color.NRGBA{255, 200, 118, 255}
	Alarm  = color.NRGBA{255, 138, 128, 255}
	Night  = color.NRGBA{17, 19, 26, 255}

	cardFill = Fade(Night, 0.965)
	cardEdge = Fade(Ink, 0.13)
	quiet    = Fade(Ink, 0.07)
	hovered  = Fade(Ink, 0.14)
	chosen   = Fade(Accent, 0.17)
	groove   = Fade(Ink, 0.17)
)

// Fade returns c with an opacity from 0 to 1.
func Fade(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(opacity * 255)
	return c
}

// Sizes in points.
const (
	// Margin keeps cards from the window's edge.
	Margin = 14
	// Gap parts neighbouring controls.
	Gap = 6
	// RowHeight is the height of a control.
	RowHeight = 26
	// Rounding is the radius of a control's corners.
	Rounding = 6

	cardRounding = 11
	labelWidth   = 78
)
