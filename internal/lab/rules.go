package lab

import (
	"image/color"
	"math"
)

// rules are the patterns. Each has a twin in cuda/kernels/pattern.cu; both use only integers, so that they give the
// same bytes.
var rules = []Rule{
	{"solid", func(p place) color.RGBA { return rainbow(p.time/2 + unit/2) }},
	{"gradient", func(p place) color.RGBA { return rgb(wave(p.x/8+unit/4), wave(p.y/4+unit/4), wave(p.time+unit/4)) }},
	{"checkerboard", func(p place) color.RGBA {
		if ((p.x+p.time)^p.y)&(unit/4) != 0 {
			return rgb(240, 234, 220)
		}
		return rgb(24, 28, 48)
	}},
	{"circle", func(p place) color.RGBA {
		if radius(p) < 3*unit/4-4*wave(p.time) {
			return rgb(255, 170, 40)
		}
		return rgb(24, 28, 48)
	}},
	{"waves", func(p place) color.RGBA { return rainbow(p.y + 4*wave(p.x+p.time) + 3*wave(p.x/3-p.time)) }},
	{"rings", func(p place) color.RGBA { return rainbow(4*radius(p) - 2*p.time) }},
}

// A place is a pixel's offset from the picture's middle, x right and y down, where the picture is 2·unit high.
// time counts milliseconds.
type place struct{ x, y, time int32 }

const unit = 4096

func rgb(r, g, b int32) color.RGBA { return color.RGBA{uint8(r), uint8(g), uint8(b), 255} }

// wave rises smoothly from 0 to 255 and falls again, once in each unit.
func wave(phase int32) int32 {
	t := (phase+unit/2)&(unit-1) - unit/2
	t = max(t, -t) / 4
	return t * t * (1536 - 2*t) / 512 * 255 >> 18
}

func rainbow(phase int32) color.RGBA {
	return rgb(wave(phase), wave(phase+unit/5), wave(phase+2*unit/5))
}

func radius(p place) int32 {
	return int32(math.Sqrt(float64(int64(p.x)*int64(p.x) + int64(p.y)*int64(p.y))))
}
