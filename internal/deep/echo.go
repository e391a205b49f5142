package deep

import (
	"slices"

	"cardioid/internal/orbit"
)

// A recording holds an orbit from z₁ on, in pieces.
type recording struct {
	pieces [][]orbit.Value
	steps  int64
}

// mostRecorded bounds the memory of a recording, to 100 MB.
const mostRecorded = 1 << 22

func (r *recording) add(values []orbit.Value) {
	r.pieces, r.steps = append(r.pieces, slices.Clone(values)), r.steps+int64(len(values))
}

// cut drops all after a step, which is in the last piece or ends the one before.
func (r *recording) cut(step int64) {
	last := len(r.pieces) - 1
	r.pieces[last], r.steps = r.pieces[last][:int64(len(r.pieces[last]))-(r.steps-step)], step
	if len(r.pieces[last]) == 0 {
		r.pieces = r.pieces[:last]
	}
}

// An echo continues the orbit of 0 under z^p + c from a recording of its start. After a close pass the orbit nearly
// repeats itself, so it can go by its offset from the recording, in float64, as a pixel does in Skips. That is right
// once the pass is so close that a rounding error in it is worth a tiny part of a pixel.
type echo struct {
	pieces [][]orbit.Value
	power  int
	// The orbit is at base + offset. The recording goes on from base with ahead, and then with pieces[piece].
	base, offset wide
	ahead        []orbit.Value
	piece        int
	escaped      bool
}

// newEcho returns the orbit at the last step of a recording.
func newEcho(r recording, power int) *echo {
	e, last := &echo{pieces: r.pieces, power: power}, r.pieces[len(r.pieces)-1]
	e.restart(wideOf(last[len(last)-1]).normal())
	return e
}

func (e *echo) restart(z wide) { e.base, e.offset, e.ahead, e.piece = wide{e: None}, z, nil, 0 }

// Fill is that of orbit.Orbit, without the powers.
func (e *echo) Fill(z, _ []orbit.Value) int {
	done := 0
	for done < len(z) && !e.escaped {
		if len(e.ahead) == 0 {
			if e.piece == len(e.pieces) {
				e.restart(e.base.add(e.offset))
			}
			e.ahead, e.piece = e.pieces[e.piece], e.piece+1
		}
		taken := e.follow(z[done:min(len(z), done+len(e.ahead))])
		if taken == 0 {
			z[done], taken = e.step(), 1
		}
		done += taken
		e.escaped = escaped(z[done-1])
	}
	return done
}

// follow takes the steps that are within the range of float64 and need no restart, and returns how many.
func (e *echo) follow(values []orbit.Value) int {
	const small, invisible, headroom = -40, -300, 0x1p200
	if e.base.e < small {
		return 0
	}
	unit := 0.0
	if e.offset.e > invisible {
		unit = two(e.offset.e)
	}
	base, offset, n := scale(e.base.m, two(e.base.e)), e.offset.m, 0
	z := base + scale(offset, unit)
	for _, v := range e.ahead[:len(values)] {
		next, moved := complex(v.X, v.Y), offset*secant(z, base, e.power)
		shift := scale(moved, unit)
		z = next + shift
		size, length := norm(z), norm(moved)
		if v.ExponentX|v.ExponentY != 0 || norm(next) < two(2*small) || size < norm(shift) || size > orbit.Escape*orbit.Escape ||
			length > headroom || length < 1/headroom && length != 0 {
			break
		}
		base, offset, values[n] = next, moved, orbit.Value{X: real(z), Y: imag(z)}
		n++
	}
	if n > 0 {
		e.base, e.offset, e.ahead = wide{m: base}.normal(), wide{offset, e.offset.e}.normal(), e.ahead[n:]
	}
	return n
}

// step takes any step.
func (e *echo) step() orbit.Value {
	z := e.base.add(e.offset)
	unit := max(z.e, e.base.e)
	rate := secant(scale(z.m, two(z.e-unit)), scale(e.base.m, two(e.base.e-unit)), e.power)
	e.offset = e.offset.mul(wide{rate, unit * (e.power - 1)})
	e.base, e.ahead = wideOf(e.ahead[0]).normal(), e.ahead[1:]
	if z = e.base.add(e.offset); norm(z.m)*two(2*(z.e-e.offset.e)) < norm(e.offset.m) {
		e.restart(z)
	}
	return z.value()
}

// secant returns (a^power − b^power)/(a − b).
func secant(a, b complex128, power int) complex128 {
	sum, raised := a+b, b
	for range power - 2 {
		raised *= b
		sum = sum*a + raised
	}
	return sum
}
