package plan

import (
	"context"
	"image"
	"math"
	"slices"

	"cardioid/internal/device"
)

// nudge is the shift, in pixels, that shows how steep the picture is at a sample.
const nudge = 1.0 / 20

// A sampling holds what a trial's float64 program gives at some positions. Each part is found when first needed.
type sampling struct {
	positions [][2]float32
	counts    []float64
	// changes holds how far a nudge along each axis moves a count, or NaN.
	changes [][2]float64
	// dropped counts the rough samples that escaped and were left out.
	dropped int
}

// steepness takes a change that was not measured for none.
func (s *sampling) steepness(i int) float64 {
	if steepness := math.Hypot(s.changes[i][0], s.changes[i][1]); !math.IsNaN(steepness) {
		return steepness
	}
	return 0
}

func (t *trial) counts(ctx context.Context, program device.Program, positions [][2]float32) ([]float64, error) {
	if len(positions) == 0 {
		return nil, nil
	}
	program.Channels = 0
	return device.Counts(ctx, t.plan.request.Host, t.plan.frame(program, t.scene, t.size), positions)
}

// draw finds the counts of a sampling.
func (t *trial) draw(ctx context.Context, s *sampling) (err error) {
	if s.counts == nil {
		s.counts, err = t.counts(ctx, t.sure, s.positions)
		s.changes = slices.Repeat([][2]float64{{math.NaN(), math.NaN()}}, len(s.positions))
	}
	return err
}

// measure finds the changes that are needed, by sample and axis.
func (t *trial) measure(ctx context.Context, s *sampling, needs func(i, axis int) bool) error {
	var chosen [][2]int
	var positions [][2]float32
	for i := range s.positions {
		for axis, change := range s.changes[i] {
			if at := s.positions[i]; math.IsNaN(change) && needs(i, axis) {
				at[axis] += nudge
				chosen, positions = append(chosen, [2]int{i, axis}), append(positions, at)
			}
		}
	}
	nudged, err := t.counts(ctx, t.sure, positions)
	for k, count := range nudged {
		i, axis := chosen[k][0], chosen[k][1]
		s.changes[i][axis] = t.apart(s.counts[i], count)
	}
	return err
}

// dropRough leaves out the samples that cannot be smooth: those that reach the limit, or that one nudge shows to be rough.
func (t *trial) dropRough(ctx context.Context, s *sampling) error {
	if err := t.draw(ctx, s); err != nil {
		return err
	}
	err := t.measure(ctx, s, func(i, axis int) bool { return axis == 0 && s.counts[i] < device.Undecided })
	var kept sampling
	for i, want := range s.counts {
		if s.changes[i][0] >= rough {
			kept.dropped++
		} else if want != device.Undecided {
			kept.positions, kept.counts = append(kept.positions, s.positions[i]), append(kept.counts, want)
			kept.changes = append(kept.changes, s.changes[i])
		}
	}
	*s = kept
	return err
}

func (t *trial) apart(a, b float64) float64 {
	limit := float64(t.scene.Iterations)
	return math.Abs(min(a, limit) - min(b, limit))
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
