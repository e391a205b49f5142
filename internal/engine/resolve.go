package engine

import (
	"context"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// Plan makes a plan for the engine's devices. It also serves the surveys of Resolve.
func (e *Engine) Plan(ctx context.Context, r plan.Request) (*plan.Plan, error) {
	r.Host = e.host
	r.SlowFloat64 = e.options.SlowFloat64 || e.Device().Info().SlowFloat64
	r.Deeper += max(math.Log2(surveyHeight/float64(r.Size.Y)), 0)
	r.Roam = max(r.Roam, surveyRadius-cornerOf(r.Size))
	return plan.New(ctx, r)
}

// cornerOf returns the distance of a picture's corners from its middle, in its heights.
func cornerOf(size image.Point) float64 { return math.Hypot(float64(size.X)/float64(size.Y), 1) / 2 }

// Resolve returns the request's scene with its iteration limit and colour range fixed, and a plan that serves it:
// kept, which may be nil, if that will do. The values do not depend on the picture's size, and the range changes
// smoothly with the view. The work is done on the CPU.
func (e *Engine) Resolve(ctx context.Context, r plan.Request, kept *plan.Plan) (scene.Scene, *plan.Plan, error) {
	s := r.Scene
	r.Brief = true
	v := survey{engine: e, request: r, plan: kept, scene: s}
	if err := v.serve(ctx, s); err != nil || (s.Iterations != scene.Auto && hasRange(s.Coloring)) {
		return s, v.plan, err
	}
	// The survey of a panorama looks further out, to reach its corners.
	v.place(s.Zoomed(mgl64.Vec2{}, min(math.Log2(surveyRadius/cornerOf(r.Size)), 0)))
	var err error
	if s.Iterations == scene.Auto {
		s.Iterations, err = v.findLimit(ctx)
		s.Iterations = min(s.Iterations, v.plan.Ceiling)
	} else {
		_, err = v.iterate(ctx, s.Iterations, len(v.probes))
	}
	// Scouts may have left a reference far longer than the picture needs, which only later surveys have a use for.
	if err == nil && kept == nil && v.plan.Cut() && v.plan.Steps > growth*s.Iterations {
		err = v.replan(ctx, s)
	} else if err == nil {
		err = v.serve(ctx, s)
	}
	if !hasRange(s.Coloring) {
		s.Coloring.Range = fitRange(v.probes, v.counts, s.Coloring.Transfer)
	}
	return s, v.plan, err
}

// hasRange reports whether a colouring's range is fixed. That of another transfer is of no use to a histogram.
func hasRange(c scene.Coloring) bool {
	return c.Range != nil && (c.Transfer != scene.Histogram || len(c.Range.Quantiles) > 0)
}
