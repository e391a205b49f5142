package deep

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"cardioid/internal/scene"
)

// cuspSpec returns a view whose reference creeps through the tricorn's cusp, for about π/√gap steps.
func cuspSpec(re string, limit int64) Spec {
	spec := specAt(point(re, "0"), 2, -100)
	spec.Folds, spec.Limit = scene.NegateIm, limit
	return spec
}

func TestAnOverlongReferenceIsRefusedInLittleMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := NewSkips(t.Context(), cuspSpec("0.25", 1e9))
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "lower the iteration limit") || bytes > 40<<20 {
		t.Errorf("got the error %v after allocating %d bytes", err, bytes)
	}
}

func TestALongReferenceIsWholeWhateverTheLimit(t *testing.T) {
	const re = "0.25000000004"
	low, high := must(NewSkips(t.Context(), cuspSpec(re, 1e6))), must(NewSkips(t.Context(), cuspSpec(re, 1e9)))
	if len(low.Orbit) < MaxReference/20 || !slices.Equal(low.Orbit, high.Orbit) || low.Steps != high.Steps {
		t.Errorf("the references have %d and %d steps, or differ", len(low.Orbit), len(high.Orbit))
	}
}
