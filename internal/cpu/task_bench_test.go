package cpu_test

import (
	"image"
	"math"
	"testing"
	"time"

	"cardioid/internal/bench"
	"cardioid/internal/cpu"
	"cardioid/internal/device"
	"cardioid/internal/palette"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkScenes times one core on some evenly spread rows of each benchmark scene, and reports the best run.
func BenchmarkScenes(b *testing.B) {
	for _, c := range must(bench.Cases()) {
		b.Run(c.Name, func(b *testing.B) {
			for name, channels := range map[string]device.Channels{"tone": 0, "slope": device.Slope, "texture": device.Texture, "period": device.Period} {
				b.Run(name, func(b *testing.B) {
					request := plan.Request{Scene: c.Scene, Size: c.CPUSize, Channels: channels, Host: cpu.New()}
					frame := must(must(plan.New(b.Context(), request)).Frame(b.Context(), c.Scene, c.CPUSize))
					for _, set := range cpu.InstructionSets() {
						b.Run(set.String(), func(b *testing.B) { timeRows(b, cpu.NewWith(set, 1), frame, c.CPUSize) })
					}
				})
			}
		})
	}
}

func timeRows(b *testing.B, d device.Device, frame device.Frame, size image.Point) {
	const rows = 18
	for _, i := range []int{2, 3} {
		frame.Lens.Matrix[i] *= float64(size.Y) / rows
	}
	size.Y = rows
	samples := size.X * size.Y
	batch := device.Batch{Frame: frame, Source: device.Part(size, image.Rectangle{Max: size})}
	if channels := frame.Program.Channels; channels != 0 {
		batch.Field = must(device.NewField(d, samples, channels))
	} else {
		batch.Pixels = must(d.Allocate(4 * samples))
		batch.Tone = &device.Tone{Table: palette.Default().Table(), Transfer: scene.Log, Unit: 10, Density: 0.4}
	}
	best := time.Duration(math.MaxInt64)
	for b.Loop() {
		best = min(best, must(device.Iterate(b.Context(), d, batch, nil)))
	}
	b.ReportMetric(float64(best)/float64(samples), "ns/sample")
	b.ReportMetric([...]float64{32, 64, 64}[frame.Program.Number], "bits")
}

// BenchmarkSmallBatch times a batch of the size that a plan uses to try out number types.
func BenchmarkSmallBatch(b *testing.B) {
	c, d := must(bench.Cases("spar-1e27"))[0], cpu.New()
	frame := must(must(plan.New(b.Context(), plan.Request{Scene: c.Scene, Size: c.CPUSize, Host: d})).Frame(b.Context(), c.Scene, c.CPUSize))
	positions := make([][2]float32, 64)
	for i := range positions {
		positions[i] = [2]float32{float32(7 * i), 100}
	}
	for b.Loop() {
		must(device.Counts(b.Context(), d, frame, positions))
	}
}
