package deep

import "math"

// A Glide is a point of the reference, and its power, as plain numbers, along which an offset can step without an
// exponent. An offset whose larger part is below Low skips or needs an exponent, and one from High on leaves the
// reference. The kernels use the same layout.
type Glide[T any] struct{ X, Y, Low, High, PowerX, PowerY T }

// ReleaseBits is how near an offset comes to the size of the reference before it leaves that.
const ReleaseBits = 3

// Glides returns a Glide for each step. 2^least bounds an offset and its growth in a step, so that their product is
// well within the range of T.
func Glides[T any](t *Skips, least int, convert func(float64) T) []Glide[T] {
	plain := func(z Step[float64]) (x, y T) {
		return convert(z.X * two(int(z.ExponentX))), convert(z.Y * two(int(z.ExponentY)))
	}
	glides := make([]Glide[T], len(t.Orbit))
	for m, z := range t.Orbit {
		glide, low, high := &glides[m], two(least+1), two(z.exponent()-ReleaseBits)
		if m%SkipLength == 0 {
			low = max(low, two((int(t.Tree[SkipIndex(m, 0)].SizeZ)+1)/2))
		}
		if z.exponent()*(t.power-1) <= least {
			low = math.Inf(1)
		}
		if m == int(t.CriticalEnd) || m == len(t.Orbit)-1 {
			high = 0
		}
		glide.X, glide.Y = plain(z)
		glide.Low, glide.High = convert(low), convert(high)
		if t.Powers != nil {
			glide.PowerX, glide.PowerY = plain(t.Powers[m])
		}
	}
	return glides
}
