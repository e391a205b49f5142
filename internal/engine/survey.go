package engine

import (
	"context"
	"image"
	"math"
	"slices"

	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// surveyHeight is that of the picture whose pixels are as fine as a survey needs.
const surveyHeight = 64

// A survey iterates a few thousand probes of a view.
type survey struct {
	engine  *Engine
	request plan.Request
	plan    *plan.Plan

	scene scene.Scene
	lattice
	// counts holds what is known of each probe so far.
	counts []float64
}

func (v *survey) place(view scene.View) {
	v.scene.View, v.lattice = view, latticeOf(view)
	v.counts = slices.Repeat([]float64{device.Undecided}, len(v.probes))
}

// serve makes a new plan, unless the one at hand serves a scene.
func (v *survey) serve(ctx context.Context, s scene.Scene) error {
	if v.plan != nil && v.plan.Serves(s, v.request.Size) {
		return nil
	}
	return v.replan(ctx, s)
}

func (v *survey) replan(ctx context.Context, s scene.Scene) error {
	r := v.request
	r.Scene = s
	fresh, err := v.engine.Plan(ctx, r)
	if err == nil {
		v.plan = fresh
	}
	return err
}

// A tally tells what became of the probes that were iterated to a limit.
type tally struct{ tried, escaped, undecided int }

// iterate takes at most some of the undecided probes, evenly chosen, to a limit.
func (v *survey) iterate(ctx context.Context, limit int64, most int) (tally, error) {
	var open []int
	for i, count := range v.counts {
		if count == device.Undecided {
			open = append(open, i)
		}
	}
	t := tally{tried: min(len(open), most)}
	points := make([][2]float32, t.tried)
	for i := range points {
		open[i] = open[(2*i+1)*len(open)/(2*t.tried)]
		points[i] = v.probes[open[i]].cell
	}
	counts, err := v.countsAt(ctx, points, limit)
	for i, count := range counts {
		v.counts[open[i]] = count
		if count < device.Undecided {
			t.escaped++
		} else if count == device.Undecided {
			t.undecided++
		}
	}
	return t, err
}

func (v *survey) countsAt(ctx context.Context, points [][2]float32, limit int64) ([]float64, error) {
	whole, surveyed, size := v.request.Scene, v.scene, image.Pt(surveyHeight, surveyHeight)
	whole.Iterations, surveyed.Iterations = limit, limit
	frame, err := v.plan.Rough(ctx, surveyed, size)
	// A folded formula stores its reference, of which one at the very tip of a cusp would take a gigabyte for nothing.
	if frame == nil && err == nil && limit > longReference && surveyed.Formula.Folds != 0 {
		if none, err := v.plan.NoneEscape(ctx, surveyed, size); none || err != nil {
			return slices.Repeat([]float64{device.Undecided}, len(points)), err
		}
	}
	if frame == nil && err == nil {
		if err = v.replan(ctx, whole); err == nil {
			frame, err = v.plan.Rough(ctx, surveyed, size)
		}
	}
	if err != nil {
		return nil, err
	}
	return device.Counts(ctx, v.engine.host, v.aim(*frame), points)
}

const (
	leastLimit = 1000
	// growth is the factor between one limit that is tried and the next.
	growth = 4
	// scouts is the number of probes that look ahead when the others have stopped escaping.
	scouts = 16
	// longReference is the number of steps that take about 100 MB in a folded formula.
	longReference = 1 << 20
)

// findLimit raises the limit until the undecided probes stop turning into escapes, and returns one for the picture.
func (v *survey) findLimit(ctx context.Context) (int64, error) {
	// A reference that was cut short says nothing of the counts.
	limit := int64(2 * leastLimit)
	if !v.plan.Cut() {
		limit = max(limit, growth*v.plan.Steps)
	}
	for {
		t, err := v.iterate(ctx, limit, len(v.probes))
		if err != nil {
			return 0, err
		}
		if t.undecided == 0 || limit >= v.plan.Ceiling {
			return min(v.limitFor(0), v.plan.Ceiling), nil
		}
		if enough := v.chaosLimit(t); enough < float64(limit*growth) {
			return min(roundLimit(max(enough, float64(limit))), v.plan.Ceiling), nil
		}
		if top, _ := v.topCount(); top*growth < float64(limit) {
			// Escapes have ceased, or not begun. Many probes left over may be the outside of something slower.
			if limit, err = v.scout(ctx, limit, t.undecided); limit == 0 || err != nil {
				return min(v.limitFor(t.undecided), v.plan.Ceiling), err
			}
			continue
		}
		limit = min(limit*growth, v.plan.Ceiling)
	}
}

// chaosLimit returns the highest limit that is worth its time after a round, or +Inf. Where absolute values fold the
// plane, whole regions are chaotic: they never fall into a cycle, and shed a little dust at any limit.
func (v *survey) chaosLimit(t tally) float64 {
	// The undecided may take this many steps for each pixel of the picture, or this many times the usual count.
	const leastSteps, timesUsual = 5000, 16
	if v.scene.Formula.Folds&^scene.NegateIm == 0 || 3*t.undecided < 2*t.tried {
		return math.Inf(1)
	}
	_, usual := v.topCount()
	if usual == 0 {
		return math.Inf(1)
	}
	return max(leastSteps, timesUsual*usual) * float64(len(v.probes)) / float64(t.undecided)
}

// scout sends a few undecided probes far beyond a limit. It returns the limit at which some escaped, or 0.
func (v *survey) scout(ctx context.Context, limit int64, undecided int) (int64, error) {
	// The scouts cost about as much as the last round, or more if most of the picture is at stake.
	furthest := limit * int64(undecided/scouts)
	if 2*undecided > len(v.probes) {
		furthest = max(furthest, 1<<22, v.plan.Steps<<14)
	}
	for furthest = min(furthest, v.plan.Ceiling); limit < furthest; {
		// Each round may need a new reference, so the last is not a short step.
		if limit *= growth * growth; limit*growth*2 > furthest {
			limit = furthest
		}
		t, err := v.iterate(ctx, limit, scouts)
		if t.escaped > 1 || err != nil {
			return limit, err
		}
		if t.undecided == 0 {
			break
		}
	}
	return 0, nil
}

// topCount returns the count that only a few probes exceed, and the median. They are 0 if no probe escaped.
func (v *survey) topCount() (top, usual float64) {
	escaped := slices.DeleteFunc(slices.Clone(v.counts), func(count float64) bool { return count >= device.Undecided })
	if len(escaped) == 0 {
		return 0, 0
	}
	slices.Sort(escaped)
	return escaped[len(escaped)-1-min(len(escaped)/8, len(v.counts)/600)], escaped[len(escaped)/2]
}

// limitFor returns a round limit well beyond the top count, since a picture's pixels come far closer to the set than
// its probes. Where that count is near the usual one, minibrots that no probe met need the most to spare. Where it is
// far above, it lies at the edge of the inside, and 16 times as much leaves one pixel in 10,000 black that would escape.
// There is less to spare if the share of some undecided probes will run all the way to the limit.
func (v *survey) limitFor(undecided int) int64 {
	top, usual := v.topCount()
	wanted := min(max(128*usual, 16*top), 64*top/(1+200*float64(undecided)/float64(len(v.probes))))
	return roundLimit(max(wanted, 2*growth*top, leastLimit))
}

// roundLimit rounds up to 1, 2 or 5 times a power of ten.
func roundLimit(wanted float64) int64 {
	decade := math.Pow10(int(math.Log10(wanted)))
	for _, digit := range [...]float64{1, 2, 5, 10} {
		if digit*decade >= wanted {
			wanted = digit * decade
			break
		}
	}
	return int64(min(wanted, scene.MaxIterations))
}
