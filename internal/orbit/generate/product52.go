package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"cardioid/internal/orbit/layout"
)

// Digits and columns count from the most significant.
const digitBits, lanes = layout.DigitBits, layout.Lanes

func upperProduct52() {
	unpackDigits()
	sumColumns()
	packColumns()
}

func unpackDigits() {
	// Each lane picks the 8 bytes round its digit from the 64 below the top. Every other digit starts in mid-byte.
	picks, shifts := make([]uint64, lanes), make([]uint64, lanes)
	for lane := range lanes {
		bit := 512 - digitBits*(lane+1)
		picks[lane], shifts[lane] = 0x0706050403020100+0x0101010101010101*uint64(bit/8), uint64(bit%8)
	}
	pickData, shiftData := table("digitPicks", picks), table("digitShifts", shifts)

	TEXT("unpackDigits", NOSPLIT, "func(digits, top *uint64, count int, sign uint64)")
	Doc("unpackDigits cuts the limbs below top, XORed with sign, into digits, whose upper 12 bits hold rubbish.",
		"It may read 8 limbs more than it needs, and write 7 digits more than count.")
	Pragma("noescape")
	digits, top, count := Load(Param("digits"), GP64()), Load(Param("top"), GP64()), Load(Param("count"), GP64())
	pick, shift, sign, v := ZMM(), ZMM(), ZMM(), ZMM()
	VMOVDQU64(pickData, pick)
	VMOVDQU64(shiftData, shift)
	VPBROADCASTQ(Load(Param("sign"), GP64()), sign)
	Label("loop")
	VPERMB(at(top, -lanes), pick, v)
	VPSRLVQ(shift, v, v)
	VPXORQ(sign, v, v)
	VMOVDQU64(v, at(digits, 0))
	SUBQ(U8(digitBits), top)
	ADDQ(U8(64), digits)
	SUBQ(U8(lanes), count)
	JGT(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func table(name string, words []uint64) Mem {
	data := GLOBL(name, RODATA|NOPTR)
	for i, word := range words {
		DATA(8*i, U64(word))
	}
	return data
}

func sumColumns() {
	TEXT("sumColumns", NOSPLIT, "func(high, low, a, b *uint64, count int)")
	Doc("sumColumns sums the high and the low halves of the products a[i]·b[k−i], for each k under count.",
		"The low sums come out under 2⁵². Below b lie 16 zeros; up to 7 zeros are written below high and low.")
	Pragma("noescape")
	const rows = 4
	high, low := Load(Param("high"), GP64()), Load(Param("low"), GP64())
	a, b, count := Load(Param("a"), GP64()), Load(Param("b"), GP64()), Load(Param("count"), GP64())
	mask, word := ZMM(), GP64()
	MOVQ(U64(1<<digitBits-1), word)
	VPBROADCASTQ(word, mask)
	block := func(base Register) Mem { return at(base, -lanes).Idx(count, 8) }

	Label("block")
	// Separate sums for neighbouring rows hide the multiplier's latency.
	var highs, lows [rows]VecVirtual
	for i := range rows {
		highs[i], lows[i] = ZMM(), ZMM()
		VPXORQ(highs[i], highs[i], highs[i])
		VPXORQ(lows[i], lows[i], lows[i])
	}
	rising, falling, left := GP64(), GP64(), GP64()
	MOVQ(a, rising)
	LEAQ(block(b), falling)
	MOVQ(count, left)
	Label("rows")
	for i := range rows {
		digit, digits := ZMM(), ZMM()
		VPBROADCASTQ(at(rising, i), digit)
		VMOVDQU64(at(falling, -i), digits)
		VPMADD52HUQ(digit, digits, highs[i])
		VPMADD52LUQ(digit, digits, lows[i])
	}
	ADDQ(U8(8*rows), rising)
	SUBQ(U8(8*rows), falling)
	SUBQ(U8(rows), left)
	JGT(LabelRef("rows"))

	for i := 1; i < rows; i++ {
		VPADDQ(highs[i], highs[0], highs[0])
		VPADDQ(lows[i], lows[0], lows[0])
	}
	VPSRLQ(U8(digitBits), lows[0], lows[1])
	VPADDQ(lows[1], highs[0], highs[0])
	VPANDQ(mask, lows[0], lows[0])
	VMOVDQU64(highs[0], block(high))
	VMOVDQU64(lows[0], block(low))
	SUBQ(U8(lanes), count)
	JGT(LabelRef("block"))
	VZEROUPPER()
	RET()
}

func packColumns() {
	TEXT("packColumns", NOSPLIT, "func(top, high, low *uint64, pairs int)")
	Doc("packColumns adds up the columns high[k] + low[k−1], with their carries, into 13 bytes a pair below top.",
		"It writes 3 bytes above top.")
	Pragma("noescape")
	const pairBytes = 2 * digitBits / 8
	out, high, low := Load(Param("top"), GP64()), Load(Param("high"), GP64()), Load(Param("low"), GP64())
	column, carry := Load(Param("pairs"), GP64()), GP64()
	IMUL3Q(U8(pairBytes), column, carry)
	SUBQ(carry, out)
	ADDQ(column, column)
	XORQ(carry, carry)

	Label("pair")
	lower, upper, shifted := GP64(), GP64(), GP64()
	for i, sum := range []Register{lower, upper} {
		MOVQ(at(high, -1-i).Idx(column, 8), sum)
		ADDQ(at(low, -2-i).Idx(column, 8), sum)
	}
	MOVQ(upper, shifted)
	SHLQ(U8(digitBits), shifted)
	SHRQ(U8(64-digitBits), upper)
	ADDQ(carry, lower)
	ADDQ(shifted, lower)
	ADCQ(U8(0), upper)
	MOVQ(lower, at(out, 0))
	MOVQ(upper, at(out, 1))
	SHRQ(U8(2*digitBits-64), upper)
	MOVQ(upper, carry)
	ADDQ(U8(pairBytes), out)
	SUBQ(U8(2), column)
	JGT(LabelRef("pair"))
	RET()
}
