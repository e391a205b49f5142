package orbit

import (
	"math"

	"github.com/klauspost/cpuid/v2"

	"cardioid/internal/orbit/layout"
	"cardioid/internal/scene"
)

var bestInstructions = presentInstructions()

func presentInstructions() instructions {
	switch {
	case !cpuid.CPU.Supports(cpuid.ADX, cpuid.BMI2, cpuid.AVX2, cpuid.FMA3):
		return portable
	case !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512IFMA, cpuid.AVX512VBMI):
		return adx
	}
	return ifma
}

const (
	// karatsubaLimbs is the size from which math/big forms a whole product sooner than MULX forms half.
	karatsubaLimbs = 1200
	// Below leastIFMALimbs, cutting limbs into digits would be too much of the work.
	// Above mostIFMALimbs a column's sum could overflow.
	leastIFMALimbs = 17
	mostIFMALimbs  = 3320
	digitBits      = 52
)

func (a *arithmetic) add(z, x, y number) {
	if a.set == portable {
		portableAdd(z, x, y)
		return
	}
	addLimbs(&z[0], &x[0], &y[0], len(z))
}

func (a *arithmetic) subtract(z, x, y number) {
	if a.set == portable {
		portableSubtract(z, x, y)
		return
	}
	subtractLimbs(&z[0], &x[0], &y[0], len(z))
}

// upperHalf sets z to the upper half of |a·b|, less a few units for each limb at most.
func (m *multiplier) upperHalf(z, a, b number) {
	switch n := len(z); {
	case m.set == ifma && n >= leastIFMALimbs && n <= mostIFMALimbs:
		m.upperHalfIFMA(z, a, b)
	case m.set >= adx && n < karatsubaLimbs:
		a, b = m.magnitudes(a, b)
		upperProductADX(&z[0], &a[0], &b[0], n)
	default:
		m.portableUpperHalf(z, a, b)
	}
}

func (m *multiplier) upperHalfIFMA(z, a, b number) {
	// Each of the four arrays starts on a cache line, after zeros that stay zeros.
	const zeros = 16
	digitsIn := func(limbs int) int { return (64*limbs + digitBits - 1) / digitBits }
	stride := (digitsIn(len(m.product)) + zeros + 2*padding) &^ 7
	if m.digits == nil {
		m.digits = make([]uint64, 4*stride)
	}
	digitsA, digitsB := m.digits[zeros:], m.digits[zeros+stride:]
	high, low := m.digits[zeros+2*stride:], m.digits[zeros+3*stride:]

	count := digitsIn(len(z))
	unpackDigits(&digitsA[0], a.end(), count, a.sign())
	unpackDigits(&digitsB[0], b.end(), count, b.sign())
	inside := uint64(math.MaxUint64) << (count*digitBits - 64*len(z))
	digitsA[count-1] &= inside
	digitsB[count-1] &= inside
	high[count] = 0
	sumColumns(&high[0], &low[0], &digitsA[0], &digitsB[0], count)
	packColumns(z.end(), &high[0], &low[0], (count+1)/2)
}

// squareSteps takes at least one step in the unrolled assembly, and returns how many.
func (o *Orbit) squareSteps(z []Value) int {
	mask := func(fold scene.Folds) uint64 {
		if o.folds&fold != 0 {
			return math.MaxUint64
		}
		return 0
	}
	smallY := layout.Small * layout.Small
	if o.onAxis {
		smallY = 0
	}
	// Assembly is not pre-empted, so it must return now and then.
	steps := min(len(z), 4096)
	t := &o.taper
	left, slack := squareSteps(o.z.x.end(), o.z.y.end(), o.c.x.end(), o.minusC.x.end(), o.c.y.end(), o.minusC.y.end(), o.valid,
		^mask(scene.AbsRe), ^mask(scene.AbsIm), mask(scene.NegateIm), &z[0].X, steps, t.slack, t.floor, t.ceiling, smallY)
	t.slack, o.last = slack, o.z.top(o.valid).value()
	return steps - left
}
