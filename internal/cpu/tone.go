package cpu

import (
	"image/color"
	"math"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/cpu/loops"
	"cardioid/internal/device"
)

func curveOf(t *device.Tone) layout.Curve {
	return layout.Curve{Transfer: int32(t.Transfer), Low: t.Low, PerUnit: 1 / t.Unit, Density: t.Density}
}

// A toner colours counts on one core.
type toner struct {
	args layout.Toning
	set  InstructionSet
}

func (d *Device) toner(t *device.Tone) toner {
	return toner{set: d.set, args: layout.Toning{
		Curve: curveOf(t), Shift: float32(t.Shift - math.Floor(t.Shift)),
		Colors: words(t.Table.SRGB[:]), Inside: words([]color.RGBA{t.Inside})[0],
	}}
}

func words(colors []color.RGBA) []uint32 { return device.Values[uint32](device.Bytes(colors)) }

// tone gives each count its colour, or 0 if it is missing.
func (t *toner) tone(counts []float64, pixels []uint32) {
	t.args.Counts, t.args.Pixels, t.args.Count = counts, pixels[:len(counts)], len(counts)
	loops.Tone[t.set](&t.args)
}
