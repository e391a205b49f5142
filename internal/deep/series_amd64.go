package deep

import "github.com/klauspost/cpuid/v2"

func init() {
	if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) {
		for i, both := range [len(algebras)][2]func(to, a, b *series, r complex128){
			{square0, product0}, {square1, product1}, {square4, product4},
		} {
			algebras[i].square, algebras[i].product = both[0], both[1]
		}
	}
}
