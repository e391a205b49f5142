package device

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// A Composer puts a picture together from samples that were computed for other views.
type Composer interface {
	// Compose gives each pixel the samples of the first layer that has one there.
	Compose(Composition) (Coverage, error)
	// Copy copies src to the start of dst.
	Copy(dst, src Buffer) error
}

// MaxLayers bounds the layers of a Composition.
const MaxLayers = 10

// A Composition is a Field to fill, stored without gaps. A channel that a pixel's layer lacks becomes 0.
type Composition struct {
	Field  Field
	Size   image.Point
	Layers []Layer
	// Sharp is the number of leading layers whose pixels count as sharp.
	Sharp int
	// Bare is the count of a pixel at which no layer has a sample.
	Bare float64
}

// Coverage counts the pixels of a Composition that are not sharp, and those among them that are bare.
type Coverage struct{ Blurred, Bare int }

// A Layer is a grid of samples without gaps, in which a NaN count marks a missing one.
type Layer struct {
	Field Field
	Size  image.Point
	// A place in the picture lies at Matrix·place + Origin in the layer. Both are measured from the top left corner,
	// so that the first pixel and the first sample are at (½, ½). Places in the layer stay within ±2³⁰.
	Matrix mgl64.Mat2
	Origin mgl64.Vec2
	// Blend interpolates between the four nearest samples, in place of taking the nearest. Of those four, it uses
	// the escaped or the inside ones, whichever weigh more. Slopes are blended by their inverses, the distances.
	Blend bool
}

// SteepestBlend stands in for any steeper slope when slopes are blended. The kernels use the same value.
const SteepestBlend = 1e6

// A Walk is a Layer's placing in the form that the devices' loops take. The kernels use the same layout.
type Walk struct {
	// Start is the place of the first pixel, and Across and Down lead to its neighbours. They have WalkBits of
	// fraction, so that every device takes the same samples.
	Start, Across, Down [2]int64
	// Slope is the matrix, by rows, that turns the layer's slopes into the picture's.
	Slope [4]float32
}

// WalkBits is the number of bits after the point in a Walk.
const WalkBits = 32

// Walk returns the layer's placing.
func (l Layer) Walk() Walk {
	fixed := func(v mgl64.Vec2) [2]int64 {
		return [2]int64{int64(math.Round(v[0] * (1 << WalkBits))), int64(math.Round(v[1] * (1 << WalkBits)))}
	}
	across, down := l.Matrix.Cols()
	return Walk{
		Start: fixed(l.Origin.Add(across.Add(down).Mul(0.5))), Across: fixed(across), Down: fixed(down),
		// A gradient takes the transpose, and its y points up.
		Slope: [4]float32{float32(across[0]), float32(-across[1]), float32(-down[0]), float32(down[1])},
	}
}
