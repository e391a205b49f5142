package cpu

import (
	"math"
	"sync/atomic"

	"cardioid/internal/device"
)

// A sheet is a Layer that is ready to read.
type sheet struct {
	samples
	device.Walk
	columns, rows int64
	blend         bool
}

// A stretch is the pixels from..to of a picture, all in one row.
type stretch struct{ from, to int }

// A walker steps along a row of the picture, through the places in a sheet.
type walker struct{ x, y, dx, dy, columns int64 }

func (w walker) skip(pixels int) walker {
	w.x += w.dx * int64(pixels)
	w.y += w.dy * int64(pixels)
	return w
}

// Compose implements device.Composer. Each layer in turn fills what it can of the holes left in a row.
func (d *Device) Compose(c device.Composition) (device.Coverage, error) {
	out := samplesOf(c.Field)
	sheets := make([]sheet, len(c.Layers))
	for i, l := range c.Layers {
		sheets[i] = sheet{samplesOf(l.Field), l.Walk(), int64(l.Size.X), int64(l.Size.Y), l.Blend}
	}
	var blurred, bare atomic.Int64
	const grainPixels = 1 << 15
	d.parallel(c.Size.Y, grainPixels/c.Size.X+1, func(top, bottom int) {
		var holes, left []stretch
		var sharp, missed int
		for row := top; row < bottom; row++ {
			first := row * c.Size.X
			holes = append(holes[:0], stretch{first, first + c.Size.X})
			for i := 0; i < len(sheets) && len(holes) > 0; i++ {
				left = sheets[i].fill(out, row, first, holes, left[:0])
				if i < c.Sharp {
					sharp += lengthOf(holes) - lengthOf(left)
				}
				holes, left = left, holes
			}
			missed += lengthOf(holes)
			for _, hole := range holes {
				for i := hole.from; i < hole.to; i++ {
					out.counts[i] = c.Bare
				}
				out.clearMissing(samples{}, hole)
			}
		}
		blurred.Add(int64((bottom-top)*c.Size.X - sharp))
		bare.Add(int64(missed))
	})
	return device.Coverage{Blurred: int(blurred.Load()), Bare: int(bare.Load())}, nil
}

// Copy implements device.Composer.
func (d *Device) Copy(dst, src device.Buffer) error { return dst.Write(values[byte](src)) }

func lengthOf(stretches []stretch) (pixels int) {
	for _, s := range stretches {
		pixels += s.to - s.from
	}
	return pixels
}

// clearMissing sets a stretch to 0 in the channels that a source lacks.
func (out samples) clearMissing(source samples, s stretch) {
	if out.slopes != nil && source.slopes == nil {
		clear(out.slopes[s.from:s.to])
	}
	if out.textures != nil && source.textures == nil {
		clear(out.textures[s.from:s.to])
	}
	if out.periods != nil && source.periods == nil {
		clear(out.periods[s.from:s.to])
	}
}

// fill fills the holes of the row that starts at the pixel first, and appends to left those that remain.
func (s *sheet) fill(out samples, row, first int, holes, left []stretch) []stretch {
	start := walker{s.Start[0] + s.Down[0]*int64(row), s.Start[1] + s.Down[1]*int64(row), s.Across[0], s.Across[1], s.columns}
	fromX, toX := within(start.x, start.dx, s.columns)
	fromY, toY := within(start.y, start.dy, s.rows)
	for _, hole := range holes {
		open := hole.from
		for at, end := max(hole.from, first+max(fromX, fromY)), min(hole.to, first+min(toX, toY)); at < end; {
			at += countMissing(s.counts, start.skip(at-first), end-at)
			if at == end {
				break
			}
			if open < at {
				left = append(left, stretch{open, at})
			}
			at += s.take(out, stretch{at, end}, start.skip(at-first))
			open = at
		}
		if open < hole.to {
			left = append(left, stretch{open, hole.to})
		}
	}
	return left
}

// within returns the steps from..to at which a place lies in a side of so many samples.
func within(start, step, side int64) (from, to int) {
	end := side << device.WalkBits
	if step < 0 {
		start, step = end-1-start, -step
	}
	// reach returns the first step that is not short of a place.
	reach := func(place int64) int {
		switch {
		case start >= place:
			return 0
		case step == 0:
			return math.MaxInt32
		}
		return int(min((place-start+step-1)/step, math.MaxInt32))
	}
	return reach(0), reach(end)
}

// countMissing returns the number of missing samples in a row from w on, up to most.
func countMissing(counts []float64, w walker, most int) int {
	x, y, dx, dy := w.x, w.y, w.dx, w.dy
	for i := range most {
		if !math.IsNaN(counts[y>>device.WalkBits*w.columns+x>>device.WalkBits]) {
			return i
		}
		x, y = x+dx, y+dy
	}
	return most
}

// take fills a stretch up to the first missing sample, and returns the number of pixels filled.
func (s *sheet) take(out samples, part stretch, w walker) int {
	part.to = part.from + takeCounts(out.counts[part.from:part.to], s.counts, w)
	out.clearMissing(s.samples, part)
	gather(out.periods, s.periods, part, w)
	if s.blend {
		s.blendInto(out, part, w)
		return part.to - part.from
	}
	gather(out.textures, s.textures, part, w)
	if out.slopes != nil && s.slopes != nil {
		s.takeSlopes(out.slopes[part.from:part.to], w)
	}
	return part.to - part.from
}

// turned returns one of the sheet's slopes as the picture sees it.
func (s *sheet) turned(slope [2]float32) [2]float32 {
	return [2]float32{s.Slope[0]*slope[0] + s.Slope[1]*slope[1], s.Slope[2]*slope[0] + s.Slope[3]*slope[1]}
}

// takeSlopes is gather and turned in one loop, which keeps its values in registers.
func (s *sheet) takeSlopes(dst [][2]float32, w walker) {
	src, xx, xy, yx, yy := s.slopes, s.Slope[0], s.Slope[1], s.Slope[2], s.Slope[3]
	x, y, dx, dy, columns := w.x, w.y, w.dx, w.dy, w.columns
	for i := range dst {
		slope := &src[y>>device.WalkBits*columns+x>>device.WalkBits]
		across, up := slope[0], slope[1]
		dst[i][0], dst[i][1] = xx*across+xy*up, yx*across+yy*up
		x, y = x+dx, y+dy
	}
}

func takeCounts(dst, src []float64, w walker) int {
	x, y, dx, dy := w.x, w.y, w.dx, w.dy
	if dy == 0 {
		row := src[y>>device.WalkBits*w.columns:]
		for i := range dst {
			count := row[x>>device.WalkBits]
			if math.IsNaN(count) {
				return i
			}
			dst[i] = count
			x += dx
		}
		return len(dst)
	}
	for i := range dst {
		count := src[y>>device.WalkBits*w.columns+x>>device.WalkBits]
		if math.IsNaN(count) {
			return i
		}
		dst[i] = count
		x, y = x+dx, y+dy
	}
	return len(dst)
}

// gather copies the nearest samples of a channel, if both sides have it.
func gather[T any](dst, src []T, part stretch, w walker) {
	if dst == nil || src == nil {
		return
	}
	dst = dst[part.from:part.to]
	x, y, dx, dy := w.x, w.y, w.dx, w.dy
	for i := range dst {
		dst[i] = src[y>>device.WalkBits*w.columns+x>>device.WalkBits]
		x, y = x+dx, y+dy
	}
}
