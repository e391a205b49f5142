// Package deep builds the tables that carry a pixel through the part of its orbit that needs high precision.
//
// A pixel takes plain steps in its own number type until it passes close to 0, where rounding would swallow it. There
// it leaps, by Jumps or by Skips, to a later step at which it has drawn well away from its neighbours.
package deep

import (
	"math"
	"time"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

// A Spec describes the views that a table must serve. Lengths are given as their log₂.
type Spec struct {
	Power int
	Folds scene.Folds
	// Julia is the seed, if any, and Center is the reference point.
	Julia  *scene.Point
	Center scene.Point
	// Pixel is the finest spacing of samples, and Radius the distance of the farthest from Center.
	Pixel, Radius float64
	// Tolerance is the error allowed in a sample's distance from the reference, relative to that distance.
	Tolerance float64
	// Limit is the highest iteration limit, or scene.Auto for as high as can be had in reasonable time, or in a
	// moment if Brief is set.
	Limit int64
	Brief bool
	// Textures and Periods prepare a table for those channels.
	Textures, Periods bool
	// Progress, if not nil, is told now and then the reference's steps so far and an estimate of the share done.
	Progress func(steps int64, share float64)
}

// A Summary tells what went into a table.
type Summary struct {
	// Steps is the length of the reference, and Reference the time spent on it in high precision.
	Steps     int64
	Reference time.Duration
	// Limit is the highest iteration limit that the table serves.
	Limit int64
	// Ceiling is the highest automatic limit that is worth a longer reference. It is at least Limit.
	Ceiling int64
	// Near is the distance from 0 within which a pixel must leap. Leaping from within CarefulNear, which is larger,
	// takes longer but loses fewer bits.
	Near, CarefulNear float64
}

// None is the exponent of 0. It is far below any real one, and still safe to multiply by a power.
const None = -1 << 26

// Overrun is how many steps past the limit an orbit can still escape with a smooth count below it.
const Overrun = 4

// lossyPass is log₂|z^p| for the closest pass by 0 that is left to a plain step, and carefulPass that with care.
const (
	lossyPass   = -10
	carefulPass = -4
)

// settled is log₂ of the derivative along the critical orbit, below which that orbit has fallen into a cycle.
// Passing a cusp shrinks it too, but would take a billion steps to shrink it so far.
const settled = -60

// patience is the least number of steps that a reference takes before an automatic limit gives up on it.
const patience = 1 << 16

// At the very tip of a cusp a reference would go on for ever. So an automatic limit is worth only mostEffort of its slow
// steps, some seconds of them, or briefEffort for a first look.
const briefEffort, mostEffort = 1 << 18, 1 << 25

// effort adds to some steps those that the depth calls for.
func (s Spec) effort(steps int64) int64 { return steps + int64(-4096*min(s.Pixel, 0)) }

// lastStep returns the step at which a reference is cut, given the one for an automatic limit.
func (s Spec) lastStep(automatic int64) int64 {
	if s.Limit == scene.Auto {
		return automatic
	}
	return s.Limit + Overrun
}

// centerOrbit describes the orbit of the reference point.
func (s Spec) centerOrbit() orbit.Spec {
	const guard = 20
	o := orbit.Spec{C: s.Center, Power: s.Power, Folds: s.Folds, Resolution: int(math.Floor(s.Pixel)) - guard}
	if s.Julia != nil {
		o.Start, o.C, o.Varies = s.Center, *s.Julia, orbit.Start
	}
	return o
}

// criticalOrbit describes the orbit of 0 in a Julia set, right for values of z^p down to 2^finest.
func (s Spec) criticalOrbit(finest float64) orbit.Spec {
	const guard = 32
	return orbit.Spec{C: *s.Julia, Power: s.Power, Folds: s.Folds, Varies: orbit.FirstValue, Resolution: int(finest) - guard}
}

// A contraction watches the orbit of a point of a Julia set for falling into a cycle. A close pass by 0 shrinks its
// derivative too, but by no more than the closeness accounts for.
type contraction struct{ peak, closest float64 }

// settles takes log₂ of the derivative and of |z| at a step.
func (c *contraction) settles(derivative, size float64, power int) bool {
	c.peak, c.closest = max(c.peak, derivative), min(c.closest, size)
	return derivative < c.peak+settled+2*float64(power)*c.closest
}
