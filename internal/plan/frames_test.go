package plan_test

import (
	"flag"
	"image"
	"math"
	"strconv"
	"testing"

	"cardioid/internal/bench"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

var wholeFrames = flag.Bool("whole-frames", false, "compare whole 4K frames with perturbation in float64, which needs a real GPU")

func field(t *testing.T, d device.Device, frame device.Frame, source device.Source) []float64 {
	t.Helper()
	counts := make([]float64, source.Columns*source.Rows)
	f := must(device.NewField(d, len(counts), 0))
	defer f.Free()
	must(device.Iterate(t.Context(), d, device.Batch{Frame: frame, Source: source, Field: f}, nil))
	if err := f.Counts.Read(device.Bytes(counts)); err != nil {
		t.Fatal(err)
	}
	return counts
}

// compareFields holds a part of a picture to the truth files' tolerance in its smooth places, where a pixel at the limit
// has that count. A seam or a glitch would hide among the few misses allowed, so no patch may be mostly wrong either.
func compareFields(t *testing.T, d device.Device, s scene.Scene, size image.Point, part image.Rectangle) {
	t.Helper()
	const patch = 24
	source, frame := device.Part(size, part), frameOf(t, plan.Request{Scene: s, Size: size, SlowFloat64: true})
	got, want := field(t, d, frame, source), field(t, d, perturbed(t, s, size), source)
	width, firm, wrong, worst := source.Columns, 0, 0, 0
	patches := map[image.Point]int{}
	for i := width; i < len(want)-width; i++ {
		if column := i % width; column == 0 || column == width-1 || want[i] >= device.Undecided {
			continue
		}
		slope := 0.0
		for _, j := range [...]int{i - 1, i + 1, i - width, i + width} {
			slope = max(slope, math.Abs(want[j]-want[i]))
		}
		if slope >= 2 {
			continue
		}
		if firm++; !(math.Abs(min(got[i], float64(s.Iterations))-want[i]) <= 0.01+nudge*slope) {
			at := image.Pt(i%width, i/width).Div(patch)
			patches[at]++
			wrong, worst = wrong+1, max(worst, patches[at])
		}
	}
	t.Logf("%s, %s: %d of %d firm pixels differ, at most %d in a patch", frame.Program.Method(), frame.Program.Number, wrong, firm, worst)
	if wrong > firm/200 || worst > patch*patch/2 {
		t.Error(describe(s, size))
	}
}

// TestFrames compares the middle of a 4K frame, where the reference is, and a corner of the widest poster.
func TestFrames(t *testing.T) {
	d := host
	uhd, poster, extent := image.Pt(3840, 2160), image.Pt(scene.MaxSide, scene.MaxSide*9/16), image.Pt(96, 54)
	cases := must(bench.Cases("seahorse-1e3", "seahorse-1e12", "deep-1e43", "ship-1e50", "julia-1e30"))
	if *wholeFrames {
		d, extent, cases = devicetest.CUDA(t), uhd, must(bench.Cases())
		for seed := *firstDive; seed < *firstDive+*dives; seed++ {
			s := dive(t, seed)
			cases = append(cases, bench.Case{Name: "dive-" + strconv.Itoa(seed), Scene: s})
		}
	}
	for _, c := range cases {
		// Perturbation would take many minutes over a view this dense.
		if c.Name == "dense-1e16" {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			compareFields(t, d, c.Scene, uhd, image.Rectangle{Max: extent}.Add(uhd.Sub(extent).Div(2)))
			compareFields(t, d, c.Scene, poster, image.Rectangle{Max: image.Pt(min(extent.X, 480), min(extent.Y, 270))})
		})
	}
}

// Just past the cusp, a view may be all inside but for a sliver, whose slow orbits float32 gets wrong.
func TestASliverBesideTheInsideGetsItsPrecision(t *testing.T) {
	s := must(scene.Default().WithAll(map[string]string{
		"center": "0.250000139654053726,-0.000000187523211984", "zoom": "5.874272781194e6", "rotate": "153", "iterations": "30000",
	}))
	if frameOf(t, plan.Request{Scene: s, Size: image.Pt(3840, 2160), SlowFloat64: true}).Program.Number == device.Float32 {
		t.Error("float32 was chosen, which rounds c by fifty pixels here")
	}
}
