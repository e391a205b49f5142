package plan

import (
	"context"
	"image"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

const (
	// A quick trial settles the clear cases, and one ten times as large the rest. A larger picture affords more.
	leastSamples, mostSamples, pixelsPerSample = 64, 1024, 1 << 17
	// leastPixels is the smallest picture that can save more in float32 than a trial costs.
	leastPixels = 64 * leastSamples
	// A quick trial with fewer smooth samples than fewSmooth says little about the smooth pixels.
	fewSmooth = 8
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
	sure         device.Program
	quick, large *sampling
}

// passes reports whether a program draws the view rightly. A doubt is a no, unless thorough is set.
func (t *trial) passes(ctx context.Context, program device.Program, thorough bool) (bool, error) {
	pixels := t.size.X * t.size.Y
	if pixels < leastPixels {
		return false, nil
	}
	samples := min(max(pixels/pixelsPerSample, leastSamples), mostSamples)
	if t.quick == nil {
		t.quick = &sampling{positions: spreadOver(t.size, 0, samples)}
	}
	v, err := t.judge(ctx, program, t.quick, false)
	// Rounding that leads a rough sample astray may misplace some smooth pixels too, which so few samples would miss.
	doubt, unsure := v.suspect > v.smooth/200, v.smooth < fewSmooth || v.astray > 0
	switch {
	case err != nil || v.astray > samples/4 || v.misplaced > samples/32:
		return false, err
	case !doubt && !unsure:
		return true, nil
	case doubt && !thorough:
		return false, nil
	case pixels < 4*leastPixels:
		return !doubt && v.astray == 0, nil
	}
	return t.passesLarge(ctx, program, v, thorough)
}

// passesLarge settles what the quick trial left open.
func (t *trial) passesLarge(ctx context.Context, program device.Program, quick verdict, thorough bool) (bool, error) {
	if samples := len(t.quick.positions); t.large == nil {
		t.large = &sampling{positions: spreadOver(t.size, samples, 10*samples)}
		// The quick trial has then seen enough of the rough samples, which are the slow ones.
		if quick.escaped-quick.smooth >= samples/2 {
			if err := t.dropRough(ctx, t.large); err != nil {
				return false, err
			}
		}
	}
	v, err := t.judge(ctx, program, t.large, true)
	// Nearly all of the view may be inside, with a sliver that no sample meets. Then only the jumps tell what it needs.
	if v.escaped < 4*fewSmooth && program.Jumps != nil {
		const float32Bits = 24
		if at := measure(t.scene.View, t.size, 0); program.Jumps.Bits(at.radius, at.pixel) > float32Bits {
			return false, err
		}
	}
	if v.astray > max(v.escaped/3, 2) {
		return false, err
	}
	// A handful of smooth samples is too few to clear any but a careful program, and only if all are right.
	// Perturbation rounds at every step, so it needs more than a very few.
	if v.smooth > 0 && v.smooth < 4*fewSmooth {
		return thorough && v.suspect == 0 && (program.Skips == nil || v.smooth >= fewSmooth), err
	}
	// Where many are suspect, one in 200 may be misplaced though none was seen; the fewer the samples, the more so.
	return v.misplaced <= v.smooth/400 && v.suspect <= v.smooth*min(v.smooth, 250)/1000, err
}

// A verdict counts the samples of a trial. Of those in smooth places, float32 moves the misplaced by nearly a nudge,
// and the suspect by over an eighth. It changes the astray, smooth or not, by far more than a nudge does.
type verdict struct{ escaped, smooth, suspect, misplaced, astray int }

// judge takes a sample on which the programs agree for a smooth one, unless it is strict.
func (t *trial) judge(ctx context.Context, program device.Program, s *sampling, strict bool) (verdict, error) {
	v := verdict{escaped: s.dropped}
	if err := t.draw(ctx, s); err != nil {
		return v, err
	}
	counts, err := t.counts(ctx, program, s.positions)
	if err != nil {
		return v, err
	}
	err = t.measure(ctx, s, func(i, _ int) bool {
		return strict && s.counts[i] < device.Undecided || t.apart(counts[i], s.counts[i]) > invisible
	})
	for i, got := range counts {
		want, steepness := s.counts[i], s.steepness(i)
		miss := t.apart(got, want) - invisible
		// Among chaotic orbits, which ones reach the limit is luck.
		if steepness < rough && want != device.Undecided && min(got, want) < device.Undecided {
			v.smooth++
			v.suspect += count(miss > steepness/8)
			v.misplaced += count(miss > 0.75*steepness)
		}
		v.escaped += count(min(got, want) < device.Undecided)
		v.astray += count(miss > 4*steepness)
	}
	return v, err
}

func count(counts bool) int {
	if counts {
		return 1
	}
	return 0
}
