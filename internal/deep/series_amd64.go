package deep

import "github.com/klauspost/cpuid/v2"

func init() {
	if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) {
		pure.square, pure.product, mixed.square, mixed.product = pureSquare, pureProduct, mixedSquare, mixedProduct
	}
}
