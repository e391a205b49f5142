package deep

import "math"

// A texture is an average along the orbit in which each step takes TextureRate of the weight, so that only the last
// few dozen count. As an orbit escapes, from log₂|z| = fadeFrom to fadeTo, a step's weight fades to nothing; that
// keeps the texture continuous from one count to the next.
const (
	TextureRate = 0.15
	fadeFrom    = 2
	fadeTo      = 7
)

// TextureMemory is the number of an orbit's last steps outside which a texture has under a thousandth of its weight.
const TextureMemory = 48

// Texture moves the stripe and trap averages on by the point z of an orbit. The devices' loops do the same.
func Texture(average [2]float32, z complex128) [2]float32 {
	size := norm(z) + 0x1p-60
	fade := min(max((math.Log2(size)/2-fadeFrom)/(fadeTo-fadeFrom), 0), 1)
	rate := TextureRate * (1 - fade*fade*(3-2*fade))
	// Stripes are sin 4θ, and the trap is the unit circle.
	twice := scale(z*z, 1/size)
	stripe := 0.5 + real(twice)*imag(twice)
	miss := (size - 1) / (size + 1)
	trap := 1 / (1 + 64*miss*miss)
	return [2]float32{average[0] + float32(rate*(stripe-float64(average[0]))), average[1] + float32(rate*(trap-float64(average[1])))}
}

// textures returns the averages on arriving at each step.
func textures(steps []Step[float64]) [][2]float32 {
	all := make([][2]float32, len(steps))
	for m := 1; m < len(steps); m++ {
		z := wideStep(steps[m-1])
		all[m] = Texture(all[m-1], scale(z.m, two(z.e)))
	}
	return all
}
