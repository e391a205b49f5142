// Command generate writes the amd64 assembly of package orbit. Numbers are little-endian 64-bit limbs, as there.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	carryChain("addLimbs", "a + b", ADCQ)
	carryChain("subtractLimbs", "a − b", SBBQ)
	upperProduct()
	upperProduct52()
	squareSteps()
	vectorSteps()
	Generate()
}

// limb addresses the limb i places above m.
func limb(m Mem, i int) Mem { return m.Offset(8 * i) }

// at addresses the limb i places above where r points.
func at(r Register, i int) Mem { return limb(Mem{Base: r}, i) }

// argument addresses a parameter, which serves as a variable where registers are short.
func argument(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// carryChain writes an addition or a subtraction. Between its limbs only instructions that keep the carry flag run.
func carryChain(name, result string, withCarry func(source, target Op)) {
	TEXT(name, NOSPLIT, "func(z, a, b *uint64, limbs int)")
	Doc(fmt.Sprintf("%s sets z to %s.", name, result))
	Pragma("noescape")
	z, a, b := Load(Param("z"), GP64()), Load(Param("a"), GP64()), Load(Param("b"), GP64())
	const block = 4
	singles, blocks := Load(Param("limbs"), GP64()), Load(Param("limbs"), GP64())
	SHRQ(U8(2), blocks)
	ANDQ(U8(block-1), singles)
	for _, loop := range []struct {
		name  string
		count Register
		width int
	}{{"singles", singles, 1}, {"blocks", blocks, block}} {
		INCQ(loop.count)
		JMP(LabelRef(loop.name + "_test"))
		Label(loop.name)
		for i := range loop.width {
			sum := GP64()
			MOVQ(at(a, i), sum)
			withCarry(at(b, i), sum)
			MOVQ(sum, at(z, i))
		}
		for _, pointer := range []Register{z, a, b} {
			LEAQ(at(pointer, loop.width), pointer)
		}
		Label(loop.name + "_test")
		DECQ(loop.count)
		JNZ(LabelRef(loop.name))
	}
	RET()
}
