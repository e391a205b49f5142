package flight

import (
	"context"
	"time"

	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// An outlook is the result of a survey.
type outlook struct {
	// epoch is the one that it holds for, and 0 before the first.
	epoch uint64
	limit int64
	// fitted is the colour range. course is the one whose view was surveyed, or nil for a view ahead.
	fitted *scene.Range
	course *course
}

// sameSurvey reports whether two courses have the same limit and range.
func sameSurvey(a, b *course) bool {
	return a != nil && a.moved.Equal(b.moved) && a.Scene.Iterations == b.Scene.Iterations &&
		a.Scene.Coloring.Transfer == b.Scene.Coloring.Transfer && a.Scene.Coloring.Range == b.Scene.Coloring.Range
}

// limited gives a scene the automatic limit, if it needs one and there is one yet.
func (w *worker) limited(s scene.Scene) scene.Scene {
	if s.Iterations == scene.Auto && w.stage.outlook.epoch == w.epoch {
		s.Iterations = w.stage.outlook.limit
	}
	return s
}

// A lookout surveys the view again and again while it moves, for the automatic limit and an animation's colours.
type lookout struct {
	errand *errand
	// seen is the course of the last survey, which took a time. No other is begun before rested.
	seen   *course
	took   time.Duration
	rested time.Time
}

// pause returns the time between two surveys. On the CPU they take from the picture's time.
func (w *worker) pause() time.Duration {
	const least = 50 * time.Millisecond
	if w.pace.gpu && !w.options.Minor {
		return max(least, w.lookout.took)
	}
	return max(2*least, 16*w.lookout.took)
}

func (w *worker) tendOutlook(c *course) error {
	l := &w.lookout
	if l.errand != nil && l.errand.course.epoch != c.epoch {
		recall(&l.errand)
	}
	now := time.Now()
	if e := collect(&l.errand); e != nil {
		if e.err != nil {
			return e.err
		}
		w.plans.keep(e)
		l.took = e.took
		l.rested = now.Add(w.pause())
		w.setOutlook(e)
	}
	first := w.stage.outlook.epoch != c.epoch || l.seen == nil || l.seen.Scene.Iterations != c.Scene.Iterations
	if l.errand != nil || c.Scene.Iterations != scene.Auto && !c.animated() || !first && l.seen.moved.Equal(c.moved) {
		return nil
	}
	if !first && now.Before(l.rested) {
		w.alarm(l.rested)
		return nil
	}
	// Each limit must last until the next is in.
	s := c.Scene
	if !first && c.Speed > 0 {
		s = c.sceneIn(min(2*l.took+w.pause(), time.Second).Seconds())
	}
	kept := w.plans.serving(s, c.Size)
	if kept == nil {
		s = w.subject(c)
		if kept = w.plans.serving(s, c.Size); kept == nil {
			return nil
		}
	}
	l.seen = c
	l.errand = w.send(c, roomyRequest(s, c.Size), func(ctx context.Context, r plan.Request) (scene.Scene, *plan.Plan, error) {
		return w.engine.Resolve(ctx, r, kept)
	})
	return nil
}

// setOutlook puts the result of a survey on the stage.
func (w *worker) setOutlook(e *errand) {
	o := outlook{epoch: e.course.epoch, limit: e.scene.Iterations, fitted: e.scene.Coloring.Range}
	if e.scene.SameFractal(e.course.Scene) && e.scene.View.Equal(e.course.Scene.View) {
		o.course = e.course
	}
	w.exclusively(func() { w.stage.outlook = o })
	w.unseen = true
}
