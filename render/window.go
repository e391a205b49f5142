//go:build !headless

// Package render owns the GLFW window: its loop, its input and what is drawn in it.
//
// Everything but Wake and OnThread must be called on the main thread.
package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"cardioid/assets"
	"cardioid/internal/input"
	"cardioid/interop"
)

// Options say how to open a Window.
type Options struct {
	// Size is in pixels. If it is zero, the window takes a size that suits the monitor.
	Size image.Point
	// Copy sends every frame through the host, even where interop would work.
	Copy bool
	// Notify is told why frames are being copied.
	Notify func(line string)
}

// A Window shows a picture with an overlay, and collects input.
type Window struct {
	window   *glfw.Window
	screen   *screen
	transfer *interop.Transfer
	// windowed is where the window lay before it filled the screen.
	windowed image.Rectangle
	// interval is the least time between frames, and shown says that the present frame has been swapped.
	interval time.Duration
	shown    bool
	// damaged says that the system has lost what was in the window.
	damaged bool

	events []input.Event
	// unit is the number of pixels in a screen unit.
	unit float64
	// repeating says that the last key event, and so the character that follows it, came from a held key.
	repeating bool

	woken atomic.Bool
	// errands come from other goroutines, until ended is closed.
	errands chan func()
	ended   chan struct{}
	// closing keeps Wake from calling GLFW after it has ended.
	closing sync.Mutex
	closed  bool
}

// Open opens the window. A process has one at a time.
func Open(options Options) (*Window, error) {
	window, err := create(options.Size)
	if err != nil {
		return nil, fmt.Errorf("cannot open a window: %w; `cardioid render -o picture.png` needs none", err)
	}
	w := &Window{window: window, transfer: interop.New(options.Copy, options.Notify), errands: make(chan func(), 1), ended: make(chan struct{})}
	if w.screen, err = newScreen(); err != nil {
		glfw.Terminate()
		return nil, err
	}
	glfw.SwapInterval(1)
	w.listen()
	return w, nil
}

// notInitialized is GLFW_NOT_INITIALIZED, which the binding does not export.
const notInitialized = 0x10001

func create(size image.Point) (window *glfw.Window, err error) {
	// Without a display, Init succeeds and the next call panics.
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *glfw.Error:
			if err = fault; fault.Code == notInitialized {
				err = errors.New("there is no display")
			}
		default:
			panic(fault)
		}
	}()
	if err := quietly(glfw.Init); err != nil {
		return nil, err
	}
	glfw.WindowHint(glfw.ContextVersionMajor, 3)
	glfw.WindowHint(glfw.ContextVersionMinor, 3)
	glfw.WindowHint(glfw.OpenGLProfile, glfw.OpenGLCoreProfile)
	glfw.WindowHint(glfw.OpenGLForwardCompatible, glfw.True)
	for _, unused := range []glfw.Hint{glfw.DepthBits, glfw.StencilBits, glfw.AlphaBits, glfw.AutoIconify} {
		glfw.WindowHint(unused, 0)
	}
	glfw.WindowHintString(glfw.X11ClassName, "cardioid")
	glfw.WindowHintString(glfw.X11InstanceName, "cardioid")
	if size == (image.Point{}) {
		size = image.Pt(1280, 720)
		glfw.WindowHint(glfw.ScaleToMonitor, glfw.True)
	}
	window, err = glfw.CreateWindow(size.X, size.Y, "Cardioid", nil, nil)
	if window == nil {
		glfw.Terminate()
		return nil, fmt.Errorf("OpenGL 3.3 is needed (%w)", cmp.Or(err, errors.New("the system gave no reason")))
	}
	if icon, err := png.Decode(bytes.NewReader(assets.Icon)); err == nil {
		window.SetIcon([]image.Image{icon})
	}
	window.MakeContextCurrent()
	return window, gl.InitWithProcAddrFunc(glfw.GetProcAddress)
}

// Close frees what the window holds on devices, and closes it.
func (w *Window) Close() {
	w.closing.Lock()
	w.closed = true
	w.closing.Unlock()
	close(w.ended)
	w.transfer.Close()
	glfw.Terminate()
}

// Wake makes Run call for a frame. Any goroutine may call it, at any time.
func (w *Window) Wake() {
	if w.woken.Swap(true) {
		return
	}
	w.closing.Lock()
	defer w.closing.Unlock()
	if !w.closed {
		glfw.PostEmptyEvent()
	}
}

// OnThread lets Run call a function, and waits for that or for Close. Any goroutine but Run's may call it.
func (w *Window) OnThread(errand func()) {
	done := make(chan struct{})
	select {
	case w.errands <- func() { errand(); close(done) }:
		w.Wake()
	case <-w.ended:
	}
	select {
	case <-done:
	case <-w.ended:
	}
}

// A Frame takes the events since the last one, and may call Fill and Show. It returns whether to go on, and when to
// be called again if nothing happens before: never, if next is zero.
type Frame = func(events []input.Event, now time.Time) (next time.Time, open bool)

// Run calls frame after input, after Wake and when it asks, but no faster than the monitor shows. In between it
// sleeps. It returns when frame says so or ctx ends.
func (w *Window) Run(ctx context.Context, frame Frame) {
	defer context.AfterFunc(ctx, w.Wake)()
	for {
		w.woken.Store(false)
		if ctx.Err() != nil {
			return
		}
		if len(w.errands) > 0 {
			(<-w.errands)()
		}
		now, events := time.Now(), w.events
		w.events, w.shown = nil, false
		next, open := frame(events, now)
		if !open {
			return
		}
		w.repair()
		// Drivers may ignore the swap interval, so the loop keeps the pace itself.
		earliest := now.Add(w.interval)
		if w.shown {
			time.Sleep(time.Until(earliest))
		}
		if !next.IsZero() && next.Before(earliest) {
			next = earliest
		}
		w.wait(next)
	}
}

func (w *Window) wait(until time.Time) {
	glfw.PollEvents()
	for len(w.events) == 0 && !w.woken.Load() && !w.damaged {
		switch left := time.Until(until); {
		case until.IsZero():
			glfw.WaitEvents()
		case left > 0:
			glfw.WaitEventsTimeout(left.Seconds())
		default:
			return
		}
	}
}

// Paste returns the text on the clipboard.
func (w *Window) Paste() string { return glfw.GetClipboardString() }

// Copy puts text on the clipboard.
func (w *Window) Copy(text string) { glfw.SetClipboardString(text) }
