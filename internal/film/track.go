package film

import (
	"context"
	"math"
	"runtime"

	"cardioid/internal/engine"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// A track fixes the iteration limit and the colour range along a clip. It surveys the view at evenly spaced keys and
// smooths what it finds, so a frame's values do not depend on which other frames are drawn.
type track struct {
	*studio
	clip  *clip
	plans []*plan.Plan
	// Key i lies at time i/intervals.
	intervals int
	keys      *ahead[key]
}

// A key is what a survey found.
type key struct {
	limit  int64
	colors *scene.Range
}

const (
	keysASecond = 8
	// The start of the range must keep up with the counts, but its unit can take its time. Both are in keys each way.
	lowReach, unitReach = 1.5, 6
	// settleSeconds is the time in which the range leaves or becomes that of a clip's end.
	settleSeconds = 1.0
	// shallowDepth is that down to which a survey needs no reference.
	shallowDepth = 8
)

func (s *studio) newTrack(ctx context.Context, c *clip) (*track, error) {
	t := &track{studio: s, clip: c, intervals: max(min(int(math.Ceil(float64(c.frames)/s.FPS*keysASecond)), c.span()), 1)}
	if !c.loops && c.at(0).Equal(c.at(1)) {
		t.intervals = 0
	}
	var err error
	if t.plans, err = s.plansFor(ctx, c); err != nil {
		return nil, err
	}
	t.keys = newAhead(ctx, runtime.GOMAXPROCS(0)/2, t.intervals, t.survey)
	return t, nil
}

func (t *track) close() { t.keys.close() }

// serving returns the plan of an anchor that serves a scene, or nil.
func (t *track) serving(s scene.Scene) *plan.Plan {
	for _, p := range t.plans {
		if p.Serves(s, t.Size) {
			return p
		}
	}
	return nil
}

// planFor returns a plan that serves a scene, and depends on nothing but that and the clip.
func (t *track) planFor(ctx context.Context, s scene.Scene) (*plan.Plan, error) {
	if p := t.serving(s); p != nil {
		return p, nil
	}
	return t.engine.Plan(ctx, t.request(s, t.clip))
}

func (t *track) survey(ctx context.Context, index int) (key, error) {
	s := t.clip.at(float64(index) / float64(max(t.intervals, 1)))
	var kept *plan.Plan
	// A long reference would make the survey of a shallow view look far too deep.
	if s.Depth() > shallowDepth {
		kept = t.serving(s)
	}
	s, _, err := t.engine.Resolve(ctx, t.request(s, t.clip), kept)
	return key{s.Iterations, s.Coloring.Range}, err
}

func (t *track) key(index int) (key, error) {
	if t.clip.loops {
		return t.keys.get((index%t.intervals + t.intervals) % t.intervals)
	}
	return t.keys.get(min(max(index, 0), t.intervals))
}

// limit returns the greater limit of the keys on either side of a time.
func (t *track) limit(time float64) (int64, error) {
	place := time * float64(t.intervals)
	before, err := t.key(int(math.Floor(place)))
	if err != nil {
		return 0, err
	}
	after, err := t.key(int(math.Ceil(place)))
	return max(before.limit, after.limit), err
}

// scene returns the scene at a time, with its limit and range fixed.
func (t *track) scene(time float64) (s scene.Scene, err error) {
	s = t.clip.at(time)
	if s.Iterations == scene.Auto {
		if s.Iterations, err = t.limit(time); err != nil {
			return s, err
		}
	}
	if !suitsAnyDepth(s.Coloring) {
		s.Coloring.Range, err = t.colors(time)
	}
	return s, err
}

func (t *track) colors(time float64) (*scene.Range, error) {
	end, settled := math.Round(time), 1.0
	if t.clip.loops {
		settled = 0
	} else if t.intervals > 0 {
		settled -= engine.SmoothStep(math.Abs(time-end) / min(settleSeconds*t.FPS/float64(t.clip.frames), 0.5))
	}
	var own key
	var err error
	if settled > 0 {
		if own, err = t.key(int(end) * t.intervals); err != nil || settled == 1 {
			return own.colors, err
		}
	}
	colors, err := t.smoothed(time, unitReach)
	if err != nil {
		return nil, err
	}
	near, err := t.smoothed(time, lowReach)
	if err != nil {
		return nil, err
	}
	if colors.Low = near.Low; settled > 0 {
		colors = colors.Toward(own.colors, settled)
	}
	return colors, nil
}

// smoothed returns a mean of the ranges within some keys of a time, under a raised cosine.
func (t *track) smoothed(time, reach float64) (*scene.Range, error) {
	place := time * float64(t.intervals)
	var mean *scene.Range
	var total float64
	for i := math.Floor(place-reach) + 1; i < place+reach; i++ {
		k, err := t.key(int(i))
		if err != nil {
			return nil, err
		}
		weight := 1 + math.Cos(math.Pi*(i-place)/reach)
		if total == 0 {
			mean = k.colors
		}
		if total += weight; total > 0 {
			mean = mean.Toward(k.colors, weight/total)
		}
	}
	return mean, nil
}
