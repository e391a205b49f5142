// Package explorer is the interactive program without its window: what input does to the scene, and what is drawn
// over the picture.
package explorer

import (
	"context"
	"image"
	"io"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/camera"
	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/flight"
	"cardioid/internal/input"
	"cardioid/internal/places"
	"cardioid/internal/route"
	"cardioid/internal/scene"
	"cardioid/internal/ui"
)

// A Screen is the window that an Explorer draws in. Its methods are those of render.Window.
type Screen interface {
	input.Clipboard
	Wake()
	Fill(d device.Device, size image.Point, draw func(pixels device.Buffer) bool) error
	Show(overlay ui.Layer) time.Time
	Transport() string
	ToggleFullScreen()
}

// A Source makes the picture. Its methods are those of flight's live picture.
type Source interface {
	Want(flight.Wish)
	Changed() bool
	Draw(d device.Device, pixels device.Buffer) flight.Status
	Status() flight.Status
	Close()
}

// An Experiment is a Source with controls and figures of its own.
type Experiment interface {
	// Key is offered each typed character first, and reports whether it used it.
	Key(letter rune) bool
	// Keys lists keys with their meanings for the help, and Lines labels with values for the overlay.
	Keys() [][2]string
	Lines() [][2]string
	// ShowsScene says whether the picture is the scene's, so that its controls and figures mean anything.
	ShowsScene() bool
}

// Dialogs ask the user for paths, as dialog.System does.
type Dialogs interface {
	Open(ctx context.Context) (path string, err error)
	Save(ctx context.Context, suggestion string) (path string, err error)
}

// Options say what an Explorer works with and how it starts.
type Options struct {
	Screen  Screen
	Engine  *engine.Engine
	Dialogs Dialogs
	// Source is closed with the Explorer.
	Source Source
	Scene  scene.Scene
	// Dropped, if not empty, is a file to open as if it were dropped on the window.
	Dropped string
	// Samples is that of saved pictures: a number for each pixel, or engine.Adaptive.
	Samples int
	// Fly, if positive, starts at the whole set and flies to Scene. Autopilot, if positive, starts the autopilot,
	// after any such flight. Both are in doublings a second.
	Fly, Autopilot float64

	Store places.Store
	// Pictures and Films are the folders to save in.
	Pictures, Films string
	// Saved is told the path of each file that has been saved.
	Saved func(path string)
	// Trace, if not nil, is written a line of JSON for each frame that is shown. Its times count from Started.
	Trace   io.Writer
	Started time.Time
}

// An Explorer belongs to the window's thread.
type Explorer struct {
	options Options
	ui      *ui.UI
	size    image.Point
	// now is the time of this frame, and next that at which another is wanted, or zero.
	now, next time.Time
	// lively says that something was moving in the last frame.
	lively   bool
	quitting quitting
	err      error

	// place is what is being explored, except that camera has its view.
	place   place
	camera  camera.Camera
	history history
	// ready is the last place that could be drawn without waiting for a reference.
	ready place

	cursor    mgl64.Vec2
	mods      input.Mods
	drag      drag
	click     click
	arrows    map[input.Key]time.Time
	speed     float64
	pilot     *route.Pilot
	animation animation
	cycling   bool

	picture drawing
	meter   meter
	inset   inset
	jobs    jobs
	last    lastView
	notice  notice
	panel   panel
	sheet   sheet
	gallery gallery
	prompt  prompt
	entries entries
	output  output
	// hint is when the first start's hint ends, and corner says that the corner's buttons are out.
	hint   time.Time
	corner bool
}

