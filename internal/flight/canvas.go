package flight

import (
	"image"
	"math"

	"cardioid/internal/device"
)

// A canvas is memory to compose in.
type canvas struct {
	device device.Device
	memory block
}

// compose returns the field of a composition that has none yet. It is valid until the next call.
func (v *canvas) compose(d device.Device, c device.Composition, channels device.Channels) (device.Field, device.Coverage, error) {
	samples := c.Size.X * c.Size.Y
	if d != v.device || !device.Suits(v.memory.samples, samples) || v.memory.channels != channels {
		room := device.Regrown(v.memory.samples, samples)
		v.free()
		memory, err := newBlock(d, room, channels)
		if err != nil {
			return device.Field{}, device.Coverage{}, err
		}
		*v = canvas{d, memory}
	}
	c.Field = v.memory.field.Slice(0, samples)
	coverage, err := d.Compose(c)
	return c.Field, coverage, err
}

func (v *canvas) free() {
	v.memory.field.Free()
	*v = canvas{}
}

// counts returns those of a small picture of some layers, with NaN where none is known.
func (v *canvas) counts(d device.Device, size image.Point, layers ...device.Layer) ([]float64, error) {
	field, _, err := v.compose(d, device.Composition{Size: size, Layers: layers, Bare: math.NaN()}, 0)
	if err != nil {
		return nil, err
	}
	counts := make([]float64, size.X*size.Y)
	return counts, field.Counts.Read(device.Bytes(counts))
}
