package cuda

import (
	"image/color"
	"math"
	"slices"
	"sync"
	"unsafe"

	"cardioid/internal/device"
	"cardioid/internal/palette"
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
	table, release, err := d.palettes.borrow(d, t.Table)
	return toneArgs{
		table: Address(table), low: t.Low, perUnit: 1 / t.Unit, density: t.Density,
		narrowPerUnit: float32(1 / t.Unit), narrowDensity: float32(t.Density),
		shift: float32(t.Shift - math.Floor(t.Shift)), transfer: int32(t.Transfer), inside: t.Inside,
	}, release, err
}

// palettes keeps the card's copies of the palettes last used.
type palettes struct {
	mutex sync.Mutex
	// copies has the newest last.
	copies []*paletteCopy
}

type paletteCopy struct {
	table     *palette.Table
	buffer    device.Buffer
	borrowers int
}

const keptPalettes = 4

func (p *palettes) borrow(d *Device, table *palette.Table) (device.Buffer, func(), error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found := &paletteCopy{table: table}
	if i := slices.IndexFunc(p.copies, func(c *paletteCopy) bool { return c.table == table }); i >= 0 {
		found = p.copies[i]
		p.copies = slices.Delete(p.copies, i, i+1)
	} else {
		var err error
		if found.buffer, err = d.upload(device.Bytes(unsafe.Slice(table, 1))); err != nil {
			return nil, nil, err
		}
	}
	found.borrowers++
	p.copies = append(p.copies, found)
	if i := slices.IndexFunc(p.copies, func(c *paletteCopy) bool { return c.borrowers == 0 }); i >= 0 && len(p.copies) > keptPalettes {
		p.copies[i].buffer.Free()
		p.copies = slices.Delete(p.copies, i, i+1)
	}
	return found.buffer, func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		found.borrowers--
	}, nil
}

// upload returns a new buffer with a copy of some bytes.
func (d *Device) upload(bytes []byte) (device.Buffer, error) {
	buffer, err := d.Allocate(len(bytes))
	if err != nil {
		return nil, err
	}
	if err := buffer.Write(bytes); err != nil {
		buffer.Free()
		return nil, err
	}
	return buffer, nil
}
