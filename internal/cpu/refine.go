package cpu

import (
	"sync/atomic"

	"cardioid/internal/device"
)

// Refine implements device.Shader.
func (d *Device) Refine(r device.Refinement) (int, error) {
	look := device.NewLook(r.Coloring)
	all, spans := samplesOf(r.Field.Only(look.Channels)), values[device.Span](r.Spans)
	offsets, points := values[[2]float32](r.Offsets), values[[2]float32](r.Points)
	gauge, columns := device.GaugeOf(r.Coloring), r.Grid.Columns
	var total atomic.Uint32
	d.parallel(r.To-r.From, shadeGrain, func(from, to int) {
		p := d.painter(&look)
		defer painters.Put(p)
		var wanted uint32
		for i := from; i < to; {
			column, row := (r.From+i)%columns, (r.From+i)/columns
			length := min(to-i, columns-column, runLength-2)
			for _, rough := range p.roughness(all, r.Grid, gauge, column, row, length) {
				var span device.Span
				for k := 0; k < len(r.Patterns) && rough >= r.Patterns[k].Roughness; k++ {
					span = r.Patterns[k].Span
				}
				spans[i], wanted = span, wanted+span.Count
				i++
			}
		}
		next := total.Add(wanted) - wanted
		for i := from; i < to; i++ {
			span := spans[i]
			spans[i].First = next
			if span.Count == 0 {
				continue
			}
			x, y := r.Grid.X+float32((r.From+i)%columns), r.Grid.Y-float32((r.From+i)/columns)
			out := points[next:][:span.Count]
			for k, offset := range offsets[span.First:][:len(out)] {
				out[k] = [2]float32{x + offset[0], y + offset[1]}
			}
			next += span.Count
		}
	})
	return int(total.Load()), nil
}

// A patch holds a value for a run of pixels and its neighbours all round: three rows, with one more at each end.
type patch [3][runLength]float32

// roughness returns that of some pixels of a row.
func (p *painter) roughness(all samples, grid device.Source, gauge device.Gauge, column, row, length int) []float32 {
	var cycles, stripes, traps patch
	left, right := max(column-1, 0), min(column+length+1, grid.Columns)
	for k := range 3 {
		start := min(max(row+k-1, 0), grid.Rows-1) * grid.Columns
		s, skip := all.part(start+left, start+right), left-(column-1)
		p.curve(s.counts, cycles[k][skip:], false)
		for i, count := range s.counts {
			switch {
			case count < device.Undecided && s.textures == nil:
			case count < device.Undecided:
				stripes[k][skip+i], traps[k][skip+i] = s.textures[i][0], s.textures[i][1]
			case s.periods == nil:
				cycles[k][skip+i] = insideCycles
			default:
				cycles[k][skip+i] = insideCycles - float32(s.periods[i]&0xffff)
			}
		}
		for _, values := range [...]*[runLength]float32{&cycles[k], &stripes[k], &traps[k]} {
			values[0], values[length+1] = values[skip], values[skip+right-left-1]
		}
	}
	rough := p.gains[:length]
	clear(rough)
	p.addUnevenness(rough, &cycles, gauge.Cycles, gauge.Rise)
	if all.textures != nil {
		p.addUnevenness(rough, &stripes, gauge.Stripes, gauge.Rise)
		p.addUnevenness(rough, &traps, gauge.Traps, gauge.Rise)
	}
	for i, slope := range partOf(all.slopes, row*grid.Columns+column, row*grid.Columns+column+length) {
		steep := clamp01(steepness(slope))
		rough[i] += gauge.Slope * steep * steep
	}
	return rough
}

// insideCycles puts the inside far from every colour.
const insideCycles = -4096

// addUnevenness adds the largest second difference across each pixel, plus some of the first.
func (p *painter) addUnevenness(rough []float32, v *patch, weight, rise float32) {
	abs := func(x float32) float32 { return max(x, -x) }
	for i := range rough {
		across := func(a, b float32) float32 { return abs(a+b-2*v[1][i+1]) + rise*abs(a-b) }
		rough[i] += weight * max(across(v[0][i], v[2][i+2]), across(v[0][i+1], v[2][i+1]), across(v[0][i+2], v[2][i]), across(v[1][i], v[1][i+2]))
	}
}
