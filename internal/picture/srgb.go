package picture

import (
	"encoding/binary"
	"sync"

	"github.com/lucasb-eyer/go-colorful"
)

// srgbSteps makes a straight line between two entries of srgbCurve right to half a step of 16 bits.
const srgbSteps = 1 << 14

var srgbCurve = sync.OnceValue(func() *[srgbSteps + 2]float32 {
	var curve [srgbSteps + 2]float32
	for i := range curve {
		curve[i] = float32(65535 * colorful.LinearRgb(float64(i)/srgbSteps, 0, 0).R)
	}
	return &curve
})

// storeSRGB16 fills out with the big-endian sRGB of pixels in linear light, without their alpha.
func storeSRGB16(out []byte, linear []float32) {
	curve := srgbCurve()
	for ; len(linear) >= 4 && len(out) >= 6; linear, out = linear[4:], out[6:] {
		for channel, light := range linear[:3] {
			if !(light > 0) {
				light = 0
			} else if light > 1 {
				light = 1
			}
			place := light * srgbSteps
			i := int(place)
			binary.BigEndian.PutUint16(out[2*channel:], uint16(curve[i]+(curve[i+1]-curve[i])*(place-float32(i))+0.5))
		}
	}
}
