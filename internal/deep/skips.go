package deep

import (
	"context"
	"fmt"
	"math"
	"sync"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

// A Step is a point X·2^ExponentX + i·Y·2^ExponentY of a reference orbit. Each mantissa is 0, or from 1 up to 2 in size.
// The parts have an exponent each, because a fold looks at one of them alone.
type Step[T any] struct {
	X, Y                 T
	ExponentX, ExponentY int32
}

// Skips is a reference orbit, with a table of linear short cuts along it. A sample follows the reference by its offset
// from it (K. I. Martin's perturbation), and starts again from the orbit of 0 at each close pass (Zhuoran's rebasing).
type Skips struct {
	Summary
	SkipTables[float64]
	// Narrow returns the tables rounded to float32.
	Narrow func() SkipTables[float32]
	// Steps[0] to Steps[CriticalEnd] are z₁ onwards of the orbit of 0. In a Julia set z₀ onwards of the centre's follow.
	CriticalEnd int32
	// Textures holds the stripe and trap averages of the reference on arriving at each step, if the spec asked for them.
	Textures [][2]float32

	power int
}

// SkipTables holds the parts of Skips that depend on the number type. The kernels use the same layouts.
type SkipTables[T any] struct {
	Orbit []Step[T]
	// Powers holds, for formulas that fold after the power, fold(z)^p for each step's z.
	Powers []Step[T]
	// Tree holds the skip of SkipLength·2^level steps from step m, which that length divides, at SkipIndex(m, level).
	Tree []Skip[T]
}

// MaxReference is the most steps that Skips holds of an orbit.
const MaxReference = 1 << 23

// NewSkips builds the reference for any formula.
func NewSkips(ctx context.Context, spec Spec) (*Skips, error) {
	table := &Skips{power: spec.Power}
	table.Limit, table.Ceiling = scene.MaxIterations, scene.MaxIterations
	table.Near, table.CarefulNear = math.Exp2((lossyPass+carefulPass)/2/float64(spec.Power)), math.Exp2(carefulPass/float64(spec.Power))
	table.Narrow = sync.OnceValue(func() SkipTables[float32] {
		return ConvertSkips(table.SkipTables, func(x float64) float32 { return float32(x) })
	})
	critical := spec.centerOrbit()
	var center *trail
	if spec.Julia != nil {
		center = &trail{spec: spec, finest: spec.Pixel + allLeft}
		if err := center.record(ctx, spec.centerOrbit(), table); err != nil {
			return nil, err
		}
		const rarePass = -32
		critical = spec.criticalOrbit((center.closest + rarePass) * float64(spec.Power))
	}
	main := &trail{spec: spec, finest: spec.Pixel + allLeft}
	if center != nil {
		main.finest = float64(critical.Resolution) - allLeft
	}
	if err := main.record(ctx, critical, table); err != nil {
		return nil, err
	}
	table.Orbit, table.Powers, table.CriticalEnd = main.steps, main.powers, int32(len(main.steps)-1)
	if center != nil {
		table.Orbit, table.Powers = append(table.Orbit, center.steps...), append(table.Powers, center.powers...)
	}
	if spec.Textures {
		table.Textures = textures(table.Orbit)
	}
	return table, table.buildTree(ctx, spec, main.cycleSize)
}

// allLeft is log₂ of the part of a pixel around the reference that may still follow it when it ends.
const allLeft = -8

// A trail is one orbit, recorded for as long as any sample follows it.
type trail struct {
	spec Spec
	// finest is log₂ of the smallest offset, in what the orbit varies, that has to leave it.
	finest float64

	steps, powers []Step[float64]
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
		table.Steps, table.Reference = max(table.Steps, int64(len(t.steps))), table.Reference+reference.spent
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
			if done = t.ended(chunk.values[i], spec.Varies); !done && int64(len(t.steps)) > last {
				done, table.Limit = true, min(table.Limit, last-Overrun)
				table.Ceiling = MaxReference - Overrun
			}
		}
		if t.spec.Progress != nil {
			t.spec.Progress(int64(len(t.steps)), min(max(-float64(t.sensitivity.e)/t.finest, 0), 1))
		}
	}
	if reference.withPowers {
		t.powers = append(t.powers, Step[float64]{})[:len(t.steps)]
	}
	if t.spec.Limit > table.Limit {
		return fmt.Errorf("this view needs a reference orbit of more than %d steps, the most for a folded formula; "+
			"lower the iteration limit to %d", MaxReference, table.Limit)
	}
	return nil
}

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

func stepOf(v orbit.Value) Step[float64] {
	part := func(x float64, e int32) (float64, int32) {
		if x == 0 {
			return 0, None
		}
		own := exponent(math.Abs(x))
		return x * two(-own), e + int32(own)
	}
	x, ex := part(v.X, v.ExponentX)
	y, ey := part(v.Y, v.ExponentY)
	return Step[float64]{x, y, ex, ey}
}

func (s Step[T]) exponent() int { return int(max(s.ExponentX, s.ExponentY)) }

func wideStep(s Step[float64]) wide {
	e := s.exponent()
	return wide{complex(s.X*two(int(s.ExponentX)-e), s.Y*two(int(s.ExponentY)-e)), e}
}

// ConvertSkips returns tables in another number type.
func ConvertSkips[T any](from SkipTables[float64], convert func(float64) T) SkipTables[T] {
	steps := func(from []Step[float64]) []Step[T] {
		to := make([]Step[T], len(from))
		for i, s := range from {
			to[i] = Step[T]{convert(s.X), convert(s.Y), s.ExponentX, s.ExponentY}
		}
		return to
	}
	to := SkipTables[T]{steps(from.Orbit), steps(from.Powers), make([]Skip[T], len(from.Tree))}
	for i, s := range from.Tree {
		to.Tree[i] = Skip[T]{SizeZ: s.SizeZ, SizeC: s.SizeC, ExponentZ: s.ExponentZ, ExponentC: s.ExponentC}
		for k := range s.A {
			to.Tree[i].A[k], to.Tree[i].B[k] = convert(s.A[k]), convert(s.B[k])
		}
	}
	return to
}
