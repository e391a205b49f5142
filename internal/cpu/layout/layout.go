// Package layout declares the memory that the CPU device shares with its generated loops.
package layout

// Real is a number type to iterate in.
type Real interface{ float32 | float64 }

// Capacity is the most samples that a Job has under way.
const Capacity = 1024

// Spare is the length of the longest vector, for which an array must have room after its last element.
const Spare = 64

// room is an odd number of cache lines, which keeps columns out of each other's sets.
const room = Capacity + Spare + 16

// Far is the distance from 0 at which an orbit has escaped. The eighth power of anything nearer has a norm that fits
// a float32.
const Far = 128

// Orbits are those that wait for the same kind of work, with a column for each part of their state.
type Orbits[T Real] struct {
	State[T]
	// The sample has this Index in the batch, and this offset from the origin in units of 2^Job.Exponent.
	Index            [room]int32
	OffsetX, OffsetY [room]T
	// Brent's search for a cycle compares with the point at step SavedAt, which it renews at growing intervals.
	SavedX, SavedY [room]T
	SavedE         [room]int32
	SavedAt        [room]float64

	Count int
	_     [7]int
}

// A State is enough for an orbit to go on from.
type State[T Real] struct {
	// The orbit is at (X + iY)·2^E after N steps. E counts only in leaps; while an orbit follows a reference, this is
	// its offset from that. Among finished orbits, N may instead be +Inf or device.Undecided.
	X, Y [room]T
	N    [room]float64
	E    [room]int32
	// Place is, for jumps, the longest that the offset allows; for skips, the step of the reference or −1.
	Place [room]int32
}

// A Queue holds orbits on their way to a count and a slope.
type Queue[T Real] struct {
	Orbits[T]
	// The derivatives of z along the offset's x and y. Without folds the second follows from the first, and is unused.
	XByX, YByX, XByY, YByY [room]T
	// Marks are where a review can start, the newer first. Their E is Plain outside a leap. An orbit that has ended in
	// a cycle has its last state in the first, with an N of the steps that it took to come back, or of minus its period.
	Marks [2]State[T]
}

// Plain is the E of a mark that was made between plain steps.
const Plain = 1 << 26

// A Review follows finished orbits once more, point by point: over their last steps for the textures, or round their
// cycles for the periods. So the other loops need not look at any point.
type Review[T Real] struct{ Stepping, Leaping, Ended ReviewQueue[T] }

// A ReviewQueue holds orbits whose N counts up to 0, where their review ends.
type ReviewQueue[T Real] struct {
	Orbits[T]
	// Wanted is the one of device.Channels that the orbit has yet to give, or 0.
	Wanted       [room]int32
	Counts       [room]float64
	Stripe, Trap [room]float32
	Period       [room]int32
}

// A Shape selects the code for a step.
type Shape = int32

// The shapes.
const (
	Square Shape = iota
	FoldedBeforeSquare
	FoldedAfterSquare
	AnyShape
	Shapes
)

// A Form selects the code for a step with a slope: a Shape, and how many derivatives it carries.
type Form struct {
	Shape       Shape
	Derivatives int
}

// Forms lists every Form. A slope takes one derivative, or two where there are folds.
var Forms = []Form{{Square, 1}, {FoldedBeforeSquare, 2}, {FoldedAfterSquare, 2}, {AnyShape, 1}, {AnyShape, 2}}

// A Formula is a step in the form that the loops take it.
type Formula[T Real] struct {
	Shape Shape
	Power int32
	// After a first squaring, these lead to the power and to the one below: times z, squared, times z, squared.
	Stages, LowerStages [4]bool
	// Each fold is the sign bit if it applies, and else 0.
	AbsRe, AbsIm, NegateIm, AbsReAfter, AbsImAfter T
	Folded, FoldedBefore, FoldedAfter              bool
	// Has tells the same of each fold.
	Has struct{ AbsRe, AbsIm, NegateIm, AbsReAfter, AbsImAfter bool }
}

// An Affine leads from a sample's offset to the point High + (Low + Unit·offset).
type Affine[T Real] struct {
	High, Low [2]T
	Unit      T
}

// Rules are what all samples of a batch have in common.
type Rules[T Real] struct {
	Formula Formula[T]
	Julia   bool
	// Bulbs says that the two largest components of z² + c can be tested for.
	Bulbs             bool
	Texture, Periodic bool
	// Sprints says that no orbit leaps once it has landed.
	Sprints bool
	// Orbits carry so many marks while they are under way, and so many when they have ended.
	MarksKept, MarksLeft int32
	// Form is an index of Forms.
	Form int32

	// A position's offset is Matrix·position + Shift.
	Matrix   [4]T
	Shift    [2]T
	Exponent int32
	// Start is a sample's own point, and C what each of its steps adds.
	Start, C Affine[T]

	// An orbit leaps when its norm is below NearNorm. It is in a cycle when it comes back within Tolerance.
	NearNorm, Tolerance        T
	FirstStep, LastStep, Limit float64
	// PerLog2Power is 1/log₂ of the power.
	PerLog2Power float32

	Jumps Jumps[T]
	Skips Skips[T]
}

// A Job is one core's part of a batch. Samples pass from Waiting through the queues to Results.
type Job[T Real] struct {
	Stepping, Sprinting, Passing, Leaping, Ended Queue[T]
	Waiting                                      Positions
	Results                                      Results
	// Starts holds the first marks of the samples of Waiting.
	Starts State[T]
	// Polynomial holds, for each lane of a jump, pairs of coefficients with their derivatives.
	Polynomial [Pairs][2][4][Spare]T
	// Step sends orbits that are close to 0 to Near, and those that go on with plain steps to Onward.
	Near, Onward *Queue[T]
	// Review is needed only for textures and periods.
	Review *Review[T]
	Rules[T]
}

// Positions are samples that have not started.
type Positions struct {
	X, Y  [room]float32
	Index [room]int32
	Count int
	// Row describes samples of a grid that are to be added.
	Row struct {
		X, Y          float32
		Column, Index int32
		Count         int
	}
	_ [4]int
}

// Results belong to the orbits of Job.Ended, in the same order.
type Results struct {
	Counts         [room]float64
	SlopeX, SlopeY [room]float32
	Pixels         [room]uint32
}
