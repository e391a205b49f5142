package devicetest_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/cmplx"
	"slices"
	"sync"
	"testing"
	"time"

	"cardioid/internal/bench"
	"cardioid/internal/cpu"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/scene"
)

func benchScene(name string) scene.Scene { return succeed(bench.Cases(name))[0].Scene }

// Beyond float64 there is no textbook. The counts there are held to the truth files, and the other channels to them.
func TestDeepChannels(t *testing.T) {
	host := cpu.NewWith(cpu.Portable, 2)
	var trials []trial
	for _, name := range []string{"spar-1e27", "minibrot-1e25", "deep-1e1105", "cubic-1e120", "julia-1e400", "ship-1e50", "ship-cubic-1e35"} {
		s := benchScene(name)
		reference := variantOf(frameBy(t, s, "perturbation"), device.Float64, allChannels)
		want := expectations(func(positions [][2]float32) []outcome {
			return iterated(t, host, reference, device.Points(bufferOf(t, host, positions)))
		})
		gentle, wrong := 0, 0
		for _, e := range want {
			if e.escaped() && cmplx.Abs(e.slope) < 0.5 {
				gentle++
				fall := complex(e.count-e.neighbours[0].count, e.count-e.neighbours[1].count) * complex(math.Log(float64(s.Power))/nudge, 0)
				if cmplx.Abs(fall-e.slope) > 0.1*cmplx.Abs(e.slope)+1e-4 {
					wrong++
				}
			}
		}
		if wrong > gentle/10 {
			t.Errorf("%s: %d of %d gentle slopes are not the fall of the counts", name, wrong, gentle)
		}
		trials = append(trials, trialsOf(t, name, s, want, leapingMethods(s)...)...)
	}
	conformAll(t, trials)
}

// eachKernel runs a test on every device, for a frame of each method, in each type, without channels and with them.
func eachKernel(t *testing.T, test func(*testing.T, device.Device, device.Frame)) {
	frames := []device.Frame{
		frameBy(t, benchScene("bulb-edge"), "direct"),
		frameBy(t, benchScene("minibrot-1e25"), "jumps"),
		frameBy(t, benchScene("ship-1e50"), "perturbation"),
	}
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, frame := range frames {
			// A coarse picture, in which neighbours have little in common.
			frame.Lens.Matrix = frame.Lens.Matrix.Mul(3)
			for _, number := range []device.Number{device.Float32, device.Float64} {
				for _, channels := range []device.Channels{0, allChannels} {
					t.Run(fmt.Sprintf("%s-%s-%03b", frame.Program.Method(), number, channels), func(t *testing.T) {
						test(t, d, variantOf(frame, number, channels))
					})
				}
			}
		}
	})
}

var (
	gridSize  = image.Pt(53, 31)
	wholeGrid = device.Part(gridSize, image.Rectangle{Max: gridSize})
)

// wantSame compares bits, so that a slope that overflowed equals itself.
func wantSame(t *testing.T, how string, got, want []outcome) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] && fmt.Sprint(got[i]) != fmt.Sprint(want[i]) {
			t.Fatalf("%s, sample %d is %v, not %v", how, i, got[i], want[i])
		}
	}
}

func TestResultsDependOnlyOnPositions(t *testing.T) {
	eachKernel(t, func(t *testing.T, d device.Device, frame device.Frame) {
		want, samples := iterated(t, d, frame, wholeGrid), gridSize.X*gridSize.Y

		field := missingField(t, d, samples, frame.Program.Channels)
		var tiles sync.WaitGroup
		for _, tile := range []image.Rectangle{image.Rect(0, 0, 1, 31), image.Rect(1, 0, 53, 1), image.Rect(1, 1, 20, 31), image.Rect(20, 1, 53, 31), {}} {
			source := device.Part(gridSize, tile)
			source.Stride = gridSize.X
			batch := device.Batch{Frame: frame, Source: source, Field: field.Slice(tile.Min.Y*gridSize.X+tile.Min.X, samples)}
			tiles.Go(func() { succeed(device.Iterate(t.Context(), d, batch, nil)) })
		}
		tiles.Wait()
		wantSame(t, "in tiles", outcomesOf(t, field), want)

		// 101 has no factor in common with the number of samples.
		var positions [][2]float32
		var shuffled []outcome
		for i := range samples {
			at := i * 101 % samples
			positions = append(positions, [2]float32{wholeGrid.X + float32(at%gridSize.X), wholeGrid.Y - float32(at/gridSize.X)})
			shuffled = append(shuffled, want[at])
		}
		wantSame(t, "in a list", iterated(t, d, frame, device.Points(bufferOf(t, d, positions))), shuffled)

		field = missingField(t, d, samples, frame.Program.Channels)
		task := succeed(d.Start(device.Batch{Frame: frame, Source: wholeGrid, Field: field}))
		defer task.Close()
		for last := (device.Progress{}); !last.Done; {
			progress := succeed(task.Run(0))
			if progress.Share < last.Share || progress.Share > 1 {
				t.Fatalf("the share went from %v to %v", last.Share, progress.Share)
			}
			last = progress
		}
		wantSame(t, "with no budget", outcomesOf(t, field), want)
	})
}

