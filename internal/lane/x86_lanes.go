package lane

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// byKind lists an instruction's variants for Float32, Float64 and Int32.
type byKind [3]maker

var arithmetic = map[op]byKind{
	opAdd: {x86.VADDPS, x86.VADDPD, x86.VPADDD},
	opSub: {x86.VSUBPS, x86.VSUBPD, x86.VPSUBD},
	opMul: {x86.VMULPS, x86.VMULPD, x86.VPMULLD},
	opDiv: {x86.VDIVPS, x86.VDIVPD},
	opMin: {x86.VMINPS, x86.VMINPD, x86.VPMINSD},
	opMax: {x86.VMAXPS, x86.VMAXPD, x86.VPMAXSD},
}

// logic lists the variants for vector and mask registers.
var logic = map[op][2]maker{
	opAnd: {x86.VANDPS, x86.KANDW}, opAndNot: {x86.VANDNPS, x86.KANDNW}, opOr: {x86.VORPS, x86.KORW}, opXor: {x86.VXORPS, x86.KXORW},
}

// fusions lists the 132, 213 and 231 forms.
var fusions = map[op][3]byKind{
	opMulAdd:    {{x86.VFMADD132PS, x86.VFMADD132PD}, {x86.VFMADD213PS, x86.VFMADD213PD}, {x86.VFMADD231PS, x86.VFMADD231PD}},
	opMulSub:    {{x86.VFMSUB132PS, x86.VFMSUB132PD}, {x86.VFMSUB213PS, x86.VFMSUB213PD}, {x86.VFMSUB231PS, x86.VFMSUB231PD}},
	opNegMulAdd: {{x86.VFNMADD132PS, x86.VFNMADD132PD}, {x86.VFNMADD213PS, x86.VFNMADD213PD}, {x86.VFNMADD231PS, x86.VFNMADD231PD}},
}

// predicates holds the quiet comparisons that are false for NaN, as written and with their operands swapped.
var predicates = map[op][2]operand.U8{opLess: {0x11, 0x1e}, opLessEqual: {0x12, 0x1d}, opEqual: {0, 0}}

func (a *assembler) binary(op op, kind Kind, x, y, result reg.Register) {
	how := logic[op][0]
	if how == nil {
		how = arithmetic[op][kind]
	} else if result.Kind() == reg.KindOpmask {
		how = logic[op][1]
	}
	switch {
	case op == opAndNot:
		a.emit(how, x, y, result)
	case op == opSub || op == opDiv || kind != Int32 && (op == opMin || op == opMax):
		a.emit(how, y, x, result)
	default:
		a.offer(use(how, y, x, result), use(how, x, y, result))
	}
}

// lanewise emits one register's worth of a statement that gives a Value.
func (a *assembler) lanewise(s statement, way, half int) {
	kind, result := s.result.kind, a.register(s.result, way, half)
	arg := func(i int) reg.Register { return a.register(s.args[i], way, half) }
	if s.mask != nil {
		a.masked(s, way, half, result)
		return
	}
	sign := uint64(1) << 31
	if kind.wide() {
		sign <<= 32
	}
	switch s.op {
	case opDeclare:
	case opCopy, opSet:
		a.move(arg(0), result)
	case opShiftLeft, opShiftRight:
		a.emit(either(s.op == opShiftLeft, x86.VPSLLD, x86.VPSRAD), operand.U8(s.args[1].bits), arg(0), result)
	case opMulAdd, opMulSub, opNegMulAdd:
		forms := fusions[s.op]
		a.fuse([3]maker{forms[0][kind], forms[1][kind], forms[2][kind]}, arg(0), arg(1), arg(2), result)
	case opNot:
		if a.is512() {
			a.emit(x86.KNOTW, arg(0), result)
		} else {
			a.binary(opXor, kind, arg(0), a.constant(Int32, math.MaxUint32), result)
		}
	case opAbs:
		a.binary(opAnd, kind, arg(0), a.constant(kind, sign-1), result)
	case opNeg:
		a.binary(opXor, kind, arg(0), a.constant(kind, sign), result)
	case opSqrt:
		a.emit(byKind{x86.VSQRTPS, x86.VSQRTPD}[kind], arg(0), result)
	case opFloor:
		const downQuietly = operand.U8(9)
		a.emit(either(a.is512(), byKind{x86.VRNDSCALEPS, x86.VRNDSCALEPD}[kind], byKind{x86.VROUNDPS, x86.VROUNDPD}[kind]), downQuietly, arg(0), result)
	case opLess, opLessEqual, opEqual:
		a.compare(s.op, s.args[0].kind, arg(0), arg(1), result)
	case opSelect:
		a.blend(s, arg, result)
	case opConvert, opHighBits, opFromHighBits:
		a.convert(s, way, half, result)
	case opLaneNumber:
		a.emit(x86.VMOVUPS, a.data.counting().Offset(4*way*a.target.lanes), result)
	case opSpread:
		low := view(a.fresh(Int32), reg.S128)
		a.emit(x86.VMOVD, view(arg(0), reg.S32), low)
		a.emit(x86.VPBROADCASTD, low, result)
	case opLoad:
		a.load(s.places[0], kind, way, half, result)
	case opUnbundle:
		a.move(a.register(s.args[0], way, int(s.args[1].bits)*a.halves(s.result)+half), result)
	default:
		a.binary(s.op, kind, arg(0), arg(1), result)
	}
}

