package devicetest_test

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/scene"
)

// A grid that is drawn by halves must have the very counts of the same positions in a list, which never is.
func TestSymmetryChangesNothing(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		used := map[device.Symmetry]int{}
		for _, formula := range scene.Formulas {
			for _, p := range []device.Program{
				{Power: 2, Origin: -0.5}, {Power: 3}, {Power: 2, Julia: true, Seed: -0.8 + 0.156i}, {Power: 5, Julia: true, Seed: 0.6},
			} {
				p.Folds = formula.Folds
				for _, size := range []image.Point{{37, 21}, {32, 18}} {
					frame := device.Frame{Program: &p, Limit: 200, Lens: device.Lens{Matrix: mgl64.Ident2().Mul(1.1), Exponent: -3}}
					batch := device.Batch{Frame: frame, Source: device.Part(size, image.Rectangle{Max: size})}
					used[batch.Symmetry()]++
					if err := compareWithList(t, d, batch); err != nil {
						t.Errorf("%s %+v at %v: %v", formula.Name, p, size, err)
					}
				}
			}
		}
		if used[device.Reflected] == 0 || used[device.Turned] == 0 {
			t.Errorf("the symmetries were not all tried: %v", used)
		}
	})
}

func compareWithList(t *testing.T, d device.Device, batch device.Batch) error {
	t.Helper()
	var positions [][2]float32
	for i := range batch.Source.Rows * batch.Source.Columns {
		positions = append(positions, [2]float32{batch.Source.X + float32(i%batch.Source.Columns), batch.Source.Y - float32(i/batch.Source.Columns)})
	}
	batch.Field.Counts = bufferOf(t, d, make([]float64, len(positions)))
	if _, err := device.Iterate(t.Context(), d, batch, nil); err != nil {
		return err
	}
	want, err := device.Counts(t.Context(), d, batch.Frame, positions)
	if err == nil && !slices.Equal(contentsOf[float64](t, batch.Field.Counts), want) {
		err = fmt.Errorf("the counts differ, with symmetry %d", batch.Symmetry())
	}
	return err
}
