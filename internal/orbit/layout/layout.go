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
)
