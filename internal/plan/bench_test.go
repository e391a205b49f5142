package plan_test

import (
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/bench"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// BenchmarkPlan times what comes before the first pixel of each deep scene.
func BenchmarkPlan(b *testing.B) {
	for _, c := range must(bench.Cases("deep", "other")) {
		b.Run(c.Name, func(b *testing.B) {
			reference, table, trial := time.Hour, time.Hour, time.Hour
			for b.Loop() {
				p := must(plan.New(b.Context(), plan.Request{Scene: c.Scene, Size: c.Size, Host: host}))
				start := time.Now()
				must(p.Frame(b.Context(), c.Scene, c.Size))
				reference, table, trial = min(reference, p.Reference), min(table, p.Table), min(trial, time.Since(start))
			}
			b.ReportMetric(reference.Seconds()*1e6, "µs-reference")
			b.ReportMetric(table.Seconds()*1e6, "µs-table")
			b.ReportMetric(trial.Seconds()*1e6, "µs-trial")
		})
	}
}

// BenchmarkJuliaAnimation times the plan of each frame, as the seed goes round the edge of the main body.
func BenchmarkJuliaAnimation(b *testing.B) {
	const frames = 97
	for _, view := range []struct{ power, doublings int }{{2, 0}, {2, 18}, {2, 30}, {3, 0}, {3, 18}, {5, 0}, {8, 0}} {
		b.Run(fmt.Sprintf("power-%d-doublings-%d", view.power, view.doublings), func(b *testing.B) {
			s, size, power := scene.Default(), image.Pt(1920, 1080), complex(float64(view.power), 0)
			s.Power, s.Iterations, s.Julia = view.power, 2000, &scene.Point{}
			s.View = s.Home().Moved(mgl64.Vec2{0.11, 0.07}).Zoomed(mgl64.Vec2{}, float64(view.doublings))
			times := slices.Repeat([]time.Duration{time.Hour}, frames)
			for b.Loop() {
				for i := range times {
					fixed := cmplx.Pow(cmplx.Rect(1, 2*math.Pi*(float64(i)+0.3)/frames)/power, 1/(power-1))
					seed, start := scene.NewPoint(fixed-cmplx.Pow(fixed, power)), time.Now()
					s.Julia = &seed
					frameOf(b, plan.Request{Scene: s, Size: size})
					times[i] = min(times[i], time.Since(start))
				}
			}
			slices.Sort(times)
			b.ReportMetric(times[frames/2].Seconds()*1e6, "µs-median")
			b.ReportMetric(times[frames-1].Seconds()*1e6, "µs-worst")
		})
	}
}