func TestOnlyMissingSamplesAreIterated(t *testing.T) {
	eachKernel(t, func(t *testing.T, d device.Device, frame device.Frame) {
		var given, want []float64
		for i, o := range iterated(t, d, frame, wholeGrid) {
			if i%7 == 3 || i > 900 && i < 1300 {
				given, want = append(given, math.NaN()), append(want, o.count)
			} else {
				given, want = append(given, -1), append(want, -1)
			}
		}
		field := missingField(t, d, len(given), frame.Program.Channels)
		field.Counts = bufferOf(t, d, given)
		succeed(device.Iterate(t.Context(), d, device.Batch{Frame: frame, Source: wholeGrid, Field: field, OnlyMissing: true}, nil))
		if !slices.Equal(contentsOf[float64](t, field.Counts), want) {
			t.Error("the counts are not the given ones with the gaps filled")
		}
	})
}

func TestPolarSource(t *testing.T) {
	s := benchScene("home-1080")
	frame := frameBy(t, s, "direct")
	source := device.Source{Kind: device.Polar, Columns: 90, Rows: 7, Stride: 93, X: 200, Y: 2 * math.Pi / 90}
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for i, got := range iterated(t, d, frame, source) {
			column, row := float64(i%source.Stride), float64(i/source.Stride)
			offset := cmplx.Rect(200*math.Exp(-float64(source.Y)*row)*math.Exp2(2-s.Depth())/float64(probeSize.Y), float64(source.Y)*column)
			want := textbook(s, s.Center.Complex()+offset)
			if i%source.Stride >= source.Columns != math.IsNaN(got.count) || countsApart(got, want) > 0.001 {
				t.Fatalf("sample %d has the count %v, where the textbook has %v", i, got.count, want.count)
			}
		}
	})
}

func TestToneColoursAsShadeDoes(t *testing.T) {
	frame, samples := frameBy(t, benchScene("julia-rabbit"), "direct"), gridSize.X*gridSize.Y
	frame.Lens.Matrix = frame.Lens.Matrix.Mul(4)
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, name := range []string{"log", "linear", "root", "cube root"} {
			c := colorings()[name]
			c.Distance, c.Relief, c.Range = 0, 0, &scene.Range{Low: 3, Unit: 2}
			tone, field := device.ToneOf(c), missingField(t, d, samples, 0)
			fused, shaded := bufferOf(t, d, make([]color.RGBA, samples)), bufferOf(t, d, make([]color.RGBA, samples))
			succeed(device.Iterate(t.Context(), d, device.Batch{Frame: frame, Source: wholeGrid, Tone: tone, Pixels: fused}, nil))
			succeed(device.Iterate(t.Context(), d, device.Batch{Frame: frame, Source: wholeGrid, Field: field}, nil))
			if err := d.Shade(device.Shading{Coloring: c, Field: field, Columns: gridSize.X, Rows: gridSize.Y, Unit: 1, Pixels: shaded}); err != nil {
				t.Fatal(err)
			}
			got := contentsOf[color.RGBA](t, fused)
			if !slices.Equal(got, contentsOf[color.RGBA](t, shaded)) {
				t.Errorf("%s: the pixels differ from Shade's", name)
			}
			curve := map[scene.Transfer]func(float64) float64{scene.Linear: math.Abs, scene.Root: math.Sqrt, scene.CubeRoot: math.Cbrt, scene.Log: math.Log1p}
			for i, count := range contentsOf[float64](t, field.Counts) {
				allowed, table := []color.RGBA{c.Inside}, tone.Table.SRGB[:]
				if count < device.Undecided {
					entry := (c.Shift + c.Density*curve[c.Transfer](max(count-3, 0)/2)) * float64(len(table))
					at := func(entry float64) color.RGBA { return table[int(math.Floor(entry))&(len(table)-1)] }
					allowed = []color.RGBA{at(entry - 0.02), at(entry + 0.02)}
				}
				if !slices.Contains(allowed, got[i]) {
					t.Fatalf("%s: the count %v has the colour %v, not one of %v", name, count, got[i], allowed)
				}
			}
		}
	})
}

