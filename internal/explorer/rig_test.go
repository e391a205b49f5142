package explorer

import (
	"context"
	"errors"
	"image"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/flight"
	"cardioid/internal/input"
	"cardioid/internal/places"
	"cardioid/internal/scene"
	"cardioid/internal/ui"
)

const (
	frameTimeStep = time.Second / 60
	// longEnough is how long a test waits for work on a machine that is busy with other things.
	longEnough = 3 * time.Minute
)

// A rig is an Explorer with a screen in memory, a clock that runs a frame at a time, and a user.
type rig struct {
	testing.TB
	*Explorer
	clock     time.Time
	woken     chan struct{}
	clipboard string
	pixels    *image.RGBA
	frames    int
	open      bool
	// answer is what the dialogs return; without one there are none.
	answer *string
	at     mgl64.Vec2
	held   input.Mods
}

// still is a Source that is always done and draws nothing, for tests that are not about the picture.
type still struct {
	wish   flight.Wish
	status flight.Status
}

func (s *still) Want(w flight.Wish)                              { s.wish = w }
func (s *still) Changed() bool                                   { return false }
func (s *still) Draw(device.Device, device.Buffer) flight.Status { return s.status }
func (s *still) Status() flight.Status                           { return s.status }
func (s *still) Close()                                          {}

// newRig starts an Explorer on a still source, in a window that is large enough for every control.
func newRig(t testing.TB, s scene.Scene, adjust ...func(*Options)) *rig {
	t.Helper()
	e, err := engine.Open(engine.Choice{CPU: true}, engine.Options{Live: true})
	if err != nil {
		t.Fatal(err)
	}
	r, folder := &rig{TB: t, clock: time.Now(), woken: make(chan struct{}, 1)}, t.TempDir()
	options := Options{
		Screen: r, Engine: e, Dialogs: r, Scene: s, Samples: 1, Source: &still{status: flight.Status{Done: true, Sharp: 1}},
		Store: places.Store(folder), Pictures: filepath.Join(folder, "Pictures"), Films: filepath.Join(folder, "Videos"),
		Saved: func(string) {},
	}
	for _, change := range adjust {
		change(&options)
	}
	r.Explorer = New(options)
	t.Cleanup(func() {
		if err := errors.Join(r.shut(), e.Close()); err != nil {
			t.Error(err)
		}
	})
	if _, ok := options.Source.(*still); ok {
		r.picture.shown = true
		r.resize(1200, 800)
	} else {
		r.resize(96, 64)
	}
	return r
}

// live gives a rig the real picture, in a small window.
func live(o *Options) {
	o.Source = flight.New(o.Engine, flight.Options{Wake: o.Screen.Wake, Samples: o.Samples})
}

func (r *rig) shut() error {
	e := r.Explorer
	if r.Explorer = nil; e == nil {
		return nil
	}
	return e.Close()
}

func (r *rig) Paste() string     { return r.clipboard }
func (r *rig) Copy(text string)  { r.clipboard = text }
func (r *rig) Transport() string { return "copy" }
func (r *rig) ToggleFullScreen() {}

func (r *rig) Wake() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

func (r *rig) Fill(d device.Device, size image.Point, draw func(device.Buffer) bool) error {
	buffer, err := d.Allocate(4 * size.X * size.Y)
	if err != nil {
		return err
	}
	defer buffer.Free()
	if draw(buffer) {
		r.pixels, err = read(buffer, size)
	}
	return err
}

func (r *rig) Show(ui.Layer) time.Time {
	r.frames++
	return time.Now()
}

func (r *rig) Open(ctx context.Context) (string, error) { return r.Save(ctx, "") }

func (r *rig) Save(context.Context, string) (string, error) {
	if r.answer == nil {
		return "", errors.New("no dialogs")
	}
	return *r.answer, nil
}

// send runs one frame with some events, which get the cursor's place and the held modifiers.
func (r *rig) send(events ...input.Event) {
	for i := range events {
		events[i].At = r.at
		events[i].Mods |= r.held
	}
	r.clock = r.clock.Add(frameTimeStep)
	_, r.open = r.Frame(events, r.clock)
}

func (r *rig) pass(d time.Duration) {
	for range d / frameTimeStep {
		r.send()
	}
}

