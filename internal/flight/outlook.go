package flight

import (
	"context"
	"math"
	"time"

	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// An outlook holds the automatic limit and colour range. The range glides from one value to the next.
type outlook struct {
	// epoch is the one that it holds for, and 0 before the first.
	epoch        uint64
	limit        int64
	from, to     *scene.Range
	begins, ends time.Time
	// transfer is the one that the range was fitted for.
	transfer scene.Transfer
}

// glideTime is the least time that the colours take to change.
const glideTime = 150 * time.Millisecond

// towards returns the outlook that arrives at the values of a resolved scene by a time.
func (o outlook) towards(resolved scene.Scene, epoch uint64, now, due time.Time) outlook {
	to := resolved.Coloring.Range
	next := outlook{epoch: epoch, limit: resolved.Iterations, from: to, to: to, transfer: resolved.Coloring.Transfer}
	if epoch != o.epoch {
		return next
	}
	const unseen = 0.004
	if from := o.rangeAt(now); math.Abs(from.Low-to.Low)+math.Abs(from.Unit-to.Unit) > (unseen-math.Abs(from.Boost-to.Boost))*to.Unit {
		next.from, next.begins, next.ends = from, now, now.Add(max(due.Sub(now), glideTime))
	}
	return next
}

func (o outlook) gliding(now time.Time) bool { return now.Before(o.ends) }

func (o outlook) rangeAt(now time.Time) *scene.Range {
	if !o.gliding(now) {
		return o.to
	}
	return o.from.Toward(o.to, max(float64(now.Sub(o.begins))/float64(o.ends.Sub(o.begins)), 0))
}

// resolve gives a scene the limit and range that it leaves open.
func (o outlook) resolve(s scene.Scene, now time.Time) scene.Scene {
	if s.Iterations == scene.Auto {
		s.Iterations = o.limit
	}
	if s.Coloring.Range == nil {
		s.Coloring.Range = o.rangeAt(now)
		if s.Coloring.Transfer == scene.Histogram {
			// Until a survey has brought the quantiles, the picture stays as it was.
			s.Coloring.Transfer = o.transfer
		}
	}
	return s
}

// limited gives a scene the limit in use, if there is one yet.
func (w *worker) limited(s scene.Scene) scene.Scene {
	if s.Iterations == scene.Auto && w.stage.outlook.epoch == w.epoch {
		s.Iterations = w.stage.outlook.limit
	}
	return s
}

// A lookout surveys the view just ahead, again and again while it moves.
type lookout struct {
	errand *errand
	// seen is the course of the last survey, and due the time at which the view was to reach the one surveyed.
	seen *course
	due  time.Time
	// rested is the time before which no other is begun, and took the time that the last one took.
	rested time.Time
	took   time.Duration
}

// sameSurvey reports whether two courses have the same limit and range.
func sameSurvey(a, b *course) bool {
	return a != nil && a.moved.Equal(b.moved) && a.Scene.Iterations == b.Scene.Iterations &&
		a.Scene.Coloring.Transfer == b.Scene.Coloring.Transfer && a.Scene.Coloring.Range == b.Scene.Coloring.Range
}

// pause returns the time between two surveys. On the CPU they take from the picture's time.
func (w *worker) pause() time.Duration {
	const least = 40 * time.Millisecond
	if w.pace.gpu && !w.options.Minor {
		return max(least, w.lookout.took/2)
	}
	return max(2*least, 10*w.lookout.took)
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
		w.setOutlook(e.scene, c, l.due)
	}
	first := w.stage.outlook.epoch != c.epoch
	if l.errand != nil || !first && sameSurvey(l.seen, c) {
		return nil
	}
	if !first && now.Before(l.rested) && l.seen.Scene.Iterations == c.Scene.Iterations {
		w.alarm(l.rested)
		return nil
	}
	// The colours glide towards each result until the next is in, so they look that far ahead.
	var lead time.Duration
	if !first {
		lead = min(max(2*l.took+w.pause(), l.took+glideTime), time.Second)
	}
	s := c.sceneIn(lead.Seconds())
	kept := w.plans.serving(s, c.Size)
	if kept == nil {
		s = w.subject(c)
		if kept = w.plans.serving(s, c.Size); kept == nil {
			return nil
		}
	}
	l.seen, l.due = c, now.Add(lead)
	l.errand = w.send(c, roomyRequest(s, c.Size), func(ctx context.Context, r plan.Request) (scene.Scene, *plan.Plan, error) {
		return w.engine.Resolve(ctx, r, kept)
	})
	return nil
}

func (w *worker) setOutlook(resolved scene.Scene, c *course, due time.Time) {
	w.exclusively(func() { w.stage.outlook = w.stage.outlook.towards(resolved, c.epoch, time.Now(), due) })
	if w.stage.outlook.gliding(time.Now()) {
		w.announce()
	}
}
