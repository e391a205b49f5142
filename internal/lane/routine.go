package lane

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// A routine is the machine code of a kernel.
type routine struct {
	target    target
	code      []instruction
	loops     []block
	registers int
	// depth is the number of loops round the next instruction.
	depth int
	// spilled is the number of bytes that registers take in the spill area.
	spilled int
}

// A block is a branch or a loop, which is entered only at its top and left only at its end.
type block struct {
	top, end string
	// depth counts the loops round a loop's body. It is 0 for a branch.
	depth int
}

// A maker is one of avo's instruction constructors, whose signatures vary.
type maker any

// A form is an instruction with its operands, in the Go assembler's order.
type form struct {
	how      maker
	operands []operand.Op
}

func use(how maker, operands ...operand.Op) form { return form{how, operands} }

// An instruction is a label, or some forms that do the same and differ in which operand may lie in memory.
type instruction struct {
	label  string
	forms  []form
	depth  int
	isMove bool
	// fused holds the three variants of a multiply-add, while it is open which operand it overwrites.
	fused *[3]maker
	// spoils is a register that is overwritten besides the result.
	spoils reg.Register
	// A jump either always leaves, or has an opposite.
	leaves   bool
	opposite maker
}

// target returns the label that an instruction jumps to, if it does.
func (in instruction) target() (label string, jumps bool) {
	if !in.leaves && in.opposite == nil {
		return "", false
	}
	return string(in.forms[0].operands[0].(operand.LabelRef)), true
}

// build has avo check a form.
func (r *routine) build(f form) (*ir.Instruction, error) {
	var args []reflect.Value
	for _, o := range f.operands {
		args = append(args, reflect.ValueOf(o))
	}
	results := reflect.ValueOf(f.how).Call(args)
	if err, failed := results[1].Interface().(error); failed {
		return nil, err
	}
	built := results[0].Interface().(*ir.Instruction)
	if r.target != avx512 && slices.ContainsFunc(built.ISA, func(set string) bool { return strings.HasPrefix(set, "AVX512") }) {
		return nil, errors.New("it needs AVX-512")
	}
	return built, nil
}

func (r *routine) mustBuild(f form) *ir.Instruction {
	built, err := r.build(f)
	if err != nil {
		panic(fmt.Sprintf("lane: no %s instruction takes %v: %v", r.target.name, f.operands, err))
	}
	return built
}

func (r *routine) vectorBytes() int { return 4 * r.target.lanes }

func (r *routine) whole(kind reg.Kind) reg.Spec {
	switch {
	case kind != reg.KindVector:
		return reg.S64
	case r.target == avx512:
		return reg.S512
	}
	return reg.S256
}

func (r *routine) virtual(kind reg.Kind) reg.Register {
	r.registers++
	return reg.NewVirtual(reg.Index(r.registers), kind, r.whole(kind))
}

// view returns the low part of a virtual register.
func view(r reg.Register, size reg.Spec) reg.Register {
	return reg.NewVirtual(r.ID().Index(), r.Kind(), size)
}

func (r *routine) emit(how maker, operands ...operand.Op) { r.offer(use(how, operands...)) }

func (r *routine) offer(forms ...form) {
	r.mustBuild(forms[0])
	r.code = append(r.code, instruction{forms: forms, depth: r.depth})
}

var movers = map[reg.Kind]maker{reg.KindGP: x86.MOVQ, reg.KindVector: x86.VMOVUPS, reg.KindOpmask: x86.KMOVW}

func (r *routine) move(from, to reg.Register) {
	r.emit(movers[to.Kind()], from, to)
	r.code[len(r.code)-1].isMove = true
}

// fuse emits x·y and c combined by a multiply-add.
func (r *routine) fuse(variants [3]maker, x, y, c, result reg.Register) {
	r.code = append(r.code, instruction{forms: []form{use(nil, x, y, c, result)}, fused: &variants, depth: r.depth})
}

// renamed returns f with each register replaced, those in addresses too.
func (f form) renamed(rename func(reg.Register) reg.Register) form {
	operands := slices.Clone(f.operands)
	for i, o := range operands {
		switch o := o.(type) {
		case reg.Register:
			operands[i] = rename(o)
		case operand.Mem:
			o.Base = rename(o.Base)
			if o.Index != nil {
				o.Index = rename(o.Index)
			}
			operands[i] = o
		}
	}
	return form{f.how, operands}
}

func (in instruction) renamed(rename func(reg.Register) reg.Register) instruction {
	in.forms = slices.Clone(in.forms)
	for i, f := range in.forms {
		in.forms[i] = f.renamed(rename)
	}
	if in.spoils != nil {
		in.spoils = rename(in.spoils)
	}
	return in
}

// cacheLine is the alignment of the spill area, which spillBase points to.
const cacheLine = 64

var spillBase = reg.R13

func spillSlot(offset int) operand.Mem { return operand.Mem{Base: spillBase, Disp: offset} }

// function returns the routine, whose registers have been allocated, in avo's terms.
func (r *routine) function(name string) *ir.Function {
	f := ir.NewFunction(name)
	signature, err := gotypes.ParseSignature("func(args *struct{})")
	if err != nil {
		panic(err)
	}
	f.SetSignature(signature)
	frame := f.AllocLocal(cacheLine + firstSpill + r.spilled)
	f.AddInstruction(r.mustBuild(use(x86.LEAQ, frame.Offset(cacheLine-1), spillBase)))
	f.AddInstruction(r.mustBuild(use(x86.ANDQ, operand.I8(-cacheLine), spillBase)))
	for _, in := range r.code {
		if in.label != "" {
			f.AddLabel(ir.Label(in.label))
		} else {
			f.AddInstruction(r.mustBuild(in.forms[0]))
		}
	}
	return f
}
