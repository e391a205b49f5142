package plan_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// Round numbers make orbits and offsets that are exactly 0, and references of a step or two. The portable loops check
// every index, so a sample that runs off a table fails here.
func TestRoundPlacesStayWithinTheTables(t *testing.T) {
	places := []string{"0,0", "-1,0", "-2,0", "0,1", "0.25,0", "1,0", "0.3,0.5", "-0.5,-0.5", "3,0", "40,-9", "1e-9,0", "0.9,0.1"}
	positions := [][2]float32{{0, 0}, {1, 0}, {0, -1}, {17, 11}, {-40, 25}}
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		random := rand.New(rand.NewPCG(1, 1))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		rounds := 1500
		if _, err := cuda.List(); err == nil && d.Info().GPU {
			// A real card takes a moment to compile each of the hundreds of kernels.
			rounds = 30
		}
		for range rounds {
			s := must(scene.Default().WithAll(map[string]string{
				"formula": scene.Formulas[random.IntN(len(scene.Formulas))].Name, "power": pick("2", "2", "3", "8"),
				"center": pick(places...), "julia": pick("none", pick(places...)), "zoom": pick("1", "1e7", "1e40"),
				"iterations": pick("1", "7", "60", "500"),
			}))
			size, channels := image.Pt(81, 51), device.Channels(random.IntN(2)*7)
			frame := frameOf(t, plan.Request{Scene: s, Size: size, Channels: channels})
			field, list := must(device.NewField(d, len(positions), channels)), must(d.Allocate(len(device.Bytes(positions))))
			counts := make([]float64, len(positions))
			must(0, list.Write(device.Bytes(positions)))
			must(device.Iterate(t.Context(), d, device.Batch{Frame: frame, Source: device.Points(list), Field: field}, nil))
			must(0, field.Counts.Read(device.Bytes(counts)))
			field.Free()
			list.Free()
			for _, count := range counts {
				if math.IsNaN(count) || math.IsInf(count, -1) {
					t.Fatalf("counts %v for %s", counts, describe(s, size))
				}
			}
		}
	})
}
