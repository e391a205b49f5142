package cpu

import (
	"math"

	"cardioid/internal/cpu/loops"
	"cardioid/internal/device"
)

func directionsOf(s device.Source) [][2]float32 {
	if s.Kind != device.Polar {
		return nil
	}
	directions := make([][2]float32, s.Columns)
	for column := range directions {
		sine, cosine := math.Sincos(float64(s.Y) * float64(column))
		directions[column] = [2]float32{float32(cosine), float32(sine)}
	}
	return directions
}

// collect puts up to a number of samples into Waiting, and returns how many it looked at: 0 when none is left.
func (w *worker[T]) collect(wanted int) (seen int) {
	// Where few samples are missing, the search must not outlast the budget.
	const longestSearch = 1 << 14
	t := w.task
	for w.Waiting.Count < wanted && seen < longestSearch {
		if w.next == w.end {
			if w.next, w.end = t.claim(); w.next == w.end {
				break
			}
		}
		row, column := w.next/t.Source.Columns, w.next%t.Source.Columns
		count := min(w.end-w.next, t.Source.Columns-column)
		if t.OnlyMissing {
			count = w.addMissing(row, column, count, wanted)
		} else {
			count = min(count, wanted-w.Waiting.Count)
			w.add(row, column, count)
		}
		w.next, seen = w.next+count, seen+count
	}
	return seen
}

// addMissing adds those of some samples of a row that are missing, and returns how many it has dealt with.
func (w *worker[T]) addMissing(row, column, count, wanted int) int {
	waiting := &w.Waiting
	counts := values[float64](w.task.Field.Counts)[row*w.task.Source.Stride+column:][:count]
	first := 0
	for first < count && !math.IsNaN(counts[first]) {
		first++
	}
	from, kept := waiting.Count, waiting.Count
	counts = counts[first:min(count, first+wanted-from)]
	w.add(row, column+first, len(counts))
	for i, count := range counts {
		waiting.X[kept], waiting.Y[kept], waiting.Index[kept] = waiting.X[from+i], waiting.Y[from+i], waiting.Index[from+i]
		if math.IsNaN(count) {
			kept++
		}
	}
	waiting.Count = kept
	return first + len(counts)
}

// add adds some samples of a row.
func (w *worker[T]) add(row, column, count int) {
	source, waiting := &w.task.Source, &w.Waiting
	xs, ys := waiting.X[waiting.Count:][:count], waiting.Y[waiting.Count:][:count]
	grid := &waiting.Row
	grid.X, grid.Y, grid.Column, grid.Index, grid.Count = source.X, source.Y-float32(row), int32(column), int32(row*source.Stride+column), count
	loops.AddRow[w.task.host.set](waiting)
	switch source.Kind {
	case device.Polar:
		radius := source.X * float32(math.Exp(-float64(source.Y)*float64(row)))
		for i, direction := range w.task.directions[column:][:count] {
			xs[i], ys[i] = radius*direction[0], radius*direction[1]
		}
	case device.List:
		for i, point := range values[[2]float32](source.Points)[column:][:count] {
			xs[i], ys[i] = point[0], point[1]
		}
	}
}
