package ui

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl64"
)

// Button reports whether it was clicked.
func (u *UI) Button(r Rect, label string) bool { return u.Chip(label, r, label, false) }

// Chip is a button that shows whether it is the chosen one of a group.
func (u *UI) Chip(id string, r Rect, label string, on bool) bool {
	touch := u.Touch(id, r)
	fill, ink := quiet, Ink
	switch {
	case on:
		fill, ink = chosen, Accent
	case touch.Hot:
		fill = hovered
	}
	u.Fill(r, Rounding, fill)
	u.Text(r.Inset(2, 0), label, Body, ink, Centre)
	return touch.Clicked
}

// Choice is a row of chips, which share the room that their labels leave. It returns the number of the one that was clicked.
func (u *UI) Choice(id string, r Rect, labels []string, current int) (picked int, clicked bool) {
	const gap = 3
	spare := r.W + gap
	for _, label := range labels {
		spare -= u.Width(label, Body) + gap
	}
	for i, label := range labels {
		r.W = u.Width(label, Body) + spare/float64(len(labels))
		if u.Chip(id+label, r, label, i == current) {
			picked, clicked = i, true
		}
		r.X += r.W + gap
	}
	return picked, clicked
}

// Tabs is a row of underlined titles. It returns the number of the one to show.
func (u *UI) Tabs(r Rect, titles []string, current int) int {
	u.Fill(Rect{r.X, r.Y + r.H - 1, r.W, 1}, 0, quiet)
	next := current
	for i, title := range titles {
		cell := r.Cell(i, len(titles), 0)
		touch, ink := u.Touch("tab "+title, cell), Faint
		if i == current || touch.Hot {
			ink = Ink
		}
		if i == current {
			u.Fill(Rect{cell.X + Gap, cell.Y + cell.H - 2, cell.W - 2*Gap, 2}, 1, Accent)
		}
		cell.H -= Gap
		u.Text(cell, title, Strong, ink, Centre)
		if touch.Clicked {
			next = i
		}
	}
	return next
}

// Toggle is a labelled switch. It reports whether it was clicked.
func (c *Column) Toggle(label string, on bool) bool {
	const width, height = 30, 16
	r := c.Row(RowHeight - 6)
	touch := c.Touch(label, r)
	left, right := r.Split(-width)
	track := Around(right.Middle(), width, height)
	knob, _ := track.Split(height)
	fill, knobFill, ink := groove, Faint, Faint
	if on {
		_, knob = track.Split(-height)
		fill, knobFill = Accent, Night
	}
	if touch.Hot {
		ink = Ink
	}
	c.Text(left, label, Body, ink, Start)
	c.Fill(track, height/2, fill)
	c.Fill(knob.Inset(3, 3), height/2, knobFill)
	return touch.Clicked
}

// Slider sets a value from low to high, and reports whether it is being moved.
func (u *UI) Slider(id string, r Rect, value, low, high float64) (float64, bool) {
	const knob, thickness = 12, 3
	touch := u.Touch(id, r)
	track := Around(r.Middle(), r.W-knob, thickness)
	if touch.Dragged {
		value = low + (high-low)*mgl64.Clamp(track.Share(u.cursor)[0], 0, 1)
	}
	filled := track
	filled.W *= mgl64.Clamp((value-low)/(high-low), 0, 1)
	u.Fill(track, thickness/2.0, groove)
	u.Fill(filled, thickness/2.0, Accent)
	at := filled.At(mgl64.Vec2{1, 0.5})
	if touch.Hot {
		u.Fill(Around(at, knob+8, knob+8), knob, hovered)
	}
	u.Fill(Around(at, knob, knob), knob, Ink)
	return value, touch.Dragged
}

// Marker draws a ring that shows on any colour.
func (u *UI) Marker(at mgl64.Vec2, ink color.NRGBA) {
	u.Outline(Around(at, 14, 14), 7, 4, Fade(Night, 0.8))
	u.Outline(Around(at, 12, 12), 6, 2, ink)
}

// Progress draws a bar that is filled to a share.
func (u *UI) Progress(r Rect, share float64) {
	u.Fill(r, r.H/2, groove)
	r.W *= mgl64.Clamp(share, 0, 1)
	u.Fill(r, r.H/2, Accent)
}

const keycapHeight = 19

// KeycapWidth returns the width of a Keycap.
func (u *UI) KeycapWidth(name string) float64 { return max(u.Width(name, Small)+10, keycapHeight) }

// Keycap draws the name of a key or a gesture from the left of r, and returns the rest of r.
func (u *UI) Keycap(r Rect, name string) Rect {
	key, rest := r.Inset(0, (r.H-keycapHeight)/2).Split(u.KeycapWidth(name))
	u.Fill(key, 4, Fade(Ink, 0.11))
	u.Text(key, name, Small, Ink, Centre)
	return Rect{rest.X + 4, r.Y, rest.W - 4, r.H}
}

// An Action is a button's label and what it does.
type Action struct {
	Label string
	Do    func()
}

// Buttons is a row of equally wide buttons.
func (c *Column) Buttons(actions ...Action) {
	c.Grid(len(actions), len(actions), RowHeight, Gap, func(i int, r Rect) {
		if c.Button(r, actions[i].Label) {
			actions[i].Do()
		}
	})
}

// Cross is a small button that closes or removes something.
func (u *UI) Cross(id string, r Rect) bool {
	touch, ink := u.Touch(id, r), Faint
	if touch.Hot {
		u.Fill(r, Rounding, hovered)
		ink = Ink
	}
	u.Text(r, "×", Title, ink, Centre)
	return touch.Clicked
}
