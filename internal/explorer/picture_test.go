package explorer

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/cuda"
	"cardioid/cuda/fake"
	"cardioid/internal/engine"
	"cardioid/internal/export"
	"cardioid/internal/input"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

var (
	monkeyEvents = flag.Int("monkey", 2500, "the number of events that the monkey sends")
	monkeySeed   = flag.Uint64("monkey-seed", 1, "the seed of the monkey's choices")
)

// expectFreshPicture waits for the picture to settle, and compares it with a still of the scene.
func (r *rig) expectFreshPicture() {
	r.Helper()
	r.settle()
	format, _ := picture.Named("png", picture.Options{})
	var file bytes.Buffer
	if _, err := (export.Still{Scene: r.scene(), Size: r.size, Samples: r.options.Samples, Format: format}).Write(r.Context(), r.options.Engine, &file); err != nil {
		r.Fatal(err)
	}
	fresh, err := png.Decode(&file)
	if err != nil {
		r.Fatal(err)
	}
	wrong := 0
	for i := range r.size.X * r.size.Y {
		if x, y := i%r.size.X, i/r.size.X; r.pixels.At(x, y) != fresh.At(x, y) {
			wrong++
		}
	}
	if wrong > 0 || r.pixels.Rect != fresh.Bounds() {
		r.Fatalf("%d pixels of %v differ from a fresh picture of\n%s", wrong, r.pixels.Rect, r.scene().TOML())
	}
}

func TestSettledPictureEqualsAFreshOne(t *testing.T) {
	r := newRig(t, scene.Default(), func(o *Options) { o.Samples = engine.Adaptive }, live)
	r.moveTo(mgl64.Vec2{46, 27})
	for _, steps := range []float64{9, -7, 12, -3, 14} {
		r.scroll(steps)
		r.pass(5 * frameTimeStep)
	}
	if r.expectFreshPicture(); r.scene().Depth() < 10 {
		t.Errorf("only at depth %v", r.scene().Depth())
	}
	r.send(slices.Repeat([]input.Event{{Kind: input.Wheel, Steps: -1}}, 50)...)
	r.expectFreshPicture()
	r.tap(input.Home)
	r.write("pl")
	r.resize(0, 0)
	r.resize(71, 53)
	r.expectFreshPicture()
}

func TestPictureAtRestIsSavedAsAnExportWouldBe(t *testing.T) {
	r := newRig(t, sceneWith(t, "center", "-0.7453,0.1127", "zoom", "200"), func(o *Options) { o.Samples = engine.Adaptive }, live)
	format, _ := picture.Named("png", picture.Options{})
	// The second key of each pair comes before the picture has followed the first.
	for _, keys := range []string{"s", "ps", "s", "ls", "ms"} {
		r.settle()
		if pixels, _ := r.finishedPixels(r.scene(), r.size, format); pixels == nil {
			t.Fatal("the pixels at rest are not at hand")
		}
		var saved string
		r.options.Saved = func(path string) { saved = path }
		r.write(keys)
		still := export.Still{Scene: r.goal().Scene, Size: r.size, Format: format}
		r.settle()
		var want bytes.Buffer
		if _, err := still.Write(t.Context(), r.options.Engine, &want); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(saved); err != nil || !bytes.Equal(got, want.Bytes()) {
			t.Errorf("the picture after %q is not the exported one (%v)", keys, err)
		}
	}
}

func TestFlightPastEveryNumberTypeAndBack(t *testing.T) {
	r := newRig(t, sceneWith(t, "center", "0,1", "zoom", "1e320"), live, func(o *Options) { o.Fly = 500 })
	r.expectFreshPicture()
	r.moveTo(mgl64.Vec2{48, 32})
	for range 133 {
		r.scroll(-20)
	}
	if r.expectFreshPicture(); r.scene().Depth() > 1 {
		t.Errorf("still at depth %v", r.scene().Depth())
	}
	r.tap(input.Home)
	r.expectFreshPicture()
	r.expect(scene.Default())
}

