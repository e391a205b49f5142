package main

import (
	"math"
	"slices"

	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

func skipKernels() (kernels []lane.Definition) {
	for _, v := range []variant{lean, sloped} {
		kernels = slices.Concat(kernels,
			inBothTypes("OpenSkips", "starts the orbits of Waiting as offsets from the reference.", v, openSkips),
			inBothTypes("Pass", "takes each orbit of Passing along the start of the reference.", v, pass),
			inBothTypes("Follow", "takes each orbit of Leaping some way along the reference.", v, follow))
	}
	return append(kernels, inBothTypes("Follow", "takes each orbit of a review's Leaping some way along the reference.", again, follow)...)
}

func openSkips(j job) {
	j.admit(func(o orbits, present lane.Value) {
		start := o.trueOffset().normal()
		o.z().set(start.m)
		o.hold("N", "E", "Place")
		o.column("E").Set(start.e)
		o.column("N").Set(j.rule("FirstStep"))
		j.when("Julia", func() { o.column("Place").Set(j.args.Field("Skips").Field("CriticalEnd").Load().Add(1)) })
		o.markStart(o.leapState())
		o.send("Leaping", present)
	})
}

func (o orbits) trueOffset() wide { return wide{o.varying(o.offset(), o.real(1)), o.rule("Exponent")} }

// A follower is a vector of orbits that are offsets from the reference.
type follower struct {
	leap
	table lane.Place
}

func follow(j job) {
	j.interleaveIfLean(2)
	const mostTurns = 5
	j.leaps(mostTurns, func(l leap) func() {
		f, offsetSize := follower{l, j.args.Field("Skips")}, l.offsetSize()
		return func() {
			passing := f.get("Place").Less(0).And(l.leaping)
			j.If(passing.Any(), func() { f.closePass(passing) })
			// A skip is much cheaper than the steps to the next, so those wait for a few.
			const mostSkips = 6
			skipping := j.Var(f.atSkips().And(l.leaping))
			j.Repeat(mostSkips, func() {
				skipping.Set(f.skip(skipping.Value, offsetSize))
				j.BreakIf(skipping.None())
			})
			stepping := j.Var(l.leaping.AndNot(skipping))
			f.glide(stepping)
			j.Loop(func() {
				j.BreakIf(stepping.None())
				f.step(stepping)
				stepping.Set(stepping.AndNot(f.atSkips()))
			})
		}
	})
}

func (f follower) atSkips() lane.Value { return f.get("Place").And(deep.SkipLength - 1).Equal(0) }

func (f follower) isEnd(place lane.Value) lane.Value {
	return place.Equal(f.table.Field("CriticalEnd").Load()).Or(place.Equal(f.table.Field("End").Load()))
}

func (f follower) delta() wide { return wide{f.z().number, f.get("E")} }

// arrive puts the orbits of a mask some steps on, at the sum of an offset and the part that comes from c.
func (f follower) arrive(mask lane.Value, steps lane.Value, offset wide, fromC func() wide) {
	m, e := newVariable(offset.m, len(f.z().tangents)), f.Var(offset.e)
	f.If(f.args.Field("Julia").IsTrue().Not(), func() {
		sum := wide{m.number, e.Value}.plus(fromC())
		m.set(sum.m)
		e.Set(sum.e)
	})
	to := wide{m.number, e.Value}.normal()
	f.z().setWhere(mask, to.m)
	f.column("E").SetWhere(mask, to.e)
	steps = mask.Select(steps, 0)
	f.column("Place").Set(f.get("Place").Add(steps))
	f.column("N").Set(f.get("N").Add(steps.To(lane.Float64)))
}

// closePass takes the step from a z that is itself a small offset from the orbit of 0.
func (f follower) closePass(mask lane.Value) {
	z := f.delta().normal()
	f.start(mask, z)
	f.arrive(mask.And(f.leaping), f.integer(1), wide{f.formula.power(z.m), z.e.Mul(f.formula.Field("Power").Load())}, f.trueOffset)
}

// skip takes the longest skip that holds for each orbit of a mask, and returns the mask of those that had one.
func (f follower) skip(mask, offsetSize lane.Value) lane.Value {
	tree, place, size := f.table.Field("Tree"), f.get("Place"), f.delta().size()
	before := place.ShiftRight(int(math.Log2(deep.SkipLength / 2))).Sub(1)
	span, wider, climbing := f.Var(f.integer(0)), f.Var(f.integer(1)), f.Var(mask)
	f.Loop(func() {
		f.BreakIf(climbing.None())
		bounds := f.entries(tree, before.Add(wider), climbing.Value, "SizeZ", "SizeC", "ExponentZ", "ExponentC")
		climbing.Set(size.Less(bounds[0]).And(offsetSize.Less(bounds[1]).And(climbing)))
		span.SetWhere(climbing.Value, wider)
		climbing.Set(place.And(wider.Mul(deep.SkipLength)).Equal(0).And(climbing))
		wider.Set(wider.Add(wider))
	})
	skipping := span.Greater(0)
	f.If(skipping.Any(), func() {
		length := span.Mul(deep.SkipLength)
		if f.variant == again {
			f.when("Texture", func() { f.skipTexture(skipping.And(f.remembers(f.get("N").Add(length.To(lane.Float64)))), length) })
		}
		v := f.entries(tree, before.Add(span), skipping, "SizeZ", "SizeC", "ExponentZ", "ExponentC", "A", "B")[2:]
		through := func(w wide, e lane.Value, m []lane.Value) wide {
			return wide{w.m.mapped(point(m[0], m[1]), point(m[2], m[3])), w.e.Add(e)}
		}
		f.arrive(skipping, length, through(f.delta(), v[0], v[2:]), func() wide { return through(f.trueOffset(), v[1], v[6:]) })
	})
	return skipping
}

// skipTexture takes the averages through a skip, in which the orbit cannot be told from the reference.
func (f follower) skipTexture(mask, length lane.Value) {
	kept := length.To(lane.Float32).Mul(math.Log2(1 - deep.TextureRate)).Max(-200).Exp2()
	averages, place := f.table.Field("Textures"), f.get("Place")
	for i, name := range textures {
		from, to := averages.At(place).At(i).Where(mask).Load(), averages.At(place.Add(length)).At(i).Where(mask).Load()
		f.column(name).SetWhere(mask, f.get(name).Sub(from).MulAdd(kept, to))
	}
}

// entries loads some fields of a table's entries, with every element of those that are arrays. The lanes outside the
// mask get the first entry.
func (j job) entries(table lane.Place, index, mask lane.Value, fields ...string) []lane.Value {
	entry := table.At(mask.Select(index, 0))
	var places []lane.Place
	for _, name := range fields {
		places = append(places, entry.Field(name).Numbers()...)
	}
	return j.LoadAll(places...)
}

// A referencePoint is a deep.Step.
type referencePoint struct{ x, y, exponentX, exponentY lane.Value }

func (f follower) reference(table string, mask lane.Value) referencePoint {
	v := f.entries(f.table.Field(table), f.get("Place"), mask, "X", "Y", "ExponentX", "ExponentY")
	return referencePoint{v[0], v[1], v[2], v[3]}
}

// in returns the point in units of 2^e. A part that is far larger than that comes out smaller, but still large.
func (p referencePoint) in(e lane.Value) number {
	part := func(m, exponent lane.Value) lane.Value { return m.Mul(exponent.Sub(e).Min(60).PowerOfTwo(m.Kind())) }
	return point(part(p.x, p.exponentX), part(p.y, p.exponentY))
}

// step takes one perturbed step with the orbits of a mask, and drops from it those that leave the reference instead.
func (f follower) step(stepping lane.Var) {
	reference, place := f.reference("Orbit", stepping.Value), f.get("Place")
	e := reference.exponentX.Max(reference.exponentY)
	at := reference.in(e)
	following := f.get("E").Less(e.Sub(deep.ReleaseBits)).AndNot(f.isEnd(place))
	leaving := stepping.AndNot(following)
	f.If(leaving.Any(), func() {
		stepping.Set(stepping.AndNot(leaving))
		f.column("Place").SetWhere(leaving, -1)
		f.land(leaving, f.z(), f.delta().plus(wide{at, e}))
		f.BreakIf(stepping.None())
	})

	delta := f.delta()
	f.observe(stepping.Value, visit{wide{delta.in(e).plus(at), e}, f.steps, true})
	exponent := delta.e.Add(e.Mul(f.formula.Field("Power").Load().Sub(1)))
	offset := f.perturbed(delta.m, at, units{
		reference: func() number { return reference.in(delta.e) },
		offset:    func(m number) number { return wide{m, delta.e}.in(e) },
		power:     func() number { return f.reference("Powers", stepping.Value).in(exponent) },
	})
	f.arrive(stepping.Value, f.integer(1), wide{offset, exponent}, f.trueOffset)
}

// units gives the parts of a perturbed step that depend on how its numbers are scaled: the reference in the units of
// the offset, an offset in those of the reference, and the reference's power in those of the result.
type units struct {
	reference, power func() number
	offset           func(number) number
}

// perturbed returns an offset from a point of the reference after a step without its c.
func (f follower) perturbed(delta, at number, in units) number {
	offset, base := newVariable(delta, len(delta.tangents)), newVariable(at, 0)
	f.If(f.formula.Field("FoldedBefore").IsTrue(), func() {
		f.foldOffset(offset, in.reference(), "AbsRe", "AbsIm")
		f.If(f.formula.Field("Has").Field("NegateIm").IsTrue(), func() { offset.set(f.formula.negated(offset.number)) })
		base.set(f.formula.foldedBefore(at))
	})

	// zᵖ − Zᵖ = (z − Z)·Σ zᵏ·Zᵖ⁻¹⁻ᵏ
	small, power := in.offset(offset.value()), f.formula.Field("Power").Scalar()
	total := newVariable(point(base.x.MulAdd(2, small.x), base.y.MulAdd(2, small.y)), 0)
	f.formula.ifHigher(func() {
		raised, z := newVariable(base.number, 0), small.plus(base.number)
		f.Repeat(power.Sub(2), func() {
			raised.set(raised.times(base.number))
			total.set(total.timesPlus(z, raised.number))
		})
	})
	offset.set(f.formula.withPowerRule(offset.value().times(total.number), offset.movedTo(small.plus(base.number))))
	f.If(f.formula.Field("FoldedAfter").IsTrue(), func() { f.foldOffset(offset, in.power(), "AbsReAfter", "AbsImAfter") })
	return offset.number
}

// foldOffset takes an offset from a point through some folds of both. It has |X + x| − |X| without cancellation.
func (f follower) foldOffset(offset variable, at number, folds ...string) {
	for i, from := range at.parts() {
		f.If(f.formula.Field("Has").Field(folds[i]).IsTrue(), func() {
			signBit, part := f.real(math.Copysign(0, -1)), offset.vars[i]
			for k := i + 2; k < len(offset.vars); k += 2 {
				offset.vars[k].Set(offset.vars[k].Xor(from.Add(part).And(signBit)))
			}
			outward := part.Xor(from.And(signBit))
			part.Set(from.Or(signBit).MulSub(2, outward).Max(outward))
		})
	}
}