// New returns an Explorer that has no size until its first Resize event.
func New(options Options) *Explorer {
	e := &Explorer{
		options: options, ui: ui.New(options.Screen), now: time.Now(),
		arrows: map[input.Key]time.Time{}, speed: usualSpeed,
		animation: animation{notch: usualNotch},
	}
	e.jobs.init()
	e.restore(place{Scene: options.Scene})
	e.ready = place{Scene: scene.Default()}
	e.last.init(options.Store)
	if e.showsScene() && options.Store.Create() {
		e.hint = e.now.Add(hintTime)
	}
	_, e.meter.visible = options.Source.(Experiment)
	if options.Dropped != "" {
		e.open(options.Dropped)
	}
	if options.Fly > 0 {
		e.flyFromHome(options.Fly)
	}
	if options.Autopilot > 0 {
		e.speed, e.pilot = options.Autopilot, route.NewPilot(1)
	}
	return e
}

// Frame takes the events since the last frame, and shows a new one if anything has changed. It returns whether to
// go on, and when to be called again if nothing happens before: never, if next is zero.
func (e *Explorer) Frame(events []input.Event, now time.Time) (next time.Time, open bool) {
	began, seconds := time.Now(), e.tick(now)
	e.jobs.collect()
	for _, event := range events {
		e.handle(event)
	}
	e.advance(seconds)
	e.saveLast()
	e.show(began)
	if e.lively {
		e.wakeAt(now)
	}
	return e.next, e.err == nil && !e.finished()
}

// tick returns the time by which things move in this frame.
func (e *Explorer) tick(now time.Time) float64 {
	// After a rest, input shows at once; after a stall, the view does not leap.
	const first, longest = 1.0 / 60, 0.25
	seconds := first
	if e.lively {
		seconds = min(now.Sub(e.now).Seconds(), longest)
	}
	e.now, e.next = now, time.Time{}
	return seconds
}

func (e *Explorer) wakeAt(t time.Time) {
	if e.next.IsZero() || t.Before(e.next) {
		e.next = t
	}
}

// before reports whether a time is still to come, and then asks for a frame at it.
func (e *Explorer) before(t time.Time) bool {
	if e.now.Before(t) {
		e.wakeAt(t)
	}
	return e.now.Before(t)
}

func (e *Explorer) handle(event input.Event) {
	e.mods = event.Mods
	switch event.Kind {
	case input.Resize:
		e.size = event.Size
	case input.Close:
		e.quit()
	case input.Drop:
		if len(event.Paths) > 0 {
			e.open(event.Paths[0])
		}
	case input.KeyUp:
		delete(e.arrows, event.Key)
	}
	if e.ui.Handle(event, e.describe) {
		return
	}
	switch event.Kind {
	case input.KeyDown, input.Type:
		e.key(event)
	case input.Move, input.Press, input.Release, input.Wheel:
		if e.showsScene() {
			e.mouse(event)
		}
	}
}

// advance moves whatever moves by the clock. Nothing does while the window is minimised.
func (e *Explorer) advance(seconds float64) {
	if e.lively = false; e.size == (image.Point{}) {
		return
	}
	e.holdArrows(seconds)
	e.holdFlight(seconds)
	// A flight from the command line would otherwise be under way before there is anything to see.
	if e.picture.shown || !e.camera.Travelling() {
		e.camera.Step(seconds)
	}
	e.steer(seconds)
	e.animate(seconds)
	e.cycle(seconds)
	e.lively = e.camera.Moving() || e.pilot != nil || e.animation.running || e.cycling || len(e.arrows) > 0 || e.drag.kind == flying
}

// quitting is how far the user has got in leaving.
type quitting uint8

const (
	staying quitting = iota
	afterExports
	atOnce
)

// quit waits for exports, so that s followed by q loses nothing. Asked again, it gives them up.
func (e *Explorer) quit() {
	e.quitting = min(e.quitting+1, atOnce)
	if !e.finished() {
		e.say("Quitting when the saving is done. Quit again to give it up.")
	}
}

func (e *Explorer) finished() bool {
	return e.quitting == atOnce || e.quitting == afterExports && !e.jobs.any(saving)
}

// Close stops all work and saves the last view. It returns what ended the Explorer, if that was a failure.
func (e *Explorer) Close() error {
	e.takeBookmark(nil)
	e.options.Source.Close()
	e.inset.close()
	e.jobs.close()
	e.last.close(e.goal().Scene)
	return e.err
}
