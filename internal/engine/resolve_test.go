package engine

import (
	"image"
	"math"
	"runtime"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

func resolved(t *testing.T, s scene.Scene, size image.Point) scene.Scene {
	t.Helper()
	s, _, err := onCPU().Resolve(t.Context(), plan.Request{Scene: s, Size: size}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestResolveIgnoresTheSize(t *testing.T) {
	s := changed(scene.Default(), "center", "-0.1592,1.0317", "zoom", "100", "transfer", "histogram")
	want := resolved(t, s, image.Pt(640, 360))
	if err := want.Validate(); err != nil {
		t.Fatal(err)
	}
	for _, size := range []image.Point{{1, 1}, {3840, 2160}, {1281, 721}, {900, 1600}} {
		if got := resolved(t, s, size); !got.Equal(want) {
			t.Errorf("at %v: limit %d and range %v, not %d and %v", size, got.Iterations, got.Coloring.Range, want.Iterations, want.Coloring.Range)
		}
	}
	if again := resolved(t, want, small); !again.Equal(want) {
		t.Error("a resolved scene was changed")
	}
}

// The colours may drift from frame to frame, but the drift itself must be steady.
func TestColoursDoNotFlicker(t *testing.T) {
	for name, move := range map[string]func(scene.View) scene.View{
		"zoom": func(v scene.View) scene.View { return v.Zoomed(mgl64.Vec2{0.2, 0.1}, 1.0/40) },
		"pan":  func(v scene.View) scene.View { return v.Moved(mgl64.Vec2{0.004, -0.003}) },
		"turn": func(v scene.View) scene.View { v.Rotate++; return v },
	} {
		for _, pairs := range [][]string{
			{},
			{"center", "-0.10109636384562,0.95628651080914", "zoom", "3000"},
			{"center", "-0.81279007300474471695651949002752998,0.19389232251745429880874352213217069", "zoom", "1e25"},
			// Counts are chaotic here. The limit is fixed, as finding a slow region rightly moves the range by a step.
			{"formula", "burning-ship", "center", "-1.76,-0.03", "zoom", "40", "iterations", "2000"},
		} {
			if jerk := largestJerk(t, changed(scene.Default(), pairs...), move); !(jerk < 0.002) {
				t.Errorf("%s at %v: a colour jumps by %.4f of the palette", name, pairs, jerk)
			}
		}
	}
}

// largestJerk follows the colours of two counts as a view moves, and returns their largest second difference.
func largestJerk(t *testing.T, s scene.Scene, move func(scene.View) scene.View) (jerk float64) {
	// One plan serves all frames, as in flight.
	e, first := onCPU(), resolved(t, s, small).Coloring.Range
	kept := must(e.Plan(t.Context(), plan.Request{Scene: s, Size: small, Deeper: 2, Roam: 3}))
	var places [][2]float64
	for frame := range 45 {
		now, _, err := e.Resolve(t.Context(), plan.Request{Scene: s, Size: small}, kept)
		if err != nil {
			t.Fatal(err)
		}
		c := now.Coloring
		place := func(units float64) float64 {
			return c.BoostedDensity() * math.Log1p((first.Low+units*first.Unit-c.Range.Low)/c.Range.Unit)
		}
		places, s.View = append(places, [2]float64{place(1), place(4)}), move(s.View)
		for k := 0; k < 2 && frame >= 2; k++ {
			jerk = max(jerk, math.Abs(places[frame][k]-2*places[frame-1][k]+places[frame-2][k]))
		}
	}
	return jerk
}

// offsetsOf returns the places of a view's probes in its picture.
func offsetsOf(v scene.View) (offsets []mgl64.Vec2) {
	l := latticeOf(v)
	toOffset := v.Matrix().Inv().Mul2(l.basis).Mul(math.Exp2(v.Depth() - 2 - float64(l.level)))
	for _, p := range l.probes {
		offsets = append(offsets, toOffset.Mul2x1(mgl64.Vec2{float64(p.cell[0]), float64(p.cell[1])}.Sub(l.centre)))
	}
	return offsets
}

func TestProbesKeepTheirPlacesAtAnyDepth(t *testing.T) {
	for _, pairs := range [][]string{{"zoom", "0.01"}, {"zoom", "7e1000", "rotate", "30", "mirror", "true"}, {"zoom", "1e40", "stretch", "50,20"}} {
		from := seahorse(pairs...).View
		to := from.Zoomed(mgl64.Vec2{0.01, 0.02}, 0.9)
		deeper := offsetsOf(to)
		for _, p := range offsetsOf(from) {
			offset := to.Offset(from.At(p))
			found := offset.Len() > 0.99*surveyRadius
			for _, q := range deeper {
				found = found || q.Sub(offset).Len() < 1e-6
			}
			if !found {
				t.Fatalf("%v: the probe at %v is gone after zooming in", pairs, p)
			}
		}
	}
}

// insidePixels returns how many pixels of a scene do not escape.
func insidePixels(t *testing.T, s scene.Scene, size image.Point) (inside int) {
	spec := specOf(t, s, size)
	spec.FieldOnly = true
	p := must(NewPicture(onCPU().Host(), spec))
	defer p.Close()
	if err := p.Finish(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	for _, count := range device.Values[float64](contents(t, p.Field().Counts)) {
		if count >= device.Undecided {
			inside++
		}
	}
	return inside
}

func TestAutomaticLimitLeavesNoFalseBlack(t *testing.T) {
	size := image.Pt(64, 36)
	for name, pairs := range map[string][]string{
		"home":                  {},
		"spiral's eye":          {"center", "-0.77568377,0.13646737", "zoom", "1e7"},
		"minibrot":              {"center", "-0.743643887037151,0.131825904205330", "zoom", "2e11"},
		"slow everywhere":       {"center", "0.2500001,0", "zoom", "1e13"},
		"slow valley":           {"center", "-0.75,0.003", "zoom", "1e5"},
		"slow Julia set":        {"julia", "0.250001,0"},
		"ship":                  {"formula", "burning-ship", "center", "-1.76,-0.03", "zoom", "40"},
		"long folded reference": {"formula", "tricorn", "center", "0.250000000001,0", "zoom", "1e20"},
	} {
		s := resolved(t, changed(scene.Default(), pairs...), size)
		black := insidePixels(t, s, size)
		s.Iterations = max(s.Iterations*10, 50_000)
		if truly := insidePixels(t, s, size); black-truly > size.X*size.Y/1000 {
			t.Errorf("%s: %d pixels are black, but only %d with a limit of %d", name, black, truly, s.Iterations)
		}
	}
}

func TestAutomaticLimitStaysLowWhereNothingEscapes(t *testing.T) {
	for _, pairs := range [][]string{
		{"center", "-0.1,0.1", "zoom", "100"},
		{"julia", "-0.390540870218400,-0.586787907346969", "center", "-0.37,-0.34", "zoom", "100"},
	} {
		if s := resolved(t, changed(scene.Default(), pairs...), small); s.Iterations > leastLimit || s.Validate() != nil {
			t.Errorf("%v: the limit is %d (%v)", pairs, s.Iterations, s.Validate())
		}
	}
}

// The reference of this view never ends.
func TestAViewThatIsAllInsideNeedsNoLongReference(t *testing.T) {
	longest := int64(0)
	s, p, err := onCPU().Resolve(t.Context(), plan.Request{
		Scene: changed(scene.Default(), "center", "-0.75,0", "zoom", "1e6"), Size: small,
		Progress: func(steps int64, _ float64) { longest = max(longest, steps) },
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if longest > 1<<20 || p.Steps > growth*s.Iterations {
		t.Errorf("references of %d and at last %d steps, for a limit of %d", longest, p.Steps, s.Iterations)
	}
}

func TestTheTipOfAFoldedCuspTakesLittleMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s := resolved(t, changed(scene.Default(), "formula", "tricorn", "center", "0.25,0", "zoom", "1e20"), small)
	runtime.ReadMemStats(&after)
	if taken := (after.TotalAlloc - before.TotalAlloc) >> 20; taken > 200 || s.Iterations != leastLimit {
		t.Errorf("%d MB for a limit of %d", taken, s.Iterations)
	}
}

func TestAutomaticLimitDoesNotChaseDustThroughChaos(t *testing.T) {
	for _, pairs := range [][]string{
		{"formula", "burning-ship", "center", "-0.56,-0.83", "zoom", "10"},
		{"formula", "buffalo", "center", "-0.88,-1.45", "zoom", "15"},
	} {
		if s := resolved(t, changed(scene.Default(), pairs...), small); s.Iterations < 10_000 || s.Iterations > 100_000 {
			t.Errorf("%v: the limit is %d", pairs, s.Iterations)
		}
	}
}
