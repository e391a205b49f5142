// Package orbit iterates one point in high precision.
package orbit

import "cardioid/internal/scene"

// A Spec describes an orbit: z₀ = Start, then z ← fold(fold(z)^Power) + C.
type Spec struct {
	Start, C scene.Point
	Power    int
	Folds    scene.Folds
	// Rounding may move the orbit no more than a change of 2^Resolution in what Varies would. The precision of each
	// step follows from that.
	Varies     Variable
	Resolution int
}

// A Variable is the quantity in which the orbit's neighbours differ from it.
type Variable int

// The variables.
const (
	// Parameter is c: the orbit is the reference of a view of the set of all seeds.
	Parameter Variable = iota
	// Start is z₀: the orbit is the reference of a view of a Julia set.
	Start
	// FirstValue is z₁: the orbit is the critical orbit of a Julia set, and starts at 0.
	FirstValue
)

// A Value is the point X·2^ExponentX + i·Y·2^ExponentY, each part rounded to 53 bits. An exponent is 0 unless its
// part is smaller than 2^−200 and not 0; then the mantissa lies between ½ and 1 in size.
type Value struct {
	X, Y                 float64
	ExponentX, ExponentY int32
}
