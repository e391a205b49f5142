package device

import (
	"math"

	"cardioid/internal/palette"
)

// busyness returns how many times more quickly than an ordinary palette one runs through its colours, as a power of 2.
// Other programs' palettes may have a thousand unrelated colours.
func busyness(p palette.Palette) float64 {
	const ordinary = 8
	var path float64
	for i := range p.Stops {
		change, _ := strideOf(p, i)
		path += change
	}
	if path <= ordinary {
		return 1
	}
	return math.Exp2(math.Ceil(math.Log2(2 * path / ordinary)))
}

// hardness is like busyness for a palette's hardest edge, which shows steps even where the counts are smooth.
func hardness(p palette.Palette) float64 {
	const ordinary, visible = 32, 0.1
	var steepest float64
	for i := range p.Stops {
		if change, length := strideOf(p, i); change > visible {
			steepest = max(steepest, change/max(length, 1.0/palette.TableSize))
		}
	}
	if steepest <= ordinary {
		return 1
	}
	return math.Exp2(math.Ceil(math.Log2(steepest / 2)))
}

// coarse reports whether the entries of a palette's table would show as bands where a picture spreads them out: whether
// it is busy, or any one of its ramps climbs by several levels an entry. A hard edge is no ramp.
func coarse(p palette.Palette) bool {
	const unseen = 2.0 / 255
	for i := range p.Stops {
		change, length := strideOf(p, i)
		if entries := length * palette.TableSize; entries > 1 && change > unseen*entries {
			return true
		}
	}
	return busyness(p) > 2
}

// strideOf returns the largest change of a channel from a stop to the next, from 0 to 1, and the way there in cycles.
func strideOf(p palette.Palette, stop int) (change, length float64) {
	from, to := p.Stops[stop], p.Stops[(stop+1)%len(p.Stops)]
	a, b := from.Color, to.Color
	if length = to.At - from.At; stop == len(p.Stops)-1 {
		length++
	}
	return float64(max(max(a.R, b.R)-min(a.R, b.R), max(a.G, b.G)-min(a.G, b.G), max(a.B, b.B)-min(a.B, b.B))) / 255, length
}
