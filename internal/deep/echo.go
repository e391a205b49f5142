package deep

import (
	"context"
	"sort"

	"cardioid/internal/orbit"
)

// A recording holds an orbit from z₁ on, in blocks.
type recording struct {
	blocks []*[blockSteps]orbit.Value
	steps  int64
}

// mostRecorded bounds the memory of a recording, to 100 MB.
const blockSteps, mostRecorded = 1 << 9, 1 << 22

func (r *recording) add(values []orbit.Value) {
	for len(values) > 0 {
		if r.steps%blockSteps == 0 {
			r.blocks = append(r.blocks, new([blockSteps]orbit.Value))
		}
		n := copy(r.blocks[r.steps/blockSteps][r.steps%blockSteps:], values)
		values, r.steps = values[n:], r.steps+int64(n)
	}
}

// after returns some of the values that follow a step, which is not the last.
func (r *recording) after(step int64) []orbit.Value {
	block := r.blocks[step/blockSteps][step%blockSteps:]
	return block[:min(int64(len(block)), r.steps-step)]
}

// An echo continues the orbit of 0 under z^p + c from a recording of its start. After a close pass the orbit nearly
// repeats itself, so it can go by its offset from the recording, in float64, as a pixel does in Skips. That is right
// once the pass is so close that a rounding error in it is worth a tiny part of a pixel.
type echo struct {
	recording
	power int
	// The orbit is at base + offset, and base is the recording's value at a step.
	base, offset wide
	at           int64
}

// newEcho returns the orbit at a step of a recording, of which it uses no more.
func newEcho(r recording, step int64, power int) *echo {
	e := &echo{recording: r, power: power}
	e.steps = step
	e.moveTo(step)
	e.restart(e.base)
	return e
}

func (e *echo) moveTo(step int64) { e.base, e.at = wideOf(e.after(step - 1)[0]).normal(), step }

func (e *echo) restart(z wide) { e.base, e.offset, e.at = wide{e: None}, z, 0 }

// fill computes the next values, and returns how many. It stops when the orbit escapes, or is one step past a restart.
func (e *echo) fill(z []orbit.Value) int {
	for done := 0; ; {
		if e.at == e.steps {
			e.restart(e.base.add(e.offset))
		}
		taken := e.follow(z[done:])
		if taken == 0 {
			z[done], taken = e.step(), 1
		}
		if done += taken; done == len(z) || e.at == 1 || escaped(z[done-1]) {
			return done
		}
	}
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
	// An offset of a norm up to unseen is lost in the rounding of any base.
	z, unseen := base+scale(offset, unit), two(2*(small-54-e.offset.e))
	ahead := e.after(e.at)
	for _, v := range ahead[:min(len(ahead), len(values))] {
		next, moved := complex(v.X, v.Y), offset*secant(z, base, e.power)
		length := norm(moved)
		if v.ExponentX|v.ExponentY != 0 || norm(next) < two(2*small) || length > headroom || length < 1/headroom && length != 0 {
			break
		}
		if z = next; length > unseen {
			shift := scale(moved, unit)
			z += shift
			if size := norm(z); size < norm(shift) || size > orbit.Escape*orbit.Escape {
				break
			}
		}
		base, offset, values[n] = next, moved, orbit.Value{X: real(z), Y: imag(z)}
		n++
	}
	if n > 0 {
		e.base, e.offset, e.at = wide{m: base}.normal(), wide{offset, e.offset.e}.normal(), e.at+int64(n)
	}
	return n
}

// step takes any step.
func (e *echo) step() orbit.Value {
	z := e.base.add(e.offset)
	unit := max(z.e, e.base.e)
	rate := secant(scale(z.m, two(z.e-unit)), scale(e.base.m, two(e.base.e-unit)), e.power)
	e.offset = e.offset.mul(wide{rate, unit * (e.power - 1)})
	e.moveTo(e.at + 1)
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

// An echo saves nothing above a pixel of 2^echoFloor, where high precision is as fast, or before echoSteps.
const echoFloor, echoSteps = -128, 256

// mayEcho reports whether the reference is at a pass so close to 0 that an echo can take over. Were all the rounding
// errors of the recording to add up, they would move the pass no more than a 256th of a pixel does.
func (b *builder) mayEcho() bool {
	const float64Bits, share = 53, -8
	worth := b.z.e - b.factor.e - exponent(norm(b.series[linear][inV]))/2 + b.scaleV
	return float64(worth-float64Bits+exponent(float64(b.n))+1) < b.spec.Pixel+share
}

// followEcho is follow for the rest of the way.
func (b *builder) followEcho(ctx context.Context, e *echo, done func() bool) error {
	b.echoes, b.echoing = false, false
	values := make([]orbit.Value, echoSteps)
	for reported := b.n; !b.escaped(); {
		if b.run(values[:e.fill(values)], done) {
			return nil
		}
		if e.at == 1 {
			b.stride(e)
		}
		if b.n >= reported+mostChunk/2 {
			if reported = b.n; ctx.Err() != nil {
				return ctx.Err()
			}
			b.report()
		}
	}
	b.keep()
	return nil
}

// stride takes an echo that is one step past a restart, and the series with it, through the longest of the jumps so
// far in which they need only the linear terms. Deep in a minibrot that is nearly a whole period.
func (b *builder) stride(e *echo) {
	const float64Bits = 53
	extent := b.radiusU + taxicab(b.series[linear][inV]+b.drift.shift)*b.radiusV
	t, c := float64(max(e.offset.e, b.factor.e+exponent(extent))+2), b.logRadiusV()
	i := sort.Search(len(b.jumps), func(i int) bool {
		return b.jumps[i].Length > e.steps || min(b.radiiT[i]-max(t, c), b.radiiC[i]-c) < float64Bits
	})
	if i < 2 {
		return
	}
	j := &b.jumps[i-1]
	coefficient := func(i, k int, exponent int32) wide {
		a := j.Terms[TermIndex(i, k)]
		return wide{complex(a[0], a[1]), int(exponent)}.normal()
	}
	inT, inC := coefficient(1, 0, j.ExponentT), coefficient(0, 1, j.ExponentC)
	// The series already holds the first step's δc, which the jump counts with its own.
	b.factor = b.factor.mul(inT)
	shift := inC.add(wide{-inT.m, inT.e}).mul(wide{inverse(b.factor.m), b.scaleV - b.factor.e})
	b.drift.shift += scale(shift.m, two(shift.e))
	for step := e.at; b.hiding != nil && step < j.Length; {
		hidden := e.after(step)
		hidden = hidden[:min(int64(len(hidden)), j.Length-step)]
		b.hiding.pass(hidden...)
		step += int64(len(hidden))
	}
	e.moveTo(j.Length)
	e.offset = e.offset.mul(inT)
	b.n, b.z = b.n+j.Length-1, e.base.add(e.offset)
}
