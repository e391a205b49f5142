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
	index lane.Value
	// unlike counts the lanes that want another jump than the first lane's. Neighbours mostly want the same.
	unlike                                                  lane.Scalar
	exponentZ, exponentC, exponentT, scaleC, scaleT, length lane.Value
	// The curved orbits see terms in v. The others have v = 0, so it is all one to them whether those are summed.
	curved, offsetSize lane.Value
}

func (o orbits) record(index, offsetSize, wanted lane.Value) record {
	r := record{orbits: o, index: index, unlike: wanted.AndNot(index.Equal(index.First())).Count(), offsetSize: offsetSize}
	head := r.field("Head")
	r.exponentZ, r.exponentC, r.scaleC, r.exponentT, r.scaleT = head[0], head[1], head[2], head[4], head[5]
	r.curved = wanted.AndNot(offsetSize.Less(head[3]))
	r.length = head[7].To(lane.Float64).MulAdd(1<<layout.LengthShift, head[6].To(lane.Float64))
	return r
}

// load returns the numbers that a function finds for each lane's index, which is alike wherever the jump is.
func (r record) load(index lane.Value, places func(index any) []lane.Place) (values []lane.Value) {
	var vars []lane.Var
	for _, place := range places(0) {
		v := r.Unset(place.Kind())
		vars, values = append(vars, v), append(values, v.Value)
	}
	from := func(index any) {
		for i, value := range r.LoadAll(places(index)...) {
			vars[i].Set(value)
		}
	}
	r.IfElse(r.unlike.Equal(0), func() { from(index.First()) }, func() { from(index) })
	return values
}

// field loads a field of the jump, or an element of it.
func (r record) field(name string, element ...any) []lane.Value {
	return r.load(r.index, func(index any) []lane.Place {
		place := r.args.Field("Jumps").Field("List").At(index).Field(name)
		for _, i := range element {
			place = place.At(i)
		}
		return place.Numbers()
	})
}

func pairOf(v []lane.Value) [2]number { return [...]number{point(v[0], v[1]), point(v[2], v[3])} }

// wideOffset returns the true offsets. Jumps are analytic, and so need only one derivative.
func (o orbits) wideOffset() wide {
	offset := o.trueOffset()
	offset.m.tangents = offset.m.tangents[:len(offset.m.tangents)/2]
	return offset
}

func (r record) v() number { return r.wideOffset().in(r.scaleC).where(r.curved) }

// base returns where the jump takes t = 0, in units of 2^e, which is at least 2^least. Drift is that without Z.
func (r record) base(least any) (base, drift wide) {
	offset, lowest := r.wideOffset(), pairOf(r.field("InV", 0))
	rate := newVariable(lowest[1], len(offset.m.tangents))
	r.If(r.curved.Any(), func() {
		v, at := r.v(), r.Counter(layout.Pairs)
		square, total := v.squared(), newVariable(point(r.real(0), r.real(0)), len(v.tangents))
		r.Loop(func() {
			terms := pairOf(r.field("InV", at))
			total.set(total.timesPlus(square, terms[1].timesPlus(v, terms[0])))
			at.Set(at.Sub(1))
			r.BreakIf(at.Equal(0))
		})
		rate.set(total.timesPlus(v, rate.value()))
	})
	offset.e = offset.e.Add(r.exponentC)
	e := r.exponentZ.Max(offset.e).Max(least)
	return wide{rate.timesPlus(offset.in(e), wide{lowest[0], r.exponentZ}.in(e)), e}, wide{rate.times(offset.m), offset.e}
}

// coefficient returns the rows that hold one of a pair of Job.Polynomial, with its derivative if any.
func (r record) coefficient(pair any, half int) (rows []lane.Place) {
	for part := range r.wideOffset().m.parts() {
		rows = append(rows, r.args.Field("Polynomial").At(pair).At(half).At(part).From(r.Counter(0).Scalar))
	}
	return rows
}

func loadNumber(rows []lane.Place) number {
	a := point(rows[0].Load(), rows[1].Load())
	if len(rows) > 2 {
		a.tangents = []number{loadNumber(rows[2:])}
	}
	return a
}

func storeNumber(rows []lane.Place, a number) {
	for i, part := range a.padded(len(rows)/2 - 1).parts() {
		rows[i].Store(part)
	}
}

// expand puts each orbit's own polynomial in u into Job.Polynomial, by summing the jump's terms over v.
func (r record) expand() {
	pairs := r.Counter(layout.Pairs)
	eachPair := func(terms func(pair lane.Counter) []lane.Value, add func(rows []lane.Place, term number) number) {
		pair := r.Counter(pairs)
		r.Loop(func() {
			pair.Set(pair.Sub(1))
			for half, term := range pairOf(terms(pair)) {
				rows := r.coefficient(pair, half)
				storeNumber(rows, add(rows, term))
			}
			r.BreakIf(pair.Equal(0))
		})
	}
	eachPair(func(pair lane.Counter) []lane.Value { return r.field("InU", pair) }, func(_ []lane.Place, term number) number { return term })
	r.If(r.curved.Any(), func() {
		jumps, v := r.args.Field("Jumps"), r.v()
		mixed := r.index.Sub(jumps.Field("LastUnmixed").Load()).Max(0)
		// Each degree in v makes a term smaller by the Size of v, until it cannot be seen.
		fall := r.offsetSize.Sub(r.scaleC.Add(r.scaleC)).To(lane.Float32)
		power, size, degree := newVariable(v, len(v.tangents)), r.Var(fall), r.Counter(1)
		r.Loop(func() {
			r.If(pairs.Add(pairs).Add(degree).Less(deep.Order+2).Not(), func() { pairs.Set(pairs.Sub(1)) })
			eachPair(func(pair lane.Counter) []lane.Value {
				return r.load(mixed, func(index any) []lane.Place { return jumps.Field("Mixed").At(index).At(degree.Sub(1)).At(pair).Numbers() })
			}, func(rows []lane.Place, term number) number { return term.timesPlus(power.number, loadNumber(rows)) })
			degree.Set(degree.Add(1))
			r.BreakIf(degree.Equal(deep.Order))
			size.Set(size.Add(fall))
			const margin = 6
			seen := size.Greater(-2 * (r.bits() + margin)).And(r.curved)
			r.BreakIf(seen.None())
			power.set(power.times(v).where(seen))
		})
	})
}

// term returns the coefficient of uⁱ in the expanded polynomial.
func (r record) term(i int) number { return loadNumber(r.coefficient(i/2, i%2)) }

// tail returns the sum of the expanded polynomial from uⁱ on, over uⁱ. It takes the terms in pairs, to wait less.
func (r record) tail(i int, u number) number {
	square, total := u.squared(), r.term(deep.Order-1).timesPlus(u, r.term(deep.Order-2))
	for k := deep.Order - 4; k >= i; k -= 2 {
		total = total.timesPlus(square, r.term(k+1).timesPlus(u, r.term(k)))
	}
	return total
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
	j.leaps(16, func(l leap) func() {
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
