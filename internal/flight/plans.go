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
	// trial tries out number types, and was last sent at the level triedAt.
	trial   *errand
	triedAt float64
	// latest is the Julia seed of the last plan made, and took the time that it took.
	latest *scene.Point
	took   time.Duration
}

type readyPlan struct {
	*plan.Plan
	channels device.Channels
	// steered marks one that was made in mid-zoom, which the next such plan replaces.
	steered bool
}

const (
	mostPlans = 4
	// roam is how many heights a view may stray from its reference, and steering is enough for some doublings of a
	// zoom about any point. The further, the more each sample costs.
	roam, steering = 6, 32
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
		made := readyPlan{e.plan, e.request.Channels, e.request.Roam == steering}
		// Tables grow with depth, so an endless zoom keeps only this plan and the one in use.
		for i := len(p.ready) - 1; i > 0 && made.steered; i-- {
			if p.ready[i].steered {
				p.ready = slices.Delete(p.ready, i, i+1)
			}
		}
		p.ready = slices.Insert(p.ready[:min(len(p.ready), mostPlans-1)], 0, made)
	}
}

// recall cancels all errands for plans.
func (p *plans) recall() {
	recall(&p.next, &p.final, &p.trial)
	p.goal = nil
}

// reaches reports whether the plan of a request will serve a scene.
func reaches(r plan.Request, s scene.Scene) bool {
	return s.SameFractal(r.Scene) && r.Channels == device.ChannelsOf(s.Coloring) && s.Iterations == r.Scene.Iterations &&
		s.Depth() <= r.Scene.Depth()+r.Deeper && s.Offset(r.Scene.Center).Len() <= r.Roam
}

// tendPlans collects the plans that are ready, and sends for those that the course will need.
func (w *worker) tendPlans(c *course) error {
	p := &w.plans
	if p.trial != nil && p.trial.course.epoch != c.epoch {
		recall(&p.trial)
	}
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
		p.final = w.sendForPlan(c, roomyRequest(s, c.Size))
	}
}

func (w *worker) planAhead(c *course) {
	p := &w.plans
	// Looking further ahead than this many doublings would make the next reference much slower than the last.
	furthest := 12 + c.depth/8
	lead := 0.4 + min(2*p.took.Seconds(), furthest/math.Abs(c.Speed))
	ahead, size := c.Scene, c.Size
	if c.Speed > 0 {
		ahead, size = c.sceneIn(lead), c.Size.Mul(3)
	} else if c.drift.Len() > 0 {
		ahead.View = ahead.Moved(c.drift.Mul(min(lead, roam/2/c.drift.Len())))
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
	r := roomyRequest(c.Scene, c.Size)
	if c.Speed > 0 {
		r.Scene.Center, r.Roam = c.sceneIn(3*lead).Center, steering
		r.Deeper += c.zoomIn(3 * lead)
	} else if c.animated() {
		r.Deeper = 0
	}
	p.next, p.tried = w.sendForPlan(c, r), c.serial
}

// roomyRequest asks for a plan that lasts for a while, whichever way the view goes.
func roomyRequest(s scene.Scene, size image.Point) plan.Request {
	return plan.Request{
		Scene: s, Size: size, Channels: device.ChannelsOf(s.Coloring), Deeper: leap + finerLayers, Wider: math.Inf(1), Roam: roam,
	}
}

// tryAhead has a plan try out the number types of the doublings ahead, and the device load their kernels and tables,
// so that no frame has to wait for that.
func (w *worker) tryAhead(c *course) {
	p := &w.plans
	// Its errors will come again in their time.
	collect(&p.trial)
	level := math.Floor(c.level())
	if p.trial != nil || c.Speed == 0 || level == p.triedAt {
		return
	}
	const lead = 0.25
	doublings := math.Ceil(math.Abs(c.zoomIn(lead)) + 2*rung)
	sceneAt := func(doubling float64) scene.Scene { return c.sceneIn(doubling / math.Abs(c.Speed)) }
	ready := p.serving(w.limited(sceneAt(doublings)), c.Size)
	if ready == nil {
		return
	}
	p.triedAt = level
	d, limit := w.stage.device, w.rationed(w.limited(c.Scene), ready).Iterations
	p.trial = w.send(c, plan.Request{}, func(ctx context.Context, _ plan.Request) (s scene.Scene, _ *plan.Plan, err error) {
		for doubling := 1.0; doubling <= doublings && err == nil; doubling++ {
			s = sceneAt(doubling)
			if s.Iterations = limit; ready.Serves(s, c.Size) {
				err = rehearse(ctx, d, ready, s, c.Size)
			}
		}
		return s, ready, err
	})
}

// rehearse prepares to iterate a scene, and stops short of doing so.
func rehearse(ctx context.Context, d device.Device, p *plan.Plan, s scene.Scene, size image.Point) error {
	frame, err := p.Frame(ctx, s, size)
	if err != nil {
		return err
	}
	field, err := device.NewField(d, 1, frame.Program.Channels)
	if err != nil {
		return err
	}
	defer field.Free()
	task, err := d.Start(device.Batch{Frame: frame, Source: device.Part(size, image.Rect(0, 0, 1, 1)), Field: field})
	if err == nil {
		task.Close()
	}
	return err
}

func (w *worker) sendForPlan(c *course, r plan.Request) *errand {
	return w.send(c, r, func(ctx context.Context, r plan.Request) (scene.Scene, *plan.Plan, error) {
		p, err := w.engine.Plan(ctx, r)
		return r.Scene, p, err
	})
}
