// Command generate writes the products of series in AVX2 assembly. Run it by go generate ./internal/deep.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"cardioid/internal/deep/layout"
)

func main() {
	for _, mixed := range layout.Mixed {
		product(fmt.Sprint("square", mixed), mixed, true)
		product(fmt.Sprint("product", mixed), mixed, false)
	}
	build.Generate()
}

// The selectors of VPERMILPD and VPERMPD.
const (
	bothImaginary = operand.U8(0b1111)
	swapParts     = operand.U8(0b0101)
	swapNumbers   = operand.U8(0b01_00_11_10)
)

// product writes a function that sets to to a + r·a·b. A square takes b to be a, and needs half the work.
func product(name string, mixed int, square bool) {
	build.TEXT(name, build.NOSPLIT, "func(to, a, b *[100][2]complex128, r complex128)")
	build.Pragma("noescape")
	series := func(name string) func(slot int) operand.Mem {
		base := build.Load(build.Param(name), build.GP64())
		return func(slot int) operand.Mem { return operand.Mem{Base: base, Disp: 32 * slot} }
	}
	to, a, b := series("to"), series("a"), series("b")
	// Both parts are loaded first, since an SSE instruction among AVX ones is slow.
	realPart, imagPart := build.Load(build.Param("r").Real(), build.XMM()), build.Load(build.Param("r").Imag(), build.XMM())
	re, im := build.YMM(), build.YMM()
	build.VBROADCASTSD(realPart, re)
	build.VBROADCASTSD(imagPart, im)

	for _, t := range layout.Terms(mixed) {
		slot, value := layout.Slot(t.I, t.J), build.YMM()
		build.VMOVUPD(a(slot), value)
		var s sum
		for _, factor := range t.Factors {
			k := int(factor)
			if square && 2*k >= slot {
				break
			}
			s.add(a(k), b(slot-k))
		}
		if square {
			s.double()
			if len(t.Factors)%2 == 1 {
				s.add(a(slot/2), a(slot/2))
			}
		}
		if s.byRe != nil {
			total, turned := s.total(), build.YMM()
			build.VPERMILPD(swapParts, total, turned)
			build.VMULPD(im, turned, turned)
			build.VFMADDSUB231PD(re, total, turned)
			build.VADDPD(turned, value, value)
		}
		build.VMOVUPD(value, to(slot))
		if t.I != t.J {
			build.VPERMPD(swapNumbers, value, value)
			build.VMOVUPD(value, to(layout.Slot(t.J, t.I)))
		}
	}
	build.VZEROUPPER()
	build.RET()
}

// A sum of products x·y is kept as the sums of Re x·y and of Im x·y.
type sum struct{ byRe, byIm reg.VecVirtual }

func (s *sum) add(x, y operand.Mem) {
	re, im, other := build.YMM(), build.YMM(), build.YMM()
	build.VMOVDDUP(x, re)
	build.VPERMILPD(bothImaginary, x, im)
	build.VMOVUPD(y, other)
	if s.byRe == nil {
		s.byRe, s.byIm = re, im
		build.VMULPD(other, re, re)
		build.VMULPD(other, im, im)
		return
	}
	build.VFMADD231PD(other, re, s.byRe)
	build.VFMADD231PD(other, im, s.byIm)
}

func (s *sum) double() {
	if s.byRe != nil {
		build.VADDPD(s.byRe, s.byRe, s.byRe)
		build.VADDPD(s.byIm, s.byIm, s.byIm)
	}
}

func (s *sum) total() reg.VecVirtual {
	build.VPERMILPD(swapParts, s.byIm, s.byIm)
	build.VADDSUBPD(s.byIm, s.byRe, s.byRe)
	return s.byRe
}
