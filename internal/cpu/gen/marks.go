package main

import (
	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
	"cardioid/internal/lane"
)

// A state holds the columns of a layout.State, in the order of stateColumns.
type state [len(stateColumns)]lane.Value

var stateColumns = [...]string{"N", "X", "Y", "E", "Place"}

func (o orbits) leapState() (s state) {
	for i, column := range stateColumns {
		s[i] = o.get(column)
	}
	return s
}

func (o orbits) plainState() state {
	place := o.integer(0)
	if o.variant != direct {
		place = o.get("Place")
	}
	return state{o.get("N"), o.get("X"), o.get("Y"), o.integer(layout.Plain), place}
}

// markStart gives new orbits their marks.
func (o orbits) markStart(now state) {
	o.when("MarksLeft", func() {
		for i, column := range stateColumns {
			o.marks(0, column).Store(now[i])
		}
	})
}

// mark renews the marks of those orbits of a mask whose newer one is older than a texture remembers. So one of the
// two is always that old, or the orbit's start.
func (o orbits) mark(mask lane.Value, now func() state) {
	o.when("Texture", func() {
		due := o.marks(0, "N").Load().Add(deep.TextureMemory + deep.Overrun).LessEqual(o.get("N")).MaskFor(lane.Int32).And(mask)
		o.If(due.Any(), func() {
			for i, value := range now() {
				o.changeMark(1, due, stateColumns[i], o.marks(0, stateColumns[i]).Load())
				o.changeMark(0, due, stateColumns[i], value)
			}
		})
	})
}

// markCycle notes where the orbits of a mask are, which have just come back to their saved points.
func (o orbits) markCycle(mask lane.Value, now state) {
	now[0] = now[0].Sub(o.get("SavedAt"))
	for i, value := range now {
		o.changeMark(0, mask, stateColumns[i], value)
	}
}

func (o orbits) changeMark(which int, mask lane.Value, column string, to lane.Value) {
	place := o.marks(which, column)
	place.Store(mask.Select(to, place.Load()))
}

// sendMarks appends to a queue what a review will need of the orbits of a mask, and leaves its count as it is.
func (o orbits) sendMarks(name string, mask lane.Value) {
	queue, carried := o.queue(name), "MarksKept"
	if name == "Ended" {
		carried = "MarksLeft"
	}
	which := o.Counter(o.args.Field(carried).Scalar())
	o.Loop(func() {
		o.BreakIf(which.Equal(0))
		which.Set(which.Sub(1))
		var columns []lane.Column
		for _, column := range stateColumns {
			columns = append(columns, lane.Column{Array: queue.Field("Marks").At(which).Field(column), Value: o.marks(which, column).Load()})
		}
		if name == "Ended" {
			for _, column := range []string{"OffsetX", "OffsetY"} {
				columns = append(columns, lane.Column{Array: queue.Field(column), Value: o.get(column)})
			}
		}
		o.Append(mask, o.Counter(queue.Field("Count").Scalar()), columns...)
	})
}
