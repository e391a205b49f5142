package explorer

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/flight"
	"cardioid/internal/scene"
)

// drawing is the state of what the Source has drawn.
type drawing struct {
	status flight.Status
	// shown says that there has been a picture, and done that the last frame shown was final.
	shown, done bool
	// lost says that the last picture did not reach the screen.
	lost bool
	// waiting is when the wait for a reference began, or zero.
	waiting time.Time
	// trouble is the failure that was last shown.
	trouble string
	onGPU   bool
}

// show puts a frame on the screen, unless it would be the same as the last.
func (e *Explorer) show(began time.Time) {
	here := e.present()
	e.options.Source.Want(e.wish(here.Scene))
	e.updateInset(here)
	if e.size == (image.Point{}) {
		return
	}
	drawn := e.draw()
	e.watchStatus(here)
	overlay := e.ui.Paint(e.describe)
	done := e.picture.status.Done && !e.lively && !e.picture.lost && !e.jobs.any(searching)
	if !drawn && !overlay.Changed && done == e.picture.done {
		return
	}
	work := e.options.Screen.Show(overlay).Sub(began)
	e.picture.done = done
	if drawn {
		e.meter.record(e.now, work, e.picture.status.Kernel)
	}
	e.trace(here.Scene, work)
}

func (e *Explorer) wish(s scene.Scene) flight.Wish {
	wish := flight.Wish{Scene: s, Size: e.size, Focus: e.cursor}
	switch {
	case e.camera.Moving():
		wish.Focus, wish.Speed = e.camera.Heading()
		if e.drag.kind != flying && len(e.arrows) == 0 {
			goal := e.camera.Goal()
			wish.Goal = &goal
		}
	case e.pilot != nil:
		wish.Focus, wish.Speed = e.pilot.Focus(), e.pilot.Speed()
	}
	return wish
}

// draw reports whether the screen has a new picture.
func (e *Explorer) draw() (drawn bool) {
	p, source := &e.picture, e.options.Source
	if !source.Changed() && !p.lost && e.gallery.pending == nil {
		p.status = source.Status()
		return false
	}
	d := e.options.Engine.Device()
	err := e.options.Screen.Fill(d, e.size, func(pixels device.Buffer) bool {
		p.status = source.Draw(d, pixels)
		if drawn = !p.status.Blank; drawn && e.gallery.pending != nil {
			// A bookmark can do without its thumbnail, and a failing device is noticed by the screen.
			snapshot, _ := read(pixels, e.size)
			e.takeBookmark(snapshot)
		}
		return drawn
	})
	e.takeBookmark(nil)
	if p.lost = err != nil; p.lost {
		e.err = e.options.Engine.Recover(d, err)
	}
	if p.lost || source.Changed() {
		e.wakeAt(e.now)
	}
	p.shown = p.shown || drawn
	return drawn && !p.lost
}

// read copies a picture from a device.
func read(pixels device.Buffer, size image.Point) (*image.RGBA, error) {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	if err := pixels.Read(picture.Pix); err != nil {
		return nil, err
	}
	return picture, nil
}

// watchStatus shows each failure once, and notes how long a reference has been awaited.
func (e *Explorer) watchStatus(here place) {
	p := &e.picture
	if err := p.status.Err; err == nil {
		p.trouble = ""
	} else if err.Error() != p.trouble {
		p.trouble = err.Error()
		e.complain(err)
	}
	if d := p.status.Device; d.ID != "" {
		if p.onGPU && !d.GPU {
			e.complain(errors.New("the GPU has failed, so the CPU carries on"))
		}
		p.onGPU = d.GPU
	}
	switch {
	case p.status.Reference == nil:
		if p.waiting = (time.Time{}); p.status.Sharp > 0.5 {
			e.ready = here
		}
	case p.waiting.IsZero():
		p.waiting = e.now
	}
}

// awaitsReference reports whether the picture has been held up for long enough to say so.
func (e *Explorer) awaitsReference() bool {
	return !e.picture.waiting.IsZero() && !e.before(e.picture.waiting.Add(patience))
}

// giveUpReference goes back to the last place that could be drawn.
func (e *Explorer) giveUpReference() {
	e.remember(once)
	e.restore(e.ready)
	e.picture.waiting = time.Time{}
}

// A traceLine describes a frame. Times are in seconds and milliseconds.
type traceLine struct {
	T        float64 `json:"t"`
	FrameMS  float64 `json:"frame_ms"`
	KernelMS float64 `json:"kernel_ms"`
	Center   string  `json:"center"`
	Zoom     string  `json:"zoom"`
	Julia    string  `json:"julia"`
	Sharp    float64 `json:"sharp"`
	Done     bool    `json:"done"`
	Size     string  `json:"size"`
	Device   string  `json:"device"`
	Frames   string  `json:"frames"`
}

func (e *Explorer) trace(s scene.Scene, work time.Duration) {
	if e.options.Trace == nil {
		return
	}
	status := e.picture.status
	err := json.NewEncoder(e.options.Trace).Encode(traceLine{
		T: float64(time.Since(e.options.Started).Microseconds()) / 1e6, FrameMS: milliseconds(work), KernelMS: milliseconds(status.Kernel),
		Center: s.Text("center"), Zoom: s.Text("zoom"), Julia: s.Text("julia"), Sharp: status.Sharp, Done: e.picture.done,
		Size: sizeText(e.size), Device: status.Device.ID, Frames: e.options.Screen.Transport(),
	})
	if err != nil {
		e.err = fmt.Errorf("cannot write the trace: %w", err)
	}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func sizeText(size image.Point) string { return fmt.Sprintf("%dx%d", size.X, size.Y) }
