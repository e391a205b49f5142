package cpu

import (
	"sync/atomic"

	"cardioid/internal/device"
)

// Refine chooses further samples for anti-aliasing.
func (d *Device) Refine(r device.Refinement) (int, error) {
	look, gauge := device.NewLook(r.Coloring), device.GaugeOf(r.Coloring)
	counts, spans := values[float64](r.Field.Counts), values[device.Span](r.Spans)
	offsets, points := values[[2]float32](r.Offsets), values[[2]float32](r.Points)
	columns := r.Grid.Columns
	var total atomic.Uint32
	d.parallel(r.To-r.From, shadeGrain, func(from, to int) {
		var wanted uint32
		for i := from; i < to; i++ {
			column, row := (r.From+i)%columns, (r.From+i)/columns
			var near [9]float32
			for k := range near {
				near[k] = -1e6
				if count := counts[min(max(row+k/3-1, 0), r.Grid.Rows-1)*columns+min(max(column+k%3-1, 0), columns-1)]; count < device.Undecided {
					near[k] = float32(placeOf(&look, count))
				}
			}
			var rough float32
			for k := range 4 {
				bend, rise := near[k]+near[8-k]-2*near[4], near[k]-near[8-k]
				rough = max(rough, max(bend, -bend)+gauge.Rise*max(rise, -rise))
			}
			spans[i] = device.Span{}
			for _, pattern := range r.Patterns {
				if rough >= pattern.Roughness {
					spans[i] = pattern.Span
				}
			}
			wanted += spans[i].Count
		}
		next := total.Add(wanted) - wanted
		for i := from; i < to; i++ {
			x, y := r.Grid.X+float32((r.From+i)%columns), r.Grid.Y-float32((r.From+i)/columns)
			pattern := offsets[spans[i].First:][:spans[i].Count]
			spans[i].First = next
			for _, offset := range pattern {
				points[next] = [2]float32{x + offset[0], y + offset[1]}
				next++
			}
		}
	})
	return int(total.Load()), nil
}
