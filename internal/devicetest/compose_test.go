package devicetest_test

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/cpu"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
)

var composedSize = image.Pt(53, 31)

func composed(t *testing.T, d device.Device, layers []device.Layer) (madeUp, device.Coverage) {
	t.Helper()
	field := makeUp(9, composedSize.X*composedSize.Y).on(t, d)
	coverage, err := d.Compose(device.Composition{Field: field, Size: composedSize, Layers: layers, Sharp: 1, Bare: -1})
	if err != nil {
		t.Fatal(err)
	}
	return madeUp{
		contentsOf[float64](t, field.Counts), contentsOf[[2]float32](t, field.Slopes),
		contentsOf[[2]float32](t, field.Textures), contentsOf[uint32](t, field.Periods),
	}, coverage
}

// layerAbout returns a layer whose middle lies at the picture's.
func layerAbout(field device.Field, size image.Point, matrix mgl64.Mat2, blend bool) device.Layer {
	middle := func(size image.Point) mgl64.Vec2 { return mgl64.Vec2{float64(size.X), float64(size.Y)}.Mul(0.5) }
	return device.Layer{Field: field, Size: size, Matrix: matrix, Origin: middle(size).Sub(matrix.Mul2x1(middle(composedSize))), Blend: blend}
}

func TestComposeTakesTheFirstLayerThatHasASample(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		sizes := []image.Point{{40, 24}, {31, 29}, {17, 9}}
		matrices := []mgl64.Mat2{{1.37, 0, 0, 1.37}, mgl64.Rotate2D(2.1).Mul(0.83), {-0.413, 0, 0, 0.413}}
		var layers []device.Layer
		var counts [][]float64
		for k, size := range sizes {
			counts = append(counts, nil)
			for i := range size.X * size.Y {
				counts[k] = append(counts[k], float64(10000*k+i))
				if i%7 < 2 {
					counts[k][i] = math.NaN()
				}
			}
			layers = append(layers, layerAbout(device.Field{Counts: bufferOf(t, d, counts[k])}, size, matrices[k], false))
			layers[k].Origin = layers[k].Origin.Add(mgl64.Vec2{0.1234, 0.4321})
		}
		got, coverage := composed(t, d, layers)
		var want device.Coverage
		for i, count := range got.counts {
			expected := -1.0
			for k, l := range slices.Backward(layers) {
				place := l.Matrix.Mul2x1(mgl64.Vec2{float64(i%composedSize.X) + 0.5, float64(i/composedSize.X) + 0.5}).Add(l.Origin)
				at := image.Pt(int(math.Floor(place[0])), int(math.Floor(place[1])))
				if at.In(image.Rectangle{Max: l.Size}) && !math.IsNaN(counts[k][at.Y*l.Size.X+at.X]) {
					expected = counts[k][at.Y*l.Size.X+at.X]
				}
			}
			if count != expected || got.slopes[i] != [2]float32{} || got.textures[i] != [2]float32{} || got.periods[i] != 0 {
				t.Fatalf("pixel %d has the count %v, not %v, or channels from nowhere", i, count, expected)
			}
			if expected < 0 {
				want.Bare++
			}
			if expected < 0 || expected >= 10000 {
				want.Blurred++
			}
		}
		if coverage != want || want.Bare == 0 {
			t.Errorf("the coverage is %+v, not %+v", coverage, want)
		}
	})
}

