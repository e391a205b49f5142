package lane

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// An assembler turns a kernel's statements into instructions on virtual registers.
type assembler struct {
	routine
	ways  int
	data  *dataSection
	parts map[part]reg.Register
	// constants holds the registers that the prologue fills.
	constants map[uint64]reg.Register
	prologue  []instruction
	open      []block
	labels    int
}

// A part is one register of a node.
type part struct {
	n         *node
	way, half int
}

// The spill area starts with the caller's floating-point mode and ours, and a line for taking a vector apart.
const (
	callersMode = 0
	ourMode     = 4
	scratch     = cacheLine
	firstSpill  = 2 * cacheLine
	// flushDenormals masks all exceptions and takes denormal numbers, which are very slow, for 0.
	flushDenormals = 0x9fc0
)

func (k *Kernel) assemble(data *dataSection) *routine {
	k.foldMasks()
	a := &assembler{routine: routine{target: k.target}, ways: k.ways, data: data, parts: map[part]reg.Register{}, constants: map[uint64]reg.Register{}}
	a.emit(x86.MOVQ, operand.NewParamAddr("args", 0), a.register(k.args, 0, 0))
	a.emit(x86.VSTMXCSR, spillSlot(callersMode))
	a.emit(x86.MOVL, operand.U32(flushDenormals), spillSlot(ourMode))
	a.emit(x86.VLDMXCSR, spillSlot(ourMode))
	k.schedule(a.statement)
	a.emit(x86.VLDMXCSR, spillSlot(callersMode))
	a.emit(x86.VZEROUPPER)
	a.emit(x86.RET)
	a.code = slices.Concat(a.prologue, a.code)
	a.allocate()
	return &a.routine
}

func (a *assembler) is512() bool { return a.target == avx512 }

func (a *assembler) halves(n *node) int {
	if n.kind.wide() && !n.uniform {
		return 2
	}
	return 1
}

func (a *assembler) fresh(kind Kind) reg.Register {
	switch {
	case kind == scalar || kind == pointer:
		return a.virtual(reg.KindGP)
	case kind.isMask() && a.is512():
		return a.virtual(reg.KindOpmask)
	}
	return a.virtual(reg.KindVector)
}

func (a *assembler) register(n *node, way, half int) reg.Register {
	switch {
	case n.constant && n.kind == scalar:
		r := a.fresh(scalar)
		a.emit(x86.MOVQ, operand.I32(n.bits), r)
		return r
	case n.constant:
		return a.constant(n.kind, n.bits)
	case n.uniform || n.kind == scalar:
		way, half = 0, 0
	case !n.kind.wide() && n.kind != bundle:
		half = 0
	}
	key := part{n, way, half}
	if a.parts[key] == nil {
		a.parts[key] = a.fresh(n.kind)
	}
	return a.parts[key]
}

func (a *assembler) constant(kind Kind, bits uint64) reg.Register {
	if !kind.wide() {
		bits |= bits << 32
	}
	if a.constants[bits] == nil {
		a.constants[bits] = a.fresh(Float64)
		a.prologue = append(a.prologue, instruction{forms: []form{use(x86.VBROADCASTSD, a.data.words(bits), a.constants[bits])}})
	}
	return a.constants[bits]
}

// halfOf returns the lower half of a vector register, or a copy of its upper half.
func (a *assembler) halfOf(r reg.Register, half int) reg.Register {
	if half == 0 {
		return a.lower(r)
	}
	upper := a.lower(a.fresh(Int32))
	a.emit(either(a.is512(), x86.VEXTRACTF32X8, x86.VEXTRACTF128), operand.U8(1), r, upper)
	return upper
}

func (a *assembler) lower(r reg.Register) reg.Register {
	if a.is512() {
		return view(r, reg.S256)
	}
	return view(r, reg.S128)
}

func either(first bool, a, b maker) maker {
	if first {
		return a
	}
	return b
}

func (a *assembler) statement(s statement, way int) {
	switch {
	case s.op >= opIf:
		a.control(s)
	case s.op >= opAny:
		a.reduce(s)
	case s.op == opAppend:
		a.append(s, way)
	case s.op == opFetch:
		a.fetch(s, way)
	case s.op == opStore:
		a.store(s.places[0], s.args[0], way)
	case s.result.kind == scalar || s.result.kind == pointer:
		a.scalar(s)
	default:
		for half := range a.halves(s.result) {
			a.lanewise(s, way, half)
		}
	}
}

