// Package input describes what a person does to the window, as plain values.
package input

import (
	"image"

	"github.com/go-gl/mathgl/mgl64"
)

// A Kind is a sort of Event.
type Kind uint8

// The kinds of Event, each with the fields that it sets beside Mods.
const (
	None    Kind = iota
	Move         // At
	Press        // At, Button
	Release      // At, Button
	Wheel        // At, Steps
	KeyDown      // Key, Repeat
	KeyUp        // Key
	Type         // Rune
	Drop         // Paths
	Resize       // Size, Scale
	Leave        // the cursor has left the window
	Close        // the window's close button
)

// An Event is one thing that happened.
type Event struct {
	Kind Kind
	Mods Mods
	// At is the cursor's place in pixels from the top left corner.
	At     mgl64.Vec2
	Button Button
	// Steps counts notches of the wheel away from the user, and may be a fraction.
	Steps  float64
	Key    Key
	Repeat bool
	Rune   rune
	Paths  []string
	// Size is in pixels, and zero while the window is minimised. Scale is the pixels in a point of text.
	Size  image.Point
	Scale float64
}

// Mods is a set of modifier keys.
type Mods uint8

// The modifier keys.
const (
	Shift Mods = 1 << iota
	Ctrl
	Alt
)

// Has reports whether all of some are held.
func (m Mods) Has(some Mods) bool { return m&some == some }

// A Button is a button of the mouse.
type Button uint8

// The buttons.
const (
	LeftButton Button = iota
	RightButton
	MiddleButton
)

// A Key is one of the keys below, or else the lower-case letter that is printed on it.
type Key rune

// The keys that type nothing.
const (
	Left Key = -1 - iota
	Right
	Up
	Down
	Home
	End
	PageUp
	PageDown
	Escape
	Enter
	Tab
	Backspace
	Delete
	F1
	F11
)

// A Clipboard is the system's store of copied text.
type Clipboard interface {
	Paste() string
	Copy(text string)
}