func TestAThousandResizesLeaveTheCardsMemoryLevel(t *testing.T) {
	fake.UseIfNoCard(t)
	gpu, err := engine.Open(engine.Choice{GPU: true}, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The fake driver fails at its close if anything is still held.
	t.Cleanup(func() {
		if err := gpu.Close(); err != nil {
			t.Error(err)
		}
	})
	r := newRig(t, sceneWith(t, "iterations", "20"), func(o *Options) { o.Engine = gpu }, live)
	card := gpu.Device().(*cuda.Device)
	r.settle()
	before := card.Allocated()
	for i := range 1000 {
		r.resize(i*37%40, i*53%30)
	}
	r.resize(96, 64)
	if r.expectFreshPicture(); card.Allocated() > 2*before {
		t.Errorf("%d bytes are held, after %d at the start", card.Allocated(), before)
	}
}

func TestAutopilotDivesUntilItIsStopped(t *testing.T) {
	r := newRig(t, scene.Default(), live, func(o *Options) { o.Autopilot = 8 })
	r.until("a dive", func() bool { return r.scene().Depth() > 8 })
	r.tap(input.Escape)
	stopped := r.scene()
	r.expectFreshPicture()
	r.expect(stopped)
}

// A monkey does anything that a user can, except that it keeps to work that is quickly done.
type monkey struct {
	*rig
	*rand.Rand
	pastes []string
}

func pick[T any](m monkey, from ...T) T { return from[m.IntN(len(from))] }

func (m monkey) event() input.Event {
	event := input.Event{Mods: pick[input.Mods](m, 0, 0, 0, 0, 0, input.Shift, input.Ctrl, input.Alt, input.Ctrl|input.Shift)}
	switch dice := m.IntN(100); {
	case dice < 25:
		event.Kind = input.Move
		// Half of the moves go to where the panel is.
		m.at = mgl64.Vec2{float64(m.size.X) - pick[float64](m, panelWidth, float64(m.size.X+40))*m.Float64(), float64(m.size.Y+20) * m.Float64()}
	case dice < 55:
		event.Kind, event.Button = pick(m, input.Press, input.Release), pick(m, 0, 0, 0, 0, input.RightButton, input.MiddleButton)
	case dice < 63:
		event.Kind, event.Steps = input.Wheel, pick(m, 1, 1, -1, 3, -2, 0.13, 12, -50)
	case dice < 79:
		event.Kind, event.Rune = input.Type, pick(m, []rune("jjvv aanN[[]ipPclbgf?od+-,.rms2380e15世\t")...)
	case dice < 97:
		event.Kind = pick(m, input.KeyDown, input.KeyDown, input.KeyUp)
		event.Key = pick(m, input.Left-input.Key(m.IntN(15)), input.Tab, input.Enter, pick[input.Key](m, 'z', 'z', 'y', 'c', 'v', 'v', 'a', 'x', 'l', 'o', 's'))
		m.clipboard = pick(m, m.clipboard, pick(m, m.pastes...))
	case dice < 99:
		event.Kind, event.Scale = input.Resize, pick(m, 0.5, 0.5, 0.5, 1, 1.25)
		event.Size = pick(m, image.Point{}, image.Pt(1, 1), image.Pt(1+m.IntN(99), 1+m.IntN(99)), image.Pt(300, 330), image.Pt(300, 330), image.Pt(200, 330))
	default:
		event.Kind, event.Paths = input.Drop, pick(m, nil, []string{"missing.kfr"}, []string{m.options.Store.Folder()})
	}
	return event
}

func (m monkey) play(events int) {
	for events > 0 {
		burst := 1 + m.IntN(8)
		events -= burst
		for range burst {
			m.quitting = staying
			// Each event has its own cursor, so they cannot go through send.
			event := m.event()
			event.At = m.at
			m.handle(event)
		}
		m.quitting = staying
		m.clock = m.clock.Add(time.Duration(m.IntN(100)) * time.Millisecond)
		m.send()
		if err := m.scene().Validate(); err != nil || !m.open {
			m.Fatalf("open %v: %v", m.open, err)
		}
		// Large exports, films and references that take minutes have tests of their own.
		if m.outputSize() != m.size || len(m.jobs.films) > 0 {
			m.output.size = image.Point{}
			m.jobs.cancel(saving)
		}
		if m.scene().Depth() > 400 || m.limit() > 1e6 {
			m.visit(scene.Default())
		}
	}
}

// rest lets go of everything, and stops what moves by itself.
func (m monkey) rest() {
	m.resize(60, 40)
	m.send(input.Event{Kind: input.Release, Button: m.drag.button}, input.Event{Kind: input.Release})
	clear(m.arrows)
	m.jobs.cancel(saving)
	m.jobs.cancel(asking)
	m.visit(m.scene())
	m.set(once, "iterations", fmt.Sprint(min(m.limit(), 2000)))
}

func heap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMonkey(t *testing.T) {
	const rounds, mostGrowth = 10, 24 << 20
	// A path that the monkey types may be relative.
	t.Chdir(t.TempDir())
	m := monkey{newRig(t, scene.Default(), live), rand.New(rand.NewPCG(*monkeySeed, 0)), []string{
		"", "NaN", "1e9", "-0.75", "0.3,0.02", "#0af", "\x00\n", "version = 1\nzoom = 3",
		string(sceneWith(t, "center", "0,1", "zoom", "1e40", "formula", "mandelbrot", "rotate", "20").TOML()),
		string(sceneWith(t, "formula", "burning-ship", "center", "-1.76,-0.03", "zoom", "40", "stretch", "2,30", "stripes", "1").TOML()),
		string(sceneWith(t, "julia", "-0.8,0.156", "transfer", "histogram", "periods", "true").TOML()),
	}}
	var memory, goroutines int
	for round := range rounds {
		m.play(*monkeyEvents / rounds)
		m.rest()
		m.expectFreshPicture()
		t.Logf("round %d of %d: %d MB in use", round+1, rounds, heap()>>20)
		if round == 1 {
			memory, goroutines = heap(), runtime.NumGoroutine()
		}
	}
	if grown, more := heap()-memory, runtime.NumGoroutine()-goroutines; grown > mostGrowth || more > 8+runtime.NumCPU() {
		t.Errorf("memory grew by %d MB, and there are %d more goroutines", grown>>20, more)
	}
}
