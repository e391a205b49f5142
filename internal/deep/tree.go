package deep

import (
	"context"
	"math"

	"cardioid/internal/scene"
)

// A Skip replaces a run of perturbed steps by δz ← 2^ExponentZ·A·δz + 2^ExponentC·B·δc (bilinear approximation).
// It holds while the Sizes of δz and δc are below SizeZ and SizeC. The matrices are stored column by column.
type Skip[T any] struct {
	SizeZ, SizeC         int32
	ExponentZ, ExponentC int32
	A, B                 [4]T
}

// SkipLength is the length of the shortest skip. Shorter ones would save less than they cost to look up.
const SkipLength = 8

// SkipIndex returns the place of a skip in the tree, which is laid out in order: each between its two halves.
// Every place that a sample can ask for exists, and holds a skip that is never valid if the run is not whole.
func SkipIndex(m, level int) int { return 2*m/SkipLength + 1<<level - 1 }

// A run is a skip under construction. It holds while |δz|·2^strainZ + |δc|·2^strainC is below 1.
type run struct {
	a, b             wideMatrix
	strainZ, strainC wide
}

// never is the strain of a step that must not be skipped.
var never = wide{1, -None}

// then returns the run of r followed by s.
func (r run) then(s run) run {
	through := func(m wideMatrix, length float64) wide { return wide{complex(length, 0), m.e}.mul(s.strainZ) }
	if s.strainZ.e >= never.e {
		r.strainZ = never
	}
	return run{
		a: s.a.mul(r.a), b: s.a.mul(r.b).add(s.b),
		strainZ: larger(r.strainZ, through(r.a, r.a.similarityScale())),
		strainC: larger(r.strainC, through(r.b, r.b.bound()).add(s.strainC)),
	}
}

// larger compares positive real numbers in normal form.
func larger(a, b wide) wide {
	if a.e > b.e || a.e == b.e && real(a.m) > real(b.m) {
		return a
	}
	return b
}

func (r run) skip() Skip[float64] {
	// Each of the two terms gets half of the room.
	size := func(strain wide) int32 {
		switch {
		case strain.e <= None:
			return -2 * None
		case strain.e >= never.e:
			// Not even for an offset of 0.
			return math.MinInt32
		}
		return int32(-2*(strain.e+1) - exponent(norm(strain.m)) - 1)
	}
	return Skip[float64]{size(r.strainZ), size(r.strainC), int32(r.a.e), int32(r.b.e), r.a.m, r.b.m}
}

// single returns the run of the one step from m.
func (t *Skips) single(m int, spec Spec, cycleSize float64) run {
	z, power := t.Orbit[m], Step[float64]{}
	if t.Powers != nil {
		power = t.Powers[m]
	}
	r := run{a: stepJacobian(z, power, spec), b: identity, strainC: wide{e: None}}
	if spec.Julia != nil {
		r.b = wideMatrix{e: None}
	}

	// The offset must be small beside z, and must not cross a fold.
	const margin = -3
	size := z.exponent()
	room := size + int(spec.Tolerance) + margin
	within := func(fold scene.Folds, distance int) {
		if spec.Folds&fold != 0 {
			room = min(room, distance)
		}
	}
	within(scene.AbsRe, int(z.ExponentX))
	within(scene.AbsIm, int(z.ExponentY))
	within(scene.AbsReAfter, int(power.ExponentX)-r.a.e-2)
	within(scene.AbsImAfter, int(power.ExponentY)-r.a.e-2)
	r.strainZ = wide{1, min(-room, never.e)}

	// Textures fade as an orbit escapes, and a period is counted between the passes nearest 0.
	const sameSize = 0.05
	watched := spec.Periods && float64(size) < cycleSize+1 && wideStep(z).log2() < cycleSize+sameSize
	if m == int(t.CriticalEnd) || m == len(t.Orbit)-1 || watched || size > 0 && wideStep(z).log2() > fadeFrom {
		r.strainZ = never
	}
	return r
}

// buildTree merges steps pairwise, keeping one unfinished run for each level.
func (t *Skips) buildTree(ctx context.Context, spec Spec, cycleSize float64) error {
	leaves := len(t.Orbit) / SkipLength
	// A sample that climbs from the last whole run asks for one level beyond it.
	t.Tree = make([]Skip[float64], 2*leaves+1)
	for i := range t.Tree {
		t.Tree[i].SizeZ = math.MinInt32
	}
	var waiting []run
	for leaf := range leaves {
		m := leaf * SkipLength
		r := t.single(m, spec, cycleSize)
		for k := 1; k < SkipLength; k++ {
			r = r.then(t.single(m+k, spec, cycleSize))
		}
		t.Tree[SkipIndex(m, 0)] = r.skip()
		for level := 1; (leaf+1)%(1<<level) == 0; level++ {
			r, waiting = waiting[len(waiting)-1].then(r), waiting[:len(waiting)-1]
			t.Tree[SkipIndex(m+SkipLength-SkipLength<<level, level)] = r.skip()
		}
		waiting = append(waiting, r)
		if leaf%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
