package bench

import (
	"image"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
)

// A gesture is something that a user does to the window.
type gesture struct {
	name string
	// input returns the events of each of some frames.
	frames int
	input  func(d *desk, frame int) []input.Event
	// awaitsFile says that the picture changes only once the desk's file has been read.
	awaitsFile bool
	// over, if not nil, ends the timing in place of the picture's coming to rest.
	over func(d *desk) bool
}

// gestures are made in this order. Those that keep the picture as hard as it was come first.
var gestures = []gesture{
	{name: "open", frames: 1, awaitsFile: true, input: func(d *desk, _ int) []input.Event {
		return []input.Event{{Kind: input.Drop, Paths: []string{d.file}}}
	}},
	{name: "pan", frames: dragFrames, input: pan},
	{name: "zoom", frames: 2, input: func(d *desk, _ int) []input.Event {
		return []input.Event{{Kind: input.Wheel, At: d.middle(), Steps: 1}}
	}},
	{name: "palette", frames: 1, input: typing('p')},
	{name: "save", frames: 1, input: typing('s'), over: func(d *desk) bool { return d.saved }},
	{name: "resize", frames: dragFrames, input: func(d *desk, frame int) []input.Event {
		d.resize(d.size.Mul(101 + frame).Div(100))
		return nil
	}},
	{name: "light", frames: 1, input: typing('l')},
	{name: "find", frames: 1, input: doubleClick, over: func(d *desk) bool { return d.last.Done || d.last.Zoom != d.before.Zoom }},
	{name: "formula", frames: 1, input: typing('n')},
}

// Gestures returns the names of what a Visit can time.
func Gestures() (names []string) {
	for _, g := range gestures {
		names = append(names, g.name)
	}
	return names
}

// A drag moves by a hundredth of the picture in each of dragFrames.
const dragFrames = 12

func pan(d *desk, frame int) []input.Event {
	at := func(frame int) mgl64.Vec2 { return d.middle().Add(place(d.size.Mul(frame).Div(100))) }
	events := []input.Event{{Kind: input.Move, At: at(frame + 1)}}
	switch frame {
	case 0:
		return append([]input.Event{{Kind: input.Press, At: at(0)}}, events...)
	case dragFrames - 1:
		return append(events, input.Event{Kind: input.Release, At: at(dragFrames)})
	}
	return events
}

func doubleClick(d *desk, _ int) []input.Event {
	press, release := input.Event{Kind: input.Press, At: d.middle()}, input.Event{Kind: input.Release, At: d.middle()}
	return []input.Event{press, release, press, release}
}

func typing(letter rune) func(*desk, int) []input.Event {
	return func(*desk, int) []input.Event { return []input.Event{{Kind: input.Type, Rune: letter}} }
}

func (d *desk) middle() mgl64.Vec2 { return place(d.size).Mul(0.5) }

func place(p image.Point) mgl64.Vec2 { return mgl64.Vec2{float64(p.X), float64(p.Y)} }
