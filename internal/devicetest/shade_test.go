package devicetest_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cardioid/internal/cpu"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// madeUp is a field with every kind of sample, smooth on the left and rough on the right.
type madeUp struct {
	counts           []float64
	slopes, textures [][2]float32
	periods          []uint32
}

var madeUpSize = image.Pt(701, 9)

func makeUp(seed uint64, samples int) (m madeUp) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range samples {
		x := float64(i%madeUpSize.X) / float64(madeUpSize.X)
		noise := func() float64 { return math.Pow(x, 6) * random.Float64() }
		count, period := 90+300*x+200*noise(), uint32(0)
		slope := [2]float32{float32(math.Sin(40*x) * (0.02 + 3*noise())), float32(0.01 + noise())}
		switch odd := random.IntN(200); {
		case x < 0.8:
		case odd < 3:
			count, period, slope = math.Inf(1), uint32(odd*7), [2]float32{}
		case odd == 3:
			count, slope = device.Undecided, [2]float32{}
		case odd == 4:
			slope = [2]float32{float32(math.Inf(-1)), float32(math.NaN())}
		}
		m.counts, m.slopes, m.periods = append(m.counts, count), append(m.slopes, slope), append(m.periods, period)
		m.textures = append(m.textures, [2]float32{float32(x/2 + noise()/2), float32(1 - x/2 - noise()/2)})
	}
	return m
}

func bufferOf[T any](t *testing.T, d device.Device, values []T) device.Buffer {
	t.Helper()
	buffer, err := d.Allocate(len(device.Bytes(values)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(buffer.Free)
	if err := buffer.Write(device.Bytes(values)); err != nil {
		t.Fatal(err)
	}
	return buffer
}

func contentsOf[T any](t *testing.T, buffer device.Buffer) []T {
	t.Helper()
	memory := device.Bytes(make([]uint64, buffer.Len()/8+1))[:buffer.Len()]
	if err := buffer.Read(memory); err != nil {
		t.Fatal(err)
	}
	return device.Values[T](memory)
}

func (m madeUp) on(t *testing.T, d device.Device) device.Field {
	return device.Field{
		Counts: bufferOf(t, d, m.counts), Slopes: bufferOf(t, d, m.slopes),
		Textures: bufferOf(t, d, m.textures), Periods: bufferOf(t, d, m.periods),
	}
}

// stripy returns a palette of so many stops, grey and white in turn.
func stripy(stops int) (p palette.Palette) {
	for i := range stops {
		level := uint8(128 + i%2*127)
		p.Stops = append(p.Stops, palette.Stop{At: float64(i) / float64(stops), Color: color.RGBA{R: level, G: level, B: level, A: 255}})
	}
	return p
}

func colorings() map[string]scene.Coloring {
	all := map[string]scene.Coloring{}
	for name, change := range map[string]func(*scene.Coloring){
		"log":       func(*scene.Coloring) {},
		"linear":    func(c *scene.Coloring) { c.Transfer, c.Shift = scene.Linear, -7.3 },
		"root":      func(c *scene.Coloring) { c.Transfer = scene.Root },
		"cube root": func(c *scene.Coloring) { c.Transfer = scene.CubeRoot },
		"histogram": func(c *scene.Coloring) { c.Transfer, c.Range.Quantiles = scene.Histogram, []float64{0, 1, 1, 2, 7} },
		"busy":      func(c *scene.Coloring) { c.Palette, c.Density = stripy(100), 0.02 },
		"distance":  func(c *scene.Coloring) { c.Distance = 0.8 },
		"relief":    func(c *scene.Coloring) { c.Relief, c.LightAngle = 0.7, 20 },
		"stripes":   func(c *scene.Coloring) { c.Stripes = 1 },
		"traps":     func(c *scene.Coloring) { c.Traps = 1 },
		"periods":   func(c *scene.Coloring) { c.Periods = true },
		"all":       func(c *scene.Coloring) { c.Distance, c.Relief, c.Stripes, c.Traps, c.Periods = 0.5, 1, 0.5, 0.5, true },
	} {
		c := scene.DefaultColoring()
		c.Range, c.Inside = &scene.Range{Low: 100, Unit: 50}, color.RGBA{R: 10, G: 90, B: 200, A: 255}
		change(&c)
		all[name] = c
	}
	return all
}

// shaded returns a made-up picture in which some pixels are missing and some have further samples.
func shaded(t *testing.T, d device.Device, c scene.Coloring, output device.Output) device.Buffer {
	count := madeUpSize.X * madeUpSize.Y
	first, spans := makeUp(1, count), make([]device.Span, count)
	for i := range spans {
		if i%101 == 0 {
			first.counts[i] = math.NaN()
		}
		spans[i] = device.Span{First: uint32(i * 13 % 2000), Count: uint32(i % 3 * (i % 7))}
	}
	spans[5].Count = 900
	pixels := bufferOf(t, d, make([]byte, count*output.Bytes()))
	err := d.Shade(device.Shading{
		Coloring: c, Field: first.on(t, d), Columns: madeUpSize.X, Rows: madeUpSize.Y, Unit: 0.002,
		Spans: bufferOf(t, d, spans), More: makeUp(2, 3000).on(t, d), Output: output, Pixels: pixels,
	})
	if err != nil {
		t.Fatal(err)
	}
	return pixels
}

func TestDevicesShadeAlike(t *testing.T) {
	plain := cpu.NewWith(cpu.Portable, 1)
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for name, c := range colorings() {
			want := contentsOf[float32](t, shaded(t, plain, c, device.Linear))
			for i, got := range contentsOf[float32](t, shaded(t, d, c, device.Linear)) {
				if !(math.Abs(float64(got-want[i])) < 0.01) || (i/4%101 == 0 && got != 0) {
					t.Fatalf("%s: pixel %d has %v in linear light, not %v", name, i/4, got, want[i])
				}
			}
			for i, got := range contentsOf[uint8](t, shaded(t, d, c, device.SRGB)) {
				light := float64(want[i])
				if exact := 255 * min(max(1.055*math.Pow(light, 1/2.4)-0.055, 0.04), 12.92*light); math.Abs(float64(got)-exact) > 2 {
					t.Fatalf("%s: pixel %d has the byte %d, not %.1f", name, i/4, got, exact)
				}
			}
		}
	})
}

