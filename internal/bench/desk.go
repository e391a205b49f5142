package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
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
	// file holds the view to open.
	file string
	// size is the window's usual one, and asked the one that it should have now.
	size, asked image.Point

	// before is the last frame before the gesture under way, and last the latest.
	before, last TracedFrame
	saved        bool
}

// A response is how the window answered a gesture.
type response struct {
	// first is the time from the first input to a picture. longest is the most work on any frame before its swap.
	first, longest time.Duration
	// sharp and over are the times from the end of the motion until the picture is wholly sharp, and at rest.
	sharp, over time.Duration
}

// newDesk starts an explorer that keeps its files in a folder.
func newDesk(window Window, options explorer.Options, folder string) *desk {
	d := &desk{window: window, file: filepath.Join(folder, "view.toml")}
	d.live = flight.New(options.Engine, flight.Options{Wake: window.Wake, Samples: options.Samples})
	options.Source, options.Trace, options.Saved = d.live, &d.trace, func(string) { d.saved = true }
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
	return os.WriteFile(d.file, s.TOML(), 0o666)
}

// perform makes a gesture, which is timed from a moment, and waits for its end.
func (d *desk) perform(ctx context.Context, g gesture, began time.Time) (r response, err error) {
	d.before, d.saved = d.last, false
	frame, moved, sharpened, stirred, ended := 0, began, time.Time{}, false, false
	d.window.Run(ctx, func(events []input.Event, now time.Time) (time.Time, bool) {
		if frame < g.frames {
			events, moved = append(events, g.input(d, frame)...), now
		}
		frame++
		next, open := d.explorer.Frame(events, now)
		if !open {
			err = errors.New("the window was closed")
			return next, false
		}
		if frame < g.frames {
			next = now
		}
		if d.trace.Len() == 0 {
			return next, true
		}
		was := d.last
		err = cmp.Or(json.Unmarshal(d.trace.Next(d.trace.Len()), &d.last), d.live.Status().Err)
		if was.Size != "" && (was.Center != d.last.Center || was.Zoom != d.last.Zoom || was.Size != d.last.Size) && frame > 1 && g.frames > 1 {
			moved = now
		}
		// Until a file has been read, the old picture is still at rest.
		if stirred = stirred || !d.last.Done; !d.live.Status().Blank && (stirred || g.name != "open") {
			r.first = cmp.Or(r.first, time.Since(began))
			if d.last.Sharp < 1 {
				sharpened = time.Time{}
			} else if sharpened.IsZero() || sharpened.Before(moved) {
				sharpened = time.Now()
			}
		}
		r.longest = max(r.longest, time.Duration(d.last.WorkMS*float64(time.Millisecond)))
		ended = frame >= g.frames && r.first > 0 && d.hasAskedSize() && (g.over == nil && d.last.Done || g.over != nil && g.over(d))
		return next, !ended && err == nil
	})
	r.sharp, r.over = max(sharpened.Sub(moved), 0), time.Since(moved)
	return r, cmp.Or(err, ctx.Err())
}

func (d *desk) hasAskedSize() bool {
	return d.asked == image.Point{} || d.last.Size == fmt.Sprintf("%dx%d", d.asked.X, d.asked.Y)
}
