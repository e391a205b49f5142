package cuda

import (
	"image/color"
	"math"
	"unsafe"

	"cardioid/internal/device"
)

// toneArgs is the kernels' Tone.
type toneArgs struct {
	table                        uint64
	low, perUnit, density        float64
	narrowPerUnit, narrowDensity float32
	shift                        float32
	transfer                     int32
	inside                       color.RGBA
}

// tone returns t as the kernels take it. Its palette stays on the card at least until release is called.
func (d *Device) tone(t *device.Tone) (args toneArgs, release func(), err error) {
	table, release, err := d.residents.borrow(d, t.Table, func() [][]byte { return [][]byte{device.Bytes(unsafe.Slice(t.Table, 1))} })
	if err != nil {
		return args, nil, err
	}
	return toneArgs{
		table: table[0], low: t.Low, perUnit: 1 / t.Unit, density: t.Density,
		narrowPerUnit: float32(1 / t.Unit), narrowDensity: float32(t.Density),
		shift: float32(t.Shift - math.Floor(t.Shift)), transfer: int32(t.Transfer), inside: t.Inside,
	}, release, nil
}