func TestShadeAveragesInLinearLight(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		c := colorings()["log"]
		c.Palette.Stops = slices.Clone(c.Palette.Stops[:1])
		c.Palette.Stops[0].Color, c.Inside = color.RGBA{R: 255, G: 255, A: 255}, color.RGBA{G: 255, A: 255}
		pixels := bufferOf(t, d, make([]color.RGBA, 1))
		err := d.Shade(device.Shading{
			Coloring: c, Field: device.Field{Counts: bufferOf(t, d, []float64{123})}, Columns: 1, Rows: 1, Unit: 1,
			Spans: bufferOf(t, d, []device.Span{{First: 1, Count: 1}}), More: device.Field{Counts: bufferOf(t, d, []float64{5, math.Inf(1)})},
			Pixels: pixels,
		})
		if got, want := contentsOf[color.RGBA](t, pixels)[0], (color.RGBA{R: 188, G: 255, A: 255}); err != nil || got != want {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestASlowCycleOfASteepPaletteShowsNoBands(t *testing.T) {
	const cycle = 1024 * 100
	oneRamp := palette.Palette{Stops: stripy(1024).Stops[:2]}
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		c, counts := colorings()["linear"], make([]float64, 200)
		c.Range, c.Density, c.Shift = &scene.Range{Unit: 1}, 1.0/cycle, 0
		for i := range counts {
			counts[i] = 400*cycle + float64(i)
		}
		for least, p := range map[int]palette.Palette{100: stripy(1024), 50: oneRamp} {
			c.Palette = p
			pixels := bufferOf(t, d, make([]color.RGBA, len(counts)))
			err := d.Shade(device.Shading{Coloring: c, Field: device.Field{Counts: bufferOf(t, d, counts)}, Columns: len(counts), Rows: 1, Unit: 1, Pixels: pixels})
			if shades := len(slices.Compact(contentsOf[color.RGBA](t, pixels))); err != nil || shades < least {
				t.Errorf("with %d stops, 8 entries' worth of pixels have %d shades (%v)", len(p.Stops), shades, err)
			}
		}
	})
}

