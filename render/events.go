//go:build !headless

package render

import (
	"image"
	"runtime"
	"unicode"

	"github.com/go-gl/glfw/v3.3/glfw"
	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
)

var keys = map[glfw.Key]input.Key{
	glfw.KeyLeft: input.Left, glfw.KeyRight: input.Right, glfw.KeyUp: input.Up, glfw.KeyDown: input.Down,
	glfw.KeyHome: input.Home, glfw.KeyEnd: input.End, glfw.KeyPageUp: input.PageUp, glfw.KeyPageDown: input.PageDown,
	glfw.KeyEscape: input.Escape, glfw.KeyEnter: input.Enter, glfw.KeyKPEnter: input.Enter, glfw.KeyTab: input.Tab,
	glfw.KeyBackspace: input.Backspace, glfw.KeyDelete: input.Delete, glfw.KeyF1: input.F1, glfw.KeyF11: input.F11,
}

var buttons = map[glfw.MouseButton]input.Button{
	glfw.MouseButtonLeft: input.LeftButton, glfw.MouseButtonRight: input.RightButton, glfw.MouseButtonMiddle: input.MiddleButton,
}

var modifiers = map[glfw.Key]input.Mods{
	glfw.KeyLeftShift: input.Shift, glfw.KeyRightShift: input.Shift,
	glfw.KeyLeftControl: input.Ctrl, glfw.KeyRightControl: input.Ctrl,
	glfw.KeyLeftAlt: input.Alt, glfw.KeyRightAlt: input.Alt,
}

// listen sets the callbacks, and records the window's present size and cursor.
func (w *Window) listen() {
	w.resized()
	x, y := w.window.GetCursorPos()
	cursor := w.inPixels(x, y)
	if w.window.GetAttrib(glfw.Hovered) == glfw.True {
		w.record(input.Event{Kind: input.Move, At: cursor})
	}

	w.window.SetFramebufferSizeCallback(func(*glfw.Window, int, int) { w.resized() })
	w.window.SetContentScaleCallback(func(*glfw.Window, float32, float32) { w.resized() })
	w.window.SetIconifyCallback(func(*glfw.Window, bool) { w.resized() })
	w.window.SetPosCallback(func(*glfw.Window, int, int) { w.keepPace() })
	w.window.SetRefreshCallback(func(*glfw.Window) {
		// Windows holds the loop up while the frame is dragged, so this callback is the only chance to draw.
		// Elsewhere a new frame is likely to follow, and a swap now would delay it.
		if w.damaged = true; runtime.GOOS == "windows" {
			w.repair()
		}
	})
	w.window.SetCloseCallback(func(*glfw.Window) { w.record(input.Event{Kind: input.Close}) })
	w.window.SetDropCallback(func(_ *glfw.Window, paths []string) { w.record(input.Event{Kind: input.Drop, Paths: paths}) })

	// The cursor is the last one reported, not the present one, which may be ahead of the events in the queue.
	w.window.SetCursorPosCallback(func(_ *glfw.Window, x, y float64) {
		cursor = w.inPixels(x, y)
		w.record(input.Event{Kind: input.Move, At: cursor})
	})
	w.window.SetCursorEnterCallback(func(_ *glfw.Window, entered bool) {
		if !entered {
			w.record(input.Event{Kind: input.Leave})
		}
	})
	w.window.SetScrollCallback(func(_ *glfw.Window, _, steps float64) {
		if steps != 0 {
			w.record(input.Event{Kind: input.Wheel, At: cursor, Steps: steps})
		}
	})
	w.window.SetMouseButtonCallback(func(_ *glfw.Window, code glfw.MouseButton, action glfw.Action, mods glfw.ModifierKey) {
		kind := input.Press
		if action == glfw.Release {
			kind = input.Release
		}
		if button, ok := buttons[code]; ok {
			w.record(input.Event{Kind: kind, At: cursor, Button: button, Mods: reported(mods)})
		}
	})
	w.window.SetKeyCallback(func(_ *glfw.Window, code glfw.Key, _ int, action glfw.Action, mods glfw.ModifierKey) {
		event := input.Event{Kind: input.KeyDown, Key: key(code), Repeat: action == glfw.Repeat}
		if action == glfw.Release {
			event.Kind = input.KeyUp
		} else {
			event.Mods = reported(mods)
		}
		w.repeating = event.Repeat
		w.record(event)
	})
	w.window.SetCharCallback(func(_ *glfw.Window, letter rune) {
		w.record(input.Event{Kind: input.Type, Rune: letter, Repeat: w.repeating})
	})
}

// record adds the modifiers that are held, which GLFW reports with some events only. Of a run of moves or resizes
// only the last is kept.
func (w *Window) record(event input.Event) {
	for code, modifier := range modifiers {
		if w.window.GetKey(code) == glfw.Press {
			event.Mods |= modifier
		}
	}
	last := len(w.events) - 1
	if last >= 0 && w.events[last].Kind == event.Kind && (event.Kind == input.Move || event.Kind == input.Resize) {
		w.events = w.events[:last]
	}
	w.events = append(w.events, event)
}

func (w *Window) resized() {
	w.keepPace()
	scale, _ := w.window.GetContentScale()
	event := input.Event{Kind: input.Resize, Scale: mgl64.Clamp(float64(scale), 0.5, 8)}
	if size := image.Pt(w.window.GetFramebufferSize()); size.X > 0 && size.Y > 0 && w.window.GetAttrib(glfw.Iconified) == glfw.False {
		event.Size = image.Pt(min(size.X, w.screen.maxSide), min(size.Y, w.screen.maxSide))
	}
	w.unit = 1
	if width, _ := w.window.GetSize(); width > 0 && event.Size.X > 0 {
		w.unit = float64(event.Size.X) / float64(width)
	}
	w.record(event)
}

// inPixels converts from screen units, and leads to the middle of the pixel.
func (w *Window) inPixels(x, y float64) mgl64.Vec2 { return mgl64.Vec2{x*w.unit + 0.5, y*w.unit + 0.5} }

func reported(mods glfw.ModifierKey) (set input.Mods) {
	for theirs, ours := range map[glfw.ModifierKey]input.Mods{glfw.ModShift: input.Shift, glfw.ModControl: input.Ctrl, glfw.ModAlt: input.Alt} {
		if mods&theirs != 0 {
			set |= ours
		}
	}
	return set
}

// key names a key by the Latin letter printed on it, or else by the one that a US keyboard has in its place.
func key(code glfw.Key) input.Key {
	if special, ok := keys[code]; ok || code < glfw.KeyApostrophe || code > glfw.KeyGraveAccent {
		return special
	}
	if name := glfw.GetKeyName(code, 0); len(name) == 1 {
		return input.Key(unicode.ToLower(rune(name[0])))
	}
	return input.Key(unicode.ToLower(rune(code)))
}
