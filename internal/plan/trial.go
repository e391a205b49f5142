package plan

import (
	"context"
	"image"
	"math"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

const (
	// A quick trial settles the clear cases, and a thorough one the rest.
	quickTrial, thoroughTrial = 64, 640
	// nudge is the shift, in pixels, that shows how steep the picture is at a sample.
	nudge = 1.0 / 20
	// rough is the change in count, over a nudge, beyond which rounding is bound to show.
	rough = 0.25
	// invisible is a change in count that no colouring shows.
	invisible = 0.004
)

// A verdict counts the samples of a trial. Of those in smooth places, float32 moves the misplaced by over half a nudge,
// and the suspect by over an eighth. It changes the astray, smooth or not, by far more than a nudge does.
type verdict struct{ smooth, suspect, misplaced, astray int }

// float32Suffices draws some samples in both float32 and float64. No rule of thumb does as well, since rounding errors
// add up in slow passages, of which a picture may have any kind.
func (p *Plan) float32Suffices(ctx context.Context, c candidates, s scene.Scene, size image.Point) (bool, error) {
	c.narrow.Channels, c.wide.Channels = 0, 0
	narrow, wide := p.frame(c.narrow, s, size), p.frame(c.wide, s, size)
	v, err := p.trial(ctx, narrow, wide, spreadOver(size, 0, quickTrial))
	switch {
	case err != nil || v.astray > quickTrial/4 || v.misplaced > 2:
		return false, err
	case v.suspect == 0:
		return true, nil
	}
	v, err = p.trial(ctx, narrow, wide, spreadOver(size, quickTrial, thoroughTrial))
	return v.misplaced <= v.smooth/200, err
}

// spreadOver returns some positions of Roberts' additive sequence, any run of which covers a picture evenly.
func spreadOver(size image.Point, first, count int) [][2]float32 {
	const stepX, stepY = 0.7548776662466927, 0.5698402909980532
	positions := make([][2]float32, count, 3*count)
	for i := range positions {
		along := func(step float64, side int) float32 {
			_, fraction := math.Modf(step * float64(first+i+1))
			return float32((fraction - 0.5) * float64(side))
		}
		positions[i] = [2]float32{along(stepX, size.X), along(stepY, size.Y)}
	}
	return positions
}

func (p *Plan) trial(ctx context.Context, narrow, wide device.Frame, positions [][2]float32) (v verdict, err error) {
	got, err := device.Counts(ctx, p.request.Host, narrow, positions)
	if err != nil {
		return v, err
	}
	for _, at := range positions {
		positions = append(positions, [2]float32{at[0] + nudge, at[1]}, [2]float32{at[0], at[1] + nudge})
	}
	counts, err := device.Counts(ctx, p.request.Host, wide, positions)
	if err != nil {
		return v, err
	}

	limit := float64(wide.Limit)
	apart := func(a, b float64) float64 { return math.Abs(min(a, limit) - min(b, limit)) }
	for i, want := range counts[:len(got)] {
		nudged := counts[len(got)+2*i:]
		miss, steepness := apart(got[i], want)-invisible, math.Hypot(apart(want, nudged[0]), apart(want, nudged[1]))
		// Among chaotic orbits, which ones reach the limit is luck.
		if steepness < rough && want != device.Undecided && min(got[i], want) < limit {
			v.smooth++
			v.suspect += count(miss > steepness/8)
			v.misplaced += count(miss > steepness/2)
		}
		v.astray += count(miss > 4*steepness)
	}
	return v, nil
}

func count(counts bool) int {
	if counts {
		return 1
	}
	return 0
}