func TestHugeCountsShowNoBands(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		const huge = 1 << 36
		counts := make([]float64, 100)
		for i := range counts {
			counts[i] = huge + float64(i)/16
		}
		// Each colouring makes half a cycle across the pixels: with a fitted range, or from 0 as other programs' do.
		for transfer, density := range map[scene.Transfer]float64{scene.Log: 0.25, scene.Linear: 0.08, scene.Root: 0.16 * math.Sqrt(huge)} {
			c := colorings()["log"]
			if c.Transfer, c.Density, c.Range = transfer, density, (&scene.Range{Unit: 1}); transfer == scene.Log {
				c.Range.Low = huge
			}
			pixels := bufferOf(t, d, make([]color.RGBA, len(counts)))
			err := d.Shade(device.Shading{Coloring: c, Field: device.Field{Counts: bufferOf(t, d, counts)}, Columns: len(counts), Rows: 1, Unit: 1, Pixels: pixels})
			if shades := len(slices.Compact(contentsOf[color.RGBA](t, pixels))); err != nil || shades < 90 {
				t.Errorf("%s: %d shades (%v)", scene.Transfers[transfer], shades, err)
			}
		}
	})
}

func TestBuiltinPalettesShareTheirSamples(t *testing.T) {
	c := colorings()["log"]
	want := device.GaugeOf(c)
	for _, c.Palette = range palette.Builtin() {
		if device.GaugeOf(c) != want || device.ToneOf(c) == nil {
			t.Errorf("%s is not an ordinary palette", c.Palette.Name)
		}
	}
}

// refined returns the positions that each pixel of a made-up picture gets, leaving out the first and the last few.
func refined(t *testing.T, d device.Device, c scene.Coloring) [][][2]float32 {
	count := madeUpSize.X * madeUpSize.Y
	r := device.Refinement{
		Coloring: c, Field: makeUp(1, count).on(t, d), Grid: device.Part(madeUpSize, image.Rectangle{Max: madeUpSize}), From: 3, To: count - 5,
		Offsets: bufferOf(t, d, [][2]float32{{0.25, 0}, {0, 0.25}, {-0.25, 0}, {0, -0.25}, {0.5, 0.5}}),
		Spans:   bufferOf(t, d, make([]device.Span, count-8)), Points: bufferOf(t, d, make([][2]float32, 4*count)),
	}
	for k, roughness := range []float32{0.002, 0.008, 0.03, 5} {
		r.Patterns[k] = device.Pattern{Roughness: roughness, Span: device.Span{First: uint32(k % 2), Count: uint32(k + 1)}}
	}
	total, err := d.Refine(r)
	if err != nil {
		t.Fatal(err)
	}
	points := contentsOf[[2]float32](t, r.Points)[:total:total]
	var each [][][2]float32
	for _, span := range contentsOf[device.Span](t, r.Spans) {
		each, total = append(each, points[span.First:][:span.Count]), total-int(span.Count)
	}
	if total != 0 {
		t.Errorf("%d points belong to no pixel", total)
	}
	r.Points = r.Points.Slice(0, 8*100)
	if again, err := d.Refine(r); err != nil || again != len(points) {
		t.Errorf("with little room, %d points are wanted, not %d (%v)", again, len(points), err)
	}
	return each
}

func TestDevicesRefineAlike(t *testing.T) {
	plain := cpu.NewWith(cpu.Portable, 1)
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for name, c := range colorings() {
			want, differing, taken := refined(t, plain, c), 0, map[int]bool{}
			for i, got := range refined(t, d, c) {
				if taken[len(got)] = true; !slices.Equal(got, want[i]) {
					differing++
				}
			}
			// Rounding may tip a pixel that lies on a threshold.
			if differing > len(want)/1000 || len(taken) != device.Patterns+1 {
				t.Errorf("%s: %d pixels differ, and the sizes of the patterns taken are %v", name, differing, taken)
			}
		}
	})
}
