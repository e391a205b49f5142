package cpu

import (
	"image/color"
	"sync"

	"github.com/lucasb-eyer/go-colorful"

	"cardioid/internal/device"
)

// shadeGrain is the number of pixels that a core takes at a time. Refine keeps their further samples together.
const shadeGrain = 2048

// Shade implements device.Shader.
func (d *Device) Shade(s device.Shading) error {
	look := device.NewLook(s.Coloring)
	look.Blend = look.Blend || s.Output == device.Linear
	first, more := samplesOf(s.Field.Only(look.Channels)), samplesOf(s.More.Only(look.Channels))
	d.parallel(s.Columns*s.Rows, shadeGrain, func(from, to int) {
		p := d.painter(&look)
		defer painters.Put(p)
		for p.perUnit = float32(1 / s.Unit); from < to; from += runLength {
			p.shadeRun(&s, first.part(from, min(from+runLength, to)), more, from)
		}
	})
	return nil
}

// shadeRun colours the pixels that start at an index, whose first samples are given.
func (p *painter) shadeRun(s *device.Shading, first, more samples, index int) {
	var spans []device.Span
	if s.Spans != nil {
		spans = values[device.Span](s.Spans)[index:][:len(first.counts)]
	}
	plain := p.Plain()
	if plain {
		p.tone(first.counts, values[uint32](s.Pixels)[index:])
		if !anyFurther(spans) {
			return
		}
	}
	sums := p.sums[:len(first.counts)]
	p.paint(first, sums)
	p.addFurther(sums, spans, more)

	floats, bytes, curve := values[[4]float32](s.Pixels), values[color.RGBA](s.Pixels), srgbCurve()
	for i := range sums {
		c := &sums[i]
		switch {
		case plain && spans[i].Count == 0:
		case s.Output == device.Linear:
			share := 1 / max(c[3], 1)
			floats[index+i] = [4]float32{c[0] * share, c[1] * share, c[2] * share, min(c[3], 1)}
		case c[3] == 0:
			bytes[index+i] = color.RGBA{}
		default:
			steps := srgbSteps / c[3]
			at := func(light float32) uint8 { return curve[min(max(int(light*steps+0.5), 0), srgbSteps)] }
			bytes[index+i] = color.RGBA{R: at(c[0]), G: at(c[1]), B: at(c[2]), A: 255}
		}
	}
}

func anyFurther(spans []device.Span) bool {
	var all uint32
	for _, span := range spans {
		all |= span.Count
	}
	return all != 0
}

// addFurther adds each pixel's further samples to its sum, unless its first is missing.
func (p *painter) addFurther(sums [][4]float32, spans []device.Span, more samples) {
	// The colours of the samples from..to are at hand. The next pixel's mostly follow those of the last.
	var from, to uint32
	for i, span := range spans {
		if span.Count == 0 || sums[i][3] == 0 {
			continue
		}
		r, g, b := sums[i][0], sums[i][1], sums[i][2]
		for next, end := span.First, span.First+span.Count; next < end; {
			if next < from || next >= to {
				last := spans[len(spans)-1]
				from, to = next, min(max(end, last.First+last.Count), next+runLength)
				p.paint(more.part(int(from), int(to)), p.further[:to-from])
			}
			for _, c := range p.further[next-from : min(end, to)-from] {
				r, g, b = r+c[0], g+c[1], b+c[2]
			}
			next = min(end, to)
		}
		sums[i] = [4]float32{r, g, b, float32(1 + span.Count)}
	}
}

func clamp01(v float32) float32 {
	if v > 1 {
		return 1
	}
	if v > 0 {
		return v
	}
	return 0
}

// srgbSteps are a fifth of a byte's step where the curve is steepest.
const srgbSteps = 1 << 14

// srgbCurve leads from linear light to bytes.
var srgbCurve = sync.OnceValue(func() *[srgbSteps + 1]uint8 {
	var curve [srgbSteps + 1]uint8
	for i := range curve {
		curve[i], _, _ = colorful.LinearRgb(float64(i)/srgbSteps, 0, 0).RGB255()
	}
	return &curve
})
