package orbit

import "math"

// guardBits allow for the rounding errors of many steps adding up.
const guardBits = 16

// A taper finds the precision of each step. Every formula, folded or not, magnifies a small change in z by p·|z|^(p−1)
// in all directions, so the product of those factors says how large a change in what varies has become.
type taper struct {
	power float64
	// blur is log₂ of the error that z may have. It is never under floor.
	blur, floor float64
	// held is set while blur already belongs to the next value.
	held bool
	// most is the greatest number of bits that next can return.
	most int
}

func newTaper(s Spec) taper {
	t := taper{power: float64(s.Power), blur: float64(min(s.Resolution, -32)), held: s.Varies != Start}
	// A neighbourhood that shrinks under these floors is caught in an attracting cycle.
	switch s.Varies {
	case Parameter:
		t.floor = t.blur
	case Start:
		t.floor = t.blur*t.power - 32
	case FirstValue:
		t.floor = t.blur - 32
	}
	t.most = max(guardBits-int(t.floor), 120)
	return t
}

// next returns the fractional bits that the value after z needs.
func (t *taper) next(z Value) int {
	if !t.held {
		w, exponent := z.Scaled()
		size := math.Log2(real(w)*real(w)+imag(w)*imag(w))/2 + float64(exponent)
		t.blur = min(max(t.blur+math.Log2(t.power)+(t.power-1)*max(size, t.blur), t.floor), -64)
		t.blur = max(t.blur, t.floor)
	}
	t.held = false
	return max(guardBits-int(t.blur), 120)
}
