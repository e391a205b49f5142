package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"time"

	"cardioid/internal/explorer"
	"cardioid/internal/flight"
	"cardioid/internal/input"
	"cardioid/internal/places"
	"cardioid/internal/scene"
)

// A Window is render.Window, which a headless build leaves out.
type Window interface {
	explorer.Screen
	Run(ctx context.Context, frame func(events []input.Event, now time.Time) (next time.Time, open bool))
	Resize(size image.Point)
}

// A desk works the explorer in a window, as a user would, and watches its frames.
type desk struct {
	window   Window
	explorer *explorer.Explorer
	live     *flight.Live
	trace    bytes.Buffer
	// file holds the scene to open.
	file  string
	scene scene.Scene
	// size is the window's usual one, and asked the one that it should have now.
	size, asked image.Point

	// before is the last frame before the gesture under way, and last the latest.
	before, last TracedFrame
	saved        bool
}

// newDesk starts an explorer that keeps its files in a folder.
func newDesk(window Window, options explorer.Options, folder string) *desk {
	d := &desk{window: window, file: filepath.Join(folder, "view.toml")}
	d.live = flight.New(options.Engine, flight.Options{Wake: window.Wake, Samples: options.Samples})
	options.Source, options.Saved = d.live, func(string) { d.saved = true }
	options.Trace = io.MultiWriter(&d.trace, cmp.Or(options.Trace, io.Discard))
	options.Store, options.Pictures = places.Store(folder), folder
	d.explorer = explorer.New(options)
	return d
}

func (d *desk) resize(size image.Point) {
	d.asked = size
	d.window.Resize(size)
}

// prepare has the next open gesture find a scene, and the window at its usual size.
func (d *desk) prepare(ctx context.Context, s scene.Scene) error {
	if d.asked != d.size {
		d.resize(d.size)
		if _, err := d.perform(ctx, gesture{over: func(*desk) bool { return true }}, time.Now()); err != nil {
			return err
		}
	}
	d.scene = s
	return os.WriteFile(d.file, s.TOML(), 0o666)
}

// A response is how the window answered a gesture. Its times are zero until they have come.
type response struct {
	// moved is when the input and the motion that it caused ended.
	began, moved time.Time
	// first is that of the first picture, sharp that from which all were wholly sharp, and over that of the last.
	first, sharp, over time.Time
	// longest is the most work on any frame before its swap.
	longest time.Duration
}

// perform makes a gesture, which is timed from a moment, and waits for its end.
func (d *desk) perform(ctx context.Context, g gesture, began time.Time) (r response, err error) {
	r.began, r.moved, d.before, d.saved = began, began, d.last, false
	frames := 0
	d.window.Run(ctx, func(events []input.Event, now time.Time) (time.Time, bool) {
		if frames < g.frames {
			events, r.moved = append(events, g.input(d, frames)...), now
		}
		frames++
		next, open := d.explorer.Frame(events, now)
		if !open {
			err = errors.New("the window was closed")
		} else if d.trace.Len() > 0 {
			err = d.watch(&r, g, now)
		}
		// A window manager may refuse a size.
		const granting = time.Second
		if frames < g.frames || !d.hasAskedSize() && now.Sub(r.moved) < granting {
			next = now
		} else if g.over != nil && g.over(d) || g.over == nil && d.last.Done && !r.first.IsZero() {
			r.over = time.Now()
		}
		return next, r.over.IsZero() && err == nil
	})
	return r, cmp.Or(err, ctx.Err())
}

// watch takes in the frame that was begun at a time, and has just been shown.
func (d *desk) watch(r *response, g gesture, began time.Time) error {
	was, status := d.last, d.live.Status()
	if err := cmp.Or(json.Unmarshal(d.trace.Next(d.trace.Len()), &d.last), status.Err); err != nil {
		return err
	}
	r.longest = max(r.longest, time.Duration(d.last.WorkMS*float64(time.Millisecond)))
	// A gesture of several frames goes on moving the view after its last input.
	if g.frames > 1 && (was.Center != d.last.Center || was.Zoom != d.last.Zoom || was.Size != d.last.Size) {
		r.moved = began
	}
	// Until a file has been read, the old picture is on show.
	opened := status.Scene.SameFractal(d.scene) && status.Scene.View.Equal(d.scene.View)
	if status.Blank || g.awaitsFile && !opened {
		return nil
	}
	if r.first.IsZero() {
		r.first = time.Now()
	}
	if d.last.Sharp < 1 {
		r.sharp = time.Time{}
	} else if r.sharp.Before(r.moved) {
		r.sharp = time.Now()
	}
	return nil
}

func (d *desk) hasAskedSize() bool {
	return d.asked == image.Point{} || d.last.Size == fmt.Sprintf("%dx%d", d.asked.X, d.asked.Y)
}
