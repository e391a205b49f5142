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

// A record is the layout.Jump that each lane has chosen.
type record struct {
	orbits
	jump                                                    lane.Place
	exponentZ, exponentC, exponentT, scaleC, scaleT, length lane.Value
	// The curved orbits see terms in v. The others have v = 0, so it is all one to them whether those are summed.
	curved, offsetSize lane.Value
}

// withRecord describes a body twice: for lanes that all want the same jump, as neighbours mostly do, and for any.
func (o orbits) withRecord(index, offsetSize, wanted lane.Value, body func(record)) {
	first := index.First()
	o.IfElse(wanted.AndNot(index.Equal(first)).None(),
		func() { body(o.record(first, offsetSize, wanted)) }, func() { body(o.record(index, offsetSize, wanted)) })
}

func (o orbits) record(index any, offsetSize, wanted lane.Value) record {
	r := record{orbits: o, jump: o.args.Field("Jumps").Field("List").At(index), offsetSize: offsetSize}
	head := o.LoadAll(r.jump.Field("Head").Numbers()...)
	r.exponentZ, r.exponentC, r.scaleC, r.exponentT, r.scaleT = head[0], head[1], head[2], head[4], head[5]
	r.curved = wanted.AndNot(offsetSize.Less(head[3]))
	r.length = head[7].To(lane.Float64).MulAdd(1<<layout.LengthShift, head[6].To(lane.Float64))
	return r
}

func (r record) pair(p lane.Place) (lower, higher number) {
	v := r.LoadAll(p.Numbers()...)
	return point(v[0], v[1]), point(v[2], v[3])
}

// sum evaluates the polynomial whose terms are the pairs of an array, from first up to but not including end.
func (r record) sum(pairs lane.Place, first int, end any, x number) number {
	at, total := r.Counter(end), newVariable(point(r.real(0), r.real(0)), len(x.tangents))
	r.Loop(func() {
		at.Set(at.Sub(1))
		lower, higher := r.pair(pairs.At(at))
		total.set(total.timesPlus(x, higher).timesPlus(x, lower))
		r.BreakIf(at.Equal(first))
	})
	return total.number
}

// wideOffset returns the true offsets. Jumps are analytic, and so need only one derivative.
func (o orbits) wideOffset() wide {
	offset := o.trueOffset()
	offset.m.tangents = offset.m.tangents[:len(offset.m.tangents)/2]
	return offset
}

func (r record) v() number { return r.wideOffset().in(r.scaleC).where(r.curved) }

// base returns where the jump takes t = 0, in units of 2^e, which is at least 2^least. Drift is that without Z.
func (r record) base(least any) (base, drift wide) {
	offset, terms := r.wideOffset(), r.jump.Field("InV")
	z, linear := r.pair(terms.At(0))
	rate := newVariable(linear, len(offset.m.tangents))
	r.If(r.curved.Any(), func() {
		v := r.v()
		rate.set(r.sum(terms, 1, layout.Pairs+1, v).timesPlus(v, rate.value()))
	})
	offset.e = offset.e.Add(r.exponentC)
	e := r.exponentZ.Max(offset.e).Max(least)
	return wide{rate.timesPlus(offset.in(e), wide{z, r.exponentZ}.in(e)), e}, wide{rate.times(offset.m), offset.e}
}

// rate returns the rate at which the landing moves with t. Only the bent orbits see terms in u.
func (r record) rate(index lane.Value, t wide, bent lane.Value) number {
	u, pairs := t.in(r.scaleT).where(bent), r.Counter(1)
	r.If(bent.Any(), func() { pairs.Set(layout.Pairs) })
	rate := newVariable(r.sum(r.jump.Field("InU"), 0, pairs, u), len(u.tangents))
	r.If(r.curved.Any(), func() {
		jumps := r.args.Field("Jumps")
		columns := jumps.Field("Mixed").At(index.Sub(jumps.Field("LastUnmixed").Load()).Max(0))
		// Each degree in v makes a term smaller by the Size of v, until it cannot be seen.
		fall := r.offsetSize.Sub(r.scaleC.Add(r.scaleC)).To(lane.Float32)
		v, power := r.v(), newVariable(r.v(), len(u.tangents))
		size, degree := r.Var(fall), r.Counter(1)
		r.Loop(func() {
			r.If(pairs.Add(pairs).Add(degree).Less(deep.Order+2).Not(), func() { pairs.Set(pairs.Sub(1)) })
			rate.set(r.sum(columns.At(degree.Sub(1)), 0, pairs, u).timesPlus(power.number, rate.number))
			degree.Set(degree.Add(1))
			r.BreakIf(degree.Equal(deep.Order))
			size.Set(size.Add(fall))
			const margin = 6
			seen := size.Greater(-2 * (r.bits() + margin)).And(r.curved)
			r.BreakIf(seen.None())
			power.set(power.times(v).where(seen))
		})
	})
	return rate.number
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
		o.withRecord(place.Value, size, present, func(r record) {
			base, _ := r.base(deep.None)
			l.land(present, z, base)
			o.column("N").Set(r.length)
		})
		j.when("Julia", func() { place.Set(math.MaxInt32) })
		o.sendAny("Leaping", l.leaping.Value)
		o.sendAny("Stepping", present.AndNot(l.leaping))
	})
}