func TestBlendingKeepsAPlaneAndItsSlope(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		size := image.Pt(40, 40)
		var counts []float64
		for i := range size.X * size.Y {
			counts = append(counts, 1e10+3*float64(i%size.X)-2*float64(i/size.X))
		}
		field := device.Field{Counts: bufferOf(t, d, counts), Slopes: bufferOf(t, d, slices.Repeat([][2]float32{{3, 2}}, len(counts)))}
		for _, matrix := range []mgl64.Mat2{{0.3, 0, 0, 0.3}, mgl64.Rotate2D(1).Mul(0.4), {0.1, 0.2, 0.3, -0.1}} {
			got, _ := composed(t, d, []device.Layer{layerAbout(field, size, matrix, true)})
			for i := range len(got.counts) - composedSize.X {
				right, up := got.counts[i+1]-got.counts[i], got.counts[i]-got.counts[i+composedSize.X]
				miss := math.Abs(right-float64(got.slopes[i][0])) + math.Abs(up-float64(got.slopes[i][1]))
				if (i+1)%composedSize.X != 0 && !(miss < 1e-3) {
					t.Fatalf("%v: at pixel %d the counts rise by %v, %v and the slope is %v", matrix, i, right, up, got.slopes[i])
				}
			}
		}
	})
}

func TestDevicesBlendAlike(t *testing.T) {
	size := image.Pt(19, 11)
	random := rand.New(rand.NewPCG(3, 4))
	rough := makeUp(5, size.X*size.Y)
	for i := range rough.counts {
		switch rough.counts[i] = 1000 * random.Float64(); random.IntN(6) {
		case 0:
			rough.counts[i] = math.NaN()
		case 1, 2:
			rough.counts[i], rough.slopes[i], rough.periods[i] = math.Inf(1), [2]float32{}, random.Uint32()
		}
	}
	for _, turn := range []float64{0, 0.3} {
		blended := func(t *testing.T, d device.Device) madeUp {
			layer := layerAbout(rough.on(t, d), size, mgl64.Rotate2D(turn).Mul(0.37), true)
			layer.Origin = layer.Origin.Add(mgl64.Vec2{0.0123, 0.0456})
			got, _ := composed(t, d, []device.Layer{layer})
			return got
		}
		want := blended(t, cpu.NewWith(cpu.Portable, 1))
		devicetest.Each(t, func(t *testing.T, d device.Device) {
			got := blended(t, d)
			for i, count := range got.counts {
				miss := math.Abs(float64(got.slopes[i][0] - want.slopes[i][0]))
				if count < device.Undecided {
					miss += math.Abs(count-want.counts[i])/1000 + math.Abs(float64(got.textures[i][1]-want.textures[i][1]))
				} else if count != want.counts[i] {
					miss++
				}
				if !(miss < 1e-5) || got.periods[i] != want.periods[i] {
					t.Fatalf("turned by %v, pixel %d has the count %v and the period %d, not %v and %d, or other channels",
						turn, i, count, got.periods[i], want.counts[i], want.periods[i])
				}
			}
		})
	}
}

func BenchmarkCompose(b *testing.B) {
	d, size, side := cpu.NewWith(slices.Max(cpu.InstructionSets()), 1), image.Pt(1280, 720), 2400
	for _, channels := range []device.Channels{0, device.Slope} {
		from, err := device.NewField(d, side*side, channels)
		to, toErr := device.NewField(d, size.X*size.Y, channels)
		if err = errors.Join(err, toErr, from.Counts.Fill(0x40404040)); err != nil {
			b.Fatal(err)
		}
		for _, c := range []struct {
			name          string
			density, turn float64
		}{{"finer", 1.4, 0}, {"turned", 1.4, 0.5}, {"twice", 0.5, 0}, {"eightfold", 0.125, 0}} {
			matrix := mgl64.Rotate2D(c.turn).Mul(c.density)
			layer := device.Layer{Field: from, Size: image.Pt(side, side), Matrix: matrix, Blend: c.density < 1}
			layer.Origin = mgl64.Vec2{1200, 1200}.Sub(matrix.Mul2x1(mgl64.Vec2{640, 360}))
			b.Run(fmt.Sprint(c.name, "/channels-", channels), func(b *testing.B) {
				for b.Loop() {
					if _, err := d.Compose(device.Composition{Field: to, Size: size, Layers: []device.Layer{layer}}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
