package deep

import (
	"context"
	"fmt"

	"cardioid/internal/orbit"
)

// allLeft is log₂ of the part of a pixel around the reference that may still follow it when it ends.
const allLeft = -8

// A trail is one orbit, recorded for as long as any sample follows it.
type trail struct {
	spec Spec
	// finest is log₂ of the smallest offset, in what the orbit varies, that has to leave it.
	finest float64

	steps, powers []Step[float64]
	// A long trail that may be refused is first run to its end without being kept. fits is set once it has been.
	forgotten int64
	fits      bool
	// closest is log₂ of the smallest |z| that a sample can have along the trail.
	closest float64
	// cycleSize is log₂ of the smallest |z| in the cycle that the orbit fell into, or None.
	cycleSize float64

	// derivative is as long as dz/dz₁ (dz/dz₀ for the centre of a Julia set), and sensitivity the Jacobian in what varies.
	derivative  wide
	sensitivity wideMatrix
	contraction contraction
}

func (t *trail) record(ctx context.Context, spec orbit.Spec, table *Skips) error {
	reference := newReference(spec)
	defer func() {
		reference.close()
		table.Steps, table.Reference = max(table.Steps, t.length()), table.Reference+reference.spent
	}()
	t.derivative, t.sensitivity, t.cycleSize = wide{m: 1}, identity, None
	first, skip := orbit.ValueOf(spec.C), 1
	if spec.Varies == orbit.Start {
		first, skip = orbit.ValueOf(spec.Start), 0
	}
	t.steps = append(t.steps, stepOf(first))
	last := min(t.spec.lastStep(t.spec.effort(patience)), MaxReference)
	for done := t.ended(first, spec.Varies); !done; skip = 0 {
		chunk, err := reference.next(ctx)
		if err != nil {
			return err
		}
		if !t.fits && t.spec.Limit > MaxReference-Overrun && t.length() > MaxReference/32 {
			t.forgotten += int64(len(t.steps) - 1)
			t.steps, t.powers = append(t.steps[:0], t.steps[len(t.steps)-1]), t.powers[:0]
		}
		t.steps = withRoom(t.steps, len(chunk.values), last)
		if reference.withPowers {
			t.powers = withRoom(t.powers, len(chunk.values), last)
		}
		for i := skip; i < len(chunk.values) && !done; i++ {
			var power Step[float64]
			if chunk.powers != nil {
				power = stepOf(chunk.powers[i])
				t.powers = append(t.powers, power)
			}
			t.advance(power, spec.Varies)
			t.steps = append(t.steps, stepOf(chunk.values[i]))
			if done = t.ended(chunk.values[i], spec.Varies); !done && t.length() > last {
				done, table.Limit = true, min(table.Limit, last-Overrun)
				table.Ceiling = MaxReference - Overrun
			}
		}
		if t.spec.Progress != nil {
			t.spec.Progress(t.length(), min(max(-float64(t.sensitivity.e)/t.finest, 0), 1))
		}
	}
	if t.spec.Limit > table.Limit {
		return fmt.Errorf("this view needs a reference orbit of more than %d steps, the most for a folded formula; "+
			"lower the iteration limit to %d", MaxReference, table.Limit)
	}
	if t.forgotten > 0 {
		*t = trail{spec: t.spec, finest: t.finest, fits: true}
		return t.record(ctx, spec, table)
	}
	if reference.withPowers {
		t.powers = append(t.powers, Step[float64]{})[:len(t.steps)]
	}
	return nil
}

func (t *trail) length() int64 { return t.forgotten + int64(len(t.steps)) }

// withRoom makes room for more steps of a trail that ends at the latest after the last. Append would leave several
// times a long trail's memory behind.
func withRoom(steps []Step[float64], more int, last int64) []Step[float64] {
	const growth = 4
	wanted, room := len(steps)+more+1, int(last)+1
	if min(wanted, room) <= cap(steps) {
		return steps
	}
	for room/growth >= wanted {
		room /= growth
	}
	return append(make([]Step[float64], 0, room), steps...)
}

// advance carries the derivatives through the step from the last point.
func (t *trail) advance(power Step[float64], varies orbit.Variable) {
	var jacobian wideMatrix
	jacobian.setJacobian(&t.steps[len(t.steps)-1], &power, &t.spec)
	t.derivative = t.derivative.mul(wide{jacobian.x, jacobian.e})
	t.sensitivity.follow(&jacobian)
	if varies == orbit.Parameter {
		t.sensitivity.add(&identity)
	}
	t.sensitivity = t.sensitivity.normal()
}

// ended reports whether the orbit may end at its last point, z.
func (t *trail) ended(z orbit.Value, varies orbit.Variable) bool {
	size, spread := float64(t.steps[len(t.steps)-1].exponent()), float64(t.sensitivity.e)+t.finest
	t.closest = min(t.closest, max(size, spread))
	if size >= 3 && escaped(z) || spread > size {
		return true
	}
	if varies == orbit.Start {
		if !t.contraction.settles(float64(t.derivative.e), size, t.spec.Power) {
			return false
		}
	} else if t.derivative.e >= settled {
		return false
	}
	t.endAtClosestPass()
	return true
}

// endAtClosestPass cuts a cycle where it is nearest 0, since a sample that still follows loses nothing by rebasing there.
func (t *trail) endAtClosestPass() {
	end := len(t.steps) - 1
	t.cycleSize = wideStep(t.steps[end]).log2()
	for m := end - 1; m >= (len(t.steps)-1)/3; m-- {
		const distinctly = 0.01
		if size := wideStep(t.steps[m]).log2(); size < t.cycleSize-distinctly {
			end, t.cycleSize = m, size
		}
	}
	t.steps = t.steps[:end+1]
}
