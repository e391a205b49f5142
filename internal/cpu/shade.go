package cpu

import (
	"image/color"
	"math"
	"slices"

	"cardioid/internal/device"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// shadeGrain is the number of pixels that a core takes at a time.
const shadeGrain = 2048

// Shade colours pixels from their samples.
func (d *Device) Shade(s device.Shading) error {
	look := device.NewLook(s.Coloring)
	first, more, spans := samplesOf(s.Field), samplesOf(s.More), values[device.Span](s.Spans)
	plain := device.ToneOf(s.Coloring) != nil && s.Output == device.SRGB
	bytes, floats := values[color.RGBA](s.Pixels), values[[4]float32](s.Pixels)
	d.parallel(s.Columns*s.Rows, shadeGrain, func(from, to int) {
		for i := from; i < to; i++ {
			var span device.Span
			if spans != nil {
				span = spans[i]
			}
			var sum [4]float32
			if count := first.counts[i]; !math.IsNaN(count) {
				if plain && span.Count == 0 {
					bytes[i] = tone(&look.Tone, count)
					continue
				}
				unit := float32(s.Unit * math.Exp(s.Growth*float64(i/s.Columns)))
				sum = shadeSample(&look, &first, i, unit)
				for j := span.First; j < span.First+span.Count; j++ {
					c := shadeSample(&look, &more, int(j), unit)
					sum = [4]float32{sum[0] + c[0], sum[1] + c[1], sum[2] + c[2], sum[3] + 1}
				}
				sum = [4]float32{sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3], 1}
			}
			if s.Output == device.Linear {
				floats[i] = sum
			} else {
				bytes[i] = color.RGBA{encode(sum[0]), encode(sum[1]), encode(sum[2]), uint8(sum[3] * 255)}
			}
		}
	})
	return nil
}

func encode(v float32) uint8 {
	if v <= 0.0031308 {
		return uint8(max(v, 0)*12.92*255 + 0.5)
	}
	return uint8((1.055*math.Pow(float64(min(v, 1)), 1/2.4)-0.055)*255 + 0.5)
}

func decode(b uint8) float32 {
	v := float64(b) / 255
	if v <= 0.04045 {
		return float32(v / 12.92)
	}
	return float32(math.Pow((v+0.055)/1.055, 2.4))
}

// samples is the memory of a Field.
type samples struct {
	counts           []float64
	slopes, textures [][2]float32
	periods          []uint32
}

func samplesOf(f device.Field) samples {
	return samples{values[float64](f.Counts), values[[2]float32](f.Slopes), values[[2]float32](f.Textures), values[uint32](f.Periods)}
}

func placeOf(l *device.Look, count float64) float64 {
	x := max(count-l.Tone.Low, 0) / l.Tone.Unit
	switch {
	case l.Quantiles != nil:
		i, _ := slices.BinarySearch(l.Quantiles[1:device.Ranks-1], float32(x))
		lo, hi := float64(l.Quantiles[i]), float64(l.Quantiles[i+1])
		x = (float64(i) + min(max((x-lo)/max(hi-lo, 1e-30), 0), 1)) / (device.Ranks - 1)
	case l.Tone.Transfer == scene.Root:
		x = math.Sqrt(x)
	case l.Tone.Transfer == scene.CubeRoot:
		x = math.Cbrt(x)
	case l.Tone.Transfer == scene.Log:
		x = math.Log1p(x)
	}
	return l.Tone.Density * x
}

func shadeSample(l *device.Look, s *samples, i int, _ float32) [4]float32 {
	if s.counts[i] >= device.Undecided {
		return [4]float32{decode(l.Tone.Inside.R), decode(l.Tone.Inside.G), decode(l.Tone.Inside.B), 1}
	}
	c := l.Tone.Table.Linear[int(math.Floor((l.Tone.Shift+placeOf(l, s.counts[i]))*palette.TableSize))&(palette.TableSize-1)]
	c[3] = 1
	return c
}
