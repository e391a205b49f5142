package devicetest_test

import (
	"flag"
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/cpu"
	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/minibrot"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

var allPrograms = flag.Bool("all-programs", false, "try every program on the GPU too, though each takes it a moment to compile")

const allChannels = device.Slope | device.Texture | device.Period

// probeSize is that of the picture from which probe takes its samples.
var probeSize = image.Pt(192, 128)

func probe() (positions [][2]float32) {
	for y := -60; y < 64; y += 8 {
		for x := -92; x < 96; x += 8 {
			positions = append(positions, [2]float32{float32(x) + 0.5, float32(y) + 0.25})
		}
	}
	return positions
}

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// frameBy returns the frame of a scene that uses a given method, whether or not a plan would.
func frameBy(t *testing.T, s scene.Scene, method string) device.Frame {
	pixel := 2 - s.Depth() - math.Log2(float64(probeSize.Y))
	p := &device.Program{Power: s.Power, Folds: s.Formula.Folds, Origin: s.Center.Complex()}
	if s.Julia != nil {
		p.Julia, p.Seed = true, s.Julia.Complex()
	}
	skew := math.Abs(math.Log2(s.Stretch))
	spec := deep.Spec{
		Power: s.Power, Folds: p.Folds, Julia: s.Julia, Center: s.Center, Limit: s.Iterations,
		Pixel: pixel - skew, Radius: pixel + 7 + skew, Tolerance: -20, Textures: true, Periods: true,
	}
	switch method {
	case "jumps":
		p.Jumps = succeed(deep.NewJumps(t.Context(), spec))
		p.Near = p.Jumps.CarefulNear
	case "perturbation":
		p.Skips = succeed(deep.NewSkips(t.Context(), spec))
		p.Near = p.Skips.CarefulNear
	}
	exponent := math.Floor(pixel)
	return device.Frame{Program: p, Limit: s.Iterations, Lens: device.Lens{Matrix: s.Matrix().Mul(math.Exp2(pixel - exponent)), Exponent: int32(exponent)}}
}

// variantOf returns a frame in a number type, with some channels.
func variantOf(frame device.Frame, number device.Number, channels device.Channels) device.Frame {
	p := *frame.Program
	p.Number, p.Channels = number, channels
	frame.Program = &p
	return frame
}

func missingField(t *testing.T, d device.Device, samples int, channels device.Channels) device.Field {
	field := succeed(device.NewField(d, samples, channels))
	t.Cleanup(field.Free)
	if err := field.Counts.Fill(device.MissingWord); err != nil {
		t.Fatal(err)
	}
	return field
}

func outcomesOf(t *testing.T, field device.Field) []outcome {
	counts := contentsOf[float64](t, field.Counts)
	outcomes := make([]outcome, len(counts))
	for i, count := range counts {
		outcomes[i].count = count
	}
	if field.Slopes != nil {
		for i, slope := range contentsOf[complex64](t, field.Slopes) {
			outcomes[i].slope = complex128(slope)
		}
	}
	if field.Textures != nil {
		for i, texture := range contentsOf[[2]float32](t, field.Textures) {
			outcomes[i].texture = texture
		}
	}
	if field.Periods != nil {
		for i, period := range contentsOf[uint32](t, field.Periods) {
			outcomes[i].period = period
		}
	}
	return outcomes
}

func iterated(t *testing.T, d device.Device, frame device.Frame, source device.Source) []outcome {
	field := missingField(t, d, source.Rows*source.Stride, frame.Program.Channels)
	succeed(device.Iterate(t.Context(), d, device.Batch{Frame: frame, Source: source, Field: field}, nil))
	return outcomesOf(t, field)
}

// An expectation is a sample's outcome, and those of two neighbours that are a twentieth of a pixel away.
type expectation struct {
	outcome
	neighbours [2]outcome
}

const nudge, leastFloat32 = 1.0 / 20, 0x1p-126

func expectations(outcomes func(positions [][2]float32) []outcome) []expectation {
	nudged := func(x, y float32) []outcome {
		positions := probe()
		for i := range positions {
			positions[i][0], positions[i][1] = positions[i][0]+x, positions[i][1]+y
		}
		return outcomes(positions)
	}
	across, up := nudged(nudge, 0), nudged(0, nudge)
	var all []expectation
	for i, o := range nudged(0, 0) {
		all = append(all, expectation{o, [2]outcome{across[i], up[i]}})
	}
	return all
}

func byTextbook(s scene.Scene) []expectation {
	lens := s.Matrix().Mul(math.Exp2(2-s.Depth()) / float64(probeSize.Y))
	return expectations(func(positions [][2]float32) (all []outcome) {
		for _, at := range positions {
			offset := lens.Mul2x1(mgl64.Vec2{float64(at[0]), float64(at[1])})
			o := textbook(s, s.Center.Complex()+complex(offset[0], offset[1]))
			slope := lens.Transpose().Mul2x1(mgl64.Vec2{real(o.slope), imag(o.slope)})
			o.slope = complex(slope[0], slope[1])
			all = append(all, o)
		}
		return all
	})
}

// within reports whether an outcome is as near as a tolerance, plus what a nudge changes.
func (e expectation) within(got outcome, tolerance float64, distance func(a, b outcome) float64) bool {
	return distance(got, e.outcome) <= tolerance+math.Hypot(distance(e.neighbours[0], e.outcome), distance(e.neighbours[1], e.outcome))
}

func countsApart(a, b outcome) float64 { return math.Abs(min(a.count, 1e18) - min(b.count, 1e18)) }

// fault names the first channel in which an outcome is wrong.
func (e expectation) fault(got outcome, channels device.Channels) string {
	switch {
	case !e.within(got, 0.01, countsApart):
		return "count"
	case channels&device.Slope != 0 && !e.within(got, 0.01*cmplx.Abs(e.slope)+leastFloat32, func(a, b outcome) float64 { return cmplx.Abs(a.slope - b.slope) }):
		return "slope"
	case channels&device.Texture != 0 && !e.within(got, 0.002, func(a, b outcome) float64 {
		return math.Hypot(float64(a.texture[0]-b.texture[0]), float64(a.texture[1]-b.texture[1]))
	}):
		return "texture"
	case e.period != 0 && !math.IsInf(got.count, 1):
		return "cycle"
	case channels&device.Period != 0 && (e.period != 0 || e.escaped()) && got.period != e.period:
		return "period"
	}
	return ""
}

// firm is false for a sample so close to the set that rounding decides its outcome.
func (e expectation) firm() bool {
	if !e.escaped() {
		return e.period != 0 && e.neighbours[0].period == e.period && e.neighbours[1].period == e.period
	}
	return cmplx.Abs(e.slope)*nudge < 0.25 && max(countsApart(e.outcome, e.neighbours[0]), countsApart(e.outcome, e.neighbours[1])) < 1
}

// conform holds a device to the rule of the truth files: one firm sample in 200 may miss.
func conform(t *testing.T, name string, d device.Device, frame device.Frame, want []expectation) {
	t.Helper()
	firm, faults := 0, []string(nil)
	for i, got := range iterated(t, d, frame, device.Points(bufferOf(t, d, probe()))) {
		if math.IsNaN(got.count) {
			t.Fatalf("%s: sample %d is missing", name, i)
		}
		if !want[i].firm() {
			continue
		}
		firm++
		if fault := want[i].fault(got, frame.Program.Channels); fault != "" {
			faults = append(faults, fmt.Sprintf("the %s of sample %d: %v, not %v", fault, i, got, want[i].outcome))
		}
	}
	if p := frame.Program; len(faults) > (firm+199)/200 {
		t.Errorf("%s by %s in %s with channels %03b: %d of %d firm samples are wrong, first %s",
			name, p.Method(), p.Number, p.Channels, len(faults), firm, faults[0])
	}
}

// A trial is a frame, in the narrowest type that a plan would give it, with what it should show.
type trial struct {
	name  string
	frame device.Frame
	want  []expectation
}

func trialsOf(t *testing.T, name string, s scene.Scene, want []expectation, methods ...string) (trials []trial) {
	if share := firmShare(want); share < 0.1 {
		t.Errorf("%s: only %.2f of the samples are firm", name, share)
	}
	for _, method := range methods {
		// A picture that is several times finer keeps the type clear of the edge of what it can draw.
		request := plan.Request{Scene: s, Size: probeSize.Mul(4), SlowFloat64: true, Host: cpu.New()}
		if method == "perturbation" {
			request.Channels = allChannels
		}
		number := succeed(succeed(plan.New(t.Context(), request)).Frame(t.Context(), s, request.Size)).Program.Number
		trials = append(trials, trial{name, variantOf(frameBy(t, s, method), number, 0), want})
	}
	return trials
}

// conformAll runs each trial in every number type, without channels and with them.
func conformAll(t *testing.T, trials []trial) {
	narrow := 0
	for _, tr := range trials {
		if tr.frame.Program.Number == device.Float32 {
			narrow++
		}
	}
	if 2*narrow < len(trials) {
		t.Errorf("only %d of %d trials are in float32", narrow, len(trials))
	}
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		turn := 0
		for _, tr := range trials {
			for number := tr.frame.Program.Number; number <= device.Float64; number++ {
				// The CPU has other loops without a slope, and keeps marks only for a texture.
				sets := []device.Channels{0, allChannels}
				if !d.Info().GPU {
					sets = append(sets, device.Slope, device.Texture, device.Period)
				}
				for _, channels := range sets {
					// A prime stride comes upon every formula, power, method and type.
					const gpuStride = 23
					if turn++; d.Info().GPU && turn%gpuStride != 0 && !*allPrograms || !d.Info().GPU && number == device.Pair {
						continue
					}
					conform(t, tr.name, d, variantOf(tr.frame, number, channels), tr.want)
				}
			}
		}
	})
}

