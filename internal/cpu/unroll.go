package cpu

import (
	"image/color"
	"math"
	"math/cmplx"
	"sync"

	"github.com/lucasb-eyer/go-colorful"

	"cardioid/internal/device"
)

// Red, green and blue are summed side by side in one word, each in a field that holds its light times a weight.
const (
	lightBits  = 13
	weightBits = 8
	fieldBits  = lightBits + weightBits
	fullLight  = 1<<lightBits - 1
)

// packedLight leads from each channel's byte to its field.
var packedLight = sync.OnceValue(func() *[3][256]uint64 {
	var table [3][256]uint64
	for i := range 256 {
		light, _, _ := colorful.Color{R: float64(i) / 255}.LinearRgb()
		for channel := range table {
			table[channel][i] = uint64(light*fullLight+0.5) << (channel * fieldBits)
		}
	}
	return &table
})

// An unroller draws rows of an Unrolling on one core.
type unroller struct {
	rings   []device.Ring
	colors  []color.RGBA
	light   *[3][256]uint64
	columns []tap
}

// A tap is a column under a tent.
type tap struct{ column, weight uint32 }

// Unroll implements device.Projector.
func (d *Device) Unroll(u device.Unrolling) error {
	pixels, curve := values[color.RGBA](u.Pixels), srgbCurve()
	least := float64(u.Rings[len(u.Rings)-1].Inner)
	turn := math.Remainder(u.Turn, 2*math.Pi)
	d.parallel(u.Size.Y, 4, func(top, bottom int) {
		r := unroller{rings: u.Rings, colors: values[color.RGBA](u.Colors), light: packedLight()}
		for row := top; row < bottom; row++ {
			var log nearLog
			for column := range u.Size.X {
				z := complex(float64(column)+0.5-u.Focus[0], u.Focus[1]-float64(row)-0.5)
				radius, polar := math.Sqrt(real(z)*real(z)+imag(z)*imag(z)), log.of(z)
				if radius < least {
					radius, polar = least, complex(math.Log(least), imag(polar))
				}
				red, green, blue := r.pixel(float32(radius), float32(real(polar)), float32(imag(polar)+turn))
				at := func(light float32) uint8 { return curve[min(int(light*srgbSteps+0.5), srgbSteps)] }
				pixels[row*u.Size.X+column] = color.RGBA{R: at(red), G: at(green), B: at(blue), A: 255}
			}
		}
	})
	return nil
}

// A nearLog finds complex logarithms along a row, mostly by a series about a point near by.
type nearLog struct {
	about, log, inverse complex128
	valid               bool
}

func (n *nearLog) of(z complex128) complex128 {
	// Within these bounds the series is right to a hundredth of a pixel.
	const reach, nearest = 8, 56
	if !n.valid || real(z)-real(n.about) > reach {
		if n.valid = real(z)*real(z)+imag(z)*imag(z) > nearest*nearest; !n.valid {
			return cmplx.Log(z)
		}
		n.about = z + reach
		n.log, n.inverse = cmplx.Log(n.about), 1/n.about
	}
	t := (z - n.about) * n.inverse
	return n.log + t*(1+t*(t*(1.0/3)-0.5))
}

func (r *unroller) pixel(radius, logRadius, angle float32) (red, green, blue float32) {
	last := len(r.rings) - 1
	i := 0
	for i < last && radius < r.rings[i].Inner {
		i++
	}
	red, green, blue = r.mean(&r.rings[i], radius, logRadius, angle)
	if inner := r.rings[i].Inner; i < last && radius < inner*device.RingFade {
		own := (radius/inner - 1) / (device.RingFade - 1)
		nextRed, nextGreen, nextBlue := r.mean(&r.rings[i+1], radius, logRadius, angle)
		return nextRed + own*(red-nextRed), nextGreen + own*(green-nextGreen), nextBlue + own*(blue-nextBlue)
	}
	return red, green, blue
}

// mean returns the light under one tent. The angle is from −2π to 2π, or a little beyond.
func (r *unroller) mean(ring *device.Ring, radius, logRadius, angle float32) (red, green, blue float32) {
	density, columns := float32(ring.Columns)*(1/(2*math.Pi)), int(ring.Columns)
	reach := device.TentRadius * density / radius
	if reach < 1 {
		reach = 1
	}
	x, y := angle*density, (ring.Top-logRadius)*density
	// Truncation rounds down once a number is positive.
	const bias = 1 << 20
	span := func(centre float32) (first, last int) {
		return int(float64(centre-reach)+bias) - bias + 1, int(float64(centre+reach)+bias) - bias
	}
	height := func(at int, centre float32) float32 {
		return reach - math.Float32frombits(math.Float32bits(float32(at)-centre)&^(1<<31))
	}

	// A tent's heights add up to reach² + ¼ at most.
	scale := (1<<weightBits - reach - 1) / (reach*reach + 0.25)
	left, right := span(x)
	column := left
	for column < 0 {
		column += columns
	}
	taps, across := r.columns[:0], uint32(0)
	for at := left; at <= right; at++ {
		for column >= columns {
			column -= columns
		}
		weight := uint32(int32(height(at, x)*scale + 0.5))
		taps, across = append(taps, tap{uint32(column), weight}), across+weight
		column++
	}
	r.columns = taps

	var down float32
	top, bottom := span(y)
	for at := top; at <= bottom; at++ {
		first := int(ring.First) + min(max(at, 0), int(ring.Rows)-1)*columns
		sum, weight := sumTaps(r.colors[first:first+columns], taps, r.light), height(at, y)
		const field = 1<<fieldBits - 1
		red += weight * float32(int32(sum&field))
		green += weight * float32(int32(sum>>fieldBits&field))
		blue += weight * float32(int32(sum>>(2*fieldBits)))
		down += weight
	}
	share := 1 / (down * float32(across) * fullLight)
	return red * share, green * share, blue * share
}

func sumTaps(row []color.RGBA, taps []tap, light *[3][256]uint64) (sum uint64) {
	for _, t := range taps {
		c := &row[t.column]
		sum += (light[0][c.R] | light[1][c.G] | light[2][c.B]) * uint64(t.weight)
	}
	return sum
}
