package plan

import (
	"context"
	"image"
	"math"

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

// A verdict counts the samples of a trial. Of those in smooth places, float32 moves the misplaced by nearly a nudge,
// and the suspect by over an eighth. It changes the astray, smooth or not, by far more than a nudge does.
type verdict struct{ smooth, suspect, misplaced, astray int }

// suffices draws some samples with both a float32 and a float64 program. No rule of thumb does as well, since rounding
// errors add up in slow passages, of which a picture may have any kind. A doubt is a no, unless thorough is set.
func (p *Plan) suffices(ctx context.Context, tried, sure device.Program, s scene.Scene, size image.Point, thorough bool) (bool, error) {
	tried.Channels, sure.Channels = 0, 0
	narrow, wide := p.frame(tried, s, size), p.frame(sure, s, size)
	quick := min(max(size.X*size.Y/pixelsPerSample, leastSamples), mostSamples)
	v, err := p.trial(ctx, narrow, wide, spreadOver(size, 0, quick))
	switch {
	case err != nil || v.astray > quick/4 || v.misplaced > quick/32:
		return false, err
	case v.suspect <= v.smooth/200:
		return true, nil
	case !thorough:
		return false, nil
	}
	v, err = p.trial(ctx, narrow, wide, spreadOver(size, quick, 10*quick))
	return v.misplaced <= v.smooth/400, err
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
			v.misplaced += count(miss > 0.75*steepness)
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