func (a *assembler) label() string {
	a.labels++
	return fmt.Sprintf("l%d", a.labels)
}

func (a *assembler) mark(label string) { a.code = append(a.code, instruction{label: label}) }

func (a *assembler) jump(to string) {
	a.emit(x86.JMP, operand.LabelRef(to))
	a.code[len(a.code)-1].leaves = true
}

var jumps = [...]maker{less: x86.JLT, notLess: x86.JGE, equal: x86.JEQ, notEqual: x86.JNE}

func (a *assembler) jumpIf(relation relation, to string) {
	a.emit(jumps[relation], operand.LabelRef(to))
	a.code[len(a.code)-1].opposite = jumps[relation^1]
}

func (a *assembler) branch(s statement, relation relation, to string) {
	a.emit(x86.CMPQ, a.register(s.args[0], 0, 0), a.scalarOperand(s.args[1]))
	a.jumpIf(relation, to)
}

func (a *assembler) control(s statement) {
	last := len(a.open) - 1
	switch s.op {
	case opIf:
		a.open = append(a.open, block{end: a.label()})
		a.branch(s, s.relation^1, a.open[last+1].end)
	case opElse:
		otherwise := a.open[last].end
		a.open[last].end = a.label()
		a.jump(a.open[last].end)
		a.mark(otherwise)
	case opLoop:
		a.depth++
		loop := block{a.label(), a.label(), a.depth}
		a.open, a.loops = append(a.open, loop), append(a.loops, loop)
		a.mark(loop.top)
	case opBreakIf:
		for a.open[last].depth == 0 {
			last--
		}
		a.branch(s, s.relation, a.open[last].end)
	case opEndLoop:
		a.jump(a.open[last].top)
		a.depth--
		fallthrough
	default:
		a.mark(a.open[last].end)
		a.open = a.open[:last]
	}
}

func (a *assembler) scalarOperand(n *node) operand.Op {
	if n.constant {
		return operand.I32(n.bits)
	}
	return a.register(n, 0, 0)
}

func (a *assembler) scalar(s statement) {
	result := a.register(s.result, 0, 0)
	switch s.op {
	case opLoad, opFollow:
		how := map[uintptr]maker{1: x86.MOVBQZX, 4: x86.MOVLQSX}[s.places[0].kind.Size()]
		a.emit(either(how != nil, how, x86.MOVQ), a.address(s.places[0], 0, 0), result)
	case opAddress:
		a.emit(x86.LEAQ, a.address(s.places[0], 0, 0), result)
	default:
		a.move(a.register(s.args[0], 0, 0), result)
		if s.op == opMul {
			a.emit(x86.IMULQ, a.register(s.args[1], 0, 0), result)
		} else if len(s.args) > 1 {
			a.emit(either(s.op == opAdd, x86.ADDQ, x86.SUBQ), a.scalarOperand(s.args[1]), result)
		}
	}
}

// maskBits returns a mask register as an integer with a bit for each lane.
func (a *assembler) maskBits(kind Kind, mask reg.Register) reg.Register {
	how := either(kind.wide(), x86.VMOVMSKPD, x86.VMOVMSKPS)
	if a.is512() {
		how = either(kind.wide(), x86.KMOVB, x86.KMOVW)
	}
	bits := a.fresh(scalar)
	a.emit(how, mask, view(bits, reg.S32))
	return bits
}

func (a *assembler) reduce(s statement) {
	result, n := a.register(s.result, 0, 0), s.args[0]
	part := func(i int) reg.Register { return a.register(n, i/a.halves(n), i%a.halves(n)) }
	if s.op == opFirst {
		a.emit(x86.VMOVD, view(part(0), reg.S128), view(result, reg.S32))
		a.emit(x86.MOVLQSX, view(result, reg.S32), result)
		return
	}
	if s.op == opCount {
		a.emit(x86.MOVQ, operand.I32(0), result)
		for i := range a.ways * a.halves(n) {
			a.tally(a.maskBits(n.kind, part(i)), result)
		}
		return
	}
	all := part(0)
	for i := 1; i < a.ways*a.halves(n); i++ {
		next := a.fresh(n.kind)
		a.binary(opOr, n.kind, all, part(i), next)
		all = next
	}
	a.move(a.maskBits(n.kind, all), result)
}

// tally adds the number of set bits to a sum, and spoils them.
func (a *assembler) tally(bits, sum reg.Register) {
	a.emit(x86.POPCNTQ, bits, bits)
	a.emit(x86.ADDQ, bits, sum)
}
