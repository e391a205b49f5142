package bench_test

import (
	"errors"
	"image"
	"math"
	"testing"

	"cardioid/internal/bench"
	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

func host(t *testing.T) *engine.Engine {
	t.Helper()
	e, err := engine.Open(engine.Choice{CPU: true}, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestDivesFollowTheirSeeds(t *testing.T) {
	dive := func(seed uint64, number int) scene.Scene {
		s, _, err := bench.Dive(t.Context(), host(t).Host(), seed, number)
		if err = errors.Join(err, s.Validate()); err != nil {
			t.Fatal(err)
		}
		return s
	}
	if !dive(1, 12).Equal(dive(1, 12)) || dive(1, 12).Equal(dive(2, 12)) {
		t.Error("a view must be the same for the same seed, and differ for another")
	}
	for number, zoom := range map[int]float64{1: 1e1, 30: 1e100} {
		if depth := dive(1, number).Depth(); math.Abs(depth-math.Log2(zoom)) > 1e-6 {
			t.Errorf("view %d is %v doublings deep; want zoom %g", number, depth, zoom)
		}
	}
}

func TestStepsAreTheMeanCount(t *testing.T) {
	s, e := scene.Default(), host(t)
	// The orbit of 1 is 1, 2, 5, 26, 677.
	s.View = scene.NewView(1, 0, 1000)
	timing, err := bench.Measure(t.Context(), e, e.Host(), s, image.Pt(16, 16))
	if want := 6 - math.Log2(math.Log(677)); err != nil || math.Abs(timing.Steps-want) > 0.01 {
		t.Errorf("got %v steps and error %v; want %v", timing.Steps, err, want)
	}
}
