package cpu

import (
	"math"
	"sync"

	"cardioid/internal/device"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// runLength is the number of samples that a painter takes at a time, so that its work stays in the nearest cache.
const runLength = 512

// samples is the memory of a Field.
type samples struct {
	counts           []float64
	slopes, textures [][2]float32
	periods          []uint32
}

func samplesOf(f device.Field) samples {
	return samples{values[float64](f.Counts), values[[2]float32](f.Slopes), values[[2]float32](f.Textures), values[uint32](f.Periods)}
}

func (s samples) part(from, to int) samples {
	return samples{s.counts[from:to], partOf(s.slopes, from, to), partOf(s.textures, from, to), partOf(s.periods, from, to)}
}

func partOf[T any](channel []T, from, to int) []T {
	if channel == nil {
		return nil
	}
	return channel[from:to]
}

// A painter colours runs of samples on one core.
type painter struct {
	*device.Look
	toner
	// perUnit turns slopes into those per picture height.
	perUnit float32

	cycles, gains, whites [runLength]float32
	sums, further         [runLength][4]float32
}

var painters = sync.Pool{New: func() any { return new(painter) }}

func (d *Device) painter(look *device.Look) *painter {
	p := painters.Get().(*painter)
	p.Look, p.toner = look, d.toner(&look.Tone)
	return p
}

// curve finds the cycles of the palette up to each count, without the shift. If reduced, only their fractions count.
func (p *painter) curve(counts []float64, cycles []float32, reduced bool) {
	t := &p.Tone
	for i, count := range counts {
		x := max(count-t.Low, 0) / t.Unit
		switch {
		case !(count < device.Undecided):
			x = 0
		case p.Quantiles != nil:
			x = float64(rankOf(float32(x), (*[device.Ranks]float32)(p.Quantiles)))
		case t.Transfer == scene.Root:
			x = math.Sqrt(x)
		case t.Transfer == scene.CubeRoot:
			x = math.Cbrt(x)
		case t.Transfer == scene.Log:
			x = math.Log(1 + x)
		}
		if x *= t.Density; reduced {
			x -= math.Floor(x)
		}
		cycles[i] = float32(x)
	}
}

// rankOf returns the place of x among quantiles, from 0 to 1.
func rankOf(x float32, quantiles *[device.Ranks]float32) float32 {
	rank := 0
	for step := device.Ranks / 2; step > 0; step /= 2 {
		if x >= quantiles[rank+step] {
			rank += step
		}
	}
	below, above := quantiles[rank], quantiles[rank+1]
	return (float32(rank) + clamp01((x-below)/max(above-below, 1e-30))) / (device.Ranks - 1)
}

// paint gives each sample its colour in linear light, with an alpha of 1; or all zero if it is missing.
func (p *painter) paint(s samples, colors [][4]float32) {
	e, table := &p.Effects, &p.Tone.Table.Linear
	shift := float32(p.Tone.Shift - math.Floor(p.Tone.Shift))
	var blended [4]float32
	at := func(cycles float32) *[4]float32 {
		// A whole number of cycles keeps the place positive, where truncation rounds down.
		place := (cycles + shift + 1) * palette.TableSize
		if !p.Blend {
			return &table[int(place)&(palette.TableSize-1)]
		}
		blended = blend(table, place-0.5)
		return &blended
	}
	p.curve(s.counts, p.cycles[:], true)
	dressed := s.textures != nil || s.slopes != nil
	if dressed {
		p.dress(s)
	}
	for i, count := range s.counts {
		switch {
		case count < device.Undecided && !dressed:
			colors[i] = *at(p.cycles[i])
		case count < device.Undecided:
			colors[i] = scaled(at(p.cycles[i]), p.gains[i], p.whites[i])
		case math.IsNaN(count):
			colors[i] = [4]float32{}
		case s.periods != nil && s.periods[i] != 0:
			colors[i] = scaled(at(float32(s.periods[i]*e.PeriodStep>>8)/(1<<24)), e.PeriodLight, 0)
		default:
			colors[i] = [4]float32{e.Inside[0], e.Inside[1], e.Inside[2], 1}
		}
	}
}

// blend returns the colour at a place between two entries.
func blend(table *[palette.TableSize][4]float32, place float32) [4]float32 {
	below := int(place)
	a, b, share := &table[below&(palette.TableSize-1)], &table[(below+1)&(palette.TableSize-1)], place-float32(below)
	return [4]float32{a[0] + share*(b[0]-a[0]), a[1] + share*(b[1]-a[1]), a[2] + share*(b[2]-a[2]), 1}
}

// scaled lights a colour. Shadows deepen it, rather than grey it. Each sample is clipped by itself, or a small picture
// would be brighter than a large one.
func scaled(c *[4]float32, gain, white float32) [4]float32 {
	lit := func(v float32) float32 { return clamp01(v*gain*(gain+(1-gain)*v) + white) }
	return [4]float32{lit(c[0]), lit(c[1]), lit(c[2]), 1}
}

// dress moves the samples' cycles, and finds their gains and whites.
func (p *painter) dress(s samples) {
	e := &p.Effects
	for i := range s.counts {
		gain, white := float32(1), float32(0)
		if s.textures != nil {
			stripe, trap := 2*s.textures[i][0]-1, s.textures[i][1]-0.2
			p.cycles[i] += e.StripeShift*stripe + e.TrapShift*trap
			gain = (1 + e.StripeShade*stripe) * (1 + e.TrapGlow*trap)
		}
		if s.slopes != nil {
			length := steepness(s.slopes[i])
			steep := length * p.perUnit
			var x, y float32
			if length < steepest {
				lean := e.Tilt * p.perUnit / (steep + e.TiltSlope)
				x, y = s.slopes[i][0]*lean, s.slopes[i][1]*lean
			}
			z := 1 / float32(math.Sqrt(float64(1+x*x+y*y)))
			gain *= e.Ambient + e.Diffuse*max((x*e.Light[0]+y*e.Light[1]+e.Light[2])*z, 0)
			shine := max((x*e.Halfway[0]+y*e.Halfway[1]+e.Halfway[2])*z, 0.3)
			for range 6 {
				shine *= shine
			}
			white += e.Gloss * shine * (1 - z) * (1 - z)
			near := min(steep/e.InkSlope, 1e6)
			left := 1 - e.Ink + e.Ink/(1+near*near)
			gain, white = gain*left, white*left
		}
		p.gains[i], p.whites[i] = gain, white
	}
}

const steepest = 1e12

// steepness returns a slope's length. One that overflowed is very steep.
func steepness(slope [2]float32) float32 {
	if length := float32(math.Sqrt(float64(slope[0]*slope[0] + slope[1]*slope[1]))); length < steepest {
		return length
	}
	return steepest
}
