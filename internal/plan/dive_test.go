package plan_test

import (
	"context"
	"flag"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/minibrot"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

var (
	dives     = flag.Int("dives", 40, "the number of random dives")
	firstDive = flag.Int("first-dive", 0, "the seed of the first dive")
)

// A diver wanders down to a random place, of the kinds at which leaps are most likely to fail.
type diver struct {
	t      testing.TB
	random *rand.Rand
	scene  scene.Scene
	// onAxis keeps the centre on the real axis.
	onAxis bool
}

const diveLimit = 30_000

func dive(t testing.TB, seed int) scene.Scene {
	t.Helper()
	d := diver{t: t, random: rand.New(rand.NewPCG(uint64(seed), 1)), scene: scene.Default()}
	if seed%2 == 1 {
		d.scene.Formula = scene.Formulas[seed/2%len(scene.Formulas)]
	}
	if d.oneIn(3) {
		d.scene.Power = 3 + d.random.IntN(scene.MaxPower-2)
	}
	d.scene.View, d.scene.Iterations, d.onAxis = d.scene.Home(), 2000, d.oneIn(6)
	d.descend(1 + d.random.IntN(12))
	for range d.random.IntN(3) {
		d.enterMinibrot()
	}
	if d.oneIn(4) {
		d.switchToJulia()
	}
	d.onAxis = false
	switch d.random.IntN(5) {
	case 0:
		d.moveTo(slices.Min[[]float64], 0)
	case 1:
		d.moveTo(slices.Max[[]float64], 0)
	case 2:
		d.descend(d.random.IntN(40))
	}
	d.scene.Rotate, d.scene.Mirror = float64(d.random.IntN(360)), d.oneIn(2)
	if d.oneIn(8) {
		d.scene.Stretch, d.scene.StretchAngle = 1+9*d.random.Float64(), float64(d.random.IntN(180))
	}
	return d.scene
}

func (d *diver) oneIn(n int) bool { return d.random.IntN(n) == 0 }

func randomPositions(random *rand.Rand, size image.Point, count int) [][2]float32 {
	positions := make([][2]float32, count)
	for i := range positions {
		at := device.Part(size, image.Rect(0, 0, 1, 1).Add(image.Pt(random.IntN(size.X), random.IntN(size.Y))))
		positions[i] = [2]float32{at.X, at.Y}
	}
	return positions
}

// moveTo centres the view on the sample whose count is picked, zooms in, and lets the limit follow the counts.
func (d *diver) moveTo(pick func(counts []float64) float64, doublings float64) {
	size := image.Pt(256, 256)
	positions := randomPositions(d.random, size, 96)
	if d.onAxis {
		d.scene.Center.Im = decimal.Zero
		for i := range positions {
			positions[i][1] = 0
		}
	}
	counts := must(device.Counts(d.t.Context(), host, frameOf(d.t, plan.Request{Scene: d.scene, Size: size}), positions))
	picked := pick(counts)
	if i := slices.Index(counts, picked); i >= 0 {
		d.scene.View = d.scene.Moved(mgl64.Vec2{float64(positions[i][0]), float64(positions[i][1])}.Mul(1 / float64(size.Y)))
	}
	d.scene.View = d.scene.Zoomed(mgl64.Vec2{}, doublings)
	if picked < device.Undecided {
		d.scene.Iterations = min(max(d.scene.Iterations, int64(4*picked)), diveLimit)
	}
}

// descend follows high counts, which lie near the set.
func (d *diver) descend(steps int) {
	for range steps {
		d.moveTo(func(counts []float64) float64 {
			outside := slices.DeleteFunc(slices.Sorted(slices.Values(counts)), func(c float64) bool { return c >= device.Undecided })
			if len(outside) < 4 {
				return math.NaN()
			}
			return outside[len(outside)-1-d.random.IntN(3)]
		}, 1+2*d.random.Float64())
	}
}

// enterMinibrot goes to a minibrot in view, and then to its cusp, to its edge, or part of the way back out.
func (d *diver) enterMinibrot() {
	ctx, cancel := context.WithTimeout(d.t.Context(), time.Minute)
	defer cancel()
	found, err := minibrot.Find(ctx, minibrot.Search{Scene: d.scene, Radius: 0.5})
	if err != nil || found.Period > diveLimit/50 || found.Depth() > 600 {
		return
	}
	before := d.scene.Depth()
	d.scene.View, d.scene.Iterations = found.View, min(max(d.scene.Iterations, 200*found.Period), diveLimit)
	if d.onAxis = d.onAxis && found.Center.Im.IsZero(); !d.onAxis {
		d.scene.Rotate = 0
	}
	switch d.random.IntN(4) {
	case 0:
		// Embedded Julia sets lie at a half and three quarters of the way down.
		d.scene.View = d.scene.Zoomed(mgl64.Vec2{}, (before-d.scene.Depth())/float64(2+2*d.random.IntN(2)))
		d.descend(d.random.IntN(8))
	case 1:
		// The highest counts near the edge lie in cusps and valleys.
		d.descend(2 + d.random.IntN(6))
	case 2:
		d.scene.View = d.scene.Zoomed(mgl64.Vec2{}, -4)
		d.descend(4 + d.random.IntN(10))
	}
}

// switchToJulia takes the centre as a seed, and looks at where its Julia set is like the place, or anywhere.
func (d *diver) switchToJulia() {
	seed, depth := d.scene.Center, d.scene.Depth()
	d.scene.Julia = &seed
	switch d.random.IntN(3) {
	case 0:
		d.scene.View = d.scene.Home().Zoomed(mgl64.Vec2{}, depth/float64(d.scene.Power))
	case 1:
		d.scene.View, d.onAxis = d.scene.Home(), false
		d.descend(d.random.IntN(30))
	}
}

func describe(s scene.Scene, size image.Point) string {
	line := fmt.Sprintf("--size %dx%d", size.X, size.Y)
	for _, key := range []string{"formula", "power", "julia", "center", "zoom", "rotate", "mirror", "stretch", "iterations"} {
		if text := s.Text(key); text != "" {
			line += " --" + key + "=" + text
		}
	}
	return line
}

// framesOf returns a scene's frame for a card with slow float64, and for any other device if that has another program.
func framesOf(t *testing.T, r plan.Request, s scene.Scene) (frames []device.Frame) {
	t.Helper()
	for _, r.SlowFloat64 = range []bool{true, false} {
		p := must(plan.New(t.Context(), r))
		if !p.Serves(s, r.Size) {
			t.Fatal("the plan does not serve a view that it was asked for")
		}
		frame := must(p.Frame(t.Context(), s, r.Size))
		if r.SlowFloat64 || frame.Program.Number != frames[0].Program.Number {
			t.Log(frame.Program.Method(), frame.Program.Number, describe(s, r.Size))
			frames = append(frames, frame)
		}
	}
	return frames
}

// hardDives end in slow passages, where float32 misplaces few pixels and the errors of skips add up.
var hardDives = []int{2134, 2310, 2375, 2378}

// TestDives compares the planned programs with perturbation in float64 at many pixels, and that with plain iteration
// at a few.
func TestDives(t *testing.T) {
	count := *dives
	if testing.Short() {
		// Under emulation a dive takes over a minute.
		count = min(count, 3)
	}
	var seeds []int
	for i := range count {
		seeds = append(seeds, *firstDive+i)
	}
	if *firstDive == 0 && !testing.Short() {
		seeds = append(seeds, hardDives...)
	}
	for _, seed := range seeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			s, random := dive(t, seed), rand.New(rand.NewPCG(uint64(seed), 2))
			size := [...]image.Point{{640, 360}, {1921, 1081}, {3840, 2160}, {100_000, 56_250}}[random.IntN(4)]
			request := plan.Request{Scene: s, Size: size, Host: host}
			if random.IntN(4) == 0 {
				// As in flight, the plan is made for a view near by.
				request.Scene.View, request.Deeper, request.Wider, request.Roam = s.Moved(mgl64.Vec2{1.5, -1}), 6, math.Inf(1), 2
			}
			frames := framesOf(t, request, s)

			v := truthOf(t, host, perturbed(t, s, size), randomPositions(random, size, 1000))
			// One firm pixel in 200 may miss, which takes some hundreds of them to tell from bad luck.
			few := len(slices.DeleteFunc(slices.Clone(v.tolerances), math.IsNaN)) < 400
			more := sync.OnceValue(func() truth { return truthOf(t, host, perturbed(t, s, size), randomPositions(random, size, 8000)) })
			devicetest.Each(t, func(t *testing.T, d device.Device) {
				for _, frame := range frames {
					judge := func(v truth) []string { return v.faults(must(device.Counts(t.Context(), d, frame, v.positions))) }
					faults := judge(v)
					if len(faults) > 0 && few {
						faults = judge(more())
					}
					for _, fault := range faults {
						t.Errorf("%s, %s: %s", frame.Program.Method(), frame.Program.Number, fault)
					}
				}
			})
			steps := 0.0
			for i := 0; i < 16 && steps < diveLimit; i++ {
				if math.IsNaN(v.tolerances[i]) {
					continue
				}
				want := min(plainCount(s, size, v.positions[i]), v.limit)
				if steps += want; !(math.Abs(want-v.counts[i]) <= v.tolerances[i]) {
					t.Errorf("perturbation gives %v at %v, and plain iteration %v", v.counts[i], v.positions[i], want)
				}
			}
		})
	}
}
