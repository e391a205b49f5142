package deep

import (
	"math"
	"slices"

	"cardioid/internal/deep/layout"
)

// keep adds the series to the jumps, once for each step.
func (b *builder) keep() {
	if b.keptAt == b.n {
		return
	}
	b.catchUp()
	b.keptAt, b.bends = b.n, 0
	b.radiiT, b.radiiC = append(b.radiiT, b.logRadiusU()), append(b.radiiC, b.logRadiusV())
	j := b.newJump()
	j.Length, j.ExponentZ, j.ExponentT, j.ExponentC = b.n, int32(b.z.e), None, None
	j.set(0, 0, b.z.m)
	if b.hiding != nil {
		defer b.hiding.keep(j.Jump, b.spec, b.variables)
	}

	// The units become the powers of two just above the radii, so that no term is large.
	du, dv := -exponent(b.radiusU)-1, -exponent(b.radiusV)-1
	if b.variables == startOnly {
		j.ScaleC, j.ExponentC, j.Flat = int32(b.scaleU-du), int32(b.factor.e-b.scaleU), 4*None
		b.closest = min(b.closest, max(float64(b.z.e), float64(j.ExponentC)+b.spec.Pixel))
		for k := 1; k <= Order; k++ {
			j.set(0, k, b.term(k, 0, du-k*du))
		}
		return
	}
	b.closest = min(b.closest, float64(b.z.e))
	rate := b.factor.mul(wide{m: b.series[linear][inV]})
	j.ScaleT, j.ScaleC = int32(b.scaleU-du), int32(b.scaleV-dv)
	j.ExponentT, j.ExponentC = int32(b.factor.e-b.scaleU), int32(max(rate.e-b.scaleV, None))

	// largest holds the norm of the largest term that is of each degree in v, beside its linear one.
	var largest [Order + 1]float64
	for k := 1; k <= Order; k++ {
		j.set(k, 0, b.term(k, 0, du-k*du))
		a := b.term(0, k, b.factor.e-rate.e+dv-k*dv)
		j.set(0, k, a)
		largest[k-1] = norm(a)
	}
	for k := 1; k < Order && b.algebra.mixed > 0; k++ {
		for i := 1; i+k <= Order; i++ {
			a := b.term(i, k, du-i*du-k*dv)
			j.set(i, k, a)
			if size := norm(a); size > largest[k] {
				largest[k] = size
			}
		}
	}
	j.Flat = -None
	for degree := 1; degree < Order; degree++ {
		const float32Size = -2 * 24
		if size := largest[degree]; size > 0x1p-1000 {
			j.Flat = min(j.Flat, int32(math.Floor(float64(float32Size-exponent(size))/float64(degree)))+2*j.ScaleC)
		}
	}
}

// term returns 2^e times the coefficient of uⁱ·vᵏ, in units of the factor's power of two.
func (b *builder) term(i, k, e int) complex128 {
	return scale(b.factor.m*b.series[layout.Slot(i, k)][inU], two(e))
}

// A draft is a jump being filled in.
type draft struct{ *Jump[float64] }

func (j draft) set(i, k int, a complex128) { j.Terms[TermIndex(i, k)] = [2]float64{real(a), imag(a)} }

// newJump adds an empty jump. Jumps are large, so the list grows by a guess at how many the rest of the way will need.
func (b *builder) newJump() draft {
	const fewest, mostGrowth = 56, 8
	if count := len(b.jumps); count == cap(b.jumps) {
		guess := float64(count) * (1/max(b.share(), 1.0/mostGrowth) - 1)
		b.jumps = slices.Grow(b.jumps, max(int(guess)+count/8, fewest-count, fewest/4))
	}
	b.jumps = b.jumps[:len(b.jumps)+1]
	return draft{&b.jumps[len(b.jumps)-1]}
}
