// Package layout holds the constants that package orbit shares with the generator of its assembly.
package layout

const (
	// IntegerBits of a number's top limb, the sign among them, lie before the point.
	IntegerBits = 10
	// TopUnit is the worth of the top limb's last bit.
	TopUnit = 1.0 / (1 << (64 - IntegerBits))
	// NextUnit is the worth of the last bit but one in the next limb.
	NextUnit = TopUnit / (1 << 63)
	// Small is the least size of a part whose top two limbs give all of a float64.
	Small = 0x1p-60
	// Large is the size of z up to which a step of power 2 cannot overflow, whatever c is.
	Large = 4

	// FewestLimbs is the least precision.
	FewestLimbs = 2
	// UnrolledLimbs is the greatest precision that has a step of its own in assembly.
	UnrolledLimbs = 16
	// Roomy is the slack at which a limb is dropped. It is some bits over a limb's worth, so that the limb is not
	// wanted back at once.
	Roomy = 0x1p144

	// ValueBytes is the size of an orbit.Value.
	ValueBytes = 24

	// DigitBits is the size of the digits that AVX-512 IFMA multiplies.
	DigitBits = 52
	// Lanes is the number of digits in a vector.
	Lanes = 8
	// FewestVectors is the least precision that has a whole step in those instructions.
	FewestVectors = 2
	// MostVectors is the greatest, for which the sums of a product still fit in registers.
	MostVectors = 12
	// Tiny is the least size of a part that such a step writes as a plain float64.
	Tiny = 0x1p-199
)

// Digits is a number without its sign, most significant digit first. The point is where it is in limbs.
type Digits [MostVectors * Lanes]uint64

// A Mask is all ones or all zeros.
type Mask [Lanes]uint64

// A Squaring is the state of steps of power 2 in vectors.
type Squaring struct {
	X, Y, Sum, Difference Digits
	// CX and CY are in the units of the products that they are added to, and every digit bears the sign.
	CX, CY Digits
	// The sign of Im z² is (SignX & KeepX) ^ (SignY & KeepY) ^ Negate. Order is that of X − Y.
	SignX, SignY, KeepX, KeepY, Negate, Order Mask
}
