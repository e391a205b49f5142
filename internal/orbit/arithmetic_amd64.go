package orbit

import (
	"math"

	"github.com/klauspost/cpuid/v2"

	"cardioid/internal/orbit/layout"
)

var bestInstructions = presentInstructions()

func presentInstructions() instructions {
	switch {
	case !cpuid.CPU.Supports(cpuid.ADX, cpuid.BMI2, cpuid.AVX2, cpuid.FMA3):
		return portable
	case !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.AVX512IFMA, cpuid.AVX512VBMI):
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
	digitBits      = layout.DigitBits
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
