package cpu

import (
	"math"

	"cardioid/internal/device"
)

const (
	halfSample = 1 << (device.WalkBits - 1)
	// blendRun is the most samples of a row that are blended at a time.
	blendRun = 256
)

// fractionOf returns how far a place lies beyond a whole number.
func fractionOf(place int64) float64 {
	return float64(place&(1<<device.WalkBits-1)) / (1 << device.WalkBits)
}

// blendInto interpolates a stretch of pixels, which have the counts and periods of their nearest samples.
func (s *sheet) blendInto(out samples, part stretch, w walker) {
	w.x, w.y = w.x-halfSample, w.y-halfSample
	if w.dy != 0 || w.dx < 0 || w.dx > 1<<device.WalkBits {
		for at := part.from; at < part.to; at, w = at+1, w.skip(1) {
			s.blendPixel(out, at, w)
		}
		return
	}
	for most := int((blendRun - 3) << device.WalkBits / max(w.dx, 1)); part.from < part.to; {
		pixels := min(part.to-part.from, most)
		s.blendUpright(out, stretch{part.from, part.from + pixels}, w)
		part.from, w = part.from+pixels, w.skip(pixels)
	}
}

// blendUpright is blendInto for pixels that run along a magnified row. It blends the samples down first, since they
// are fewer, and then across.
func (s *sheet) blendUpright(out samples, part stretch, w walker) {
	first, row, down := w.x>>device.WalkBits, w.y>>device.WalkBits, fractionOf(w.y)
	columns := w.skip(part.to-part.from-1).x>>device.WalkBits - first + 2
	top, bottom := max(row, 0)*s.columns, min(row+1, s.rows-1)*s.columns
	// In counts, +Inf marks a column whose two samples are inside, and NaN any other that has not escaped in both.
	var counts [blendRun]float64
	var slopes, textures [blendRun][2]float32
	for i := range columns {
		column := min(max(first+i, 0), s.columns-1)
		switch a, b := s.counts[top+column], s.counts[bottom+column]; {
		case a+b < device.Undecided:
			counts[i] = a + down*(b-a)
		case a >= device.Undecided && b >= device.Undecided:
			counts[i] = math.Inf(1)
		default:
			counts[i] = math.NaN()
		}
		if out.slopes != nil && s.slopes != nil {
			slopes[i] = mixPairs(s.wayOut(top+column), s.wayOut(bottom+column), float32(down))
		}
		if out.textures != nil && s.textures != nil {
			textures[i] = mixPairs(s.textures[top+column], s.textures[bottom+column], float32(down))
		}
	}
	start := w.x - first<<device.WalkBits
	if out.slopes != nil && s.slopes != nil {
		dst := out.slopes[part.from:part.to]
		blendAcross(dst, &slopes, start, w.dx)
		for i := range dst {
			dst[i][0], dst[i][1] = inverted(dst[i][0], dst[i][1])
		}
	}
	if out.textures != nil && s.textures != nil {
		blendAcross(out.textures[part.from:part.to], &textures, start, w.dx)
	}
	// Edges are slow, and in a much magnified layer one may fill the picture. Several pixels then share a result.
	const mostShared, stepsInCell = 16, 16
	shared := int(min(max(1<<device.WalkBits/stepsInCell/max(w.dx, 1), 1), mostShared))
	for at := part.from; ; {
		if at += blendCounts(out.counts[at:part.to], &counts, start+w.dx*int64(at-part.from), w.dx); at == part.to {
			return
		}
		s.blendPixel(out, at, w.skip(at-part.from))
		run := stretch{at, min(at+shared, part.to)}
		repeatFirst(out.counts, run)
		repeatFirst(out.slopes, run)
		repeatFirst(out.textures, run)
		repeatFirst(out.periods, run)
		at = run.to
	}
}

// repeatFirst fills a stretch of a channel, which may be nil, with its first value.
func repeatFirst[T any](channel []T, s stretch) {
	for i := s.from + 1; i < s.to && channel != nil; i++ {
		channel[i] = channel[s.from]
	}
}

