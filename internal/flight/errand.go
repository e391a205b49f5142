package flight

import (
	"context"
	"sync/atomic"
	"time"

	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// An errand is work on the host that may take long, and goes on beside the worker.
type errand struct {
	// course is the one that it was sent for.
	course  *course
	request plan.Request
	sent    time.Time
	cancel  context.CancelFunc
	// progress is that of its reference, if it is making one.
	progress atomic.Pointer[Progress]

	// The rest is set once back is.
	back  atomic.Bool
	took  time.Duration
	scene scene.Scene
	plan  *plan.Plan
	err   error
}

// A planError is one for which the device is not to blame.
type planError struct{ error }

func (e planError) Unwrap() error { return e.error }

// send starts an errand, which pokes the worker when it is back.
func (w *worker) send(c *course, r plan.Request, do func(context.Context, plan.Request) (scene.Scene, *plan.Plan, error)) *errand {
	ctx, cancel := context.WithCancel(w.ctx)
	e := &errand{course: c, request: r, sent: time.Now(), cancel: cancel}
	r.Progress = func(steps int64, share float64) { e.progress.Store(&Progress{steps, share}) }
	w.running.Go(func() {
		defer cancel()
		e.scene, e.plan, e.err = do(ctx, r)
		if e.err != nil {
			e.err = planError{e.err}
		}
		e.took = time.Since(e.sent)
		e.back.Store(true)
		if ctx.Err() == nil {
			w.poke.send()
		}
	})
	return e
}

// collect empties a place that holds an errand which is back, and returns that. Otherwise it returns nil.
func collect(place **errand) *errand {
	e := *place
	if e == nil || !e.back.Load() {
		return nil
	}
	*place = nil
	return e
}

// recall cancels the errands in some places, and empties them.
func recall(places ...**errand) {
	for _, place := range places {
		if *place != nil {
			(*place).cancel()
			*place = nil
		}
	}
}
