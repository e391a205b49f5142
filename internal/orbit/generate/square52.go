package main

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"cardioid/internal/orbit/layout"
)

// A vectorSquarer writes the steps of a squarer in IFMA, for each number of vectors. Digits are added lane by lane,
// and carried once for each sum.
type vectorSquarer struct {
	state Register
	// digit masks a digit, and firstDigits does so but for the first, which takes the sign and all that is carried.
	digit, firstDigits Mem
	zero, one, picks   Mem
	// worth holds that of the first digits' last bits.
	worth  Mem
	slack  Register
	labels *int
}

func vectorSteps() {
	const mask = 1<<digitBits - 1
	all := func(name string, word uint64) Mem { return table(name, slices.Repeat([]uint64{word}, lanes)) }
	picks, worth := make([]uint64, lanes), make([]uint64, lanes)
	for lane := range lanes {
		picks[lane], worth[lane] = uint64(lanes+lane), math.Float64bits(math.Ldexp(1, layout.IntegerBits-digitBits*(lane+1)))
	}
	s := vectorSquarer{
		digit: all("digit", mask), firstDigits: table("firstDigits", append([]uint64{math.MaxUint64}, slices.Repeat([]uint64{mask}, lanes-1)...)),
		zero: all("zeros", 0), one: all("ones", 1), picks: table("upperLanes", picks), worth: table("digitWorth", worth), labels: new(int),
	}
	bounds := table("stepBounds", []uint64{
		math.Float64bits(layout.Tiny * layout.Tiny), math.Float64bits(layout.Small * layout.Small),
		math.Float64bits(layout.Large * layout.Large), math.Float64bits(1), math.Float64bits(4),
	})

	TEXT("vectorSteps", NOSPLIT, "func(state *uint64, vectors int, z *float64, steps int, slack, floor, ceiling, roomy, tinyY float64) (left int, lastSlack float64)")
	Doc("vectorSteps is squareSteps for a layout.Squaring. It also leaves when the slack is above roomy.")
	Pragma("noescape")
	s.state, s.slack = Load(Param("state"), GP64()), XMM()
	VMOVSD(argument("slack"), s.slack)
	z, steps := Load(Param("z"), GP64()), Load(Param("steps"), GP64())
	label := func(vectors int) string { return fmt.Sprintf("vectors%d", vectors) }
	Label("step")
	for n := layout.FewestVectors; n < layout.MostVectors; n++ {
		CMPQ(argument("vectors"), U8(n))
		JEQ(LabelRef(label(n)))
	}
	for n := layout.MostVectors; n >= layout.FewestVectors; n-- {
		Label(label(n))
		s.step(n)
		JMP(LabelRef("record"))
	}
	Label("record")
	s.record(z, steps, bounds)
	JMP(LabelRef("step"))
	Label("leave")
	Store(steps, Return("left"))
	result, _ := Return("lastSlack").Resolve()
	VMOVSD(s.slack, result.Addr)
	VZEROUPPER()
	RET()
}

// field addresses a vector of a field of the state.
func (s vectorSquarer) field(name string, vector int) Mem {
	f, _ := reflect.TypeFor[layout.Squaring]().FieldByName(name)
	return Mem{Base: s.state, Disp: int(f.Offset) + 8*lanes*vector}
}

func (s vectorSquarer) newLabel(name string) LabelRef {
	*s.labels++
	return LabelRef(fmt.Sprintf("%s%d", name, *s.labels))
}

func loaded(from Mem) VecVirtual {
	v := ZMM()
	VMOVDQU64(from, v)
	return v
}

func (s vectorSquarer) zeros(n int) []VecVirtual {
	vectors := make([]VecVirtual, n)
	for i := range vectors {
		vectors[i] = loaded(s.zero)
	}
	return vectors
}