// until runs frames, as a window would, until a condition holds.
func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	deadline := time.After(longEnough)
	for r.send(); !holds(); r.send() {
		var due <-chan time.Time
		if !r.next.IsZero() {
			due = time.After(min(r.next.Sub(r.clock)-frameTimeStep, frameTimeStep))
		}
		select {
		case <-r.woken:
		case <-due:
		case <-deadline:
			r.Fatalf("still waiting for %s; status %+v", what, r.picture.status)
		}
	}
}

func (r *rig) settle() {
	r.Helper()
	r.until("the picture to settle", func() bool { return r.picture.done && len(r.jobs.list) == 0 })
}

func (r *rig) resize(width, height int) {
	r.send(input.Event{Kind: input.Resize, Size: image.Pt(width, height), Scale: 1})
}

func (r *rig) moveTo(at mgl64.Vec2) {
	r.at = at
	r.send(input.Event{Kind: input.Move})
}

func (r *rig) clickAt(at mgl64.Vec2) {
	r.moveTo(at)
	r.send(input.Event{Kind: input.Press}, input.Event{Kind: input.Release})
}

func (r *rig) dragWith(mods input.Mods, button input.Button, from, to mgl64.Vec2) {
	r.moveTo(from)
	r.send(input.Event{Kind: input.Press, Button: button, Mods: mods})
	r.moveTo(from.Add(to).Mul(0.5))
	r.moveTo(to)
	r.send(input.Event{Kind: input.Release, Button: button})
}

func (r *rig) find(text string) mgl64.Vec2 {
	r.Helper()
	r.send()
	at, found := r.ui.Locate(text)
	if !found {
		r.Fatalf("%q is not on the screen", text)
	}
	return at
}

func (r *rig) clickOn(text string) {
	r.Helper()
	r.clickAt(r.find(text))
}

// enter types into the field to the right of a label.
func (r *rig) enter(label, text string) {
	r.Helper()
	r.clickAt(mgl64.Vec2{r.find(label)[0] + 100, r.find(label)[1]})
	r.tap(input.Backspace)
	r.write(text)
	r.tap(input.Enter)
}

func (r *rig) tap(key input.Key) {
	r.send(input.Event{Kind: input.KeyDown, Key: key}, input.Event{Kind: input.KeyUp, Key: key})
}

func (r *rig) ctrl(key input.Key) {
	r.send(input.Event{Kind: input.KeyDown, Key: key, Mods: input.Ctrl})
}

func (r *rig) write(text string) {
	var events []input.Event
	for _, letter := range text {
		events = append(events, input.Event{Kind: input.Type, Rune: letter})
	}
	r.send(events...)
}

func (r *rig) scroll(steps float64) { r.send(input.Event{Kind: input.Wheel, Steps: steps}) }

func (r *rig) dropFile(path string) {
	r.send(input.Event{Kind: input.Drop, Paths: []string{path}})
	r.settle()
}

func (r *rig) scene() scene.Scene { return r.present().Scene }

// under returns the point under the cursor.
func (r *rig) under() scene.Point { return r.scene().At(r.offset(r.at)) }

// pixelsFrom returns how far a point lies from the cursor.
func (r *rig) pixelsFrom(p scene.Point) float64 {
	return r.scene().Offset(p).Sub(r.offset(r.at)).Len() * float64(r.size.Y)
}

func (r *rig) expect(want scene.Scene) {
	r.Helper()
	if got := r.scene(); !got.Equal(want) {
		r.Fatalf("the scene is\n%s\nwant\n%s", got.TOML(), want.TOML())
	}
}

// expectComplaint checks for a warning with some words in it, and clears it.
func (r *rig) expectComplaint(words string) {
	r.Helper()
	if n := r.notice; n.ink != ui.Alarm || !r.clock.Before(n.until) || !strings.Contains(strings.ToLower(n.text), words) {
		r.Fatalf("the message is %q, want a warning with %q", n.text, words)
	}
	r.notice = notice{}
}

// sceneWith returns the default scene with keys and values in turn.
func sceneWith(t *testing.T, pairs ...string) scene.Scene {
	t.Helper()
	values := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		values[pairs[i]] = pairs[i+1]
	}
	s, err := scene.Default().WithAll(values)
	if err != nil {
		t.Fatal(err)
	}
	return s
}
