package main

import (
	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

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
				return r.load(mixed, func(index any) []lane.Place {
					return jumps.Field("Mixed").At(index).At(degree.Sub(1)).At(pair).Numbers()
				})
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
