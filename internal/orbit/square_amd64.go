package orbit

import (
	"math"

	"cardioid/internal/orbit/layout"
	"cardioid/internal/scene"
)

// mostSteps makes assembly, which is not pre-empted, return now and then.
const mostSteps = 4096

// squareSteps takes at least one step of power 2, with no fold after it, and returns how many.
func (o *Orbit) squareSteps(z []Value) int {
	z = z[:min(len(z), mostSteps)]
	var left int
	// A part with an exponent of its own would end a run of steps at once, and a run in vectors is slow to start.
	switch vectors := (64*o.valid + vectorBits - 1) / vectorBits; {
	case o.set == ifma && vectors >= layout.FewestVectors && vectors <= layout.MostVectors && o.last.ExponentX|o.last.ExponentY == 0:
		left = o.vectorSteps(z, vectors)
	case o.set >= adx && o.valid <= layout.UnrolledLimbs:
		t := &o.taper
		left, t.slack = squareSteps(o.z.x.end(), o.z.y.end(), o.c.x.end(), o.minusC.x.end(), o.c.y.end(), o.minusC.y.end(), o.valid,
			^o.mask(scene.AbsRe), ^o.mask(scene.AbsIm), o.mask(scene.NegateIm), &z[0].X, len(z), t.slack, t.floor, t.ceiling, o.leastY(layout.Small))
	default:
		o.step(nil)
		return 1
	}
	o.last = o.now.value()
	return len(z) - left
}

func (o *Orbit) mask(fold scene.Folds) uint64 {
	if o.folds&fold != 0 {
		return math.MaxUint64
	}
	return 0
}

// leastY returns the square of the least y that a run of steps goes on from, given that for a y that is not always 0.
func (o *Orbit) leastY(least float64) float64 {
	if o.onAxis {
		return 0
	}
	return least * least
}

const vectorBits = layout.Lanes * layout.DigitBits

// vectorSteps takes steps with all the precision of some vectors, until that is too little or a vector too much. It
// returns how many of z are left.
func (o *Orbit) vectorSteps(z []Value, vectors int) (left int) {
	t := &o.taper
	t.widen(min(vectors*vectorBits/64, t.most))
	o.resize(t.limbs)
	// The vector that is dropped must not be wanted back at once.
	const reluctance = 0x1p40
	roomy := reluctance * layout.Roomy * math.Pow(limbSlack, float64(t.limbs-1-(vectors-1)*vectorBits/64))

	if o.squaring == nil {
		o.squaring = o.newSquaring()
	}
	s, now, digits := o.squaring, &o.now, vectors*layout.Lanes
	now.x.cut(s.X[:digits], 0)
	now.y.cut(s.Y[:digits], 0)
	s.SignX, s.SignY = spread(now.x.sign()), spread(now.y.sign())
	left, t.slack = vectorSteps(&s.X[0], vectors, &z[0].X, len(z), t.slack, t.floor, t.ceiling, roomy, o.leastY(layout.Tiny))
	now.x.join(s.X[:digits], s.SignX[0])
	now.y.join(s.Y[:digits], s.SignY[0])
	return left
}

func (o *Orbit) newSquaring() *layout.Squaring {
	s := &layout.Squaring{KeepX: spread(^o.mask(scene.AbsRe)), KeepY: spread(^o.mask(scene.AbsIm)), Negate: spread(o.mask(scene.NegateIm))}
	o.c.x.cut(s.CX[:], layout.IntegerBits)
	o.c.y.cut(s.CY[:], layout.IntegerBits+1)
	signX, signY := o.c.x.sign(), o.c.y.sign()
	for k := range s.CX {
		s.CX[k], s.CY[k] = s.CX[k]^signX-signX, s.CY[k]^signY-signY
	}
	return s
}

func spread(x uint64) layout.Mask { return layout.Mask{x, x, x, x, x, x, x, x} }
