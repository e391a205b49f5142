package plan

import (
	"context"
	"image"
	"math"
	"slices"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

const (
	// A quick trial settles the clear cases, and one ten times as large the rest. A larger picture affords more.
	leastSamples, mostSamples, pixelsPerSample = 64, 1024, 1 << 17
	// nudge is the shift, in pixels, that shows how steep the picture is at a sample.
	nudge = 1.0 / 20
	// rough is the change in count, over a nudge, beyond which rounding is bound to show.
	rough = 0.25
	// invisible is a change in count that no colouring shows.
	invisible = 0.004
)

// A trial draws some samples of a view in float64, and then with each float32 program that is tried. No rule of thumb
// does as well, since rounding errors add up in slow passages, of which a picture may have any kind.
type trial struct {
	plan  *Plan
	scene scene.Scene
	size  image.Point
	// sure is the float64 program.
	sure  device.Program
	quick *sampling
}

// A sampling holds what the float64 program gives at some positions.
type sampling struct {
	positions         [][2]float32
	counts, steepness []float64
}

// passes reports whether a program draws the view rightly. A doubt is a no, unless thorough is set.
func (t *trial) passes(ctx context.Context, program device.Program, thorough bool) (bool, error) {
	samples := min(max(t.size.X*t.size.Y/pixelsPerSample, leastSamples), mostSamples)
	if t.quick == nil {
		var err error
		if t.quick, err = t.sample(ctx, spreadOver(t.size, 0, samples)); err != nil {
			return false, err
		}
	}
	v, err := t.judge(ctx, program, t.quick)
	switch {
	case err != nil || v.astray > samples/4 || v.misplaced > samples/32:
		return false, err
	case v.suspect <= v.smooth/200:
		return true, nil
	case !thorough:
		return false, nil
	}
	more, err := t.sample(ctx, spreadOver(t.size, samples, 10*samples))
	if err != nil {
		return false, err
	}
	v, err = t.judge(ctx, program, more)
	return v.misplaced <= v.smooth/400, err
}

func (t *trial) counts(ctx context.Context, program device.Program, positions [][2]float32) ([]float64, error) {
	program.Channels = 0
	return device.Counts(ctx, t.plan.request.Host, t.plan.frame(program, t.scene, t.size), positions)
}

func (t *trial) sample(ctx context.Context, positions [][2]float32) (*sampling, error) {
	all := slices.Clip(positions)
	for _, at := range positions {
		all = append(all, [2]float32{at[0] + nudge, at[1]}, [2]float32{at[0], at[1] + nudge})
	}
	counts, err := t.counts(ctx, t.sure, all)
	if err != nil {
		return nil, err
	}
	s := &sampling{positions, counts[:len(positions)], make([]float64, len(positions))}
	for i, count := range s.counts {
		nudged := counts[len(positions)+2*i:]
		s.steepness[i] = math.Hypot(t.apart(count, nudged[0]), t.apart(count, nudged[1]))
	}
	return s, nil
}

func (t *trial) apart(a, b float64) float64 {
	limit := float64(t.scene.Iterations)
	return math.Abs(min(a, limit) - min(b, limit))
}

// A verdict counts the samples of a trial. Of those in smooth places, float32 moves the misplaced by nearly a nudge,
// and the suspect by over an eighth. It changes the astray, smooth or not, by far more than a nudge does.
type verdict struct{ smooth, suspect, misplaced, astray int }

func (t *trial) judge(ctx context.Context, program device.Program, s *sampling) (v verdict, err error) {
	counts, err := t.counts(ctx, program, s.positions)
	for i, got := range counts {
		want, steepness := s.counts[i], s.steepness[i]
		miss := t.apart(got, want) - invisible
		// Among chaotic orbits, which ones reach the limit is luck.
		if steepness < rough && want != device.Undecided && min(got, want) < device.Undecided {
			v.smooth++
			v.suspect += count(miss > steepness/8)
			v.misplaced += count(miss > 0.75*steepness)
		}
		v.astray += count(miss > 4*steepness)
	}
	return v, err
}

// spreadOver returns some positions of Roberts' additive sequence, any run of which covers a picture evenly.
func spreadOver(size image.Point, first, count int) [][2]float32 {
	const stepX, stepY = 0.7548776662466927, 0.5698402909980532
	positions := make([][2]float32, count)
	for i := range positions {
		along := func(step float64, side int) float32 {
			_, fraction := math.Modf(step * float64(first+i+1))
			return float32((fraction - 0.5) * float64(side))
		}
		positions[i] = [2]float32{along(stepX, size.X), along(stepY, size.Y)}
	}
	return positions
}

func count(counts bool) int {
	if counts {
		return 1
	}
	return 0
}
