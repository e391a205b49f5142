// Package ui is a small set of immediate-mode widgets that draw into an image and need no window.
//
// The caller describes the whole interface in one function, which runs once for each event and once for each frame.
package ui

import (
	"image"
	"image/color"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
)

// A UI holds what lasts between passes over the interface. It belongs to one goroutine.
type UI struct {
	clipboard input.Clipboard
	size      image.Point
	scale     float64
	faces     [len(styles)]*face
	canvas    canvas
	cards     map[string]*cardState

	// cursor is in points. held names the widget on which the left button went down.
	cursor mgl64.Vec2
	held   string
	editor editor

	pass
}

// A pass is one run of the function that describes the interface.
type pass struct {
	event input.Event
	// used says that the event was meant for the interface, and over that the cursor is on a card.
	used, over bool
	// moved says that a card has changed its height, so the pass drew it wrongly.
	moved bool
	clip  image.Rectangle
	marks []mark
}

var nowhere = mgl64.Vec2{-1, -1}

// New returns an interface that has no size until it is given a Resize event.
func New(clipboard input.Clipboard) *UI {
	return &UI{clipboard: clipboard, scale: 1, cards: map[string]*cardState{}, cursor: nowhere}
}

// Handle runs describe with an event, and reports whether the event was meant for the interface.
func (u *UI) Handle(event input.Event, describe func()) bool {
	switch event.Kind {
	case input.Resize:
		if event.Scale != u.scale {
			clear(u.faces[:])
		}
		u.size, u.scale = event.Size, event.Scale
	case input.Move, input.Press, input.Release, input.Wheel:
		u.cursor = event.At.Mul(1 / u.scale)
	case input.Leave:
		u.cursor = nowhere
	}
	u.run(event, describe)
	if u.released() {
		u.held = ""
	}
	return u.used || u.over && (event.Kind == input.Press || event.Kind == input.Wheel)
}

// Paint runs describe and returns what it drew. The Layer is good until the next call.
func (u *UI) Paint(describe func()) Layer {
	if u.run(input.Event{}, describe); u.moved {
		u.run(input.Event{}, describe)
	}
	return u.canvas.paint(u.size, u.marks)
}

func (u *UI) run(event input.Event, describe func()) {
	u.pass = pass{event: event, clip: image.Rectangle{Max: u.size}, marks: u.marks[:0]}
	u.editor.seen = false
	describe()
	if !u.editor.seen {
		u.editor.id = ""
	}
}

// Screen returns the whole window.
func (u *UI) Screen() Rect {
	return Rect{W: float64(u.size.X) / u.scale, H: float64(u.size.Y) / u.scale}
}

// Busy reports whether the cursor was on a card, or dragging a widget, in the last pass.
func (u *UI) Busy() bool { return u.over || u.held != "" }

// Dragging reports whether a widget is being dragged, after the pass in which that began.
func (u *UI) Dragging() bool { return u.held != "" && !u.pressed() }

// Scrolled returns the wheel's steps over an area in this pass.
func (u *UI) Scrolled(r Rect) float64 {
	if u.event.Kind != input.Wheel || !u.Hovered(r) {
		return 0
	}
	return u.event.Steps
}

// Visible reports whether any of r can be seen.
func (u *UI) Visible(r Rect) bool { return u.Pixels(r).Overlaps(u.clip) }

// Hovered reports whether the cursor is on the visible part of r.
func (u *UI) Hovered(r Rect) bool {
	return r.Contains(u.cursor) && image.Pt(int(u.cursor[0]*u.scale), int(u.cursor[1]*u.scale)).In(u.clip)
}

func (u *UI) pressed() bool { return u.event.Kind == input.Press && u.event.Button == input.LeftButton }

func (u *UI) released() bool {
	return u.event.Kind == input.Release && u.event.Button == input.LeftButton
}

