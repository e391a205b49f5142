package cpu

import (
	"sync"
	"sync/atomic"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/cpu/loops"
	"cardioid/internal/device"
)

// A judge finds the roughness of runs of pixels on one core.
type judge struct {
	set      InstructionSet
	gauging  layout.Gauging
	roughing layout.Roughing
}

var judges = sync.Pool{New: func() any { return new(judge) }}

// Refine implements device.Shader.
func (d *Device) Refine(r device.Refinement) (int, error) {
	look, gauge := device.NewLook(r.Coloring), device.GaugeOf(r.Coloring)
	r.Field = r.Field.Only(look.Channels)
	var total atomic.Uint32
	d.parallel(r.To-r.From, shadeGrain, func(from, to int) {
		j := judges.Get().(*judge)
		defer judges.Put(j)
		j.set, j.gauging.Ranking, j.roughing.Gauge = d.set, rankingOf(&look), gauge
		spans := values[device.Span](r.Spans)[from:to]
		wanted := j.choose(&r, r.From+from, spans)
		if end := total.Add(wanted); int(end) <= len(values[[2]float32](r.Points)) {
			placeSamples(&r, r.From+from, spans, end-wanted)
		}
		// An idle judge must not keep a picture's memory alive.
		j.gauging.Samples, j.roughing.Samples = layout.Samples{}, layout.Samples{}
	})
	return int(total.Load()), nil
}

// choose gives the pixels from an index on their patterns, and returns the number of samples in them.
func (j *judge) choose(r *device.Refinement, index int, spans []device.Span) (wanted uint32) {
	for columns := r.Grid.Columns; len(spans) > 0; {
		length := min(len(spans), columns-index%columns, layout.ShadeRun-2)
		for i, rough := range j.roughness(r, index%columns, index/columns, length) {
			var span device.Span
			for k := 0; k < len(r.Patterns) && rough >= r.Patterns[k].Roughness; k++ {
				span = r.Patterns[k].Span
			}
			spans[i], wanted = span, wanted+span.Count
		}
		index, spans = index+length, spans[length:]
	}
	return wanted
}

// roughness returns that of some pixels of a row.
func (j *judge) roughness(r *device.Refinement, column, row, length int) []float32 {
	columns := r.Grid.Columns
	left, right := max(column-1, 0), min(column+length+1, columns)
	for k := range j.roughing.Patch {
		start, skip := min(max(row+k-1, 0), r.Grid.Rows-1)*columns, left-(column-1)
		j.gauging.Samples, j.gauging.Row, j.gauging.Skip = runOf(r.Field, start+left, start+right), &j.roughing.Patch[k], skip
		loops.Gauge[j.set](&j.gauging)
		for i := range j.gauging.Row {
			// At the grid's edge, a pixel stands in for its neighbour.
			values := &j.gauging.Row[i]
			values[0], values[length+1] = values[skip], values[skip+right-left-1]
		}
	}
	j.roughing.Samples = runOf(r.Field, row*columns+column, row*columns+column+length)
	loops.Rough[j.set](&j.roughing)
	return j.roughing.Roughness[:length]
}

// placeSamples lists the samples of the pixels from an index on, and turns their spans of offsets into spans of the list.
func placeSamples(r *device.Refinement, index int, spans []device.Span, next uint32) {
	offsets, points := values[[2]float32](r.Offsets), values[[2]float32](r.Points)
	column, row := index%r.Grid.Columns, index/r.Grid.Columns
	for i, span := range spans {
		if spans[i].First = next; span.Count > 0 {
			x, y := r.Grid.X+float32(column), r.Grid.Y-float32(row)
			out := points[next:][:span.Count]
			for k, offset := range offsets[span.First:][:len(out)] {
				out[k] = [2]float32{x + offset[0], y + offset[1]}
			}
			next += span.Count
		}
		if column++; column == r.Grid.Columns {
			column, row = 0, row+1
		}
	}
}
