package flight

import (
	"flag"
	"image"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

var moveSeeds = flag.Int("move-seeds", 20, "the number of random runs of moves to try")

// A bench is a rig whose worker runs only when told to, and takes the device for too slow to compute whole frames.
type bench struct {
	*rig
	worker *worker
	// computed counts the samples of the jobs begun.
	computed float64
	// rate is the samples a second that the worker is to reckon with.
	rate float64
}

func newBench(t *testing.T) *bench {
	w := newWorker(openEngine(t, engine.Choice{CPU: true}), Options{})
	b := &bench{rig: &rig{T: t, Live: w.Live, wish: Wish{Scene: scene.Default(), Size: image.Pt(320, 180)}}, worker: w, rate: 2e6}
	t.Cleanup(w.Close)
	b.set("center", "-0.16,1.04", "zoom", "20", "iterations", "60", "range", "4,8")
	b.work()
	return b
}

// work does all the jobs that the wish calls for, short of those at rest.
func (b *bench) work() {
	b.Helper()
	if !b.workFor(2000) {
		b.Fatal("the jobs never end")
	}
}

// workFor does some of those jobs at most, and reports whether they were all.
func (b *bench) workFor(jobs int) bool {
	b.Helper()
	w := b.worker
	b.Want(b.wish)
	for ; jobs > 0; jobs-- {
		c := *w.course.Load()
		c.changed, c.moved, c.resized = time.Now(), time.Now(), time.Time{}
		b.must(w.prepare(&c))
		w.pace.whole, w.pace.seconds, w.pace.samples = 0, 1, b.rate
		if w.plans.next != nil {
			w.running.Wait()
			continue
		}
		j, _, err := w.choose(&c)
		if b.must(err); j == nil {
			w.answered.Store(math.MaxUint64)
			return true
		}
		b.computed += j.samples()
		for b.must(w.begin(j)); w.job != nil; {
			b.must(w.advance(&c))
		}
	}
	return false
}

func (b *bench) frames() float64 { return b.computed / float64(b.wish.Size.X*b.wish.Size.Y) }

func TestLayersAreReadyBeforeTheyAreNeeded(t *testing.T) {
	for name, flight := range map[string]struct {
		focus       mgl64.Vec2
		speed, most float64
	}{
		"in":        {mgl64.Vec2{0.3, -0.1}, 2, 5.5},
		"to a side": {mgl64.Vec2{-0.85, 0.48}, 2, 5.5},
		"out":       {mgl64.Vec2{0.3, -0.1}, -1, 6},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.wish.Focus, b.wish.Speed = flight.focus, flight.speed
			b.work()
			b.computed = 0
			const doublings = 4.5
			for i := range int(doublings * 30 / math.Abs(flight.speed)) {
				b.wish.Scene.View = b.wish.Scene.Zoomed(flight.focus, flight.speed/30)
				status := b.frame()
				if status.Sharp != 1 {
					t.Fatalf("frame %d is %.3f sharp before any work on it", i, status.Sharp)
				}
				if i%10 == 0 {
					b.resembles(status, 15)
				}
				b.work()
			}
			each := b.frames() / doublings
			if t.Log(each); each > flight.most {
				t.Errorf("a doubling took %.1f frames' worth of samples", each)
			}
		})
	}
}

func TestPanComputesOnlyWhatItUncovers(t *testing.T) {
	b := newBench(t)
	b.computed = 0
	var status Status
	for range 40 {
		b.wish.Scene.View = b.wish.Scene.Moved(mgl64.Vec2{8, 0}.Mul(1 / float64(b.wish.Size.Y)))
		b.work()
		status = b.frame()
	}
	// The samples are those of the very pixels, and the view has moved by its width.
	if b.resembles(status, 1); status.Sharp != 1 || b.frames() > 2 {
		t.Errorf("the frame is %.3f sharp after %.1f frames' worth of samples", status.Sharp, b.frames())
	}
}

func TestSharpIsHonest(t *testing.T) {
	b := newBench(t)
	start := b.wish.Scene
	for _, c := range []struct {
		key, value string
		sharp      float64
	}{
		{"zoom", "20", 1}, {"zoom", "20.1", 0}, {"zoom", "10", 0.25}, {"center", "-0.16,1.14", 0.5}, {"rotate", "90", 9.0 / 16},
		{"mirror", "true", 1}, {"stretch", "1.1,0", 0}, {"iterations", "61", 0}, {"relief", "1", 0}, {"shift", "0.5", 1},
	} {
		b.wish.Scene = start
		b.set(c.key, c.value)
		// A layer's cells may reach a little beyond the view that they were computed for.
		if status := b.frame(); status.Blank || status.Sharp < c.sharp || status.Sharp > c.sharp*1.2 {
			t.Errorf("with %s %s and no work, the frame is %.3f sharp, not %.3f", c.key, c.value, status.Sharp, c.sharp)
		}
	}
}