// nearEdge returns a turned and stretched view in which the fractal's edge is a few pixels from the middle.
func nearEdge(s scene.Scene, height float64) scene.Scene {
	center := edge(s, 2, height/30)
	s.View = scene.NewView(real(center), imag(center), 4/height)
	s.Rotate, s.Mirror, s.Stretch, s.StretchAngle = 25, s.Power%2 == 1, 1.3, 70
	return s
}

func eachFractal(visit func(name string, s scene.Scene)) {
	for _, formula := range scene.Formulas {
		for power := scene.MinPower; power <= scene.MaxPower; power++ {
			s := scene.Default()
			s.Formula, s.Power, s.Iterations = formula, power, 600
			name := fmt.Sprintf("%s power %d", formula.Name, power)
			visit(name, s)
			s.Julia = new(scene.NewPoint(0.9 * edge(s, 2.2, 1e-9)))
			visit(name+" Julia", s)
		}
	}
}

func leapingMethods(s scene.Scene) []string {
	if s.Formula.Folds != 0 {
		return []string{"perturbation"}
	}
	return []string{"perturbation", "jumps"}
}

func firmShare(want []expectation) (share float64) {
	for _, e := range want {
		if e.firm() {
			share += 1 / float64(len(want))
		}
	}
	return share
}

