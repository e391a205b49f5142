package flight

import (
	"context"
	"image"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// A job is some cells of a layer under way.
type job struct {
	// course is the last one for which the job was found worth doing.
	course *course
	layer  *layer
	cells  image.Rectangle
	// These are those of its need.
	urgent, seen, sketch bool
	budget               time.Duration
	// opens is the fractal of a layer that is to replace all others when it is done, and is off the stage until then.
	opens *scene.Scene

	task device.Task
	// took is its time so far, and tail the part of that since it was all but done.
	took, tail time.Duration
	share      float64
}

func (j *job) samples() float64 { return float64(areaOf(j.layer.samplesOf(j.cells))) }

// subject returns the scene to draw for a course. While a seed moves faster than plans are made, it lags behind.
func (w *worker) subject(c *course) scene.Scene {
	s := c.Scene
	if c.animated() && w.plans.serving(w.limited(s), c.Size) == nil && w.plans.latest != nil && w.stage.epoch == c.epoch {
		s.Julia = w.plans.latest
	}
	return s
}

// openingJob returns the job of a fractal's first samples, as many as the next frame can wait for.
func (w *worker) openingJob(c *course, s scene.Scene) (*job, error) {
	samples := max(w.pace.affords(w.pace.opening), float64(w.pace.leastPicture))
	j, err := w.wholeJob(c, s, min(math.Floor(2*math.Log2(samples/float64(c.pixels())))/4, 0))
	if j != nil {
		j.opens, j.budget = &s, w.pace.opening
	}
	return j, err
}

// wholeJob returns the job of a layer that just covers the view, or nil if no plan serves it yet.
func (w *worker) wholeJob(c *course, s scene.Scene, density float64) (*job, error) {
	canvas := c.view()
	if density < 0 {
		canvas = canvas.grown(0.03)
	}
	l, err := w.newLayer(c, s, canvas, density)
	if l == nil {
		return nil, err
	}
	l.whole = density == 0
	return &job{course: c, layer: l, cells: image.Rectangle{Max: l.cells}, urgent: true, seen: true, budget: w.pace.whole}, nil
}

// newLayer returns a layer of a scene over an area of a course's view, or nil if no plan serves it yet.
// At density 0, its samples are pixels of that view.
func (w *worker) newLayer(c *course, s scene.Scene, canvas area, density float64) (*layer, error) {
	perHeight := float64(c.Size.Y) * math.Exp2(density)
	corner := mgl64.Vec2{float64(c.Size.X), float64(c.Size.Y)}.Mul(0.5)
	from, to := canvas.min.Mul(perHeight).Add(corner), canvas.max.Mul(perHeight).Add(corner)
	from, to = mgl64.Vec2{math.Floor(from[0]), math.Floor(from[1])}, mgl64.Vec2{math.Ceil(to[0]), math.Ceil(to[1])}
	size := image.Pt(int(to[0]-from[0]), int(to[1]-from[1]))

	s.View = s.Moved(area{from, to}.middle().Sub(corner).Mul(1 / perHeight))
	if scale := perHeight / float64(size.Y); scale != 1 {
		s.Zoom = s.Zoom.Mul(decimal.NewFromFloat(scale))
	}
	s = w.limited(s)
	p := w.plans.serving(s, size)
	if p == nil {
		return nil, nil
	}
	frame, ok, err := w.frame(c, p, w.rationed(s, p), size)
	if !ok {
		return nil, err
	}
	memory, err := w.allocate(size.X*size.Y, c)
	if err != nil {
		return nil, err
	}
	l := &layer{
		view: s.View, depth: s.Depth(), size: size, frame: frame, iterations: c.Scene.Iterations,
		memory: memory, field: memory.field.Slice(0, size.X*size.Y), made: c.serial, used: c.serial,
	}
	l.cut()
	return l, nil
}

// frame returns a plan's frame for a scene. Since that may take a while, it gives up if the course leaps meanwhile.
func (w *worker) frame(c *course, p *plan.Plan, s scene.Scene, size image.Point) (frame device.Frame, ok bool, err error) {
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	const check = 50 * time.Millisecond
	var watch func()
	watch = func() {
		if w.course.Load().epoch != c.epoch {
			cancel()
		} else if ctx.Err() == nil {
			time.AfterFunc(check, watch)
		}
	}
	defer time.AfterFunc(check, watch).Stop()
	w.framing.Store(new(time.Now()))
	frame, err = p.Frame(ctx, s, size)
	w.framing.Store(nil)
	if err != nil && ctx.Err() == nil {
		return frame, false, planError{err}
	}
	return frame, err == nil, nil
}

// addLayer puts a new layer on the stage, with all its samples missing.
func (w *worker) addLayer(l *layer) error {
	if err := l.field.Counts.Fill(device.MissingWord); err != nil {
		w.release(l.memory)
		return err
	}
	w.exclusively(func() { w.stage.layers = slices.Insert(w.stage.layers, 0, l) })
	return nil
}

// begin makes a job the one under way.
func (w *worker) begin(j *job) error {
	if j.opens == nil && !slices.Contains(w.stage.layers, j.layer) {
		if err := w.addLayer(j.layer); err != nil {
			return err
		}
	}
	w.job = j
	task, err := w.stage.device.Start(j.layer.batch(j.cells))
	if err == nil {
		j.task = task
	}
	return err
}

// advance runs the job under way for a slice.
func (w *worker) advance(c *course) error {
	j := w.job
	const allButDone = 0.95
	slice := w.pace.slice
	if j.urgent {
		// The slice ends just after a Draw has given up waiting, so that the Draw comes next and not another slice.
		const after = 300 * time.Microsecond
		if left := time.Until(c.changed.Add(w.pace.patience + after)); left > 0 {
			slice = left
		}
	}
	var progress device.Progress
	var err error
	w.exclusively(func() {
		progress, err = j.task.Run(slice)
		if j.share > allButDone {
			j.tail += progress.Busy
		}
		j.took, j.share = j.took+progress.Busy, progress.Share
		w.stage.busy += progress.Busy
		if progress.Done && err == nil {
			j.layer.mark(j.layer.done, j.cells)
		}
	})
	if err != nil {
		return err
	}
	w.unseen = w.unseen || j.seen && j.opens == nil
	if progress.Done {
		return w.finish(j)
	}
	return nil
}

func (w *worker) finish(j *job) error {
	undecided, err := w.judge(j)
	if err != nil {
		return err
	}
	j.task.Close()
	w.job = nil
	w.learn(j, 1)
	short := undecided > 0
	if short {
		w.exclusively(func() { j.layer.short = true })
	}
	const quick = 100 * time.Millisecond
	switch {
	case short && j.opens != nil && (j.took < quick || undecided > 0.5):
		// Another try is better than a flash of false inside.
		w.release(j.layer.memory)
		return nil
	case short && j.opens == nil && j.layer.whole:
		w.dropLayers([]*layer{j.layer})
		return nil
	case j.opens != nil:
		old := w.stage.layers
		w.exclusively(func() { w.stage.layers, w.stage.subject, w.stage.epoch = []*layer{j.layer}, *j.opens, j.course.epoch })
		for _, l := range old {
			w.release(l.memory)
		}
	case j.layer.whole && areaOf(j.cells) == len(j.layer.done):
		w.dropLayers(slices.DeleteFunc(slices.Clone(w.stage.layers), func(l *layer) bool { return !l.whole || l == j.layer }))
	default:
		return nil
	}
	w.unseen = true
	w.show(0)
	w.answer(j.course)
	return nil
}

// learn takes in what a share of a job has cost. On a GPU, a sketch takes as long as its slowest sample.
func (w *worker) learn(j *job, share float64) {
	if !j.sketch || !w.pace.gpu {
		w.pace.learn(share*j.samples(), j.took)
	}
	w.pace.tail = (w.pace.tail + j.tail) / 2
}

// abandon ends the job under way, if any. The samples that it has finished stay.
func (w *worker) abandon() {
	j := w.job
	if j == nil {
		return
	}
	w.job, j.layer.ragged = nil, true
	if j.task != nil {
		j.task.Close()
	}
	if j.took > w.pace.chunk {
		const leastShare = 0.02
		w.learn(j, max(j.share, leastShare))
	}
	if j.opens != nil {
		w.release(j.layer.memory)
	}
}

// worthwhile reports whether the job under way should go on.
func (w *worker) worthwhile(c *course) bool {
	j := w.job
	if j.course.epoch != c.epoch || j.layer.iterations != c.Scene.Iterations || j.layer.memory.channels != c.channels() {
		return false
	}
	// A job that was meant to be quick and is not makes way for a coarser one.
	if j.budget > 0 && j.took > 3*j.budget && j.share < 0.5 && j.samples() > 2*float64(w.pace.leastPicture) {
		return false
	}
	if j.opens != nil {
		return true
	}
	if !w.stage.subject.SameFractal(w.subject(c)) {
		return false
	}
	if j.course.serial == c.serial {
		return true
	}
	// A job for a view that kept its scale may be long, and a zoom has other needs.
	if !j.urgent && j.course.Speed == 0 && c.Speed != 0 {
		return false
	}
	j.course = c
	s := w.scheduler(c)
	if !j.urgent && (s.view.bare() || s.wantsWhole()) {
		return false
	}
	p, ok := j.layer.place(c)
	return ok && p.density < finerLayers && p.cellsOf(p.places(s.view.area.grown(1.5))).Overlaps(j.cells)
}
