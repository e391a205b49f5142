package orbit

import (
	"math"
	"math/big"
	"math/bits"
	"unsafe"

	"github.com/shopspring/decimal"

	"cardioid/internal/orbit/layout"
	"cardioid/internal/scene"
)

// A number is signed fixed point in little-endian limbs, so its upper limbs alone are the same number in less
// precision. Flipping every bit negates it, at the cost of a unit in the last place and with no carries.
type number []uint64

// padding is the number of limbs on either side of a number that the assembly may touch.
const padding = 8

// A pair is a complex number.
type pair struct{ x, y number }

func (a number) top(limbs int) number { return a[len(a)-limbs:] }

func (p pair) top(limbs int) pair { return pair{p.x.top(limbs), p.y.top(limbs)} }

// end points just above the top limb, into the padding.
func (a number) end() *uint64 { return &a[:len(a)+1][len(a)] }

func (a number) fractionBits() int { return 64*len(a) - layout.IntegerBits }

// sign returns all ones for a negative number, else 0.
func (a number) sign() uint64 { return uint64(int64(a[len(a)-1]) >> 63) }

// flip sets a to b XOR mask.
func (a number) flip(b number, mask uint64) {
	for i, limb := range b[:len(a)] {
		a[i] = limb ^ mask
	}
}

// fold may take the absolute value, and may then negate.
func (a number) fold(abs, negate bool) {
	if negate != (abs && a.sign() != 0) {
		a.flip(a, math.MaxUint64)
	}
}

// extend fills the limbs below the valid ones.
func (a number) extend(valid int) {
	sign := a.sign()
	for i := range a[:len(a)-valid] {
		a[i] = sign
	}
}

// cut sets digits to the upper ones of |a|/2^shift.
func (a number) cut(digits []uint64, shift int) {
	sign := a.sign()
	fromTop := func(i int) uint64 {
		if i < 0 || i >= len(a) {
			return 0
		}
		return a[len(a)-1-i] ^ sign
	}
	for k := range digits {
		bit := layout.DigitBits*k - shift
		digits[k] = (fromTop(bit>>6)<<(bit&63) | fromTop(bit>>6+1)>>(64-bit&63)) >> (64 - layout.DigitBits)
	}
}

// join sets a to the number with some digits, which cover it, and a sign.
func (a number) join(digits []uint64, sign uint64) {
	for i := range a {
		limb, k := sign, 64*i/layout.DigitBits
		for end := layout.DigitBits*(k+1) - 64*i; end-layout.DigitBits < 64; end, k = end+layout.DigitBits, k+1 {
			limb ^= digits[k] << max(64-end, 0) >> max(end-64, 0)
		}
		a[len(a)-1-i] = limb
	}
}

// words returns the same memory for math/big.
func (a number) words() []big.Word { return unsafe.Slice((*big.Word)(unsafe.Pointer(&a[0])), len(a)) }

// set makes a, which is 0, equal to d, and reports whether that kept 64 significant bits.
func (a number) set(d decimal.Decimal) bool {
	x := fixed(d, a.fractionBits())
	copy(a.words(), x.Bits())
	a.fold(false, x.Sign() < 0)
	return d.IsZero() || x.BitLen() >= 64
}

// set makes p, which is 0, equal to a point, and returns the point's value.
func (p *pair) set(point scene.Point) Value {
	if wholeX, wholeY := p.x.set(point.Re), p.y.set(point.Im); wholeX && wholeY {
		return p.value()
	}
	return ValueOf(point)
}

func (p *pair) value() (v Value) {
	v.X, v.ExponentX = p.x.part()
	v.Y, v.ExponentY = p.y.part()
	return v
}

// part rounds a to a part of a Value.
func (a number) part() (float64, int32) {
	sign, top := a.sign(), len(a)-1
	signed := func(x float64) float64 { return math.Float64frombits(math.Float64bits(x) | sign<<63) }
	x := float64(int64(a[top]^sign))*layout.TopUnit + float64(int64((a[top-1]^sign)>>1))*layout.NextUnit
	if x >= layout.Small {
		return signed(x), 0
	}
	for top > 0 && a[top] == sign {
		top--
	}
	leading := a[top] ^ sign
	zeros := bits.LeadingZeros64(leading)
	leading <<= zeros
	if top > 0 {
		leading |= (a[top-1] ^ sign) >> (64 - zeros)
	}
	return part(signed(float64(leading)), 64*top-zeros-a.fractionBits())
}

func (a number) float() *big.Float {
	magnitude := make(number, len(a))
	magnitude.flip(a, a.sign())
	f := new(big.Float).SetInt(new(big.Int).SetBits(magnitude.words()))
	if a.sign() != 0 {
		f.Neg(f)
	}
	return f.SetMantExp(f, -a.fractionBits())
}
