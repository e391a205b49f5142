package explorer

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/camera"
	"cardioid/internal/flight"
	"cardioid/internal/scene"
	"cardioid/internal/ui"
)

// The size of the inset's picture, in points.
const insetWidth, insetHeight = 264, 198

// An inset is the small picture of the other side: the Julia set of the point under the cursor, or, in a Julia set,
// the map of all seeds.
type inset struct {
	visible bool
	// source exists only while the inset is visible.
	source  Source
	picture *image.RGBA
	// over is the offset whose Julia set is shown. It stays behind when the cursor goes onto a card.
	over mgl64.Vec2
}

func (i *inset) close() {
	if i.source != nil {
		i.source.Close()
		i.source, i.picture = nil, nil
	}
}

func (e *Explorer) updateInset(here place) {
	i := &e.inset
	if !i.visible || e.size == (image.Point{}) {
		i.close()
		return
	}
	if i.source == nil {
		i.source = flight.New(e.options.Engine, flight.Options{Wake: e.options.Screen.Wake, Minor: true})
	}
	if !e.ui.Busy() {
		i.over = e.cursor
	}
	other := here.allSeeds()
	if here.Julia == nil {
		other = here.julia(i.over)
	}
	other.Iterations = scene.Auto
	size := e.ui.Pixels(ui.Rect{W: insetWidth, H: insetHeight}).Size()
	if i.source.Want(flight.Wish{Scene: other.Scene, Size: size}); !i.source.Changed() {
		return
	}
	// The main picture deals with a device that fails; the inset only misses a frame.
	d := e.options.Engine.Device()
	pixels, err := d.Allocate(4 * size.X * size.Y)
	if err != nil {
		return
	}
	defer pixels.Free()
	if !i.source.Draw(d, pixels).Blank {
		i.picture, _ = read(pixels, size)
	}
	if i.source.Changed() {
		e.wakeAt(e.now)
	}
}

func (e *Explorer) describeInset(room ui.Rect) {
	const padding = 5
	if !e.inset.visible {
		return
	}
	// The preview lets the mouse through, so that it never hides a point from the cursor.
	isMap := e.place.Julia != nil
	card := ui.Card{ID: "inset", Within: room, Anchor: mgl64.Vec2{0, 1}, Width: insetWidth + 2*padding, Padding: padding, Passive: !isMap}
	e.ui.Card(card, func(c *ui.Column) {
		r, title := c.Row(insetHeight), "Julia set at the cursor: j goes there"
		if e.inset.picture != nil {
			c.Picture(r, ui.Rounding+1, e.inset.picture)
		}
		if isMap {
			title = "Drag the seed; the wheel zooms"
			e.describeMap(r)
		}
		c.Y -= 2
		c.Text(c.Row(16), title, ui.Small, ui.Faint, ui.Centre)
	})
}

func (e *Explorer) describeMap(r ui.Rect) {
	view, touch := e.place.allSeeds().View, e.ui.Touch("map", r)
	offset := mgl64.Vec2{(touch.Share[0] - 0.5) * r.W / r.H, 0.5 - touch.Share[1]}
	if touch.Dragged {
		e.remember("map")
		e.animation.running = false
		e.setSeed(view.At(offset))
	}
	if steps := e.ui.Scrolled(r); steps != 0 {
		view = view.Zoomed(offset, wheelDoublings*steps)
		view.Center = camera.Bounded(view.Center)
		e.place.seeds = &view
	}
	// A seed that is off the map is marked at the edge, in its direction.
	at, ink := view.Offset(*e.place.Julia), ui.Ink
	if beyond := max(math.Abs(at[0])*r.H/r.W, math.Abs(at[1])) * 2; beyond > 1 {
		at, ink = at.Mul(1/beyond), ui.Faint
	}
	e.ui.Marker(inPoints(r, at), ink)
}