func jump(j job) {
	// In a longer vector some lane nearly always needs the most terms.
	if j.Lanes() < 16 {
		j.interleaveIfLean(2)
	}
	j.leaps(func(l leap) func() {
		z, offsetSize, power := l.z().first(1), l.offsetSize(), j.formula.Field("Power").Load()
		return func() {
			from := wide{z.number, l.get("E")}.normal()
			l.start(l.leaping.Value, from)
			t := wide{j.formula.raised(from.m), from.e.Mul(power)}
			size := t.size()
			// The lanes that are not present have any Place.
			index := l.longestJump(size).Min(l.get("Place")).Max(0)
			r := l.record(index, offsetSize, l.leaping.Value)
			bent := size.Sub(r.scaleT.Add(r.scaleT)).Greater(-2 * j.bits()).And(l.leaping)

			rate := r.rate(index, t, bent)
			t.e = t.e.Add(r.exponentT)
			base, drift := r.base(t.e)
			m, e, times := newVariable(rate.timesPlus(t.in(base.e), base.m), len(z.tangents)), j.Var(base.e), j.Var(j.real(1))
			if j.variant == again {
				j.when("Texture", func() { r.observeHidden(index, l.leaping.Value, drift, wide{rate.times(t.m), t.e}) })
			}
			r.repeat(run{m, e, times, base, rate, bent, index.Equal(l.get("Place"))}, l.leaping.Value)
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
	rate     number
	// An orbit is capped if it may take no longer jump.
	bent, capped lane.Value
}

// mostRepeats keeps the time between two looks for a cycle short, and is divided by the common periods.
const mostRepeats = 24

// repeat takes the same jump again while that is due and few of its terms matter, as happens thousands of times in
// and near a minibrot. In the units of a layout.Run that is hardly more work than a plain step.
func (r record) repeat(n run, wanted lane.Value) {
	v := r.LoadAll(r.jump.Field("Run").Numbers()...)
	unit, low := v[0].To(lane.Int32), n.capped.Select(r.args.Field("Jumps").Field("LeastNorm").Load(), v[1])
	// The rate serves a curved orbit only if it was found at u = 0.
	high := wanted.AndNot(r.curved.And(n.bent)).Select(r.curved.Select(v[3], v[2]), 0)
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
		cubic, power := r.jump.Field("Cubic"), r.formula.Field("Power")
		flat, second := r.pair(cubic.At(0))
		third, gain := r.pair(cubic.At(1))
		first, constant := newVariable(flat, len(w.tangents)), n.base.in(unit)
		first.setWhere(r.curved, n.rate.scaled(gain.x))
		loop := func(raised func(number) number) func() {
			return func() {
				moving, left := r.Var(repeating), r.Counter(mostRepeats-1)
				r.Loop(func() {
					t := raised(w.number)
					w.setWhere(moving.Value, third.timesPlus(t, second).timesPlus(t, first.number).timesPlus(t, constant))
					n.times.SetWhere(moving.Value, n.times.Add(1))
					moving.Set(due())
					r.BreakIf(moving.None())
					left.Set(left.Sub(1))
					r.BreakIf(left.Equal(0))
				})
			}
		}
		r.IfElse(power.Scalar().Equal(2), loop(number.squared), loop(r.formula.raised))
		n.m.setWhere(repeating, w.number)
		n.e.SetWhere(repeating, unit)
	})
}
