package deep

import (
	"context"
	"math"
	"slices"
	"sort"
	"sync"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

// A Jump takes a small z to its value Length steps later. With t = z^p, δ the sample's offset from the reference,
// u = t/2^ScaleT and v = δ/2^ScaleC, that value is
//
//	2^ExponentZ·Z + 2^ExponentT·t·Σ aᵢⱼ·uⁱ⁻¹·vʲ + 2^ExponentC·δ·Σ a₀ⱼ·vʲ⁻¹
//
// The kernels use the same layout.
type Jump[T any] struct {
	Length                          int64
	ScaleT, ScaleC                  int32
	ExponentZ, ExponentT, ExponentC int32
	// Flat is the Size of δ below which a₀₁ is the only term in v that float32 can see.
	Flat int32
	// Terms holds Z and the aᵢⱼ, each as a real and an imaginary part, at their TermIndex.
	Terms [JumpTerms][2]T
}

// JumpTerms includes one of padding.
const JumpTerms = (Order+1)*(Order+2)/2 + 1

// TermIndex returns the place of aᵢⱼ in Jump.Terms, where Z counts as a₀₀. The terms that every jump needs come first:
// Z, a₀₁, then a₁₀ to a₈₀. The rest follow in order of i, then j.
func TermIndex(i, j int) int {
	switch {
	case i == 0 && j < 2:
		return j
	case j == 0:
		return 1 + i
	}
	return Order + i*(2*Order+1-i)/2 + j
}

// TopSize is the Size that the first entry of ByT and ByC stands for, with all above it.
// The Size of a number x is ⌊log₂|x|²⌋.
const TopSize = 4

// Jumps is a table of polynomials, each worth many steps of z^p + c.
//
// A sample opens with the jump that ByC gives for its δ, at t = 0. At each close pass it takes the jump that ByT
// gives, but none later in List than its opening one. In a Julia set there is no such bound, and v is then 0.
type Jumps struct {
	Summary
	List []Jump[float64]
	// Entry k is the longest jump that holds for Size TopSize − k. The last entry stands for all smaller ones too.
	ByT, ByC []int32
	// Watchful, if the spec asked for periods, stands in for ByT while one is measured. Its jumps hide no point that is
	// nearer to 0 than their start.
	Watchful []int32
	// Backsteps, if the spec asked for textures, holds those of each jump, latest first. A jump hides Length − 1
	// points, or Length if it opens a Julia set.
	Backsteps [][TextureMemory]Backstep
	// Narrow returns List rounded to float32.
	Narrow func() []Jump[float32]

	// openings holds, for each jump that ByC names, log₂ of its radius in δ and of its derivative in δ over |Z|.
	openings []opening
}

type opening struct{ radius, gain float64 }

// NewJumps builds the jumps for a formula without folds.
func NewJumps(ctx context.Context, spec Spec) (*Jumps, error) {
	table := &Jumps{}
	table.Limit, table.Ceiling = scene.MaxIterations, scene.MaxIterations
	table.Narrow = sync.OnceValue(func() []Jump[float32] {
		return ConvertJumps(table.List, func(x float64) float32 { return float32(x) })
	})
	if spec.Julia != nil {
		return table, table.buildJulia(ctx, spec)
	}
	b := newBuilder(spec, bothVariables)
	err := b.follow(ctx, spec.centerOrbit(), func() bool { return b.logRadiusV() < spec.Pixel+centerPixels })
	table.addOpenings(b, b.radiiC)
	table.addPasses(b, 0)
	return table, err
}

// Shallow is log₂ of the finest pixel that is large beside the rounding of float32: some hundred times it.
const Shallow = -16

// centerPixels is log₂ of the radius, in pixels, that shares the longest jump. Longer jumps would serve few pixels,
// and those would land no further apart than the pixels at the picture's edge do.
const centerPixels = 4

func (t *Jumps) buildJulia(ctx context.Context, spec Spec) error {
	center := newBuilder(spec, startOnly)
	done := func() bool { return spec.Pixel >= Shallow || center.logRadiusU() < spec.Pixel+centerPixels }
	if err := center.follow(ctx, spec.centerOrbit(), done); err != nil {
		return err
	}
	t.addOpenings(center, center.radiiT)

	// A pass needs a jump of its own down to far below the closest landing, which is known only afterwards.
	const rarePass = -16
	closest := center.closest
	for finest := (closest + 2*rarePass) * float64(spec.Power); ; finest *= 2 {
		critical := newBuilder(spec, criticalOnly)
		needed := func() float64 { return (min(closest, critical.closest) + rarePass) * float64(spec.Power) }
		done := func() bool {
			// An orbit that neither draws away from its neighbours nor settles has no more jumps to give.
			const neutral, patch = 512, 8
			covered := critical.logRadiusU() < (closest+patch)*float64(spec.Power)
			stalled := critical.bends >= neutral && (covered || spec.Pixel >= Shallow && critical.bends >= 16*neutral)
			return stalled || critical.logRadiusU() < max(needed(), finest)
		}
		if err := critical.follow(ctx, spec.criticalOrbit(finest), done); err != nil {
			return err
		}
		// An orbit that comes back to 0 exactly would seem closer at each precision.
		if critical.settled() || critical.logRadiusU() >= finest || needed() >= finest {
			t.addPasses(critical, len(t.List))
			t.List = append(t.List, critical.jumps...)
			t.absorb(critical)
			return nil
		}
		t.Reference += critical.spent
	}
}

func (t *Jumps) absorb(b *builder) {
	t.Steps, t.Reference = max(t.Steps, b.n), t.Reference+b.spent
	if b.hiding != nil {
		t.Backsteps = append(t.Backsteps, b.hiding.backsteps...)
	}
	if b.cut {
		t.Limit = min(t.Limit, b.n-Overrun)
		stepsEach := max(b.n/max(b.effort, 1), 1)
		t.Ceiling = max(t.Limit, int64(min(float64(stepsEach)*float64(b.spec.effort(mostEffort)), scene.MaxIterations)))
	}
}

func (t *Jumps) addOpenings(b *builder, radii []float64) {
	t.List, t.ByC = b.jumps, bySize(radii, 0)
	t.openings = make([]opening, len(b.jumps))
	for i := range b.jumps {
		j := &b.jumps[i]
		t.openings[i] = opening{radii[i], float64(j.ExponentC - j.ExponentZ)}
	}
	t.absorb(b)
}

func (t *Jumps) addPasses(b *builder, first int) {
	t.ByT = bySize(b.radiiT, first)
	if b.spec.Periods {
		t.Watchful = b.hiding.watchful(b.radiiT, first)
	}
	// A jump costs about as much as this many plain steps.
	const worthwhile = 32
	if len(b.jumps) < 2 {
		return
	}
	near := min(b.radiiT[1], lossyPass)
	if i := sort.Search(len(b.jumps), func(i int) bool { return b.jumps[i].Length >= worthwhile }); i < len(b.jumps) {
		near = max(near, b.radiiT[i]-0.5)
	}
	careful := max(near, min(b.radiiT[1]-0.5, carefulPass))
	t.Near, t.CarefulNear = math.Exp2(near/float64(b.spec.Power)), math.Exp2(careful/float64(b.spec.Power))
}

// bySize indexes jumps, of which the first is always valid, by log₂ of their falling radii.
func bySize(radii []float64, first int) []int32 {
	index := []int32{int32(first)}
	for last := 0; last+1 < len(radii); {
		size := float64(TopSize - len(index))
		for last+1 < len(radii) && size+1 <= 2*radii[last+1] {
			last++
		}
		index = append(index, int32(first+last))
	}
	return index
}

// Strict returns the table for number types wider than float32. It uses each jump only within a quarter of its radii,
// where the terms left out are 2¹⁶ times smaller; else they would add up in slow passages as float32's rounding does.
func (t *Jumps) Strict() *Jumps {
	const sizes = 4
	shifted := func(index []int32) []int32 { return append(slices.Repeat(index[:1], sizes), index...) }
	strict := *t
	strict.ByT, strict.ByC = shifted(t.ByT), shifted(t.ByC)
	if t.Watchful != nil {
		strict.Watchful = shifted(t.Watchful)
	}
	return &strict
}

// Bits estimates the precision that samples need which lie 2^radius from the reference and 2^pixel apart. They land
// from their opening jump at some small part of the reference's size, and where that is small, rounding errors add up
// over about as many steps as it is small.
func (t *Jumps) Bits(radius, pixel float64) float64 {
	o := t.openings[t.ByC[min(max(TopSize-int(math.Floor(2*radius)), 0), len(t.ByC)-1)]]
	return -(o.gain + pixel) - min(o.gain+o.radius, 0)
}

// ConvertJumps returns jumps in another number type.
func ConvertJumps[T any](jumps []Jump[float64], convert func(float64) T) []Jump[T] {
	converted := make([]Jump[T], len(jumps))
	for i := range jumps {
		from, to := &jumps[i], &converted[i]
		to.Length, to.ScaleT, to.ScaleC, to.Flat = from.Length, from.ScaleT, from.ScaleC, from.Flat
		to.ExponentZ, to.ExponentT, to.ExponentC = from.ExponentZ, from.ExponentT, from.ExponentC
		for k, a := range from.Terms {
			to.Terms[k] = [2]T{convert(a[0]), convert(a[1])}
		}
	}
	return converted
}

// start returns the first value of the orbit that a builder follows.
func start(spec orbit.Spec) wide {
	if spec.Varies == orbit.Start {
		return wideOf(orbit.ValueOf(spec.Start))
	}
	return wideOf(orbit.ValueOf(spec.C))
}