func (s vectorSquarer) step(n int) {
	combine := func(operation func(...Op)) []VecVirtual {
		result := make([]VecVirtual, n)
		for i := range result {
			result[i] = loaded(s.field("X", i))
			operation(s.field("Y", i), result[i], result[i])
		}
		s.carry(result, 0)
		return result
	}
	Comment("|X − Y| and X + Y")
	VMOVDQU64(s.storeMagnitude("Difference", combine(VPSUBQ)), s.field("Order", 0))
	for i, v := range combine(VPADDQ) {
		VMOVDQU64(v, s.field("Sum", i))
	}

	Comment("The imaginary part")
	product := s.multiply("X", "Y", n)
	sign, other := loaded(s.field("SignX", 0)), loaded(s.field("SignY", 0))
	VPANDQ(s.field("KeepX", 0), sign, sign)
	VPANDQ(s.field("KeepY", 0), other, other)
	VPXORQ(s.field("Negate", 0), sign, sign)
	VPXORQ(other, sign, sign)
	s.addSigned("Y", product, sign, layout.IntegerBits+1)

	Comment("The real part")
	product = s.multiply("Sum", "Difference", n)
	s.addSigned("X", product, loaded(s.field("Order", 0)), layout.IntegerBits)
}

// multiply returns the upper columns of a·b, not carried. For each lane it takes that digit of each vector of a, times
// b moved down by as many lanes.
func (s vectorSquarer) multiply(a, b string, n int) []VecVirtual {
	multiply := s.multiplyInLoop
	if n <= shortVectors {
		multiply = s.multiplyShort
	}
	sums := multiply(a, b, n)
	// The low half of a product belongs to the next column.
	for i := n - 1; i >= 0; i-- {
		var before Op = s.zero
		if i > 0 {
			before = sums.low[i-1]
		}
		VALIGNQ(U8(lanes-1), before, sums.low[i], sums.low[i])
		VPADDQ(sums.low[i], sums.high[i], sums.high[i])
	}
	return sums.high
}

// halves holds the sums of the high and the low halves of products, by column.
type halves struct{ high, low []VecVirtual }

// add adds the products of one vector with the digits that lie a vector apart from the first.
func (h halves) add(first Mem, by VecVirtual) {
	for i := range h.high {
		VPMADD52HUQ_BCST(limb(first, lanes*i), by, h.high[i])
		VPMADD52LUQ_BCST(limb(first, lanes*i), by, h.low[i])
	}
}

func (s vectorSquarer) multiplyInLoop(a, b string, n int) halves {
	sums, picks, lane, end := halves{s.zeros(n), s.zeros(n)}, loaded(s.picks), GP64(), GP64()
	LEAQ(s.field(a, 0), lane)
	LEAQ(s.field(a, 1), end)
	loop := s.newLabel("lane")
	Label(string(loop))
	for j := range n {
		before := s.zero
		if j > 0 {
			before = s.field(b, j-1)
		}
		moved := loaded(before)
		VPERMT2Q(s.field(b, j), picks, moved)
		halves{sums.high[j:], sums.low[j:]}.add(at(lane, 0), moved)
	}
	VPSUBQ(s.one, picks, picks)
	ADDQ(U8(8), lane)
	CMPQ(lane, end)
	JNE(loop)
	return sums
}

// Up to shortVectors a product waits for the multiplier's latency, so each vector of b has sums of its own.
const shortVectors = 3

func (s vectorSquarer) multiplyShort(a, b string, n int) halves {
	sums, held := make([]halves, n), make([]VecVirtual, n)
	for j := range n {
		sums[j], held[j] = halves{s.zeros(n - j), s.zeros(n - j)}, loaded(s.field(b, j))
	}
	for lane := range lanes {
		var before Op = s.zero
		for j, moved := range held {
			if lane > 0 {
				moved = ZMM()
				VALIGNQ(U8(lanes-lane), before, held[j], moved)
			}
			sums[j].add(limb(s.field(a, 0), lane), moved)
			before = held[j]
		}
	}
	for j := 1; j < n; j++ {
		for i := range n - j {
			VPADDQ(sums[j].high[i], sums[0].high[i+j], sums[0].high[i+j])
			VPADDQ(sums[j].low[i], sums[0].low[i+j], sums[0].low[i+j])
		}
	}
	return sums[0]
}

// addSigned sets a part and its sign to those of 2^shift·(±product + c).
func (s vectorSquarer) addSigned(part string, product []VecVirtual, sign VecVirtual, shift int) {
	for i, v := range product {
		c := ZMM()
		VPXORQ(s.field("C"+part, i), sign, c)
		VPSUBQ(sign, c, c)
		VPADDQ(c, v, v)
	}
	s.carry(product, shift)
	VPXORQ(s.storeMagnitude(part, product), sign, sign)
	VMOVDQU64(sign, s.field("Sign"+part, 0))
}

