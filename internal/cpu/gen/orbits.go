package main

import (
	"fmt"
	"slices"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/lane"
)

// A variant says how much of an orbit's state a kernel carries.
type variant int

const (
	// direct never leaps.
	direct variant = iota
	// lean may leap.
	lean
	// sloped may leap, and has derivatives.
	sloped
	// again works on the queues of a layout.Review, and observes each point.
	again
)

// inBothTypes defines a kernel on a Job for float32 and for float64.
func inBothTypes(name, comment string, v variant, describe func(job)) []lane.Definition {
	name += [...]string{direct: "Direct", sloped: "Sloped", again: "Again"}[v]
	in := func(kind lane.Kind) func(*lane.Kernel, lane.Place) {
		return func(k *lane.Kernel, args lane.Place) {
			describe(job{k, args, kind, v, formula{k, args.Field("Formula"), false}})
		}
	}
	return []lane.Definition{
		lane.Define[layout.Job[float32]](name+"32", comment, in(lane.Float32)),
		lane.Define[layout.Job[float64]](name+"64", comment, in(lane.Float64)),
	}
}

// A job is a kernel on a layout.Job that is being described.
type job struct {
	*lane.Kernel
	args    lane.Place
	kind    lane.Kind
	variant variant
	formula formula
}

func (j job) rule(name string) lane.Value { return j.args.Field(name).Load() }

func (j job) when(rule string, body func()) { j.If(j.args.Field(rule).IsTrue(), body) }

func (j job) real(x float64) lane.Value { return j.Const(j.kind, x) }

func (j job) integer(n int) lane.Value { return j.Const(lane.Int32, float64(n)) }

// interleave makes values of the number type so many registers wide.
func (j job) interleave(registers int) {
	if j.kind == lane.Float64 {
		registers = max(registers/2, 1)
	}
	j.Interleave(registers)
}

// interleaveIfLean leaves the sloped kernels narrow: their derivatives keep the processor busy, and need the registers.
func (j job) interleaveIfLean(registers int) {
	if j.variant != sloped {
		j.interleave(registers)
	}
}

// varying returns a point that moves along each axis at a rate.
func (j job) varying(p number, rate lane.Value) number {
	if j.variant == sloped {
		p.tangents = []number{point(rate, j.real(0)), point(j.real(0), rate)}
	}
	return p
}

// queue returns one of the queues that the variant works on.
func (j job) queue(name string) lane.Place {
	if j.variant == again {
		return j.args.Field("Review").Field(name)
	}
	return j.args.Field(name)
}

// columns lists what a queue needs to know of an orbit, besides its marks.
func (j job) columns(queue string) []string {
	names := []string{"Index"}
	if j.variant == again {
		names = append(names, "Counts", "Stripe", "Trap", "Period")
		if queue == "Ended" {
			return names
		}
		names = append(names, "Wanted")
	}
	names = append(names, "X", "Y", "N")
	if j.variant == sloped {
		names = append(names, "XByX", "YByX", "XByY", "YByY")
	}
	if queue == "Ended" {
		return names
	}
	names = append(names, "OffsetX", "OffsetY", "SavedX", "SavedY", "SavedAt")
	if j.variant != direct {
		names = append(names, "SavedE", "Place")
	}
	if queue == "Leaping" || queue == "Near" {
		names = append(names, "E")
	}
	return names
}

// orbits is a vector of orbits under way.
type orbits struct {
	job
	// fetch gives a column that is not held in a variable.
	fetch func(column string) lane.Value
	held  map[string]lane.Var
	// marks gives a column of one of the orbits' marks, which stay in memory.
	marks func(which any, column string) lane.Place
}

// drain takes every orbit out of a queue. Its body may put them back.
func (j job) drain(name string, body func(o orbits, present lane.Value)) {
	queue := j.queue(name)
	count := queue.Field("Count").Scalar()
	queue.Field("Count").Store(0)
	j.Each(count, func(at lane.Scalar, present lane.Value) {
		fetch := func(column string) lane.Value {
			if column == "E" && name != "Leaping" {
				return j.integer(0)
			}
			return queue.Field(column).From(at).Load()
		}
		marks := func(which any, column string) lane.Place {
			return queue.Field("Marks").At(which).Field(column).From(at)
		}
		body(orbits{j, fetch, map[string]lane.Var{}, marks}, present)
	})
}

// orbitsOf returns orbits that have saved no point, and have 0 in the other columns that are not given.
func (j job) orbitsOf(given map[string]lane.Value) orbits {
	given["SavedX"], given["SavedY"] = j.real(layout.Far), j.real(layout.Far)
	return orbits{job: j, held: map[string]lane.Var{}, fetch: func(column string) lane.Value {
		if value, ok := given[column]; ok {
			return value
		}
		return j.Const(j.queue("Stepping").Field(column).At(0).Kind(), 0)
	}}
}

// hold puts columns into variables. It must come before any branch or loop that changes them.
func (o orbits) hold(columns ...string) {
	for _, column := range columns {
		if _, ok := o.held[column]; !ok {
			o.held[column] = o.Var(o.fetch(column))
		}
	}
}

func (o orbits) get(column string) lane.Value {
	if v, ok := o.held[column]; ok {
		return v.Value
	}
	return o.fetch(column)
}

func (o orbits) column(name string) lane.Var {
	v, ok := o.held[name]
	if !ok {
		panic(fmt.Sprintf("gen: column %s is changed without being held", name))
	}
	return v
}

func (o orbits) variable(columns ...string) variable {
	o.hold(columns...)
	var vars []lane.Var
	for _, column := range columns {
		vars = append(vars, o.held[column])
	}
	return variableOf(vars...)
}

func (o orbits) z() variable {
	if o.variant == sloped {
		return o.variable("X", "Y", "XByX", "YByX", "XByY", "YByY")
	}
	return o.variable("X", "Y")
}

func (o orbits) offset() number { return point(o.get("OffsetX"), o.get("OffsetY")) }

// affine returns the point that a layout.Affine gives for the orbits' offsets.
func (o orbits) affine(rule string) number {
	affine, offset := o.args.Field(rule), o.offset()
	unit, low := affine.Field("Unit").Load(), pointAt(affine.Field("Low"))
	small := point(offset.x.MulAdd(unit, low.x), offset.y.MulAdd(unit, low.y))
	return o.varying(small.plus(pointAt(affine.Field("High"))), unit)
}

// send appends the orbits of a mask to a queue. The queue that is being drained must be the last to be sent to.
func (o orbits) send(name string, mask lane.Value) {
	queue := o.queue(name)
	if o.variant != again {
		o.sendMarks(name, mask)
	}
	count := o.Counter(queue.Field("Count").Scalar())
	var columns []lane.Column
	for _, column := range o.columns(name) {
		columns = append(columns, lane.Column{Array: queue.Field(column), Value: o.get(column)})
	}
	o.Append(mask, count, columns...)
	queue.Field("Count").Store(count)
}

// sendAny is send for masks that are often empty.
func (o orbits) sendAny(name string, mask lane.Value) {
	o.If(mask.Any(), func() { o.send(name, mask) })
}

// holdWatched holds what watch and observe change.
func (o orbits) holdWatched() {
	unchanged := []string{"Index", "OffsetX", "OffsetY", "Place", "Counts"}
	o.hold(slices.DeleteFunc(o.columns("Stepping"), func(column string) bool { return slices.Contains(unchanged, column) })...)
}

const farNorm = layout.Far * layout.Far