// pointFrame returns a frame whose middle is c, with no limit to speak of.
func pointFrame(c complex128) device.Frame {
	return device.Frame{
		Program: &device.Program{Power: 2, Origin: c, Number: device.Float64},
		Lens:    device.Lens{Matrix: [4]float64{1, 0, 0, 1}, Exponent: -70}, Limit: scene.MaxIterations,
	}
}

var onePoint = device.Source{Kind: device.Grid, Columns: 1, Rows: 1, Stride: 1}

func TestLongCountsKeepTheirFraction(t *testing.T) {
	// This orbit takes π/height steps to pass between the cardioid and the disc.
	const height = 1.8e-7
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		count := iterated(t, d, pointFrame(complex(-0.75, height)), onePoint)[0].count
		if count < 1<<24 || math.Abs(count-math.Pi/height) > 100 || count == math.Floor(count) {
			t.Errorf("the count is %f, not about %f", count, math.Pi/height)
		}
	})
}

func TestSlowPassageIsNotTakenForACycle(t *testing.T) {
	// Every orbit of this Julia set creeps past ½ for π/√gap steps.
	const gap = 1e-12
	frame := pointFrame(0.1)
	frame.Program.Julia, frame.Program.Seed, frame.Lens.Exponent = true, 0.25+gap, -8
	frame.Limit = 4e6
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, channels := range []device.Channels{0, allChannels} {
			count := iterated(t, d, variantOf(frame, device.Float64, channels), onePoint)[0].count
			if want := math.Pi / math.Sqrt(gap); !(math.Abs(count-want) < 100) {
				t.Errorf("with channels %03b the count is %v, not about %.0f", channels, count, want)
			}
		}
	})
}

func TestOpeningJumpAlone(t *testing.T) {
	s := benchScene("seahorse-1e3")
	frame, want := frameBy(t, s, "jumps"), byTextbook(s)
	frame.Program.Near = 0
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, number := range []device.Number{device.Float32, device.Float64} {
			for _, channels := range []device.Channels{0, device.Slope, device.Slope | device.Texture} {
				conform(t, "seahorse-1e3", d, variantOf(frame, number, channels), want)
			}
		}
	})
}

func TestRunReturnsWhateverTheLimit(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		field := missingField(t, d, 1, 0)
		task := succeed(d.Start(device.Batch{Frame: pointFrame(-1.9), Source: onePoint, Field: field}))
		defer task.Close()
		for range 3 {
			if succeed(task.Run(time.Millisecond)).Done || !math.IsNaN(outcomesOf(t, field)[0].count) {
				t.Fatal("a chaotic orbit has ended")
			}
		}
	})
}

func TestOnlyCountsBelowTheLimitAreKept(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, name := range []string{"seahorse-1e3", "spar-1e27"} {
			frame := frameBy(t, benchScene(name), map[string]string{"seahorse-1e3": "direct", "spar-1e27": "jumps"}[name])
			want := iterated(t, d, frame, wholeGrid)
			frame.Limit = int64(want[0].count)
			for i, got := range iterated(t, d, frame, wholeGrid) {
				if below := want[i].count < float64(frame.Limit); below != got.escaped() || below && got != want[i] {
					t.Fatalf("%s: with a limit of %d, the count %v becomes %v", name, frame.Limit, want[i].count, got.count)
				}
			}
		}
	})
}
