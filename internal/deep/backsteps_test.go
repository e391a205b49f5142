package deep

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"cardioid/internal/scene"
)

func TestBackstepsRecoverWhatAJumpHides(t *testing.T) {
	number := func(parts [2]float32) complex128 { return complex128(complex(parts[0], parts[1])) }
	for power, center := range places {
		spec, random := specAt(center, power, -50), rand.New(rand.NewPCG(3, uint64(power)))
		spec.Radius, spec.Textures = math.Inf(1), true
		table, p, checked := must(NewJumps(t.Context(), spec)), complex(float64(power), 0), 0
		for i := range table.List {
			j := &table.List[i]
			start, delta := randomIn(random, math.Exp2(float64(j.ScaleT-2)/float64(power))), randomIn(random, two(int(j.ScaleC)-2))
			plain := iterated(spec, scene.NewPoint(start), moved(center, delta), int(j.Length))
			if len(plain) < int(j.Length) {
				continue
			}
			_, w := landing(j, cmplx.Pow(start, p), delta)
			w = scale(w, two(-int(max(j.ExponentT+j.ScaleT, j.ExponentC+j.ScaleC))))
			for k, back := range table.Backsteps[i][:min(j.Length-1, TextureMemory)] {
				m := w - number(back.Injection)*scale(delta, two(-int(j.ScaleC)))
				s := cmplx.Pow(1+number(back.Gain)*m, 1/p)
				w = p * m / secant(s, 1, power)
				got, want := number(back.Z)*s, plain[len(plain)-2-k].Complex()
				if checked++; !(cmplx.Abs(got-want) < 1e-4*cmplx.Abs(want)) {
					t.Fatalf("power %d: %d steps before the end of a jump of %d, the point is %v, not %v", power, k+1, j.Length, got, want)
				}
			}
		}
		if checked < 100 {
			t.Errorf("power %d: only %d points were checked", power, checked)
		}
	}
}

func TestWatchfulJumpsHideNoNearerPoint(t *testing.T) {
	for power, center := range places {
		spec := specAt(center, power, -50)
		spec.Periods = true
		table, held := must(NewJumps(t.Context(), spec)), 0
		reference := iterated(spec, scene.Point{}, center, int(table.Steps))
		for k, index := range table.Watchful {
			start := math.Exp2(float64(TopSize-k+1) / float64(2*power))
			for _, hidden := range reference[:table.List[index].Length-1] {
				if cmplx.Abs(hidden.Complex()) < start {
					t.Fatalf("power %d: the jump for a start at %g hides %v", power, start, hidden.Complex())
				}
			}
			if index < table.ByT[min(k, len(table.ByT)-1)] {
				held++
			}
		}
		if longest := table.Watchful[len(table.Watchful)-1]; held == 0 || int(longest) != len(table.List)-1 {
			t.Errorf("power %d: %d sizes are held back, and the longest jump is %d of %d", power, held, longest, len(table.List))
		}
	}
}