// blendCounts blends up to the first pixel at an edge, and returns the number before it. It leaves the inside alone.
func blendCounts(dst []float64, row *[blendRun]float64, x, dx int64) int {
	for i := range dst {
		left := x >> device.WalkBits
		a, b := row[left&(blendRun-1)], row[(left+1)&(blendRun-1)]
		if count := a + fractionOf(x)*(b-a); count < device.Undecided {
			dst[i] = count
		} else if a != b {
			return i
		}
		x += dx
	}
	return len(dst)
}

func blendAcross(dst [][2]float32, row *[blendRun][2]float32, x, dx int64) {
	for i := range dst {
		left, share := x>>device.WalkBits, float32(fractionOf(x))
		a, b := &row[left&(blendRun-1)], &row[(left+1)&(blendRun-1)]
		dst[i][0], dst[i][1] = a[0]+share*(b[0]-a[0]), a[1]+share*(b[1]-a[1])
		x += dx
	}
}

// wayOut returns the vector from the set to a sample, in pixels. Unlike the slope, which is its inverse and has no
// bound, it changes evenly from one sample to the next.
func (s *sheet) wayOut(index int64) [2]float32 {
	slope := s.turned(s.slopes[index])
	if !(slope[0]*slope[0]+slope[1]*slope[1] < device.SteepestBlend*device.SteepestBlend) {
		slope = [2]float32{device.SteepestBlend, 0}
	}
	x, y := inverted(slope[0], slope[1])
	return [2]float32{x, y}
}

// inverted returns the vector of the same direction and the inverse length, or 0 for 0.
func inverted(x, y float32) (float32, float32) {
	scale := 1 / (x*x + y*y + 1e-30)
	return x * scale, y * scale
}

func mixPairs(a, b [2]float32, share float32) [2]float32 {
	return [2]float32{a[0] + share*(b[0]-a[0]), a[1] + share*(b[1]-a[1])}
}

// blendPixel interpolates one pixel from four samples of any kind.
func (s *sheet) blendPixel(out samples, pixel int, w walker) {
	column, row, u, v := w.x>>device.WalkBits, w.y>>device.WalkBits, fractionOf(w.x), fractionOf(w.y)
	left, right := max(column, 0), min(column+1, s.columns-1)
	top, bottom := max(row, 0)*s.columns, min(row+1, s.rows-1)*s.columns
	corners := [4]int64{top + left, top + right, bottom + left, bottom + right}
	weights := [4]float64{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}

	var escaped, inside, sum float64
	var insider int
	var heaviest float64
	for k := range corners {
		count, weight := s.counts[corners[k]], weights[k]
		if count < device.Undecided {
			escaped, sum = escaped+weight, sum+weight*count
			continue
		}
		if weights[k] = 0; count >= device.Undecided {
			if inside += weight; weight > heaviest {
				heaviest, insider = weight, k
			}
		}
	}
	period, share := uint32(0), 1/escaped
	if out.counts[pixel] = sum * share; inside > escaped {
		out.counts[pixel], weights, share = s.counts[corners[insider]], [4]float64{}, 1
		if weights[insider] = 1; s.periods != nil {
			period = s.periods[corners[insider]]
		}
	}
	if out.slopes != nil && s.slopes != nil {
		out.slopes[pixel][0], out.slopes[pixel][1] = inverted(weighted(s.wayOut, &corners, &weights, share))
	}
	if out.textures != nil && s.textures != nil {
		out.textures[pixel][0], out.textures[pixel][1] = weighted(func(i int64) [2]float32 { return s.textures[i] }, &corners, &weights, share)
	}
	if out.periods != nil {
		out.periods[pixel] = period
	}
}

// weighted returns a share of the weighted sum of four samples. Those without weight may hold anything.
func weighted(pairAt func(int64) [2]float32, corners *[4]int64, weights *[4]float64, share float64) (x, y float32) {
	for k, weight := range weights {
		if weight > 0 {
			pair, part := pairAt(corners[k]), float32(weight*share)
			x, y = x+part*pair[0], y+part*pair[1]
		}
	}
	return x, y
}
