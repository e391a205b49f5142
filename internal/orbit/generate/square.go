package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"cardioid/internal/orbit/layout"
)

// squarer writes whole steps of power 2, unrolled for each size. With X = |x| and Y = |y|, a step is
//
//	x ← ±(X + Y)·|X − Y| + Re c        y ← ±2·X·Y + Im c
//
// and the sign is moved over to c, of which both signs are at hand.
type squarer struct {
	// Each number is addressed from just above its top limb.
	x, y, sum, difference, spill Mem
	signX, signY, order, zero    Mem
}

// The float64 state of the loop.
var (
	slack, floor, ceiling, smallY   = X6, X7, X8, X9
	smallX, large, roomy, one, four = X10, X11, X12, X13, X14
	topUnit, nextUnit               = X4, X5
)

func squareSteps() {
	TEXT("squareSteps", 0, "func(x, y, cx, minusCX, cy, minusCY *uint64, limbs int, keepX, keepY, negate uint64, "+
		"z *float64, steps int, slack, floor, ceiling, smallY float64) (left int, lastSlack float64)")
	Doc("squareSteps takes steps of power 2, at least one, until none are left or a value needs more care. It writes each",
		"value to z, though the last may be inexact, and returns the slack of the last step. The numbers' pointers are to",
		"just above their top limbs. The sign of Im z² is (sign x & keepX) ^ (sign y & keepY) ^ negate.")
	Pragma("noescape")
	number := func() Mem { return limb(AllocLocal(8*layout.UnrolledLimbs), layout.UnrolledLimbs) }
	s := squarer{
		x: number(), y: number(), sum: number(), difference: number(), spill: number(),
		signX: AllocLocal(8), signY: AllocLocal(8), order: AllocLocal(8), zero: AllocLocal(8),
	}
	s.enter()
	for n := layout.FewestLimbs; n < layout.UnrolledLimbs; n++ {
		CMPQ(argument("limbs"), U8(n))
		JEQ(LabelRef(stepLabel(n)))
	}
	for n := layout.UnrolledLimbs; n >= layout.FewestLimbs; n-- {
		Label(stepLabel(n))
		s.step(n)
		s.record(LabelRef(stepLabel(n)))
	}
	Label("leave")
	s.exchange("store", func(outer, inner Mem) (from, to Mem) { return inner, outer })
	Store(Load(Param("steps"), RAX), Return("left"))
	Store(slack, Return("lastSlack"))
	RET()
}

func stepLabel(limbs int) string { return fmt.Sprintf("limbs%d", limbs) }

func (s squarer) enter() {
	MOVQ(U32(0), s.zero)
	for _, part := range []struct {
		name string
		sign Mem
	}{{"x", s.signX}, {"y", s.signY}} {
		MOVQ(at(Load(Param(part.name), RAX), -1), RAX)
		SARQ(U8(63), RAX)
		MOVQ(RAX, part.sign)
	}
	s.exchange("load", func(outer, inner Mem) (from, to Mem) { return outer, inner })
	Load(Param("slack"), slack)
	Load(Param("floor"), floor)
	Load(Param("ceiling"), ceiling)
	Load(Param("smallY"), smallY)
	for _, c := range []struct {
		value float64
		to    Register
	}{
		{layout.Small * layout.Small, smallX}, {layout.Large * layout.Large, large}, {layout.Roomy, roomy},
		{1, one}, {4, four}, {layout.TopUnit, topUnit}, {layout.NextUnit, nextUnit},
	} {
		MOVQ(U64(math.Float64bits(c.value)), RAX)
		VMOVQ(RAX, c.to)
	}
}

// exchange copies between the caller's signed numbers and the magnitudes on the stack.
func (s squarer) exchange(label string, direction func(outer, inner Mem) (from, to Mem)) {
	Load(Param("x"), RSI)
	Load(Param("y"), RDI)
	Load(Param("limbs"), RCX)
	NEGQ(RCX)
	Label(label)
	for _, part := range [][3]Mem{{at(RSI, 0), s.x, s.signX}, {at(RDI, 0), s.y, s.signY}} {
		from, to := direction(part[0], part[1])
		MOVQ(from.Idx(RCX, 8), RAX)
		XORQ(part[2], RAX)
		MOVQ(RAX, to.Idx(RCX, 8))
	}
	INCQ(RCX)
	JNZ(LabelRef(label))
}

func (s squarer) step(n int) {
	x, y := limbs(s.x, n), limbs(s.y, n)
	Comment("|X − Y| and X + Y")
	difference := s.scratch(n)
	chain(difference, x, y, SUBQ, SBBQ)
	SBBQ(RDX, RDX)
	MOVQ(RDX, s.order)
	flip(limbs(s.difference, n), difference, RDX)
	chain(limbs(s.sum, n), x, y, ADDQ, ADCQ)

	Comment("The imaginary part")
	product := s.multiply(s.x, s.y, n, layout.IntegerBits+1)
	MOVQ(s.signX, RDX)
	ANDQ(argument("keepX"), RDX)
	MOVQ(s.signY, RAX)
	ANDQ(argument("keepY"), RAX)
	XORQ(argument("negate"), RDX)
	XORQ(RAX, RDX)
	addSigned(y, s.signY, product, "cy", "minusCY")

	Comment("The real part")
	product = s.multiply(s.sum, s.difference, n, layout.IntegerBits)
	MOVQ(s.order, RDX)
	TESTQ(RDX, RDX)
	addSigned(x, s.signX, product, "cx", "minusCX")
}

