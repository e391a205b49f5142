package plan_test

import (
	"testing"
	"time"

	"cardioid/internal/bench"
	"cardioid/internal/plan"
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
