package seedpath

import (
	"math/cmplx"
	"testing"

	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
)

func julia(seed complex128) scene.Scene {
	s := scene.Default()
	point := scene.NewPoint(seed)
	s.Julia = &point
	return s
}

func TestPathsAreClosedAndStartNearASeedOnTheEdge(t *testing.T) {
	const seed = -0.39 + 0.59i
	for _, path := range Paths {
		first := path.Seed(julia(seed), 0)
		if !first.Equal(path.Seed(julia(seed), 1)) || first.Equal(path.Seed(julia(seed), 0.5)) {
			t.Errorf("%s does not go round once", path.Name)
		}
		if cmplx.Abs(first.Complex()-seed) > 0.02 {
			t.Errorf("%s starts at %v", path.Name, first.Complex())
		}
	}
}

func TestOrbitKeepsItsSizeInTheViewAtAnyDepth(t *testing.T) {
	s := julia(1i)
	s.Center, s.Zoom = *s.Julia, decimal.New(1, 500)
	if width := s.Offset(orbit(s, 0.5)).Len(); width < 0.015 || width > 0.017 {
		t.Errorf("the orbit is %v heights wide", width)
	}
}

func TestEdgeHasABarelyRepellingFixedPoint(t *testing.T) {
	for _, phase := range []float64{0, 0.1, 0.37, 0.9} {
		c := edge(julia(1i), phase).Complex()
		if multiplier := cmplx.Abs(1 - cmplx.Sqrt(1-4*c)); multiplier < 0.97 || multiplier > 1.03 {
			t.Errorf("phase %v: multiplier %v", phase, multiplier)
		}
	}
}

func TestUnknownNameIsRefused(t *testing.T) {
	if _, err := Named("square"); err == nil {
		t.Error("no error")
	}
}
