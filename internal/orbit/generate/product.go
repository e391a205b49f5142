package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A strip multiplies some limbs of b by the limbs of a, one row at a time, and keeps the running sum in registers.
// Only the products that reach the upper half are formed, so the rows first grow in a triangle and then slide. A row
// takes its limb of a from DX and overwrites AX and BX.
type strip struct {
	sum []Register
	// top is just above the strip's limbs of b.
	top  Mem
	zero Op
}

// grow adds the row of the triangle that has the given number of products.
func (s strip) grow(products int) {
	last := products - 1
	if last == 0 {
		MULXQ(limb(s.top, -1), RAX, s.sum[0])
		return
	}
	XORL(EAX, EAX)
	for k := range products {
		high := Register(RBX)
		if k == last {
			high = s.sum[k]
		}
		MULXQ(limb(s.top, k-products), RAX, high)
		if k > 0 {
			ADCXQ(RAX, s.sum[k-1])
		}
		if k < last {
			ADOXQ(high, s.sum[k])
		}
	}
	s.absorbCarries(s.sum[last])
}

// slide adds a full row and the limb in out, to which the lowest limb of the sum then moves.
func (s strip) slide(out Mem) {
	XORL(EAX, EAX)
	MOVQ(s.sum[0], RBX)
	ADOXQ(out, RBX)
	for k, high := range s.sum {
		MULXQ(limb(s.top, k-len(s.sum)), RAX, high)
		if k == 0 {
			ADCXQ(RAX, RBX)
			MOVQ(RBX, out)
		} else {
			ADCXQ(RAX, s.sum[k-1])
		}
		if k+1 < len(s.sum) {
			ADOXQ(s.sum[k+1], high)
		}
	}
	s.absorbCarries(s.sum[len(s.sum)-1])
}

func (s strip) absorbCarries(into Register) {
	ADOXQ(s.zero, into)
	ADCQ(U8(0), into)
}

// sumRegisters are all that a row leaves alone.
var sumRegisters = []Register{R8, R9, R10, R11, R12, R13, R14, R15, RSI, RDI, RCX}

func upperProduct() {
	TEXT("upperProductADX", NOSPLIT, "func(z, a, b *uint64, limbs int)")
	Doc("upperProductADX sets z to the upper half of a·b, less up to 2·limbs units. It may write 8 limbs above z.")
	Pragma("noescape")
	const width = 8
	row, top, out := RSI, RDI, RCX
	zero, end, reach := AllocLocal(8), AllocLocal(8), AllocLocal(8)
	s := strip{sum: sumRegisters[:width], top: at(top, 0), zero: zero}
	MOVQ(U32(0), zero)
	Load(Param("limbs"), RAX)
	Load(Param("a"), row)
	LEAQ(at(row, 0).Idx(RAX, 8), row)
	MOVQ(row, end)
	Comment("The lowest strip takes what is over from whole strips.")
	DECQ(RAX)
	ANDQ(U8(width-1), RAX)
	INCQ(RAX)

	Label("strip")
	MOVQ(RAX, reach)
	Load(Param("b"), top)
	LEAQ(at(top, 0).Idx(RAX, 8), top)
	SHLQ(U8(3), RAX)
	SUBQ(RAX, row)
	Load(Param("z"), out)
	next := func() {
		ADDQ(U8(8), row)
		CMPQ(row, end)
	}
	for products := 1; products <= width; products++ {
		MOVQ(at(row, 0), RDX)
		s.grow(products)
		next()
		JEQ(LabelRef("store"))
	}
	Label("slide")
	MOVQ(at(row, 0), RDX)
	s.slide(at(out, 0))
	ADDQ(U8(8), out)
	next()
	JNE(LabelRef("slide"))

	Label("store")
	for i, r := range s.sum {
		MOVQ(r, at(out, i))
	}
	MOVQ(reach, RAX)
	ADDQ(U8(width), RAX)
	CMPQ(RAX, argument("limbs"))
	JLE(LabelRef("strip"))
	RET()
}