func TestEveryFractalAgreesWithTheTextbook(t *testing.T) {
	var trials []trial
	add := func(name string, s scene.Scene, methods ...string) {
		trials = append(trials, trialsOf(t, name, s, byTextbook(s), methods...)...)
	}
	eachFractal(func(name string, s scene.Scene) {
		add(name, nearEdge(s, 0.7), "direct")
		add(name+" zoomed", nearEdge(s, 1e-7), leapingMethods(s)...)
	})
	conformAll(t, trials)
}

// In and round a minibrot every orbit passes close to 0 again and again.
func TestMinibrotsAgreeWithTheTextbook(t *testing.T) {
	var trials []trial
	eachFractal(func(name string, s scene.Scene) {
		if s.Julia != nil || s.Power > 4 {
			return
		}
		// The textbook's float64 must resolve the minibrot.
		s, err := minibrot.Find(t.Context(), minibrot.Search{Scene: nearEdge(s, 3e-3), Radius: 0.5})
		if err != nil || s.Depth()+math.Abs(math.Log2(s.Stretch)) > 32 {
			return
		}
		s.Iterations = 100 * s.Period
		trials = append(trials, trialsOf(t, name, s, byTextbook(s), leapingMethods(s)...)...)
	})
	if len(trials) < 12 {
		t.Fatalf("only %d trials", len(trials))
	}
	conformAll(t, trials)
}