// limbs lists the n limbs below top, lowest first.
func limbs(top Mem, n int) (list []Op) {
	for i := range n {
		list = append(list, limb(top, i-n))
	}
	return list
}

// scratch returns a number that has its upper limbs in registers.
func (s squarer) scratch(n int) []Op {
	list := limbs(s.spill, max(n-len(sumRegisters), 0))
	for _, r := range sumRegisters[:n-len(list)] {
		list = append(list, r)
	}
	return list
}

// multiply leaves the upper half of a·b, shifted left, in the scratch number.
func (s squarer) multiply(a, b Mem, n int, shift uint8) []Op {
	z := s.scratch(n)
	width := min(n, len(sumRegisters))
	spilled := n - width
	triangle := func(size, reach int) strip {
		t := strip{sum: sumRegisters[:size], top: limb(b, reach-n), zero: s.zero}
		for row := range size {
			MOVQ(limb(a, row-reach), RDX)
			t.grow(row + 1)
		}
		return t
	}
	for i, r := range triangle(spilled, spilled).sum {
		MOVQ(r, z[i])
	}
	upper := triangle(width, n)
	for i := range spilled {
		MOVQ(limb(a, i-spilled), RDX)
		upper.slide(limb(s.spill, i-spilled))
	}

	for i := n - 1; i >= 0; i-- {
		update(z[i], z[i], func(r Op) {
			SHLQ(U8(shift), r)
			if i > 0 {
				MOVQ(z[i-1], RBX)
				SHRQ(U8(64-shift), RBX)
				ORQ(RBX, r)
			}
		})
	}
	return z
}

// addSigned sets a magnitude and its sign to those of ±product + c. The product's sign is in DX and the zero flag.
func addSigned(magnitude []Op, sign Mem, product []Op, c, minusC string) {
	MOVQ(argument(c), RBX)
	CMOVQNE(argument(minusC), RBX)
	chain(product, product, limbs(at(RBX, 0), len(product)), ADDQ, ADCQ)
	MOVQ(product[len(product)-1], RBX)
	SARQ(U8(63), RBX)
	flip(magnitude, product, RBX)
	XORQ(RBX, RDX)
	MOVQ(RDX, sign)
}

func chain(z, a, b []Op, first, rest func(source, target Op)) {
	for i := range z {
		update(z[i], a[i], func(r Op) { first(b[i], r) })
		first = rest
	}
}

// flip sets z to a XOR mask, and spoils a.
func flip(z, a []Op, mask Register) {
	for i := range z {
		if IsRegister(a[i]) {
			XORQ(mask, a[i])
			MOVQ(a[i], z[i])
		} else {
			update(z[i], a[i], func(r Op) { XORQ(mask, r) })
		}
	}
}

// update sets a limb to a changed copy of another, by way of AX if it is in memory.
func update(to, from Op, change func(register Op)) {
	r := to
	if !IsRegister(to) {
		r = RAX
	}
	if from != r {
		MOVQ(from, r)
	}
	change(r)
	if to != r {
		MOVQ(r, to)
	}
}

// record writes the new value and goes on to the next step, if the value is an ordinary one.
func (s squarer) record(next LabelRef) {
	Load(Param("z"), RSI)
	for i, part := range []struct {
		top, sign Mem
		square    Register
	}{{s.x, s.signX, X0}, {s.y, s.signY, X1}} {
		MOVQ(limb(part.top, -2), RAX)
		SHRQ(U8(1), RAX)
		VCVTSI2SDQ(RAX, one, X2)
		VCVTSI2SDQ(limb(part.top, -1), one, part.square)
		VMULSD(nextUnit, X2, X2)
		VFMADD132SD(topUnit, X2, part.square)
		VMOVQ(part.square, RAX)
		MOVQ(part.sign, RBX)
		SHLQ(U8(63), RBX)
		ORQ(RBX, RAX)
		MOVQ(RAX, at(RSI, i))
		VMULSD(part.square, part.square, part.square)
	}
	MOVQ(U32(0), at(RSI, 2))
	ADDQ(U8(layout.ValueBytes), RSI)
	MOVQ(RSI, argument("z"))
	leave := LabelRef("leave")
	DECQ(argument("steps"))
	JZ(leave)
	leaveIfLess := func(a, b Register) {
		VUCOMISD(b, a)
		JCS(leave)
	}
	leaveIfLess(X0, smallX)
	leaveIfLess(X1, smallY)
	VADDSD(X1, X0, X0)
	leaveIfLess(large, X0)
	VMULSD(four, X0, X0)
	VMULSD(slack, X0, X0)
	VMINSD(ceiling, X0, X0)
	VMAXSD(floor, X0, X0)
	leaveIfLess(X0, one)
	leaveIfLess(roomy, X0)
	VMOVAPD(X0, slack)
	JMP(next)
}
