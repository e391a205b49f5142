package cpu

import (
	"sync"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/cpu/loops"
	"cardioid/internal/device"
)

// shadeGrain is the number of pixels that a core takes at a time. Refine keeps their further samples together.
const shadeGrain = 4 * layout.ShadeRun

// samples is the memory of a Field.
type samples struct {
	counts           []float64
	slopes, textures [][2]float32
	periods          []uint32
}

func samplesOf(f device.Field) samples {
	return samples{values[float64](f.Counts), values[[2]float32](f.Slopes), values[[2]float32](f.Textures), values[uint32](f.Periods)}
}

// runOf returns a field's samples from..to, as the loops take them.
func runOf(f device.Field, from, to int) layout.Samples {
	s := samplesOf(f)
	return layout.Samples{
		Counts: s.counts[from:to], Slopes: partOf(s.slopes, from, to), Textures: partOf(s.textures, from, to), Periods: partOf(s.periods, from, to),
		Count: to - from, HasSlopes: s.slopes != nil, HasTextures: s.textures != nil, HasPeriods: s.periods != nil,
	}
}

func partOf[T any](channel []T, from, to int) []T {
	if channel == nil {
		return nil
	}
	return channel[from:to]
}

func rankingOf(look *device.Look) layout.Ranking {
	return layout.Ranking{Curve: curveOf(&look.Tone), Histogram: look.Quantiles != nil, Quantiles: look.Quantiles}
}

// A painter shades runs of pixels on one core.
type painter struct {
	toner
	painting      layout.Painting
	encoding      layout.Encoding
	sums, further layout.Colors
}

var painters = sync.Pool{New: func() any { return new(painter) }}

// Shade implements device.Shader.
func (d *Device) Shade(s device.Shading) error {
	look := device.NewLook(s.Coloring)
	look.Blend = look.Blend || s.Output == device.Linear
	s.Field, s.More = s.Field.Only(look.Channels), s.More.Only(look.Channels)
	d.parallel(s.Columns*s.Rows, shadeGrain, func(from, to int) {
		p := painters.Get().(*painter)
		defer painters.Put(p)
		p.toner = d.toner(&look.Tone)
		p.painting = layout.Painting{
			Ranking: rankingOf(&look), Shift: p.args.Shift, PerUnit: float32(1 / s.Unit),
			Palette: &look.Tone.Table.Linear, Blend: look.Blend, Effects: look.Effects,
		}
		for ; from < to; from += layout.ShadeRun {
			p.shade(&s, from, min(from+layout.ShadeRun, to), look.Plain())
		}
		// An idle painter must not keep a picture's memory alive.
		p.toner, p.painting, p.encoding = toner{}, layout.Painting{}, layout.Encoding{}
	})
	return nil
}

// shade colours the pixels from..to.
func (p *painter) shade(s *device.Shading, from, to int, plain bool) {
	var spans []device.Span
	if s.Spans != nil {
		spans = values[device.Span](s.Spans)[from:to]
	}
	first := runOf(s.Field, from, to)
	p.encoding = layout.Encoding{Sums: &p.sums, Pixels: values[uint32](s.Pixels)[from:to], Count: to - from}
	if plain {
		if p.tone(first.Counts, p.encoding.Pixels); !anyFurther(spans) {
			return
		}
		p.encoding.Least = 2
	}
	p.paint(first, &p.sums)
	p.addFurther(spans, s.More)
	if s.Output == device.SRGB {
		loops.Encode[p.set](&p.encoding)
		return
	}
	pixels, sums := values[[4]float32](s.Pixels)[from:to], &p.sums.Channels
	for i, weight := range p.sums.Weights[:len(pixels)] {
		if pixels[i] = ([4]float32{}); weight > 0 {
			share := 1 / weight
			pixels[i] = [4]float32{sums[0][i] * share, sums[1][i] * share, sums[2][i] * share, 1}
		}
	}
}

func (p *painter) paint(samples layout.Samples, colors *layout.Colors) {
	p.painting.Samples, p.painting.Colors = samples, colors
	loops.Paint[p.set](&p.painting)
}

func anyFurther(spans []device.Span) bool {
	for _, span := range spans {
		if span.Count != 0 {
			return true
		}
	}
	return false
}

// addFurther adds each pixel's further samples to its sum, unless its first is missing.
func (p *painter) addFurther(spans []device.Span, more device.Field) {
	sums, further := &p.sums.Channels, &p.further.Channels
	// The colours of the samples from..to are at hand. The next pixel's mostly follow those of the last.
	var from, to uint32
	for i, span := range spans {
		if span.Count == 0 || p.sums.Weights[i] == 0 {
			continue
		}
		r, g, b := sums[0][i], sums[1][i], sums[2][i]
		for next, end := span.First, span.First+span.Count; next < end; next++ {
			if next-from >= to-from {
				last := spans[len(spans)-1]
				from, to = next, min(max(end, last.First+last.Count), next+layout.ShadeRun)
				p.paint(runOf(more, int(from), int(to)), &p.further)
			}
			j := (next - from) % layout.ShadeRun
			r, g, b = r+further[0][j], g+further[1][j], b+further[2][j]
		}
		sums[0][i], sums[1][i], sums[2][i], p.sums.Weights[i] = r, g, b, float32(1+span.Count)
	}
}