// compare takes the result last, and before it perhaps a mask.
func (a *assembler) compare(op op, kind Kind, x, y reg.Register, rest ...operand.Op) {
	with := func(how maker, first ...operand.Op) form { return use(how, append(first, rest...)...) }
	switch {
	case kind != Int32:
		how := byKind{x86.VCMPPS, x86.VCMPPD}[kind]
		a.offer(with(how, predicates[op][0], y, x), with(how, predicates[op][1], x, y))
	case op == opLess:
		a.offer(with(x86.VPCMPGTD, x, y))
	default:
		a.offer(with(x86.VPCMPEQD, y, x), with(x86.VPCMPEQD, x, y))
	}
}

func (a *assembler) blend(s statement, arg func(int) reg.Register, result reg.Register) {
	kind := s.result.kind
	isZero := func(n *node) bool { return n.constant && n.bits == 0 }
	switch {
	case a.is512():
		a.emit(either(kind.wide(), x86.VBLENDMPD, x86.VBLENDMPS), arg(1), arg(2), arg(0), result)
	case isZero(s.args[2]):
		a.binary(opAnd, kind, arg(1), arg(0), result)
	case isZero(s.args[1]):
		a.binary(opAndNot, kind, arg(2), arg(0), result)
	default:
		a.emit(x86.VBLENDVPS, arg(0), arg(1), arg(2), result)
	}
}

func (a *assembler) convert(s statement, way, half int, result reg.Register) {
	from, to := s.args[0], s.result.kind
	source := a.register(from, way, 0)
	switch {
	case to.wide() && !from.kind.wide():
		a.widen(s, source, half, result)
	case from.kind.wide():
		a.narrow(s, source, a.register(from, way, 1), result)
	case s.op == opConvert:
		a.emit(either(to == Int32, x86.VCVTTPS2DQ, x86.VCVTDQ2PS), source, result)
	default:
		a.move(source, result)
	}
}

// widen makes one half of a 64-bit value from a 32-bit one.
func (a *assembler) widen(s statement, source reg.Register, half int, result reg.Register) {
	if source.Kind() == reg.KindOpmask {
		// Nothing reads the upper bits of a 64-bit mask.
		if half == 0 {
			a.move(source, result)
		} else {
			a.emit(x86.KSHIFTRW, operand.U8(8), source, result)
		}
		return
	}
	source = a.halfOf(source, half)
	if s.op == opConvert {
		a.emit(map[Kind]maker{Float32: x86.VCVTPS2PD, Int32: x86.VCVTDQ2PD, mask32: x86.VPMOVSXDQ}[s.args[0].kind], source, result)
		return
	}
	a.emit(x86.VPMOVZXDQ, source, result)
	a.emit(x86.VPSLLQ, operand.U8(32), result, result)
}

// narrow makes a 32-bit value from the halves of a 64-bit one.
func (a *assembler) narrow(s statement, low, high, result reg.Register) {
	switch {
	case result.Kind() == reg.KindOpmask:
		a.emit(x86.KUNPCKBW, low, high, result)
	case s.op == opHighBits && a.is512():
		a.emit(x86.VMOVUPS, a.data.oddNumbers(), result)
		a.emit(x86.VPERMI2PS, high, low, result)
	case s.op == opHighBits || s.result.kind == mask32:
		a.emit(x86.VSHUFPS, operand.U8(0xdd), high, low, result)
		a.emit(x86.VPERMPD, operand.U8(0xd8), result, result)
	default:
		how := either(a.is512(), x86.VCVTPD2PS, x86.VCVTPD2PSY)
		if s.result.kind == Int32 {
			how = either(a.is512(), x86.VCVTTPD2DQ, x86.VCVTTPD2DQY)
		}
		upper := a.lower(a.fresh(Int32))
		a.emit(how, high, upper)
		a.emit(how, low, a.lower(result))
		a.emit(either(a.is512(), x86.VINSERTF32X8, x86.VINSERTF128), operand.U8(1), upper, result, result)
	}
}
