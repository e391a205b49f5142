package main

import (
	"math"
	"slices"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

func jumpKernels() (kernels []lane.Definition) {
	for _, v := range []variant{lean, detailed} {
		kernels = slices.Concat(kernels,
			inBothTypes("OpenJumps", "starts the orbits of Waiting with their first jumps.", v, openJumps),
			inBothTypes("Jump", "takes some jumps with each orbit of Leaping.", v, jump))
	}
	return kernels
}

// A record is the jump that each lane has chosen. It is right in the lanes that are Served.
type record struct {
	lane.Window
	job
	heads, terms lane.Place
	stride       lane.Scalar
}

func (j job) record(index, wanted lane.Value) record {
	jumps := j.args.Field("Jumps")
	return record{j.Window(index, wanted, j.kind), j, jumps.Field("Heads"), jumps.Field("Terms"), jumps.Field("Stride").Scalar()}
}

func (r record) head(column int) lane.Value { return r.Shifted(r.stride.Mul(column)).Load(r.heads) }

func (r record) length() lane.Value {
	return r.head(layout.LengthHigh).To(lane.Float64).MulAdd(1<<layout.LengthShift, r.head(layout.LengthLow).To(lane.Float64))
}

// termAt returns the term whose real part is in the column that starts at an index.
func (r record) termAt(start lane.Scalar) number {
	return point(r.Shifted(start).Load(r.terms), r.Shifted(start.Add(r.stride)).Load(r.terms))
}

func (r record) columnOf(i, k int) lane.Scalar { return r.stride.Mul(2 * layout.TermPlace(i, k)) }

// term returns the coefficient of uⁱ·vᵏ.
func (r record) term(i, k int) number { return r.termAt(r.columnOf(i, k)) }

// row sums a number of terms, 2 or more, by falling powers of v. It starts at a cursor, and moves that past them.
func (r record) row(cursor lane.Counter, count any, v number) number {
	next := func() number {
		term := r.termAt(cursor.Scalar)
		cursor.Set(cursor.Sub(r.stride).Sub(r.stride))
		return term
	}
	total := newVariable(next(), len(v.tangents))
	r.Repeat(r.Counter(count).Sub(1), func() { total.set(total.timesPlus(v, next())) })
	return total.number
}

// extraBits is how much smaller the terms are that the number type can see, than those that float32 can.
func (j job) extraBits() int {
	if j.kind == lane.Float64 {
		return 12
	}
	return 0
}

// curve returns the mask of the orbits that see terms in v, and their v. The others get 0, so that they come to the
// same result whether or not the terms are summed.
func (o orbits) curve(r record, size lane.Value) (curved lane.Value, v func() number) {
	curved = r.Served.AndNot(size.Less(r.head(layout.Flat).Sub(2 * o.extraBits())))
	return curved, func() number { return o.wideOffset().in(r.head(layout.ScaleC)).where(curved) }
}

// wideOffset returns the true offsets. Jumps are analytic, and so need only one derivative.
func (o orbits) wideOffset() wide {
	offset := o.varying(o.offset(), o.real(1))
	offset.tangents = offset.tangents[:len(offset.tangents)/2]
	return wide{offset, o.rule("Exponent")}
}

// landing returns where a jump takes t = 0, in units of 2^e, which is at least 2^least.
func (o orbits) landing(r record, curved lane.Value, v func() number, least any) wide {
	offset := o.wideOffset()
	rate := newVariable(r.term(0, 1), len(offset.m.tangents))
	o.If(curved.Any(), func() { rate.set(r.row(o.Counter(r.columnOf(0, deep.Order)), deep.Order, v())) })
	offset.e = offset.e.Add(r.head(layout.ExponentC))
	reference := wide{r.term(0, 0), r.head(layout.ExponentZ)}
	e := reference.e.Max(offset.e).Max(least)
	return wide{rate.timesPlus(offset.in(e), reference.in(e)), e}
}

func openJumps(j job) {
	j.interleave(2)
	j.admit(func(o orbits, present lane.Value) {
		z, size := o.z().first(1), o.offsetSize()
		o.hold("N", "E", "Place")
		place := o.column("Place")
		place.Set(j.lookUp("C", size))
		l, left := leap{orbits: o, leaping: j.Var(present)}, j.Var(present)
		j.Loop(func() {
			r := j.record(place.Value, left.Value)
			curved, v := o.curve(r, size)
			l.land(r.Served, z, o.landing(r, curved, v, deep.None))
			o.column("N").SetWhere(r.Served, r.length())
			left.Set(left.AndNot(r.Served))
			j.BreakIf(left.None())
		})
		j.when("Julia", func() { place.Set(math.MaxInt32) })
		o.sendAny("Leaping", l.leaping.Value)
		o.sendAny("Stepping", present.AndNot(l.leaping))
	})
}

func jump(j job) {
	if j.variant == lean {
		j.interleave(2)
	}
	j.leaps(func(l leap) func() {
		z, offsetSize := l.z().first(1), l.offsetSize()
		return func() {
			from := wide{z.number, l.get("E")}.normal()
			t := wide{j.formula.raised(from.m), from.e.Mul(j.formula.Field("Power").Load())}
			size := t.size()
			r := j.record(j.lookUp("T", size).Min(l.get("Place")), l.leaping.Value)
			l.end(l.watch(r.Served, from))
			r.Served = r.Served.And(l.leaping)

			curved, v := l.curve(r, offsetSize)
			rate := l.rateInT(r, t, size, curved, v)
			t.e = t.e.Add(r.head(layout.ExponentT))
			to := l.landing(r, curved, v, t.e)
			to.m = rate.timesPlus(t.in(to.e), to.m)
			l.column("N").SetWhere(r.Served, l.get("N").Add(r.length()))
			l.land(r.Served, z, to)
		}
	})
}

// rateInT returns the rate at which a landing moves with t. Most jumps need few of their terms.
func (o orbits) rateInT(r record, t wide, size, curved lane.Value, v func() number) number {
	scale := r.head(layout.ScaleT)
	bent := size.Sub(scale.Add(scale)).Greater(-2 * (22 + o.extraBits())).And(r.Served)
	rate := newVariable(r.term(1, 0), len(t.m.tangents))
	o.IfElse(bent.Any(), func() {
		u := t.in(scale).where(bent)
		rate.set(r.term(deep.Order, 0))
		o.IfElse(curved.Any(), func() {
			v, cursor, count := v(), o.Counter(r.columnOf(deep.Order-1, 1)), o.Counter(1)
			o.Repeat(deep.Order-1, func() {
				count.Set(count.Add(1))
				rate.set(rate.timesPlus(u, r.row(cursor, count, v)))
			})
		}, func() {
			for i := deep.Order - 1; i > 0; i-- {
				rate.set(rate.timesPlus(u, r.term(i, 0)))
			}
		})
	}, func() {
		o.If(curved.Any(), func() { rate.set(r.row(o.Counter(r.columnOf(1, deep.Order-1)), deep.Order, v())) })
	})
	return rate.number
}