// A Touch is what the left button does to an area in one pass.
type Touch struct {
	// Hot says that the area should look ready: the cursor is on it, or is dragging it.
	Hot bool
	// Began is set as the button goes down, and Dragged then and whenever the cursor moves until it comes up.
	Began, Dragged bool
	// Clicked is set when the button comes up on the area on which it went down.
	Clicked bool
	// Share is the cursor's place as shares of the area's width and height, from 0 to 1.
	Share mgl64.Vec2
}

// Touch makes an area react to the mouse. Its id must be the same in every pass, and no other widget's.
func (u *UI) Touch(id string, r Rect) Touch {
	var t Touch
	hovered := u.Hovered(r)
	if hovered && u.pressed() && !u.used {
		u.held, u.used, t.Began = id, true, true
	}
	held := u.held == id
	t.Hot = held || hovered && u.held == ""
	t.Dragged = t.Began || held && u.event.Kind == input.Move
	t.Clicked = held && hovered && u.released()
	share := r.Share(u.cursor)
	t.Share = mgl64.Vec2{mgl64.Clamp(share[0], 0, 1), mgl64.Clamp(share[1], 0, 1)}
	return t
}

func (u *UI) add(m mark) {
	m.clip = u.clip
	u.marks = append(u.marks, m)
}

// Fill draws a box with round corners.
func (u *UI) Fill(r Rect, radius float64, c color.NRGBA) {
	u.add(mark{box: u.Pixels(r), radius: radius * u.scale, color: c})
}

// Outline draws the edge of a box, on its inner side.
func (u *UI) Outline(r Rect, radius, width float64, c color.NRGBA) {
	u.add(mark{box: u.Pixels(r), radius: radius * u.scale, stroke: float64(max(u.pixel(width), 1)), color: c})
}

// Picture draws an opaque picture, which is never changed afterwards, stretched over a box. It is crisp if it has
// the size of the box's Pixels.
func (u *UI) Picture(r Rect, radius float64, picture *image.RGBA) {
	u.add(mark{box: u.Pixels(r), radius: radius * u.scale, picture: picture, color: Ink})
}

// The alignments of text.
const (
	Start  = 0.0
	Centre = 0.5
	End    = 1.0
)

// Text draws a line at the middle height of r, and shortens it if it is too wide.
func (u *UI) Text(r Rect, text string, style Style, c color.NRGBA, align float64) {
	const ellipsis = "…"
	f, box := u.face(style), u.Pixels(r)
	shown, width := f.fit(text, box.Dx())
	if len(shown) < len(text) {
		_, room := f.fit(ellipsis, box.Dx())
		shown, width = f.fit(text, box.Dx()-room)
		shown, width = shown+ellipsis, width+room
	}
	box.Min.X += int(align*float64(box.Dx()-width)) - overhang
	box.Max.X = box.Min.X + width + 2*overhang
	u.add(mark{box: box, face: f, text: shown, color: c})
}

// wrap breaks text into at most so many lines of a width, between words where it can. The last takes what is left.
func (u *UI) wrap(text string, style Style, width float64, most int) []string {
	var lines []string
	for len(lines) < most-1 {
		line, _ := u.face(style).fit(text, u.pixel(width)-1)
		if line == text || line == "" {
			break
		}
		if space := strings.LastIndexAny(line, " /\\"); space > 0 {
			line = line[:space+1]
		}
		lines, text = append(lines, line), text[len(line):]
	}
	return append(lines, text)
}

// Locate returns the middle, in pixels, of the last visible text of the last pass that starts with prefix. With it
// a program can read and work the interface as a person does.
func (u *UI) Locate(prefix string) (at mgl64.Vec2, found bool) {
	for _, m := range u.marks {
		middle := m.box.Min.Add(m.box.Max).Div(2)
		if m.face != nil && strings.HasPrefix(m.text, prefix) && middle.In(m.clip) {
			at, found = mgl64.Vec2{float64(middle.X), float64(middle.Y)}, true
		}
	}
	return at, found
}
