package plan

import (
	"context"
	"image"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

const (
	// plainFloor is log₂ of the finest pixel that float64 draws without tables, and pairFloor that for pairs.
	plainFloor, pairFloor = -40, -32
	// A pixel's leaps take about as long as so many plain steps in float64: by jumps in float32, by those with
	// CarefulNear, and by jumps in float64 or perturbation.
	leanSteps, carefulSteps, heavySteps = 400, 5000, 30_000
)

func leapSteps(program device.Program) int64 {
	switch {
	case program.Near == 0:
		return 0
	case program.Skips != nil || program.Number != device.Float32:
		return heavySteps
	case program.Power > 2:
		// Its plain steps are dearer, and its jumps are not.
		return 0
	case program.Near > program.Jumps.Near:
		return carefulSteps
	}
	return leanSteps
}

// foldsPlainly reports whether plain steps in a wide type, which draws pixels down to a floor, are right and faster than
// leaps in it whatever the counts. Skips save little at a depth that those reach, and a perturbed step costs several
// plain ones.
func foldsPlainly(s scene.Scene, pixel, floor float64) bool {
	return s.Formula.Folds != 0 && s.Julia == nil && pixel >= floor
}

// alwaysPlain reports whether such steps in float64 are faster than leaps in float32 too.
func (p *Plan) alwaysPlain(s scene.Scene, pixel float64) bool {
	return foldsPlainly(s, pixel, plainFloor) && !p.request.SlowFloat64
}

// plainWins reports whether plain steps in float64 are right, and done sooner than leaps that are worth some steps.
func (t *trial) plainWins(ctx context.Context, plain device.Program, steps int64) (bool, error) {
	if plain.Folds == 0 {
		if few, err := t.plan.takesFewer(ctx, plain, t.scene, t.size, steps); !few {
			return false, err
		}
	}
	// Rounding c moves a pixel of the set of all seeds by just that rounding. Down to directFloor, the trial itself
	// takes plain steps for the truth.
	if !plain.Julia || t.sure == plain {
		return true, nil
	}
	if forgives, err := t.plan.forgivesRounding(ctx, plain); !forgives {
		return false, err
	}
	return t.passes(ctx, plain, false)
}

// takesFewer reports whether a plain program draws a view in fewer than some steps a pixel.
func (p *Plan) takesFewer(ctx context.Context, plain device.Program, s scene.Scene, size image.Point, steps int64) (bool, error) {
	const samples = 32
	plain.Channels = 0
	frame, open, sum := p.frame(plain, s, size), spreadOver(size, 0, samples), 0.0
	// A first, short round tells which samples are found to be inside at little cost.
	for _, limit := range []int64{steps / 8, 4 * steps} {
		frame.Limit = min(limit, s.Iterations)
		counts, err := device.Counts(ctx, p.request.Host, frame, open)
		if err != nil {
			return false, err
		}
		tried := open
		open = nil
		for i, c := range counts {
			if c == device.Undecided {
				open = append(open, tried[i])
			} else {
				sum += min(c, float64(frame.Limit))
			}
		}
		if len(open) == 0 {
			break
		}
	}
	// Where hardly anything ends under the limit, jumps may reach that at once.
	return sum+float64(int64(len(open))*frame.Limit) < float64(samples*steps) && len(open) <= samples*7/8, nil
}

// forgivesRounding reports whether a Julia set is flat round its seed, on a scale well above float64's rounding. All
// that passes close to 0 lands there, in patches too small for a trial to meet.
func (p *Plan) forgivesRounding(ctx context.Context, plain device.Program) (bool, error) {
	const scale, limit = -44, 50_000
	plain.Origin, plain.Channels = plain.Seed, 0
	frame := device.Frame{Program: &plain, Lens: device.Lens{Matrix: mgl64.Ident2(), Exponent: scale}, Limit: limit}
	counts, err := device.Counts(ctx, p.request.Host, frame, [][2]float32{{0, 0}, {1, 0}, {0, 1}, {-1, -1}})
	if err != nil {
		return false, err
	}
	low, high := slices.Min(counts), slices.Max(counts)
	return low > device.Undecided || (high < device.Undecided && high-low < rough), nil
}
