package deep

import (
	"context"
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
