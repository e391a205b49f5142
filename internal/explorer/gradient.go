package explorer

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/lucasb-eyer/go-colorful"

	"cardioid/internal/palette"
	"cardioid/internal/ui"
)

const (
	// ownPalette is the name of a palette that the user has changed.
	ownPalette = "custom"
	// mostHandles is as many stops as can be told apart; of more, only the chosen one is drawn.
	mostHandles = 40
)

type gradientEditor struct {
	// picture shows palette.
	palette palette.Palette
	picture *image.RGBA
	// stop indexes the chosen stop.
	stop int
	// hsv is the chosen colour as its sliders have it: a grey has no hue of its own to come back to.
	hsv mgl64.Vec3
	// ramps show what each of those sliders would lead to.
	ramps [3]*image.RGBA
}

func fromHSV(hsv mgl64.Vec3) color.RGBA {
	r, g, b := colorful.Hsv(359.99*hsv[0], hsv[1], hsv[2]).Clamped().RGB255()
	return color.RGBA{r, g, b, 255}
}

// follow brings the editor up to date with the scene's palette.
func (g *gradientEditor) follow(p palette.Palette) {
	if g.picture == nil || !p.Equal(g.palette) {
		g.palette, g.picture = p, strip(p)
	}
	g.stop = min(g.stop, len(p.Stops)-1)
	if c := p.Stops[g.stop].Color; c != fromHSV(g.hsv) || g.ramps[0] == nil {
		opaque, _ := colorful.MakeColor(c)
		h, s, v := opaque.Hsv()
		g.setHSV(mgl64.Vec3{h / 360, s, v})
	}
}

func (g *gradientEditor) setHSV(hsv mgl64.Vec3) {
	const width = 256
	g.hsv = hsv
	for part := range g.ramps {
		g.ramps[part] = image.NewRGBA(image.Rect(0, 0, width, 1))
		ramp := hsv
		// The ramps of a dull or dark colour would show nothing.
		switch part {
		case 0:
			ramp[1], ramp[2] = 0.7, 0.95
		case 1:
			ramp[2] = max(ramp[2], 0.6)
		}
		for x := range width {
			ramp[part] = float64(x) / (width - 1)
			g.ramps[part].SetRGBA(x, 0, fromHSV(ramp))
		}
	}
}

// replaceStop puts some stops, or none, in the place of the chosen one, and chooses the first of them.
func (e *Explorer) replaceStop(gesture string, with ...palette.Stop) {
	g, c := &e.panel.gradient, e.recolor(gesture)
	stops := slices.Replace(slices.Clone(c.Palette.Stops), g.stop, g.stop+1, with...)
	slices.SortStableFunc(stops, func(a, b palette.Stop) int { return cmp.Compare(a.At, b.At) })
	if len(with) > 0 {
		g.stop = slices.Index(stops, with[0])
	}
	c.Palette = palette.Palette{Name: ownPalette, Stops: stops}
	g.follow(c.Palette)
}

func (e *Explorer) describeGradient(c *ui.Column) {
	g := &e.panel.gradient
	g.follow(e.place.Coloring.Palette)
	e.describeStops(c.Row(42).Inset(ui.Gap, 0))
	for part, label := range []string{"Hue", "Saturation", "Brightness"} {
		left, right := c.Row(16).Split(78)
		c.Text(left, label, ui.Body, ui.Faint, ui.Start)
		if touch := c.Touch(label, right.Inset(ui.Gap, -2)); touch.Dragged {
			hsv := g.hsv
			hsv[part] = touch.Share[0]
			g.setHSV(hsv)
			e.replaceStop(label, palette.Stop{At: g.palette.Stops[g.stop].At, Color: fromHSV(hsv)})
		}
		c.Picture(right.Inset(ui.Gap, 4), 4, g.ramps[part])
		c.Marker(right.Inset(ui.Gap, 0).At(mgl64.Vec2{g.hsv[part], 0.5}), ui.Ink)
	}

	stop := g.palette.Stops[g.stop]
	row := c.Row(ui.RowHeight)
	if text, ok := c.Field("stop", row.Cell(0, 3, ui.Gap), palette.FormatColor(stop.Color)); ok {
		if typed, err := palette.ParseColor(text); err != nil {
			e.complain(err)
		} else {
			e.replaceStop(once, palette.Stop{At: stop.At, Color: typed})
		}
	}
	if c.Button(row.Cell(1, 3, ui.Gap), "Remove") && len(g.palette.Stops) > 1 {
		e.replaceStop(once)
	}
	if c.Button(row.Cell(2, 3, ui.Gap), "Load…") {
		e.askToOpen()
	}
}

// describeStops draws the gradient with a handle under each stop. A press chooses the stop that is near, or makes one.
func (e *Explorer) describeStops(r ui.Rect) {
	const handle, last = 14, 0.999
	g := &e.panel.gradient
	touch := e.ui.Touch("stops", r)
	at := min(mgl64.Round(touch.Share[0], 3), last)
	switch stops := g.palette.Stops; {
	case touch.Began:
		distance := func(s palette.Stop) float64 { return math.Abs(s.At - at) }
		nearest := slices.MinFunc(stops, func(a, b palette.Stop) int { return cmp.Compare(distance(a), distance(b)) })
		if g.stop = slices.Index(stops, nearest); distance(nearest)*r.W > handle/2 && len(stops) < palette.MaxStops {
			e.replaceStop("stop", palette.Stop{At: at, Color: g.palette.Table().SRGB[int(at*palette.TableSize)]}, nearest)
		}
		g.follow(g.palette)
	case touch.Dragged:
		e.replaceStop("stop", palette.Stop{At: at, Color: stops[g.stop].Color})
	}

	bar := ui.Rect{X: r.X, Y: r.Y, W: r.W, H: r.H - handle - 4}
	e.ui.Picture(bar, 4, g.picture)
	e.ui.Outline(bar, 4, 1, ui.Fade(ui.Ink, 0.16))
	placeOf := func(s palette.Stop) ui.Rect {
		return ui.Rect{X: r.X + s.At*r.W - handle/2, Y: r.Y + r.H - handle - 1, W: handle, H: handle}
	}
	if len(g.palette.Stops) <= mostHandles {
		for _, s := range g.palette.Stops {
			describeSwatch(e.ui, placeOf(s).Inset(1, 1), s.Color)
		}
	}
	chosen := g.palette.Stops[g.stop]
	describeSwatch(e.ui, placeOf(chosen), chosen.Color)
	e.ui.Outline(placeOf(chosen).Inset(-1, -1), handle, 2, ui.Accent)
}

func describeSwatch(u *ui.UI, r ui.Rect, c color.RGBA) {
	u.Fill(r, ui.Rounding+1, color.NRGBA{c.R, c.G, c.B, 255})
	u.Outline(r, ui.Rounding+1, 1, ui.Fade(ui.Ink, 0.35))
}
