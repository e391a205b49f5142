package cuda

import (
	"image"

	"cardioid/internal/device"
)

// The constants of compose.cu.
const (
	composeTallies     = 256
	composeRowsAThread = 4
)

type composeSamples struct{ counts, slopes, textures, periods uint64 }

func composeSamplesOf(f device.Field) composeSamples {
	return composeSamples{Address(f.Counts), Address(f.Slopes), Address(f.Textures), Address(f.Periods)}
}

type composeLayer struct {
	samples       composeSamples
	walk          device.Walk
	columns, rows int32
	blend         int64
}

type composeArgs struct {
	out                              composeSamples
	tallies                          uint64
	bare                             float64
	columns, rows, layerCount, sharp int32
	layers                           [device.MaxLayers]composeLayer
}

// Compose implements device.Composer.
func (d *Device) Compose(c device.Composition) (device.Coverage, error) {
	kernel, err := d.Kernel("compose", "compose")
	if err != nil {
		return device.Coverage{}, err
	}
	sums := make([]uint32, 2*composeTallies)
	tallies, err := d.Allocate(len(device.Bytes(sums)))
	if err != nil {
		return device.Coverage{}, err
	}
	defer tallies.Free()

	args := composeArgs{
		out: composeSamplesOf(c.Field), tallies: Address(tallies), bare: c.Bare,
		columns: int32(c.Size.X), rows: int32(c.Size.Y), layerCount: int32(len(c.Layers)), sharp: int32(c.Sharp),
	}
	for i, l := range c.Layers {
		args.layers[i] = composeLayer{samples: composeSamplesOf(l.Field), walk: l.Walk(), columns: int32(l.Size.X), rows: int32(l.Size.Y)}
		if l.Blend {
			args.layers[i].blend = 1
		}
	}
	threads := image.Pt(c.Size.X, (c.Size.Y+composeRowsAThread-1)/composeRowsAThread)
	_, err = d.Do(func(s *Stream) {
		s.Fill(tallies, 0)
		s.Launch(kernel, Cover(threads, image.Pt(128, 2)), &args)
		s.Read(device.Bytes(sums), tallies)
	})
	var coverage device.Coverage
	for i := range composeTallies {
		coverage.Blurred += int(sums[i])
		coverage.Bare += int(sums[composeTallies+i])
	}
	return coverage, err
}

// Copy implements device.Composer.
func (d *Device) Copy(dst, src device.Buffer) error {
	_, err := d.Do(func(s *Stream) { s.Copy(dst, src) })
	return err
}
