package lab

import (
	"context"
	"errors"
	"flag"
	"image"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/scene"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func home(iterations int64) scene.Scene {
	s := scene.Default()
	s.Iterations = iterations
	return s
}

func countsOf(t *testing.T, card *cuda.Device, j job) []int32 {
	t.Helper()
	j.counts = slices.Repeat([]int32{-1}, (j.bottom-j.top)*j.size.X)
	must(j.run(t.Context(), card))
	return j.counts
}

func TestCountsAreWholeAtRadiusTwo(t *testing.T) {
	// The pixels are the points −1.5, −0.5, 0.5 and 1.5.
	s := home(50)
	s.View = scene.NewView(0, 0, 4)
	for _, card := range []*cuda.Device{nil, devicetest.CUDA(t)} {
		got := countsOf(t, card, newJob(newFractal(s, image.Pt(4, 1)), Textbook, Palette))
		if want := []int32{50, 50, 5, 2}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestEveryShapeAndCutGivesTheSamePicture(t *testing.T) {
	card, f := devicetest.CUDA(t), newFractal(home(200), image.Pt(67, 41))
	shapes := []Shape{
		{Grid: image.Pt(3, 2), Block: image.Pt(5, 7)}, {Grid: image.Pt(40, 1), Block: image.Pt(3, 3)},
		{Grid: image.Pt(math.MaxInt32, math.MaxUint16), Block: image.Pt(32, 32)}, {Block: image.Pt(1, 1024)},
	}
	for _, p := range presets {
		shapes = append(shapes, p.Shape)
	}
	for _, f.number = range []device.Number{device.Float32, device.Float64} {
		want := countsOf(t, card, newJob(f, Textbook, Palette))
		for _, shape := range shapes {
			// Launches that are to be this short pause in the middle of a pixel.
			for _, longest := range []time.Duration{time.Second, 100 * time.Microsecond, 10 * time.Microsecond} {
				j := newJob(f, shape, Palette)
				j.top, j.longest = 30, longest
				if longest == time.Second {
					j.top = 0
				}
				if !slices.Equal(countsOf(t, card, j), want[j.top*f.size.X:]) {
					t.Errorf("%v in %v, with launches of %v, gives another picture", j.shape, f.number, longest)
				}
			}
		}
	}
}

func TestCardAndCPUAgreeOnEveryFormula(t *testing.T) {
	card, size := devicetest.CUDA(t), image.Pt(48, 36)
	for i, formula := range scene.Formulas {
		for _, power := range []int{2, 2 + i} {
			s := home(30)
			s.Formula, s.Power = formula, power
			if seed := scene.NewPoint(-0.4 + 0.6i); (i+power)%3 == 0 {
				s.Julia = &seed
			}
			s.View = s.Home()
			s.Rotate = 20
			j := newJob(newFractal(s, size), Textbook, Classic)
			if got, want := countsOf(t, card, j), countsOf(t, nil, j); !slices.Equal(got, want) || slices.Min(want) == slices.Max(want) {
				t.Errorf("%s, power %d: the pictures differ, or are blank", formula.Name, power)
			}
		}
	}
}

func TestNoLaunchGivesAThreadLongWork(t *testing.T) {
	must(0, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		point := func(label string, x, y int) image.Point {
			return image.Pt(rapid.IntRange(1, x).Draw(t, label+".x"), rapid.IntRange(1, y).Draw(t, label+".y"))
		}
		size, shape := point("size", 8192, 8192), Shape{Grid: point("grid", math.MaxInt32, math.MaxUint16), Block: point("block", 32, 32)}
		f := fractal{power: rapid.IntRange(2, 8).Draw(t, "power"), limit: rapid.IntRange(1, math.MaxInt32).Draw(t, "limit"), number: device.Float64}
		c := cutFor(cuda.Properties{Multiprocessors: 5, Float64Ratio: 32}, f, shape, size, promptLaunch)
		region := image.Rectangle{Max: size}
		launch := Shape(launchFor(shape, image.Rectangle{Max: c.piece}, region))
		perThread := area(cuda.Cover(c.piece, launch.extent()).Grid) * c.steps
		if c.steps < 1 || perThread > 100_000 || area(c.piece)*c.steps > 200_000_000 || area(launch.Grid) > 1<<22 {
			t.Errorf("%v over %v for %d steps", launch, c.piece, c.steps)
		}
	})
}

func TestOneThreadOnAnEndlessPixelCanBeStopped(t *testing.T) {
	s := home(math.MaxInt32)
	s.View = scene.NewView(0, 0, 100)
	for _, card := range []*cuda.Device{nil, devicetest.CUDA(t)} {
		j := newJob(newFractal(s, image.Pt(64, 64)), presets[len(presets)-1].Shape, Palette)
		j.counts = make([]int32, area(j.size))
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if _, err := j.run(ctx, card); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
}

func TestLaunchArithmetic(t *testing.T) {
	size := image.Pt(611, 397)
	if shape := (Shape{Block: image.Pt(32, 8)}).on(size); shape.Grid != image.Pt(20, 50) || shape.idleThreads(size) != 13433 {
		t.Errorf("%v has %d idle threads", shape, shape.idleThreads(size))
	}
	if idle := (Shape{Grid: image.Pt(100, 1), Block: image.Pt(8, 8)}).idleThreads(size); idle != (800-611)*8 {
		t.Errorf("a wide, low grid has %d idle threads", idle)
	}
	for shape, reason := range map[Shape]string{
		{Block: image.Pt(64, 64)}:                          "4096 threads, and a CUDA card allows 1024",
		{Block: image.Pt(1<<32, 1<<32)}:                    "allows 1024",
		{Grid: image.Pt(1, 65536), Block: image.Pt(1, 1)}:  "65536 blocks in y, and a CUDA card allows 65535",
		{Grid: image.Pt(1<<31, 1), Block: image.Pt(16, 1)}: "in x",
	} {
		if err := shape.Check(nil, size); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%v: got %v, want %q", shape, err, reason)
		}
	}
}

func TestBusyLanes(t *testing.T) {
	// Only the first row of these 32×2 pixels takes more than one step.
	j := job{fractal: fractal{size: image.Pt(32, 2)}, bottom: 2, counts: slices.Concat(slices.Repeat([]int32{8}, 32), make([]int32, 32))}
	for block, want := range map[image.Point]float64{{32, 1}: 1, {32, 2}: 1, {16, 2}: 10.0 / 18, {1, 1}: 1.0 / 32, {8, 1}: 0.25} {
		j.shape = Shape{Block: block}.on(j.size)
		if got := j.busyLanes(); math.Abs(got-want) > 1e-12 {
			t.Errorf("blocks of %v: got %v, want %v", block, got, want)
		}
	}
}

func TestParsePair(t *testing.T) {
	for text, want := range map[string]image.Point{
		"16,8": {16, 8}, "16, 8": {16, 8}, "16x8": {16, 8}, "256": {256, 1},
		"": {}, "0,1": {}, "-1,1": {}, "1,2,3": {}, "1.5,2": {}, "16,": {}, "99999999999999999999,1": {},
	} {
		if got, err := ParsePair(text); got != want || (err == nil) != (want != image.Point{}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
