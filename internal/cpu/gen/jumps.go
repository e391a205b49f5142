package main

import (
	"math"
	"slices"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/lane"
)

func jumpKernels() (kernels []lane.Definition) {
	for _, v := range []variant{lean, sloped} {
		kernels = slices.Concat(kernels,
			inBothTypes("OpenJumps", "starts the orbits of Waiting with their first jumps.", v, openJumps),
			inBothTypes("Jump", "takes some jumps with each orbit of Leaping.", v, jump))
	}
	return append(kernels, inBothTypes("Jump", "takes some jumps with each orbit of a review's Leaping.", again, jump)...)
}

// lookUp returns the jump that ByT, ByC or ByWatchful gives for a Size.
func (j job) lookUp(axis string, size lane.Value) lane.Value {
	jumps := j.args.Field("Jumps")
	return jumps.Field("By" + axis).At(j.integer(deep.TopSize).Sub(size).Max(0).Min(jumps.Field("Last" + axis).Load())).Load()
}

func (j job) bits() int {
	if j.kind == lane.Float64 {
		return layout.Bits[float64]()
	}
	return layout.Bits[float32]()
}

func openJumps(j job) {
	j.interleaveIfLean(2)
	j.admit(func(o orbits, present lane.Value) {
		z, size := o.z().first(1), o.offsetSize()
		o.hold("N", "E", "Place")
		place := o.column("Place")
		place.Set(j.lookUp("C", size))
		// The opening is a jump from 0.
		o.markStart(o.leapState())
		l := leap{orbits: o, leaping: j.Var(present)}
		r := o.record(place.Value, size, present)
		base, _ := r.base(deep.None)
		l.land(present, z, base)
		o.column("N").Set(r.length)
		j.when("Julia", func() { place.Set(math.MaxInt32) })
		o.sendAny("Leaping", l.leaping.Value)
		o.sendAny("Stepping", present.AndNot(l.leaping))
	})
}

func jump(j job) {
	j.interleaveIfLean(2)
	const mostJumps = 16
	j.leaps(mostJumps, func(l leap) func() {
		z, offsetSize, power := l.z().first(1), l.offsetSize(), j.formula.Field("Power").Load()
		return func() {
			from := wide{z.number, l.get("E")}.normal()
			l.start(l.leaping.Value, from)
			t := wide{j.formula.raised(from.m), from.e.Mul(power)}
			size := t.size()
			// The lanes that are not present have any Place.
			index := l.longestJump(size).Min(l.get("Place")).Max(0)
			r := l.record(index, offsetSize, l.leaping.Value)
			r.expand()
			rate := r.tail(0, t.in(r.scaleT))
			t.e = t.e.Add(r.exponentT)
			base, drift := r.base(t.e)
			m, e, times := newVariable(rate.timesPlus(t.in(base.e), base.m), len(z.tangents)), j.Var(base.e), j.Var(j.real(1))
			if j.variant == again {
				j.when("Texture", func() { r.observeHidden(l.leaping.Value, drift, wide{rate.times(t.m), t.e}) })
			}
			r.repeat(run{m, e, times, base, index.Equal(l.get("Place"))}, l.leaping.Value)
			l.column("N").SetWhere(l.leaping.Value, times.To(lane.Float64).MulAdd(r.length, l.get("N")))
			l.land(l.leaping.Copy(), z, wide{m.number, e.Value})
			if j.variant == again {
				j.when("Julia", func() { l.column("Place").Set(math.MaxInt32) })
			}
		}
	})
}

// longestJump returns the longest jump that may be taken from a t of some Size.
func (o orbits) longestJump(size lane.Value) lane.Value {
	index := o.Var(o.lookUp("T", size))
	if o.variant == again {
		o.when("Periodic", func() { index.SetWhere(o.wants(device.Period), o.lookUp("Watchful", size)) })
	}
	return index.Value
}

// A run is a jump that has been taken once, and may be due again.
type run struct {
	// The orbit is at m·2^e after taking the jump so many times.
	m        variable
	e, times lane.Var
	base     wide
	// An orbit is capped if it may take no longer jump.
	capped lane.Value
}

// mostRepeats keeps the time between two looks for a cycle short, and is divided by the common periods.
const mostRepeats = 24

// repeat takes the same jump again while that is due, as happens thousands of times in and near a minibrot. In the
// units of a layout.Run that is little more work than a plain step.
func (r record) repeat(n run, wanted lane.Value) {
	v := r.field("Run")
	unit, low, high := v[0].To(lane.Int32), n.capped.Select(r.args.Field("Jumps").Field("LeastNorm").Load(), v[1]), wanted.Select(v[2], 0)
	w := newVariable(wide{n.m.number, n.e.Value}.in(unit), len(n.m.tangents))
	due := func() lane.Value {
		norm := w.norm()
		return low.LessEqual(norm).And(norm.Less(high))
	}
	if r.variant == again {
		// A review repeats what the orbit did, for as long as it need not observe.
		unseen := r.get("N").Add(deep.TextureMemory).Neg().Div(r.length).Sub(1).To(r.kind)
		most, near := r.wants(device.Texture).Select(unseen, 0), due
		due = func() lane.Value { return n.times.Less(most).And(near()) }
	}
	repeating := due()
	r.If(repeating.Any(), func() {
		power := r.formula.Field("Power").Load()
		gain, toU := unit.Mul(power.Sub(1)).Add(r.exponentT), unit.Mul(power).Sub(r.scaleT)
		factor := func(e lane.Value) lane.Value { return e.PowerOfTwo(r.kind) }
		constant, first, second := n.base.in(unit), r.term(0).scaled(factor(gain)), r.term(1).scaled(factor(gain.Add(toU)))
		thirdFactor, unitU := factor(gain.Add(toU).Add(toU)), factor(toU)
		cubic, moving, left := r.term(2).scaled(thirdFactor), r.Var(repeating), r.Counter(mostRepeats-1)
		// The orbits that have stopped run on here, so that no jump waits for a test.
		ahead := newVariable(w.number, len(w.tangents))
		r.Loop(func() {
			t, third, bent := r.formula.raised(ahead.number), newVariable(cubic, len(w.tangents)), v[3].Less(ahead.norm()).And(moving)
			r.If(bent.Any(), func() { third.set(r.tail(2, t.scaled(unitU).where(bent)).scaled(thirdFactor)) })
			ahead.set(third.timesPlus(t, second).timesPlus(t, first).timesPlus(t, constant))
			w.setWhere(moving.Value, ahead.number)
			n.times.SetWhere(moving.Value, n.times.Add(1))
			moving.Set(due())
			r.BreakIf(moving.None())
			left.Set(left.Sub(1))
			r.BreakIf(left.Equal(0))
		})
		n.m.setWhere(repeating, w.number)
		n.e.SetWhere(repeating, unit)
	})
}
