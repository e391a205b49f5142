package explorer

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
	"cardioid/internal/ui"
)

const (
	// wheelDoublings and wheelDegrees are the zoom and the turn of one notch.
	wheelDoublings = 0.4
	wheelDegrees   = 5
	// slop is how far, in picture heights, the cursor may stray in a click.
	slop            = 0.006
	searchRadius    = 0.03
	doubleClickTime = 400 * time.Millisecond
)

// A drag is what a held button does.
type drag struct {
	kind   dragKind
	button input.Button
	from   mgl64.Vec2
	// begun is set once the drag has changed anything.
	begun bool
}

type dragKind uint8

const (
	idle dragKind = iota
	panning
	boxing
	turning
	seeding
	lighting
	flying
)

type click struct {
	at   mgl64.Vec2
	when time.Time
}

// offset returns the offset in the view of a place in pixels.
func (e *Explorer) offset(at mgl64.Vec2) mgl64.Vec2 {
	return mgl64.Vec2{at[0] - float64(e.size.X)/2, float64(e.size.Y)/2 - at[1]}.Mul(1 / float64(max(e.size.Y, 1)))
}

// inPoints returns where an offset lies in the interface.
func inPoints(r ui.Rect, offset mgl64.Vec2) mgl64.Vec2 {
	return r.Middle().Add(mgl64.Vec2{offset[0], -offset[1]}.Mul(r.H))
}

func (e *Explorer) mouse(event input.Event) {
	from := e.cursor
	e.cursor = e.offset(event.At)
	switch event.Kind {
	case input.Move:
		e.dragFrom(from)
	case input.Press:
		e.press(event)
	case input.Release:
		if event.Button == e.drag.button {
			e.release()
		}
	case input.Wheel:
		e.wheel(event)
	}
}

func (e *Explorer) press(event input.Event) {
	e.shortenHint()
	if e.sheet != noSheet {
		e.sheet = noSheet
		return
	}
	e.drag = drag{button: event.Button, from: e.cursor}
	switch mods := event.Mods; {
	case event.Button == input.RightButton:
		e.move(once)
		e.drag.kind = flying
	case mods.Has(input.Ctrl | input.Shift):
		e.drag.kind = turning
	case event.Button == input.MiddleButton || mods.Has(input.Ctrl):
		e.drag.kind = seeding
	case mods.Has(input.Shift):
		e.drag.kind = boxing
	case mods.Has(input.Alt):
		e.drag.kind = lighting
	case e.now.Sub(e.click.when) < doubleClickTime && e.cursor.Sub(e.click.at).Len() < slop:
		e.click = click{}
		e.findMinibrot(e.cursor, searchRadius)
	default:
		e.drag.kind, e.click = panning, click{e.cursor, e.now}
	}
}

func (e *Explorer) dragFrom(from mgl64.Vec2) {
	kind := e.drag.kind
	if kind == idle || kind == boxing || kind == flying || from == e.cursor {
		return
	}
	if !e.drag.begun {
		e.beginDrag()
	}
	if e.cursor.Sub(e.click.at).Len() >= slop {
		e.click = click{}
	}
	switch kind {
	case panning:
		e.camera.Drag(from, e.cursor)
	case turning:
		e.camera.Twist(bearing(from) - bearing(e.cursor))
	case seeding:
		e.dragSeed(e.cursor.Sub(from))
	case lighting:
		placeLight(&e.place.Coloring, e.cursor.Mul(2))
	}
}

func (e *Explorer) beginDrag() {
	d := e.drag
	switch {
	case d.kind == seeding && e.place.Julia == nil:
		e.enterJulia(d.from)
	case d.kind == seeding || d.kind == lighting:
		e.remember(once)
	default:
		e.move(once)
	}
	e.drag, e.drag.begun = d, true
}

// bearing returns the direction of an offset in degrees.
func bearing(offset mgl64.Vec2) float64 { return mgl64.RadToDeg(math.Atan2(offset[1], offset[0])) }

func (e *Explorer) release() {
	if middle, share := e.box(); e.drag.kind == boxing && e.cursor.Sub(e.drag.from).Len() > slop {
		e.move(once)
		e.travel(e.camera.View().Moved(middle).Zoomed(mgl64.Vec2{}, -math.Log2(share)), 0.35)
	}
	e.drag = drag{}
}

// box returns the middle of the dragged box, and the share of the picture's sides that is needed to hold it.
func (e *Explorer) box() (middle mgl64.Vec2, share float64) {
	span := e.cursor.Sub(e.drag.from)
	aspect := float64(max(e.size.X, 1)) / float64(max(e.size.Y, 1))
	return e.drag.from.Add(span.Mul(0.5)), max(math.Abs(span[0])/aspect, math.Abs(span[1]))
}

func (e *Explorer) describeBox() {
	if e.drag.kind != boxing {
		return
	}
	screen := e.ui.Screen()
	middle, share := e.box()
	span := e.cursor.Sub(e.drag.from).Mul(screen.H)
	at := inPoints(screen, middle)
	dragged := ui.Around(at, math.Abs(span[0]), math.Abs(span[1]))
	e.ui.Outline(ui.Around(at, share*screen.W, share*screen.H), 0, 1, ui.Fade(ui.Ink, 0.4))
	e.ui.Outline(dragged.Inset(-1, -1), 3, 4, ui.Fade(ui.Night, 0.6))
	e.ui.Outline(dragged, 2, 2, ui.Ink)
}

func (e *Explorer) wheel(event input.Event) {
	e.shortenHint()
	switch {
	case e.sheet != noSheet:
	case event.Mods.Has(input.Ctrl):
		e.changePace(event.Steps)
	case e.drag.kind == flying || e.pilot != nil:
		e.changeSpeed(event.Steps)
	case event.Mods.Has(input.Shift):
		e.turn(wheelDegrees * event.Steps)
	default:
		e.move("wheel")
		e.camera.Zoom(e.cursor, wheelDoublings*event.Steps)
	}
}
