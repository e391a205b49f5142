package cpu

import (
	"math"

	"cardioid/internal/device"
)

const (
	halfSample = 1 << (device.WalkBits - 1)
	// perWalk turns the fraction of a place into a number from 0 to 1.
	perWalk = 1.0 / (1 << device.WalkBits)
)

// blendInto interpolates a stretch of pixels, whose nearest samples are all there. It goes by cells, the squares
// between four samples, since a magnified layer has several pixels in each.
func (s *sheet) blendInto(out samples, part stretch, w walker) {
	w.x, w.y = w.x-halfSample, w.y-halfSample
	perX, perY := 1/math.Abs(float64(w.dx)), 1/math.Abs(float64(w.dy))
	du, dv := float64(w.dx)*perWalk, float64(w.dy)*perWalk
	slopes, textures := out.slopes != nil && s.slopes != nil, out.textures != nil && s.textures != nil
	for at := part.from; at < part.to; {
		column, row := w.x>>device.WalkBits, w.y>>device.WalkBits
		left, right := max(column, 0), min(column+1, s.columns-1)
		top, bottom := max(row, 0)*s.columns, min(row+1, s.rows-1)*s.columns
		corners := [4]int64{top + left, top + right, bottom + left, bottom + right}
		pixels := 1 + int(min(float64(part.to-at-1), roomInCell(w.x, w.dx)*perX, roomInCell(w.y, w.dy)*perY))
		u, v := float64(uint32(w.x))*perWalk, float64(uint32(w.y))*perWalk //nolint:gosec // The fraction is wanted.

		a, b, c, d := s.counts[corners[0]], s.counts[corners[1]], s.counts[corners[2]], s.counts[corners[3]]
		if a+b+c+d < device.Undecided {
			if slopes {
				blendPairs(out.slopes[at:at+pixels], s.slopes, &corners, float32(u), float32(v), float32(du), float32(dv))
			}
			if textures {
				blendPairs(out.textures[at:at+pixels], s.textures, &corners, float32(u), float32(v), float32(du), float32(dv))
			}
			if out.periods != nil {
				clear(out.periods[at : at+pixels])
			}
			across, down, twist := b-a, c-a, a-b-c+d
			for i := at; i < at+pixels; i++ {
				out.counts[i] = a + u*across + v*(down+u*twist)
				u, v = u+du, v+dv
			}
		} else {
			allInside := a >= device.Undecided && b >= device.Undecided && c >= device.Undecided && d >= device.Undecided
			for i := at; i < at+pixels; i++ {
				if allInside {
					s.copyInto(out, i, corners[int(u+0.5)+2*int(v+0.5)])
				} else {
					s.blendAtEdge(out, i, corners, u, v)
				}
				u, v = u+du, v+dv
			}
		}
		at += pixels
		w = w.skip(pixels)
	}
}

// roomInCell returns how far a place can move by steps before it leaves its cell. It is never 0.
func roomInCell(place, step int64) float64 {
	const fraction = 1<<device.WalkBits - 1
	if step < 0 {
		return float64(place&fraction) + 0.5
	}
	return float64(^place&fraction) + 0.5
}

func blendPairs(dst, src [][2]float32, corners *[4]int64, u, v, du, dv float32) {
	a, b, c, d := &src[corners[0]], &src[corners[1]], &src[corners[2]], &src[corners[3]]
	for i := range dst {
		wa, wb, wc, wd := (1-u)*(1-v), u*(1-v), (1-u)*v, u*v
		dst[i][0] = wa*a[0] + wb*b[0] + wc*c[0] + wd*d[0]
		dst[i][1] = wa*a[1] + wb*b[1] + wc*c[1] + wd*d[1]
		u, v = u+du, v+dv
	}
}

// blendAtEdge interpolates one pixel in a cell of which some corners are inside or missing.
func (s *sheet) blendAtEdge(out samples, pixel int, corners [4]int64, u, v float64) {
	weights := [4]float64{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}
	var escaped, inside, count, heaviest float64
	var slope, texture [2]float32
	var insider int64
	for k, corner := range corners {
		switch weight := weights[k]; {
		case s.counts[corner] < device.Undecided:
			escaped += weight
			count += weight * s.counts[corner]
			addWeighted(&slope, s.slopes, corner, weight)
			addWeighted(&texture, s.textures, corner, weight)
		case s.counts[corner] >= device.Undecided:
			inside += weight
			if weight > heaviest {
				heaviest, insider = weight, corner
			}
		}
	}
	if inside > escaped {
		s.copyInto(out, pixel, insider)
		return
	}
	out.counts[pixel] = count / escaped
	if out.slopes != nil {
		out.slopes[pixel] = [2]float32{slope[0] / float32(escaped), slope[1] / float32(escaped)}
	}
	if out.textures != nil {
		out.textures[pixel] = [2]float32{texture[0] / float32(escaped), texture[1] / float32(escaped)}
	}
	if out.periods != nil {
		out.periods[pixel] = 0
	}
}

func addWeighted(sum *[2]float32, channel [][2]float32, index int64, weight float64) {
	if channel != nil {
		sum[0] += float32(weight) * channel[index][0]
		sum[1] += float32(weight) * channel[index][1]
	}
}

// copyInto gives a pixel one sample.
func (s *sheet) copyInto(out samples, pixel int, index int64) {
	out.counts[pixel] = s.counts[index]
	if out.slopes != nil && s.slopes != nil {
		out.slopes[pixel] = s.slopes[index]
	}
	if out.textures != nil && s.textures != nil {
		out.textures[pixel] = s.textures[index]
	}
	if out.periods != nil && s.periods != nil {
		out.periods[pixel] = s.periods[index]
	}
}
