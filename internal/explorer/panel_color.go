package explorer

import (
	"image"
	"math"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/palette"
	"cardioid/internal/scene"
	"cardioid/internal/ui"
)

// swatches holds the picture of each built-in palette that has been shown.
type swatches map[string]*image.RGBA

// strip returns a picture, one pixel high, of a cycle of a palette.
func strip(p palette.Palette) *image.RGBA {
	const width = 512
	picture := image.NewRGBA(image.Rect(0, 0, width, 1))
	for x, c := range p.Sample(width) {
		picture.SetRGBA(x, 0, c)
	}
	return picture
}

func (e *Explorer) describeColor(c *ui.Column) {
	coloring := e.place.Coloring
	e.describePalettes(c)
	c.Heading("GRADIENT")
	e.describeGradient(c)

	c.Heading("MAPPING")
	if i, ok := c.Choice("transfer", c.Row(ui.RowHeight), captions(scene.Transfers), int(coloring.Transfer)); ok {
		e.remember("transfer")
		e.place.Coloring.Range = nil
		e.set("transfer", "transfer", scene.Transfers[i])
	}
	e.slider(c, "Density", "density", coloring.Density, span{low: -2, high: 1.5, logarithmic: true})
	e.slider(c, "Shift", "shift", mgl64.Round(coloring.Shift, 3), strength)
	if c.Toggle("Cycle the colours", e.cycling) {
		e.toggleCycling()
	}
	if follows := coloring.Range == nil; c.Toggle("Fit the colours to each view", follows) {
		e.recolor(once).Range = nil
		if e.place.held = follows; follows {
			e.place.Coloring.Range = e.picture.status.Scene.Coloring.Range
		}
	}
}

func (e *Explorer) describePalettes(c *ui.Column) {
	if e.panel.swatches == nil {
		e.panel.swatches = swatches{}
	}
	all, current := palette.Builtin(), e.place.Coloring.Palette
	title, name := c.Row(14), current.Name
	c.Grid(len(all), 7, 22, 5, func(i int, r ui.Rect) {
		p := all[i]
		if e.panel.swatches[p.Name] == nil {
			e.panel.swatches[p.Name] = strip(p)
		}
		touch := c.Touch("palette "+p.Name, r)
		c.Picture(r, 4, e.panel.swatches[p.Name])
		c.Outline(r, 4, 1, ui.Fade(ui.Ink, 0.16))
		switch {
		case p.Equal(current):
			c.Outline(r.Inset(-3, -3), 7, 2, ui.Accent)
		case touch.Hot:
			name = p.Name
			c.Outline(r.Inset(-2, -2), 6, 1, ui.Ink)
		}
		if touch.Clicked {
			e.recolor(once).Palette = p
		}
	})
	title.Y -= 2
	c.Text(title, "PALETTE", ui.Small, ui.Faint, ui.Start)
	_, right := title.Split(title.W / 4)
	c.Text(right, caption(name), ui.Body, ui.Ink, ui.End)
}

func (e *Explorer) describeEffects(c *ui.Column) {
	coloring := e.place.Coloring
	e.slider(c, "Filaments", "distance", coloring.Distance, strength)
	e.slider(c, "Stripes", "stripes", coloring.Stripes, strength)
	e.slider(c, "Traps", "traps", coloring.Traps, strength)

	c.Heading("LIGHT")
	e.slider(c, "Relief", "relief", coloring.Relief, strength)
	e.describeSky(c)
	e.field(c.Labelled("Position"), "light", e.place.Text("light"))

	c.Heading("INSIDE")
	swatch, field := c.Labelled("Colour").Split(ui.RowHeight + ui.Gap)
	swatch.W -= ui.Gap
	describeSwatch(c.UI, swatch, coloring.Inside)
	e.field(field, "inside", e.place.Text("inside"))
	if c.Toggle("Colour by period", coloring.Periods) {
		e.set(once, "periods", strconv.FormatBool(!coloring.Periods))
	}
}

// describeSky shows the light from above, to be dragged about.
func (e *Explorer) describeSky(c *ui.Column) {
	const width = 116
	sky := ui.Around(c.Row(width+ui.Gap).Middle(), width, width)
	if touch := c.Touch("sky", sky); touch.Dragged {
		placeLight(e.recolor("light"), mgl64.Vec2{2*touch.Share[0] - 1, 1 - 2*touch.Share[1]})
	}
	c.Fill(sky, width, ui.Fade(ui.Ink, 0.05))
	for _, inset := range []float64{0, width / 6.0, width / 3.0} {
		c.Outline(sky.Inset(inset, inset), width, 1, ui.Fade(ui.Ink, 0.13))
	}
	coloring, ink := e.place.Coloring, ui.Faint
	if coloring.Relief > 0 {
		ink = ui.Accent
	}
	sin, cos := math.Sincos(mgl64.DegToRad(coloring.LightAngle))
	at := inPoints(sky, mgl64.Vec2{cos, sin}.Mul((1-coloring.LightHeight/90)/2))
	c.Fill(ui.Around(at, 24, 24), 12, ui.Fade(ink, 0.2))
	c.Fill(ui.Around(at, 12, 12), 6, ink)
}
