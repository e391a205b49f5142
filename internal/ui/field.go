package ui

import (
	"slices"
	"strings"
	"unicode"

	"cardioid/internal/input"
)

// MaxText bounds the characters in a text field. More are refused whole, so that no number is ever cut short.
const MaxText = 1 << 20

// An editor is the state of the one text field that has the keyboard.
type editor struct {
	// id is empty while no field is being edited. seen says that the field was in this pass.
	id   string
	seen bool
	text []rune
	// The selection lies between anchor and caret. first is the leftmost character in sight.
	caret, anchor, first int
	changed              bool
}

// Edit gives the keyboard to a field, with all its text selected.
func (u *UI) Edit(id, value string) {
	text := []rune(value)
	u.editor = editor{id: id, seen: true, text: text, caret: len(text), first: -1}
}

// Editing reports whether a field has the keyboard.
func (u *UI) Editing() bool { return u.editor.id != "" }

// Field is a line of text that shows value until it is clicked. It returns the new text when Enter is pressed, or
// when a changed text is left by Tab or by a click elsewhere. Esc drops the change.
func (u *UI) Field(id string, r Rect, value string) (text string, entered bool) {
	e, touch, inner := &u.editor, u.Touch(id, r), r.Inset(7, 0)
	pitch := float64(u.face(Mono).glyph('0', 0).advance) / 64 / u.scale
	// Another field must first give up the keyboard, which it does as the button goes down.
	if e.id == "" && touch.Clicked {
		u.Edit(id, value)
	}
	if e.id != id {
		fill := quiet
		if touch.Hot {
			fill = hovered
		}
		u.Fill(r, Rounding, fill)
		u.Text(inner, value, Mono, Ink, Start)
		return "", false
	}

	e.seen = true
	if touch.Dragged {
		e.moveTo(max(e.first, 0)+int((u.cursor[0]-inner.X)/pitch+0.5), !touch.Began || u.event.Mods.Has(input.Shift))
	}
	key := u.event.Kind == input.KeyDown
	switch {
	case key && u.event.Key == input.Escape:
		e.id = ""
	case u.Confirmed():
		e.id, entered = "", true
	case key && u.event.Key == input.Tab, u.event.Kind == input.Press && !u.Hovered(r):
		e.id, entered = "", e.changed
	case key && u.event.Mods.Has(input.Ctrl):
		e.shortcut(u.event.Key, u.clipboard)
	case key:
		e.press(u.event.Key, u.event.Mods.Has(input.Shift))
	case u.event.Kind == input.Type:
		e.insert(string(u.event.Rune))
	}
	u.used = u.used || key || u.event.Kind == input.Type
	u.Fill(r, Rounding, Night)
	u.Outline(r, Rounding, 1, Accent)
	e.draw(u, inner, pitch)
	if entered {
		text = string(e.text)
	}
	return text, entered
}

func (e *editor) draw(u *UI, r Rect, pitch float64) {
	room := max(int(r.W/pitch-0.2), 1)
	// A field that has just been entered shows the start of its text, wherever the caret is.
	if e.first >= 0 {
		e.first = min(max(e.first, e.caret-room), e.caret, max(len(e.text)-room, 0))
	}
	first := max(e.first, 0)
	last := min(first+room, len(e.text))
	x := func(index int) float64 { return r.X + float64(min(max(index, first), last)-first)*pitch }
	from, to := e.selection()
	r = r.Inset(0, 5)
	u.Fill(Rect{x(from), r.Y, x(to) - x(from), r.H}, 2, Fade(Accent, 0.3))
	u.Text(r, string(e.text[first:last]), Mono, Ink, Start)
	if from == to {
		u.Fill(Rect{x(e.caret), r.Y, 1, r.H}, 0, Accent)
	}
}

func (e *editor) selection() (from, to int) { return min(e.caret, e.anchor), max(e.caret, e.anchor) }

func (e *editor) moveTo(index int, selecting bool) {
	e.caret, e.first = min(max(index, 0), len(e.text)), max(e.first, 0)
	if !selecting {
		e.anchor = e.caret
	}
}

func (e *editor) press(key input.Key, shift bool) {
	from, to := e.selection()
	before, after := e.caret-1, e.caret+1
	if from != to && !shift {
		before, after = from, to
	}
	switch key {
	case input.Left:
		e.moveTo(before, shift)
	case input.Right:
		e.moveTo(after, shift)
	case input.Home:
		e.moveTo(0, shift)
	case input.End:
		e.moveTo(len(e.text), shift)
	case input.Backspace:
		e.erase(before)
	case input.Delete:
		e.erase(after)
	}
}

// erase removes the selection, or else the text from the caret to an index.
func (e *editor) erase(index int) {
	if e.caret == e.anchor {
		e.moveTo(index, true)
	}
	e.insert("")
}

func (e *editor) shortcut(key input.Key, clipboard input.Clipboard) {
	from, to := e.selection()
	switch {
	case key == 'a':
		e.anchor, e.caret = 0, len(e.text)
	case key == 'v':
		e.insert(strings.TrimSpace(clipboard.Paste()))
	case (key == 'c' || key == 'x') && from != to:
		clipboard.Copy(string(e.text[from:to]))
		if key == 'x' {
			e.insert("")
		}
	}
}

// insert puts text in the place of the selection.
func (e *editor) insert(text string) {
	from, to := e.selection()
	if len(e.text)-(to-from)+len(text) > MaxText {
		return
	}
	letters := []rune(text)
	for i, letter := range letters {
		if unicode.IsControl(letter) {
			letters[i] = ' '
		}
	}
	e.text, e.changed = slices.Replace(e.text, from, to, letters...), true
	e.moveTo(from+len(letters), false)
}

// Confirmed reports whether Enter is pressed in this pass.
func (u *UI) Confirmed() bool { return u.event.Kind == input.KeyDown && u.event.Key == input.Enter }