func (s vectorSquarer) maskOf(vector int) Mem {
	if vector == 0 {
		return s.firstDigits
	}
	return s.digit
}

// carry shifts signed columns left and makes digits of them. One round nearly always does.
func (s vectorSquarer) carry(columns []VecVirtual, shift int) {
	round := func(shift int) {
		below := loaded(s.zero)
		for i, v := range slices.Backward(columns) {
			out := ZMM()
			VPSRAQ(U8(digitBits-shift), v, out)
			if shift > 0 {
				VPSLLQ(U8(shift), v, v)
			}
			VPANDQ(s.maskOf(i), v, v)
			VALIGNQ(U8(1), out, below, below)
			VPADDQ(below, v, v)
			below = out
		}
	}
	round(shift)
	test, done := s.newLabel("test"), s.newLabel("carried")
	Label(string(test))
	excess, outside, over := loaded(s.firstDigits), loaded(s.digit), K()
	VPANDNQ(columns[0], excess, excess)
	for _, v := range columns[1:] {
		// excess |= v &^ digit
		VPTERNLOGQ(U8(0xf4), outside, v, excess)
	}
	VPTESTMQ(excess, excess, over)
	KORTESTW(over, over)
	JZ(done)
	round(0)
	JMP(test)
	Label(string(done))
}

// storeMagnitude stores signed digits without their sign, and returns that.
func (s vectorSquarer) storeMagnitude(name string, digits []VecVirtual) VecVirtual {
	sign := ZMM()
	VPBROADCASTQ(digits[0].AsX(), sign)
	VPSRAQ(U8(63), sign, sign)
	for i, v := range digits {
		// v ^= sign & mask
		VPTERNLOGQ(U8(0x78), s.maskOf(i), sign, v)
		VMOVDQU64(v, s.field(name, i))
	}
	return sign
}

// record writes the new value, and leaves unless it is an ordinary one.
func (s vectorSquarer) record(z, steps Register, bounds Mem) {
	tinyX, small, large, one, four := limb(bounds, 0), limb(bounds, 1), limb(bounds, 2), limb(bounds, 3), limb(bounds, 4)
	x, y, both, upper := ZMM(), ZMM(), ZMM(), ZMM()
	for i, part := range []VecVirtual{x, y} {
		VCVTUQQ2PD(s.field([]string{"X", "Y"}[i], 0), part)
		VMULPD(s.worth, part, part)
	}
	VUNPCKLPD(y, x, both)
	VUNPCKHPD(y, x, upper)
	VADDPD(upper, both, both)
	VEXTRACTF64X4(U8(1), both, upper.AsY())
	VADDPD(upper.AsY(), both.AsY(), both.AsY())
	VEXTRACTF64X2(U8(1), both.AsY(), upper.AsX())
	value, signs, norm, normY := both.AsX(), XMM(), XMM(), XMM()
	VADDPD(upper.AsX(), value, value)
	VMOVDQU64(s.field("SignX", 0), signs)
	VPUNPCKLQDQ(s.field("SignY", 0), signs, signs)
	VPSLLQ(U8(63), signs, signs)
	VPORQ(value, signs, signs)
	VMOVUPD(signs, at(z, 0))
	MOVQ(U32(0), at(z, 2))
	ADDQ(U8(layout.ValueBytes), z)

	leave := LabelRef("leave")
	DECQ(steps)
	JZ(leave)
	leaveIf := func(jump func(Op), bound Mem, of Register) {
		VUCOMISD(bound, of)
		jump(leave)
	}
	VMULPD(value, value, norm)
	VUNPCKHPD(norm, norm, normY)
	leaveIf(JCS, tinyX, norm)
	leaveIf(JCS, argument("tinyY"), normY)
	VADDSD(normY, norm, norm)
	leaveIf(JCS, small, norm)
	leaveIf(JHI, large, norm)
	VMULSD(four, norm, norm)
	VMULSD(s.slack, norm, norm)
	VMINSD(argument("ceiling"), norm, norm)
	VMAXSD(argument("floor"), norm, norm)
	leaveIf(JCS, one, norm)
	leaveIf(JHI, argument("roomy"), norm)
	VMOVAPD(norm, s.slack)
}
