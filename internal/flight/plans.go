package flight

import (
	"context"
	"image"
	"math"
	"slices"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// plans keeps a plan at hand for the view, and makes the next ones before they are needed.
type plans struct {
	// ready holds the most recently useful first.
	ready []readyPlan
	// next is for the views just ahead, and final for the goal.
	next, final *errand
	// tried is the serial of the last course that next was sent for, and goal the last that final was.
	tried uint64
	goal  *scene.View
	// latest is the Julia seed of the last plan made, and took the time that it took.
	latest *scene.Point
	took   time.Duration
}

type readyPlan struct {
	*plan.Plan
	channels device.Channels
}

const (
	mostPlans = 4
	// roam is how many heights a view may stray from its reference: enough for some doublings of any steering.
	roam = 32
	// finerLayers is how many doublings finer than the view its layers may be.
	finerLayers = 2.5
)

// serving returns a plan for a scene and size, or nil.
func (p *plans) serving(s scene.Scene, size image.Point) *plan.Plan {
	for i, ready := range p.ready {
		if ready.channels == device.ChannelsOf(s.Coloring) && ready.Serves(s, size) {
			p.ready = slices.Insert(slices.Delete(p.ready, i, i+1), 0, ready)
			return ready.Plan
		}
	}
	return nil
}

// keep adds the plan that an errand brought, unless it is at hand already.
func (p *plans) keep(e *errand) {
	if !slices.ContainsFunc(p.ready, func(ready readyPlan) bool { return ready.Plan == e.plan }) {
		p.ready = slices.Insert(p.ready[:min(len(p.ready), mostPlans-1)], 0, readyPlan{e.plan, e.request.Channels})
	}
}

// reaches reports whether the plan of a request will serve a scene.
func reaches(r plan.Request, s scene.Scene) bool {
	return s.SameFractal(r.Scene) && r.Channels == device.ChannelsOf(s.Coloring) && s.Iterations == r.Scene.Iterations &&
		s.Depth() <= r.Scene.Depth()+r.Deeper && s.Offset(r.Scene.Center).Len() <= r.Roam
}

// tendPlans collects the plans that are ready, and sends for those that the course will need.
func (w *worker) tendPlans(c *course) error {
	p := &w.plans
	for _, place := range [...]**errand{&p.next, &p.final} {
		if e := collect(place); e != nil {
			if e.err != nil {
				return e.err
			}
			p.keep(e)
			p.latest, p.took, w.planned = e.request.Scene.Julia, e.took, 0
		}
	}
	if w.planned == c.serial && sameGoal(c.Goal, p.goal) {
		return nil
	}
	w.planned = c.serial
	w.planForGoal(c)
	w.planAhead(c)
	return nil
}

func (w *worker) planForGoal(c *course) {
	p := &w.plans
	known := sameGoal(c.Goal, p.goal)
	p.goal = c.Goal
	s := c.Scene
	if c.Goal != nil {
		s.View = *c.Goal
	}
	if p.final != nil && !reaches(p.final.request, s) {
		recall(&p.final)
	}
	if c.Goal != nil && p.final == nil && p.serving(w.limited(s), c.Size) == nil && !known {
		p.final = w.sendForPlan(c, s, leap)
	}
}

func (w *worker) planAhead(c *course) {
	p := &w.plans
	lead := 0.4 + 2*p.took.Seconds()
	ahead, size := c.Scene, c.Size
	if c.Speed > 0 {
		ahead, size = c.sceneIn(lead), c.Size.Mul(3)
	} else if c.drift.Len() > 0 {
		ahead.View = ahead.Moved(c.drift.Mul(min(lead, roam/4/c.drift.Len())))
	}
	served := p.serving(w.limited(c.Scene), c.Size) != nil
	if served && p.serving(w.limited(ahead), size) != nil {
		recall(&p.next)
		return
	}
	// A plan that is soon done is worth having even if the view has moved on, as it does with every seed of an animation.
	const soon = 300 * time.Millisecond
	if e := p.next; e != nil && (e.course.epoch != c.epoch || e.course.channels() != c.channels() || !reaches(e.request, c.Scene)) {
		if due := e.sent.Add(soon); e.course.epoch == c.epoch && time.Now().Before(due) {
			w.planned = 0
			w.alarm(due)
			return
		}
		recall(&p.next)
	}
	if p.next != nil || p.tried == c.serial {
		return
	}
	// The goal's plan does for the way there, unless the flight has got so far that it cannot wait.
	if p.final != nil && served && reaches(p.final.request, ahead) && ahead.Depth() > p.final.request.Scene.Depth()-leap {
		return
	}
	s := c.Scene
	if c.Speed > 0 {
		s.Center = c.sceneIn(3 * lead).Center
	}
	p.next, p.tried = w.sendForPlan(c, s, max(c.zoomIn(3*lead), 0)+leap), c.serial
}

func (w *worker) sendForPlan(c *course, s scene.Scene, deeper float64) *errand {
	r := plan.Request{Scene: s, Size: c.Size, Channels: c.channels(), Deeper: deeper + finerLayers, Wider: math.Inf(1), Roam: roam}
	return w.send(c, r, func(ctx context.Context, r plan.Request) (scene.Scene, *plan.Plan, error) {
		p, err := w.engine.Plan(ctx, r)
		return r.Scene, p, err
	})
}
