package flight

import (
	"context"
	"errors"
	"image"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A worker does all of a Live's iterating, and owns what that needs.
type worker struct {
	*Live
	ctx context.Context

	plans   plans
	lookout lookout
	ration  ration
	rest    rest
	pace    pace
	job     *job
	spares  []block
	// thrift rises each time that the device is short of memory.
	thrift int
	// pinched and crowded are the serials of the course, the last time and the time before, that had to drop a layer
	// which it had a use for.
	pinched, crowded uint64
	// top is a level at which the ladder has a rung.
	top float64

	// epoch is that of the present course. planned is the serial of the last for which plans were seen to, and
	// failed that of the last that ended in an error.
	epoch, planned, failed uint64
	// warm is the set of channels, with a bit for each combination, that the device has shaded before.
	warm uint64
	// unseen says that the stage has changed since shown, when the window was last told.
	unseen bool
	shown  time.Time
	// wakes is the time at which to look again if nothing happens, or zero.
	wakes time.Time
}

func (w *worker) run() {
	defer w.leaveDevice()
	for w.ctx.Err() == nil {
		c, began := w.course.Load(), time.Now()
		w.wakes = time.Time{}
		busy, err := w.step(c)
		if err != nil {
			w.recover(c, err)
			continue
		}
		w.report(c)
		const progressEvery = 50 * time.Millisecond
		if !busy {
			w.show(0)
			w.wait()
		} else if w.show(progressEvery); w.options.Minor {
			w.alarm(time.Now().Add(2 * time.Since(began)))
			w.wait()
		}
	}
}

// step does a slice of the work that matters most, and reports whether there was any.
func (w *worker) step(c *course) (busy bool, err error) {
	select {
	case f := <-w.faults:
		if f.device == w.stage.device {
			return false, f.err
		}
	default:
	}
	if c.paused() || w.failed == c.serial {
		w.halt()
		w.answer(c)
		return false, nil
	}
	if err := w.prepare(c); err != nil {
		return false, err
	}
	if w.job != nil && !w.worthwhile(c) {
		w.abandon()
	}
	if w.job == nil {
		if w.limited(c.Scene).Iterations == scene.Auto {
			w.answerUnlessSoon(c, w.plans.next, w.lookout.errand)
			return false, nil
		}
		j, sharp, err := w.choose(c)
		switch {
		case err != nil:
			return false, err
		case j == nil && !sharp && (w.plans.next != nil || c.animated()):
			w.answerUnlessSoon(c, w.plans.next)
			return false, nil
		case j == nil:
			if busy, err = w.refine(c); !busy {
				w.answer(c)
			}
			return busy, err
		}
		if err := w.begin(j); err != nil {
			return false, err
		}
	}
	if !w.job.urgent {
		w.answer(c)
	}
	return true, w.advance(c)
}

// prepare sees to everything but the samples.
func (w *worker) prepare(c *course) error {
	if d := w.engine.Device(); d != w.stage.device {
		w.leaveDevice()
		if old := w.stage.device; old != nil && old.Info().SlowFloat64 != d.Info().SlowFloat64 {
			// The plans at hand choose number types for the other device.
			w.halt()
			w.plans, w.planned = plans{}, 0
		}
		w.exclusively(func() { w.stage.device = d })
		w.pace, w.thrift, w.warm = paceOf(d, w.options.Minor), 0, 0
	}
	w.epoch = c.epoch
	w.followRest(c)
	if err := w.tendPlans(c); err != nil {
		return err
	}
	if err := w.tendOutlook(c); err != nil {
		return err
	}
	return w.warmUp(c)
}

// choose returns the next job. If there is none, it reports whether that is because the view is sharp.
func (w *worker) choose(c *course) (j *job, sharp bool, err error) {
	if w.rest.picture != nil {
		return nil, true, nil
	}
	subject := w.subject(c)
	if w.stage.epoch != c.epoch || !w.stage.subject.SameFractal(subject) {
		j, err = w.openingJob(c, subject)
		return j, false, err
	}
	if !subject.SameFractal(c.Scene) {
		return nil, false, nil
	}
	// Parts that are finer than the rest would flicker in an animation.
	if c.animated() {
		w.alarm(c.reseeded.Add(betweenSeeds))
		return nil, false, nil
	}
	s := w.scheduler(c)
	j, err = s.next()
	if s.view.least >= 0 {
		w.show(0)
	}
	if j == nil && s.wholeFrames(1) || w.pace.gpu {
		w.tryAhead(c)
	}
	return j, s.view.least >= 0, err
}

// warmUp has a GPU load the kernels that a Draw uses, so that the window's thread does not wait for that.
func (w *worker) warmUp(c *course) error {
	bit := uint64(1) << c.channels()
	if !w.pace.gpu || w.warm&bit != 0 {
		return nil
	}
	w.warm |= bit
	d, size := w.stage.device, image.Pt(1, 1)
	var scratch canvas
	defer scratch.free()
	pixels, err := d.Allocate(device.SRGB.Bytes())
	if err != nil {
		return err
	}
	defer pixels.Free()
	field, _, err := scratch.compose(d, device.Composition{Size: size}, c.channels())
	if err != nil {
		return err
	}
	coloring := c.Scene.Coloring
	coloring.Range = &scene.Range{Unit: 1}
	return shade(d, field, size, coloring, pixels)
}

// halt stops all work, and keeps its results.
func (w *worker) halt() {
	w.abandon()
	if w.rest.errand != nil {
		w.endRest()
	}
	w.plans.recall()
	recall(&w.lookout.errand)
	w.lookout.seen = nil
}

// leaveDevice frees everything on the device.
func (w *worker) leaveDevice() {
	w.abandon()
	w.endRest()
	w.exclusively(func() { w.stage.epoch = 0 })
	w.dropLayers(w.stage.layers)
	w.ration.memory.free()
	w.trimSpares(0)
}

// recover goes on after an error: with less memory, on another device, or else with the next course.
func (w *worker) recover(c *course, err error) {
	const mostThrift = 4
	if errors.Is(err, device.ErrMemory) && w.thrift < mostThrift {
		w.thrift++
		w.abandon()
		w.endRest()
		w.makeRoom(0, c)
		w.trimSpares(0)
		w.announce()
		return
	}
	var planning planError
	if errors.As(err, &planning) || w.engine.Recover(w.stage.device, err) != nil {
		w.failed = c.serial
		w.endRest()
		w.news.Store(&news{err: err})
	}
	w.announce()
}

// report tells the window of the reference that the picture is waiting for.
func (w *worker) report(c *course) {
	if w.failed == c.serial {
		return
	}
	const noticed = 200 * time.Millisecond
	var reference *Progress
	for _, e := range [...]*errand{w.rest.errand, w.plans.final, w.plans.next, w.lookout.errand} {
		if e == nil {
			continue
		}
		if time.Since(e.sent) > noticed && e.progress.Load() != nil && (e == w.rest.errand || w.plans.serving(w.limited(c.Scene), c.Size) == nil) {
			reference = e.progress.Load()
		}
		w.alarm(time.Now().Add(noticed))
	}
	if last := w.news.Load(); last.reference != reference || last.err != nil {
		w.news.Store(&news{reference: reference})
		w.unseen = true
	}
}

// show wakes the window for what it has not seen, unless it did so within some time.
func (w *worker) show(every time.Duration) {
	if now := time.Now(); w.unseen && now.Sub(w.shown) >= every {
		w.unseen, w.shown = false, now
		w.announce()
	}
}

// answer lets a Draw of a course go ahead.
func (w *worker) answer(c *course) {
	if w.answered.Load() < c.serial {
		w.answered.Store(c.serial)
		w.answers.send()
	}
}

// answerUnlessSoon is answer, unless one of the errands that the samples wait for may be back in time for the frame.
func (w *worker) answerUnlessSoon(c *course, errands ...*errand) {
	for _, e := range errands {
		if e != nil && time.Since(e.sent) < w.pace.patience {
			return
		}
	}
	w.answer(c)
}

// alarm has the worker look again at a time, if it is idle until then.
func (w *worker) alarm(at time.Time) {
	if w.wakes.IsZero() || at.Before(w.wakes) {
		w.wakes = at
	}
}

func (w *worker) wait() {
	var alarm <-chan time.Time
	if !w.wakes.IsZero() {
		alarm = time.After(time.Until(w.wakes))
	}
	select {
	case <-w.poke:
	case <-alarm:
	case <-w.ctx.Done():
	}
}