func TestALayerWithTooShortARationIsComputedAgain(t *testing.T) {
	b := newBench(t)
	b.set("iterations", "1000000")
	b.worker.ration.limit = 8
	b.work()
	status := b.frame()
	if b.resembles(status, 1); status.Sharp != 1 {
		t.Errorf("the frame is %.3f sharp", status.Sharp)
	}
}

func TestMemoryIsBoundedInALongFlight(t *testing.T) {
	b := newBench(t)
	b.wish.Size, b.wish.Speed = testSize, 4
	for i := range 150 {
		b.wish.Focus = mgl64.Vec2{math.Sin(float64(i)), math.Cos(float64(i))}.Mul(0.4)
		b.wish.Scene.View = b.wish.Scene.Zoomed(b.wish.Focus, 0.15)
		b.work()
		held := 0
		for _, l := range b.worker.stage.layers {
			held += l.memory.samples
		}
		if frames := held / (testSize.X * testSize.Y); frames > mostFrames+2 || len(b.worker.stage.layers) > mostLayers {
			t.Fatalf("%d layers hold %d frames' worth of samples", len(b.worker.stage.layers), frames)
		}
	}
}

func TestViewTurnsSharpAmongScrapsThatFillTheMemory(t *testing.T) {
	for _, thrift := range []int{0, 2, 4} {
		for _, steps := range []int{8, 12} {
			b := newBench(t)
			b.wish.Size, b.worker.thrift = image.Pt(800, 450), thrift
			b.work()
			// Each step leaves a layer that is the best in one spot.
			for i := range steps {
				b.wish.Focus = mgl64.Vec2{float64(i%4)*0.45 - 0.7, float64(i/4%3)*0.35 - 0.35}
				b.wish.Scene.View = b.wish.Scene.Zoomed(mgl64.Vec2{}, 0.01)
				b.workFor(1)
			}
			if b.work(); b.frame().Sharp != 1 {
				t.Errorf("not sharp with a thrift of %d after %d steps", thrift, steps)
			}
		}
	}
}

func TestJobsEndAfterAnyUnfinishedMoves(t *testing.T) {
	for seed := range uint64(*moveSeeds) {
		b, random := newBench(t), rand.New(rand.NewPCG(seed, 0))
		b.wish.Size, b.worker.thrift = image.Pt(640, 360), max(random.IntN(8)-3, 0)
		b.rate = 5e4 * math.Exp2(6*random.Float64())
		reach := math.Exp2(-7 * random.Float64())
		stray := func() float64 { return reach * (2*random.Float64() - 1) }
		for range 5 + random.IntN(30) {
			s := &b.wish.Scene
			b.wish.Focus = mgl64.Vec2{stray(), stray()}.Mul(0.6 / reach)
			switch random.IntN(6) {
			case 0:
				b.wish.Size = b.wish.Size.Add(image.Pt(random.IntN(9), random.IntN(9)))
			case 1:
				s.View = s.Moved(mgl64.Vec2{stray(), stray()})
			case 2:
				s.Rotate += 20 * stray()
			default:
				s.View = s.Zoomed(b.wish.Focus, stray()+reach/2)
			}
			b.workFor(random.IntN(6))
		}
		if !b.workFor(5000) || b.frame().Sharp < 0.99 {
			t.Errorf("seed %d: the view does not turn sharp", seed)
		}
	}
}

func TestColoursEase(t *testing.T) {
	var tint tint
	now := time.Now()
	frame := func(low, unit float64) bool {
		now = now.Add(time.Second / 60)
		return tint.follow(&scene.Range{Low: low, Unit: unit}, 1, now)
	}
	frame(100, 10)
	for i := range 60 {
		before, noise := *tint.shown, float64(i%2*2-1)
		if frame(100+0.2*noise, 10+noise); math.Abs(tint.shown.Unit-before.Unit) > 0.15 || math.Abs(tint.shown.Low-before.Low) > 0.05 {
			t.Fatalf("the range flickers from %v to %v", before, tint.shown)
		}
	}
	if frame(20, 4); tint.shown.Low > 20.5 {
		t.Errorf("after a sudden zoom outwards, counts up to %v have one colour", tint.shown.Low)
	}
	for frames := 0; !frame(20, 4); frames++ {
		if frames > 45 {
			t.Fatalf("the range comes no nearer than %v", tint.shown)
		}
	}
}

func TestColoursInFlightAreCloseToThoseAtRest(t *testing.T) {
	b := newBench(t)
	b.set("range", "auto", "iterations", "2000", "center", "-0.743643887037151,0.131825904205330")
	for _, zoom := range []string{"1e3", "3e4", "1e6"} {
		b.set("zoom", zoom)
		b.work()
		b.painter.tint = tint{}
		resolved, _ := b.export(b.wish.Scene, 1)
		got, want := b.frame().Scene.Coloring.Range, resolved.Coloring.Range
		if math.Abs(got.Low-want.Low) > 0.1*want.Unit || math.Abs(got.Unit/want.Unit-1) > 0.2 {
			t.Errorf("at zoom %s the range is %v in flight and %v at rest", zoom, got, want)
		}
	}
}
