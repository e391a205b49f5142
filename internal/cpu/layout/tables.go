package layout

import (
	"unsafe"

	"cardioid/internal/deep"
)

// Bits returns log₂ of how much smaller than the first term of a jump the last that matters is.
func Bits[T Real]() int {
	if unsafe.Sizeof(T(0)) == 4 {
		return 22
	}
	return 34
}

// Jumps is deep.Jumps, arranged so that a lane fetches 16 bytes at a time.
type Jumps[T Real] struct {
	List                       []Jump[T]
	ByT, ByC, ByWatchful       []int32
	LastT, LastC, LastWatchful int32
	Backsteps                  [][deep.TextureMemory]deep.Backstep
	// Mixed[n][k−1] holds the aᵢₖ, from i = 1, of jump LastUnmixed + n. Up to that jump they are all 0.
	Mixed       [][deep.Order - 1][Pairs]Pair[T]
	LastUnmixed int32
	// LeastNorm is the lowest Run.Low.
	LeastNorm T
	PerPower  float32
}

// A Pair is two complex terms of neighbouring degrees.
type Pair[T Real] [2][2]T

// Pairs hold the terms of a polynomial.
const Pairs = deep.Order / 2

// A Jump is a deep.Jump.
type Jump[T Real] struct {
	Head Head
	Run  Run[T]
	// InV holds Z and the a₀ₖ, and InU the aᵢ₀.
	InV [Pairs + 1]Pair[T]
	InU [Pairs]Pair[T]
}

// A Head holds a jump's integers. Its length is LengthLow + LengthHigh·2^LengthShift.
type Head struct {
	ExponentZ, ExponentC, ScaleC, Flat       int32
	ExponentT, ScaleT, LengthLow, LengthHigh int32
}

// LengthShift splits a jump's length.
const LengthShift = 30

// A Run tells when a jump is due again: while the norm of z, in units of 2^Unit, is from Low up to High. Up to Cubic,
// no higher power of t matters.
type Run[T Real] struct{ Unit, Low, High, Cubic T }

// Skips is deep.Skips in one number type.
type Skips[T Real] struct {
	deep.SkipTables[T]
	Textures         [][2]float32
	CriticalEnd, End int32
	Glides           []deep.Glide[T]
}

// LeastExponent bounds a gliding offset and its growth in a step, so that their product is well within the range of
// the type that has so many Bits.
func LeastExponent(bits int) int {
	if bits == Bits[float32]() {
		return -40
	}
	return -300
}
