package orbit

import (
	"math"
	"math/bits"

	"cardioid/internal/orbit/layout"
)

const (
	// lostBits of a number are not to be trusted: those before the point, and as many again at the end of a product.
	lostBits = 2*layout.IntegerBits + 1
	// guardBits allow for the rounding errors of many steps adding up.
	guardBits = 12
	// coarsest is log₂ of the largest error that a value may have, however little it matters to what varies.
	coarsest = -64
	// limbSlack is what a limb is worth in slack.
	limbSlack = 0x1p128
)

// A taper finds the precision of each step. Every formula, folded or not, magnifies a small change in z by p·|z|^(p−1)
// in all directions, so the product of those factors says how large a change in what varies has become. That size is
// the blur: the error that z may have.
type taper struct {
	power int
	// limbs is the precision of the next step. It is never above most.
	limbs, most int
	// slack is the square of the blur over that step's rounding error. It stays from floor to ceiling, and from 1 to
	// layout.Roomy.
	slack, floor, ceiling float64
	// finest is log₂ of the least blur, and lost counts the bits of a number that the blur must cover.
	finest, lost int
}

func newTaper(s Spec) taper {
	blur := min(s.Resolution, coarsest)
	t := taper{power: s.Power, finest: blur}
	// A change in c acts anew in each step. A change in z that shrinks further than this is caught in a cycle.
	switch s.Varies {
	case Start:
		t.finest = min(s.Resolution*s.Power, blur) - 32
	case FirstValue:
		t.finest -= 32
	}
	// The error of a product grows with its length.
	t.lost = lostBits + guardBits + bits.Len(uint(-t.finest/64))
	t.most = t.limbsFor(float64(t.finest))
	t.setBlur(float64(blur))
	return t
}

func (t *taper) limbsFor(blur float64) int { return int(math.Ceil((float64(t.lost) - blur) / 64)) }

// rounding returns log₂ of the blur that the present precision can just keep to.
func (t *taper) rounding() int { return t.lost - 64*t.limbs }

func (t *taper) setBlur(blur float64) {
	blur = max(min(blur, coarsest), float64(t.finest))
	t.setLimbs(t.limbsFor(blur))
	t.slack = math.Exp2(2 * (blur - float64(t.rounding())))
}

func (t *taper) setLimbs(limbs int) {
	t.limbs = limbs
	slackOf := func(blur int) float64 { return math.Ldexp(1, 2*max(min(blur-t.rounding(), 500), -500)) }
	t.floor, t.ceiling = slackOf(t.finest), slackOf(coarsest)
}

// widen takes more limbs than the blur calls for, until the next pass.
func (t *taper) widen(limbs int) {
	t.slack *= math.Pow(limbSlack, float64(limbs-t.limbs))
	t.setLimbs(limbs)
}

// pass moves on to the step that starts from z.
func (t *taper) pass(z Value) {
	norm := z.norm()
	if norm < layout.Small*layout.Small {
		t.passClose(z)
		return
	}
	growth := float64(t.power * t.power)
	for range t.power - 1 {
		growth *= norm
	}
	t.slack = max(min(t.slack*growth, t.ceiling), t.floor)
	for t.slack < 1 {
		t.slack *= limbSlack
		t.setLimbs(t.limbs + 1)
	}
	for t.slack > layout.Roomy {
		t.slack /= limbSlack
		t.setLimbs(t.limbs - 1)
	}
}

// passClose is pass near 0, where the factor may be beyond float64. A blur that covers 0 is itself raised to the power.
func (t *taper) passClose(z Value) {
	mantissa, exponent := z.Scaled()
	size := math.Log2(math.Hypot(real(mantissa), imag(mantissa))) + float64(exponent)
	blur, power := math.Log2(t.slack)/2+float64(t.rounding()), float64(t.power)
	t.setBlur(blur + math.Log2(power) + (power-1)*max(size, blur))
}
