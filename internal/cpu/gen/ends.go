package main

import (
	"math"
	"slices"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/device"
	"cardioid/internal/lane"
)

func endKernels() []lane.Definition {
	const (
		begins   = "starts the orbits of Waiting with plain steps."
		finishes = "fills Results from Ended."
	)
	return slices.Concat(
		[]lane.Definition{lane.Define[layout.Positions]("AddRow", "adds the samples of Row.", addRow)},
		inBothTypes("Begin", begins, direct, begin), inBothTypes("Begin", begins, sloped, begin),
		inBothTypes("Finish", finishes, lean, finish), inBothTypes("Finish", finishes, sloped, finish),
	)
}

func addRow(k *lane.Kernel, positions lane.Place) {
	row, first := positions.Field("Row"), positions.Field("Count").Scalar()
	count := row.Field("Count").Scalar()
	k.Each(count, func(at lane.Scalar, _ lane.Value) {
		column, to := k.LaneNumber().Add(at), first.Add(at)
		positions.Field("X").From(to).Store(column.Add(row.Field("Column").Load()).To(lane.Float32).Add(row.Field("X").Load()))
		positions.Field("Y").From(to).Store(row.Field("Y").Load())
		positions.Field("Index").From(to).Store(column.Add(row.Field("Index").Load()))
	})
	positions.Field("Count").Store(first.Add(count))
}

// admit takes every sample out of Waiting, as an orbit at 0 that has taken no steps. Its body must call markStart.
func (j job) admit(body func(o orbits, present lane.Value)) {
	waiting, matrix := j.args.Field("Waiting"), j.args.Field("Matrix")
	j.Each(waiting.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) {
		load := func(column string) lane.Value { return waiting.Field(column).From(at).Load() }
		first, second := point(matrix.At(0).Load(), matrix.At(1).Load()), point(matrix.At(2).Load(), matrix.At(3).Load())
		offset := point(load("X").To(j.kind), load("Y").To(j.kind)).mapped(first, second).plus(pointAt(j.args.Field("Shift")))
		o := j.orbitsOf(map[string]lane.Value{"Index": load("Index"), "OffsetX": offset.x, "OffsetY": offset.y})
		o.marks = func(_ any, column string) lane.Place { return j.args.Field("Starts").Field(column).From(at) }
		body(o, present)
	})
	waiting.Field("Count").Store(0)
}

// offsetSize returns the Size of the true offsets. A sample right on the reference counts as a sixteenth of a pixel
// away, which bounds the exponents that it meets.
func (o orbits) offsetSize() lane.Value {
	return o.offset().norm().Exponent().Max(-8).Add(o.rule("Exponent").ShiftLeft(1))
}

func begin(j job) {
	j.interleaveIfLean(2)
	j.admit(func(o orbits, present lane.Value) {
		start := o.affine("Start")
		o.z().set(start)
		o.hold("N")
		o.column("N").Set(j.rule("FirstStep"))
		o.markStart(o.plainState())
		going := j.Var(present)
		j.when("Bulbs", func() {
			cardioid, disc := inBulbs(start)
			inside := present.And(cardioid.Or(disc))
			going.Set(present.AndNot(inside))
			j.If(inside.Any(), func() {
				o.column("N").SetWhere(inside, math.Inf(1))
				j.when("Periodic", func() { o.changeMark(0, inside, "N", cardioid.Select(-1, j.Const(lane.Float64, -2))) })
				o.send("Ended", inside)
			})
		})
		o.sendAny("Stepping", going.Value)
	})
}

// inBulbs tests for the main cardioid and the disc of period 2.
func inBulbs(c number) (cardioid, disc lane.Value) {
	fromCusp, fromDisc, height := c.x.Sub(0.25), c.x.Add(1), c.y.Mul(c.y)
	q := fromCusp.MulAdd(fromCusp, height)
	return q.Mul(q.Add(fromCusp)).Less(height.Mul(0.25)), fromDisc.MulAdd(fromDisc, height).Less(1.0 / 16)
}

func finish(j job) {
	j.interleaveIfLean(4)
	ended, results := j.args.Field("Ended"), j.args.Field("Results")
	j.Each(ended.Field("Count").Scalar(), func(at lane.Scalar, _ lane.Value) {
		column := func(name string) lane.Place { return ended.Field(name).From(at) }
		z, n := point(column("X").Load(), column("Y").Load()), column("N").Load()
		// The bounds keep the fraction finite where the orbit has not escaped.
		logNorm := z.norm().To(lane.Float32).Min(math.MaxFloat32).Max(farNorm).Log2().Mul(math.Ln2)
		fraction := logNorm.Mul(0.5).Log2().NegMulAdd(j.rule("PerLog2Power"), 1)
		count := n.Add(fraction.To(lane.Float64))
		outside := count.Less(j.rule("Limit"))
		results.Field("Counts").From(at).Store(outside.Select(count, n.Max(device.Undecided)))
		if j.variant != sloped {
			return
		}

		outside = outside.MaskFor(lane.Float32)
		byX := point(column("XByX").Load(), column("YByX").Load())
		byY := newVariable(point(byX.y.Neg(), byX.x), 0)
		j.If(j.formula.Field("Folded").IsTrue(), func() { byY.set(point(column("XByY").Load(), column("YByY").Load())) })
		towards := z.scaled(j.real(2).Div(logNorm.To(j.kind).Mul(z.norm())))
		gradient, matrix := point(towards.dot(byX), towards.dot(byY.number)), j.args.Field("Matrix")
		for i, name := range []string{"SlopeX", "SlopeY"} {
			slope := gradient.dot(point(matrix.At(2*i).Load(), matrix.At(2*i+1).Load()))
			results.Field(name).From(at).Store(outside.Select(slope.To(lane.Float32), 0))
		}
	})
}
