package flight

import (
	"image"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl64"
)

// rung is the difference in density between the layers of a zoom. A layer must reach from the view in which it is
// first needed to the pixels of the one in which it is last, so the samples for one doubling are 4^rung/rung frames'
// worth. That is least about here.
const rung = 0.75

// A ladder is the densities that layers are made at: top, and every rung above and below it.
type ladder struct{ top float64 }

// above returns the lowest of the densities that is at least so high.
func (l ladder) above(density float64) float64 {
	return l.top + rung*math.Ceil((density-l.top)/rung-slack)
}

// A need is some patches to cover at a density.
type need struct {
	patches []area
	density float64
	// canvas is the area for a new layer, should none reach them.
	canvas area
	// budget is the time that all of them are expected to take, or 0 if there is no choice.
	budget time.Duration
	// urgent is for work that the next frame should wait for, and seen for any that it would show.
	urgent, seen bool
	// sketch is for a few samples far round the view, which say little about its cost and its counts.
	sketch bool
}

// A scheduler chooses the next job for a course.
type scheduler struct {
	*worker
	c      *course
	layers []placed
	view   *chart
	ladder ladder
}

func (w *worker) scheduler(c *course) *scheduler {
	// The ladder stays in place during a zoom, and has a rung where that ends.
	if left := c.left(); !math.IsInf(left, 0) {
		w.top = c.level() + left
	}
	s := &scheduler{worker: w, c: c, layers: place(w.stage.layers, c), ladder: ladder{w.top - c.level()}}
	s.view = s.chart(c.view())
	return s
}

// chart charts an area that will be seen, and notes which layers are of use there.
func (s *scheduler) chart(a area) *chart {
	ch := newChart(s.layers, a)
	for _, l := range ch.useful {
		l.used = s.c.serial
	}
	return ch
}

// wholeFrames reports whether the device is fast enough to compute each frame whole in a share of the time allowed.
func (s *scheduler) wholeFrames(share float64) bool {
	return float64(s.pace.cost(float64(s.c.pixels()))) < share*float64(s.pace.whole)
}

// wantsWhole reports whether this frame should be computed whole.
func (s *scheduler) wantsWhole() bool {
	if s.view.least >= 0 || !s.wholeFrames(1) {
		return false
	}
	// The strips that a pan uncovers cost a CPU less than the whole.
	return s.pace.gpu || s.c.Speed != 0 || 2*len(s.view.lacking(0)) > len(s.view.fine)
}

// next returns the job that matters most, or nil if there is none.
func (s *scheduler) next() (*job, error) {
	if s.wantsWhole() {
		if j, err := s.wholeJob(s.c, s.c.Scene, 0); j != nil || err != nil {
			return j, err
		}
	}
	finders := []func() *need{s.cover, s.horizon, s.backdrop, s.sharpen, s.deeper, s.around}
	if s.crowded == s.c.serial {
		// Layers would push each other out for ever.
		finders = []func() *need{s.cover, s.sharpen}
	}
	for _, find := range finders {
		if n := find(); n != nil {
			if j, err := s.meet(n); j != nil || err != nil {
				return j, err
			}
		}
	}
	return nil, nil
}

// samples returns the number in some patches at a density.
func (s *scheduler) samples(patches []area, density float64) float64 {
	size := patches[0].size().Mul(float64(s.c.Size.Y) * math.Exp2(density))
	return float64(len(patches)) * size[0] * size[1]
}

// affordable returns the highest density, up to a sharp one, at which some patches take no more than a time.
func (s *scheduler) affordable(patches []area, budget time.Duration) float64 {
	samples := max(s.pace.affords(budget), float64(s.pace.leastPicture*len(patches))/chartColumns/chartRows)
	return min(s.ladder.above(math.Log2(samples/s.samples(patches, 0))/2-rung), s.ladder.above(0))
}

// canvas returns the area of a new layer that is needed over another. It is larger, since the view may stray.
func (s *scheduler) canvas(needed area) area {
	switch {
	case s.thrift > 0:
		return needed.grown(0.01)
	case s.c.Speed > 0:
		return needed.grown(0.08)
	case s.c.Speed < 0:
		// It is to last until the next rung takes over.
		doublings := max(s.ladder.above(0)-rung, s.c.left())
		return needed.union(needed.zoomed(s.c.focus(), doublings)).grown(0.03).clipped(needed.grown(0.5))
	}
	return needed.grown(0.2)
}

// cover finds the parts of the view that have no samples at all.
func (s *scheduler) cover() *need {
	if !s.view.bare() {
		return nil
	}
	patches, budget := s.view.lacking(anything), s.pace.patience/2
	return &need{patches: patches, density: s.affordable(patches, budget), canvas: s.canvas(s.view.area), budget: budget, urgent: true, seen: true}
}

// backdrop keeps coarse samples all round the view, for a sudden move to show and to fit the colours to.
func (s *scheduler) backdrop() *need {
	const wider = 1.75
	return s.sketch(s.view.area.zoomed(mgl64.Vec2{}, -wider), max(-4, math.Log2(32/float64(s.c.Size.Y))))
}

// horizon keeps ahead of a zoom outwards that would soon leave the backdrop behind.
func (s *scheduler) horizon() *need {
	const lead = 0.15
	doublings := max(s.c.zoomIn(lead), -leap)
	if doublings > -1 || s.wholeFrames(0.6) {
		return nil
	}
	return s.sketch(s.view.area.zoomed(s.c.focus(), doublings-0.5), doublings-3)
}

