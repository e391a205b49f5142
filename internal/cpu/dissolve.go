package cpu

import (
	"image"
	"image/color"

	"cardioid/internal/device"
)

// A spread is a pixel with each byte in a field of 16 bits, so that one product weighs them all.
type spread uint64

const spreadBytes = 0x00ff00ff00ff00ff

func spreadOf(pixel uint32) spread { return (spread(pixel) | spread(pixel)<<24) & spreadBytes }

func (s spread) pixel() uint32 { return uint32(s | s>>24) }

// towards blends in a weight, out of 256, of another pixel.
func (s spread) towards(other, weight spread) spread {
	return (s<<8 + (other-s)*weight + 0x0080008000800080) >> 8 & spreadBytes
}

// Dissolve implements device.Projector.
func (d *Device) Dissolve(s device.Dissolving) error {
	pixels, weight := values[uint32](s.Pixels), spread(s.Share*256+0.5)
	from, to := s.From.Walk(), s.To.Walk()
	d.parallel(s.Size.Y, 16, func(top, bottom int) {
		first, second := make([]spread, s.Size.X), make([]spread, s.Size.X)
		for row := top; row < bottom; row++ {
			readSlide(first, &s.From, &from, int64(row))
			readSlide(second, &s.To, &to, int64(row))
			out := pixels[row*s.Size.X:][:len(first)]
			for i, c := range first {
				out[i] = c.towards(second[i], weight).pixel()
			}
		}
	})
	return nil
}

func readSlide(out []spread, s *device.Slide, w *device.Walk, row int64) {
	pixels, columns := values[uint32](s.Pixels), int64(s.Size.X)
	lastX, lastY := (columns-1)<<device.WalkBits, int64(s.Size.Y-1)<<device.WalkBits
	x, y, dx, dy := w.Start[0]+row*w.Down[0], w.Start[1]+row*w.Down[1], w.Across[0], w.Across[1]
	for i := range out {
		u, v, right, below := x, y, int64(1), columns
		if uint64(u) >= uint64(lastX) {
			u, right = min(max(u, 0), lastX), 0
		}
		if uint64(v) >= uint64(lastY) {
			v, below = min(max(v, 0), lastY), 0
		}
		at := v>>device.WalkBits*columns + u>>device.WalkBits
		across, down := spread(uint8(u>>(device.WalkBits-8))), spread(uint8(v>>(device.WalkBits-8)))
		upper := spreadOf(pixels[at]).towards(spreadOf(pixels[at+right]), across)
		out[i] = upper.towards(spreadOf(pixels[at+below]).towards(spreadOf(pixels[at+below+right]), across), down)
		x, y = x+dx, y+dy
	}
}

// ToVideo implements device.Projector.
func (d *Device) ToVideo(planes, pixels device.Buffer, size image.Point) error {
	in, luma := values[color.RGBA](pixels), values[byte](planes)
	area, half := size.X*size.Y, size.X/2
	blue, red := luma[area:], luma[area+area/4:]
	w := device.VideoWeights
	d.parallel(size.Y/2, 16, func(top, bottom int) {
		for i, c := range in[2*top*size.X : 2*bottom*size.X] {
			luma[2*top*size.X+i] = byte((w[0][0]*int32(c.R) + w[0][1]*int32(c.G) + w[0][2]*int32(c.B) + 16<<16 + 1<<15) >> 16)
		}
		words := values[uint32](pixels)
		for row := top; row < bottom; row++ {
			upper, lower := words[2*row*size.X:][:size.X], words[(2*row+1)*size.X:][:size.X]
			for i := range half {
				sum := spreadOf(upper[2*i]) + spreadOf(upper[2*i+1]) + spreadOf(lower[2*i]) + spreadOf(lower[2*i+1])
				r, g, b := int32(uint16(sum)), int32(uint16(sum>>32)), int32(uint16(sum>>16))
				blue[row*half+i] = byte((w[1][0]*r + w[1][1]*g + w[1][2]*b + 128<<18 + 1<<17) >> 18)
				red[row*half+i] = byte((w[2][0]*r + w[2][1]*g + w[2][2]*b + 128<<18 + 1<<17) >> 18)
			}
		}
	})
	return nil
}
