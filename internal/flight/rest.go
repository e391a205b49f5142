package flight

import (
	"context"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// settling is how long a view must keep still to be at rest.
const settling = 120 * time.Millisecond

// A still is the picture at rest, as far as it has come.
type still struct {
	// serial is that of the course that it shows, or 0.
	serial   uint64
	resolved scene.Scene
	program  *device.Program
	pixels   device.Buffer
	progress device.Progress
}

// rest is the work on a view that keeps still. It takes the same steps as an export, from a fresh plan on, so that
// it ends with the same pixels.
type rest struct {
	// course is the last one that it was brought up to.
	course *course
	errand *errand
	plan   *plan.Plan
	// resolved is the course's scene as the survey left it, and nil before that.
	resolved *scene.Scene

	picture *engine.Picture
	program *device.Program
	// painted is the serial of the course whose colouring the picture has.
	painted uint64
	done    bool
}

// followRest keeps what the work at rest can still use after a change of course.
func (w *worker) followRest(c *course) {
	r := &w.rest
	if r.course == nil || r.course.serial == c.serial {
		return
	}
	if !r.course.moved.Equal(c.moved) || r.course.Scene.Iterations != c.Scene.Iterations || r.course.channels() != c.channels() {
		w.endRest()
		return
	}
	if !sameSurvey(r.course, c) {
		recall(&r.errand)
		r.resolved = nil
	}
	r.course, r.done = c, false
}

func (w *worker) endRest() {
	recall(&w.rest.errand)
	if w.rest.picture != nil {
		w.exclusively(func() { w.stage.still = still{} })
		w.rest.picture.Close()
	}
	w.rest = rest{}
}

// settled reports whether the course has kept still for long enough, and otherwise sets the alarm.
func (w *worker) settled(c *course) bool {
	due := c.changed.Add(settling)
	switch {
	case w.pace.gpu && w.rest.picture != nil && w.rest.resolved != nil:
		// Only the colours have changed, which is quick work here.
		return true
	case c.Speed != 0:
		due = due.Add(4 * settling)
	}
	if time.Now().Before(due) {
		w.alarm(due)
		return false
	}
	return true
}

// refine takes the next step of the work at rest, and reports whether there was one to take.
func (w *worker) refine(c *course) (bool, error) {
	r := &w.rest
	if r.done || !w.settled(c) {
		return false, nil
	}
	if r.resolved == nil {
		if err := w.resolveRest(c); r.resolved == nil {
			return false, err
		}
	}
	s := c.Scene
	s.Iterations, s.Coloring.Range = r.resolved.Iterations, r.resolved.Coloring.Range
	if r.painted != c.serial {
		if ok, err := w.paint(c, s); !ok {
			return err == nil, err
		}
	}
	if w.stage.still.serial == c.serial || !r.picture.Sharp() {
		w.answer(c)
	}
	var err error
	w.exclusively(func() {
		var progress device.Progress
		progress, err = r.picture.Run(w.pace.slice)
		w.stage.busy += progress.Busy
		if r.done = progress.Done; err == nil && r.picture.Sharp() {
			w.stage.still = still{c.serial, s, r.program, r.picture.Pixels(), progress}
			w.unseen = true
		}
	})
	if r.done {
		w.plans.recall()
		w.trimSpares(0)
	}
	return true, err
}

func (w *worker) resolveRest(c *course) error {
	r := &w.rest
	if r.errand == nil {
		kept := r.plan
		r.course = c
		r.errand = w.send(c, plan.Request{Scene: c.Scene, Size: c.Size, Channels: c.channels()},
			func(ctx context.Context, request plan.Request) (scene.Scene, *plan.Plan, error) {
				return w.engine.Resolve(ctx, request, kept)
			})
	}
	e := collect(&r.errand)
	if e == nil {
		return nil
	}
	if e.err != nil {
		return e.err
	}
	r.resolved, r.plan = &e.scene, e.plan
	recall(&w.lookout.errand)
	w.lookout.seen = c
	w.setOutlook(e)
	return nil
}

// paint begins the picture of a resolved scene, or gives it that scene's colours.
func (w *worker) paint(c *course, s scene.Scene) (bool, error) {
	r := &w.rest
	if r.picture != nil {
		// The still on the stage is of an earlier course, so no one is reading its pixels.
		_, err := r.picture.Recolor(s.Coloring)
		r.painted = c.serial
		return err == nil, err
	}
	frame, ok, err := w.frame(c, r.plan, s, c.Size)
	if !ok {
		return false, err
	}
	r.picture, err = engine.NewPicture(w.stage.device, engine.Spec{
		Frame: frame, Size: c.Size, Coloring: s.Coloring, Samples: w.options.Samples, Keep: true, Thrift: 2 * w.thrift,
	})
	r.program, r.painted = frame.Program, c.serial
	return err == nil, err
}
