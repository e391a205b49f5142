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
func (r run) then(s *run) run {
	if s.strainZ.e >= never.e {
		r.strainZ = never
	}
	r.strainZ = larger(r.strainZ, root(r.a.similarityNorm()).mul(s.strainZ))
	r.strainC = larger(r.strainC, root(r.b.bound()).mul(s.strainZ).add(s.strainC))
	r.a.follow(&s.a)
	r.b.follow(&s.a)
	r.b.add(&s.b)
	r.a, r.b = r.a.normal(), r.b.normal()
	return r
}

// root returns the square root of a real number that is not negative.
func root(w wide) wide { return wide{complex(math.Sqrt(real(w.m)*two(w.e&1)), 0), w.e >> 1}.normal() }

// larger compares positive real numbers in normal form.
func larger(a, b wide) wide {
	if a.e > b.e || a.e == b.e && real(a.m) > real(b.m) {
		return a
	}
	return b
}

func (r *run) skip() Skip[float64] {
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
	return Skip[float64]{size(r.strainZ), size(r.strainC), int32(r.a.e), int32(r.b.e), r.a.entries(), r.b.entries()}
}

// leaf returns the run of SkipLength steps from m. So few cannot overflow, so it is made normal only at the end.
func (t *Skips) leaf(first int, spec *Spec, cycleSize float64) run {
	r := run{a: identity, b: wideMatrix{e: None}}
	squareZ, squareC, closed := wide{e: None}, wide{e: None}, false
	var jacobian wideMatrix
	for m, power := first, new(Step[float64]); m < first+SkipLength; m++ {
		if t.Powers != nil {
			power = &t.Powers[m]
		}
		jacobian.setJacobian(&t.Orbit[m], power, spec)
		room := t.room(m, power, jacobian.e+max(largestExponent(jacobian.x), largestExponent(jacobian.y)), spec, cycleSize)
		strain := func(square wide) wide { return wide{square.m, square.e - 2*room}.normal() }
		squareZ, closed = larger(squareZ, strain(r.a.similarityNorm())), closed || room <= None
		r.a.follow(&jacobian)
		if spec.Julia == nil {
			squareC = larger(squareC, strain(r.b.bound()))
			r.b.follow(&jacobian)
			r.b.add(&identity)
		}
	}
	r.a, r.b, r.strainZ, r.strainC = r.a.normal(), r.b.normal(), root(squareZ), wide{e: None}
	if spec.Julia == nil {
		r.strainC = root(squareC)
	}
	if closed {
		r.strainZ = never
	}
	return r
}

// room returns log₂ of the largest offset for which the step from m is linear, given that of the step's derivative.
// It is None or less if the step must not be skipped.
func (t *Skips) room(m int, power *Step[float64], derivative int, spec *Spec, cycleSize float64) int {
	// Textures fade as an orbit escapes, and a period is counted between the passes nearest 0.
	const sameSize = 0.05
	z := &t.Orbit[m]
	size := z.exponent()
	watched := spec.Periods && float64(size) < cycleSize+1 && wideStep(*z).log2() < cycleSize+sameSize
	if m == int(t.CriticalEnd) || m == len(t.Orbit)-1 || watched || size > 0 && wideStep(*z).log2() > fadeFrom {
		return None
	}

	// The offset must be small beside z, and must not cross a fold.
	// In a slow passage the errors of thousands of steps add up, and would show in the counts of a small picture.
	const margin, loosest = -3, -19
	room := size + min(int(spec.Tolerance), loosest) + margin
	within := func(fold scene.Folds, distance int) {
		if spec.Folds&fold != 0 {
			room = min(room, distance)
		}
	}
	within(scene.AbsRe, int(z.ExponentX))
	within(scene.AbsIm, int(z.ExponentY))
	within(scene.AbsReAfter, int(power.ExponentX)-derivative-2)
	within(scene.AbsImAfter, int(power.ExponentY)-derivative-2)
	return max(room, None)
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
		r := t.leaf(m, &spec, cycleSize)
		t.Tree[SkipIndex(m, 0)] = r.skip()
		for level := 1; (leaf+1)%(1<<level) == 0; level++ {
			r, waiting = waiting[len(waiting)-1].then(&r), waiting[:len(waiting)-1]
			t.Tree[SkipIndex(m+SkipLength-SkipLength<<level, level)] = r.skip()
		}
		waiting = append(waiting, r)
		if leaf%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