// sketch finds the parts of an area that lack even a few samples, up to about a density.
func (s *scheduler) sketch(a area, densest float64) *need {
	const budget = 5 * time.Millisecond
	ch := newChart(s.layers, a)
	for _, l := range ch.useful {
		if l.small(s.c) {
			l.used = s.c.serial
		}
	}
	density := min(s.affordable(ch.lacking(math.Inf(1)), budget), s.ladder.above(densest-rung))
	if patches := ch.lacking(density - 2*rung); len(patches) > 0 {
		return &need{patches: patches, density: density, canvas: a.grown(0.4), budget: budget, sketch: true}
	}
	return nil
}

// sharpen finds the next step towards a sharp view.
func (s *scheduler) sharpen() *need {
	// While the window is being resized, a layer would be a little too coarse again in the next frame.
	if due := s.c.resized.Add(betweenSizes); s.view.least > -rung && time.Now().Before(due) {
		s.alarm(due)
		return nil
	}
	n := s.improve(s.view)
	if n != nil {
		n.seen, n.urgent = true, s.pace.cost(s.samples(n.patches, n.density)) < s.pace.whole
	}
	return n
}

// improve returns the next step towards a sharp area. It skips the densities that would be shown only for an instant.
func (s *scheduler) improve(ch *chart) *need {
	if ch.least >= 0 {
		return nil
	}
	const instant = 60 * time.Millisecond
	n := &need{density: s.affordable(ch.lacking(0), instant), canvas: s.canvas(ch.area), budget: instant}
	// A view that keeps its scale takes two rungs at a time, so that those on the way cost an eighth of the last.
	next := s.ladder.above(ch.least + rung/2)
	if s.c.Speed == 0 {
		next = 2 * rung * math.Ceil(next/(2*rung)-slack)
	}
	if next = min(next, s.ladder.above(0)); next >= n.density {
		n.density, n.budget = next, 0
	}
	n.patches = ch.lacking(min(n.density, 0))
	return n
}

// deeper finds the layers that a zoom is about to need, just in time, when it is best known where they will lie.
func (s *scheduler) deeper() *need {
	if s.c.Speed <= 0 || s.thrift > 1 || s.wholeFrames(0.6) {
		return nil
	}
	each := s.pace.cost(math.Pow(4, rung) * float64(s.c.pixels())).Seconds()
	if s.wholeFrames(1) && each > 0.4*rung/s.c.Speed {
		// At this speed, layers would not keep up beside the whole frames.
		return nil
	}
	lead := 0.15 + 2*each
	reach := min(s.c.zoomIn(lead), 2*rung+slack)
	for runsOut := s.view.least; runsOut >= 0 && runsOut < reach-slack; {
		ch := s.chart(s.view.area.zoomed(s.c.focus(), runsOut).grown(0.01))
		density := min(s.ladder.above(runsOut+rung/2), s.c.left())
		if patches := ch.lacking(density); len(patches) > 0 {
			return &need{patches: patches, density: density, canvas: s.canvas(ch.area)}
		}
		runsOut = ch.least
	}
	return nil
}

// around finds what a pan or a zoom outwards is about to uncover.
func (s *scheduler) around() *need {
	if s.wholeFrames(0.6) || time.Since(s.c.moved) > settling {
		return nil
	}
	const lead = 0.25
	view := s.view.area
	ahead := view.zoomed(s.c.focus(), max(s.c.zoomIn(lead), -1)).moved(s.c.drift.Mul(lead))
	if view.contains(ahead) {
		return nil
	}
	return s.improve(s.chart(view.union(ahead).clipped(view.grown(0.2))))
}

// meet returns a job for a need, or nil if no plan serves it yet.
func (s *scheduler) meet(n *need) (*job, error) {
	first := nearest(n.patches, s.c.Focus)
	target, ok := s.reaching(first, n.density)
	if !ok {
		subject := s.c.Scene
		if n.sketch {
			subject = s.sketched(subject)
		}
		l, err := s.newLayer(s.c, subject, n.canvas, n.density)
		if l == nil {
			return nil, err
		}
		if err := s.addLayer(l); err != nil {
			return nil, err
		}
		if target, ok = l.place(s.c); !ok {
			return nil, nil
		}
	}
	target.used = s.c.serial
	samples := s.pace.chunkSamples()
	if s.c.Speed == 0 {
		// The order matters less here than that slow samples have others beside them.
		samples = max(samples, s.c.pixels()/3)
	}
	cells := target.nextCells(n.patches, first, samples)
	if cells == (image.Rectangle{}) {
		return nil, nil
	}
	j := &job{course: s.c, layer: target.layer, cells: cells, urgent: n.urgent, seen: n.seen, sketch: n.sketch, budget: n.budget}
	return j, nil
}

// reaching returns a layer of a density, or a little more, that has room for a patch.
func (s *scheduler) reaching(patch area, density float64) (placed, bool) {
	for _, p := range s.layers {
		if p.fine == p.density && p.fine > density-slack && p.fine < density+rung/2 && p.bounds().contains(p.places(patch)) {
			return p, true
		}
	}
	return placed{}, false
}
