package cpu

import (
	"image"
	"math"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/cpu/loops"
	"cardioid/internal/device"
)

// Unroll implements device.Projector.
func (d *Device) Unroll(u device.Unrolling) error {
	last := len(u.Rings) - 1
	common := layout.Unrolling{
		Count: u.Size.X, X: float32(0.5 - u.Focus[0]), Turn: float32(math.Remainder(u.Turn, 2*math.Pi)),
		Colors: values[uint32](u.Colors), Least: u.Rings[last].Inner,
	}
	for i := range last + 2 {
		r := u.Rings[min(i, last)]
		common.First[i], common.Columns[i], common.Rows[i], common.Top[i], common.Inner[i] = int32(r.First), r.Columns, r.Rows, r.Top, r.Inner
	}
	d.parallel(u.Size.Y, 8, func(top, bottom int) {
		args := common
		for row := top; row < bottom; row++ {
			args.Pixels, args.Y = values[uint32](u.Pixels)[row*u.Size.X:], float32(u.Focus[1]-float64(row)-0.5)
			loops.Unroll[d.set](&args)
		}
	})
	return nil
}

// Dissolve implements device.Projector.
func (d *Device) Dissolve(s device.Dissolving) error {
	slides, walks := [...]device.Slide{s.From, s.To}, [...]device.Walk{s.From.Walk(), s.To.Walk()}
	fine := func(x, y int64) [2]float32 {
		const unit = 256.0 / (1 << device.WalkBits)
		return [2]float32{float32(x) * unit, float32(y) * unit}
	}
	d.parallel(s.Size.Y, 16, func(top, bottom int) {
		args := layout.Dissolving{Count: s.Size.X, Weight: int32(s.Share*256 + 0.5)}
		for row := int64(top); row < int64(bottom); row++ {
			for i, w := range walks {
				args.Slides[i] = layout.Slide{
					Pixels: values[uint32](slides[i].Pixels), Columns: int32(slides[i].Size.X), Rows: int32(slides[i].Size.Y),
					Start: fine(w.Start[0]+row*w.Down[0], w.Start[1]+row*w.Down[1]), Across: fine(w.Across[0], w.Across[1]),
				}
			}
			args.Pixels = values[uint32](s.Pixels)[int(row)*s.Size.X:]
			loops.Dissolve[d.set](&args)
		}
	})
	return nil
}

// ToVideo implements device.Projector.
func (d *Device) ToVideo(planes, pixels device.Buffer, size image.Point) error {
	pairs, lumas, bytes := values[uint64](pixels), values[uint16](planes), values[byte](planes)
	area, half := size.X*size.Y, size.X/2
	w := device.VideoWeights
	d.parallel(size.Y/2, 16, func(top, bottom int) {
		for row := top; row < bottom; row++ {
			upper, lower := pairs[2*row*half:][:half], pairs[(2*row+1)*half:][:half]
			upperLuma, lowerLuma := lumas[2*row*half:][:half], lumas[(2*row+1)*half:][:half]
			blue, red := bytes[area+row*half:][:half], bytes[area+area/4+row*half:][:half]
			for i := range half {
				// Each half of a word works on one of two neighbours.
				const halves = 1<<32 + 1
				var r, g, b uint64
				luma := func(pair uint64) uint16 {
					pr, pg, pb := pair&(255*halves), pair>>8&(255*halves), pair>>16&(255*halves)
					r, g, b = r+pr, g+pg, b+pb
					sum := uint64(w[0][0])*pr + uint64(w[0][1])*pg + uint64(w[0][2])*pb + (16<<16+1<<15)*halves
					return uint16(sum>>16&0xff | sum>>40&0xff00)
				}
				upperLuma[i], lowerLuma[i] = luma(upper[i]), luma(lower[i])
				sr, sg, sb := int32(r+r>>32), int32(g+g>>32), int32(b+b>>32)
				blue[i] = byte((w[1][0]*sr + w[1][1]*sg + w[1][2]*sb + 128<<18 + 1<<17) >> 18)
				red[i] = byte((w[2][0]*sr + w[2][1]*sg + w[2][2]*sb + 128<<18 + 1<<17) >> 18)
			}
		}
	})
	return nil
}
