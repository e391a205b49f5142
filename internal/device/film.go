package device

import (
	"image"

	"github.com/go-gl/mathgl/mgl64"
)

// A Projector makes the frames of films. Its pictures are SRGB, top-down and without gaps.
type Projector interface {
	// Unroll draws a picture from an exponential map.
	Unroll(Unrolling) error
	// Dissolve blends two pictures.
	Dissolve(Dissolving) error
	// ToVideo converts a picture with even sides to planes of Y′, Cb and Cr, 4:2:0, by BT.709 in limited range.
	ToVideo(planes, pixels Buffer, size image.Point) error
}

// An Unrolling is a picture to draw from rings round a focus. Each pixel is a mean, in linear light, of the samples
// under a tent that reaches TentRadius pixels or one sample each way, whichever is more.
type Unrolling struct {
	Pixels Buffer
	Size   image.Point
	// Focus is measured from the top left corner, so that the first pixel is at (½, ½). The direction to its right is
	// at the angle Turn in the rings, in radians.
	Focus mgl64.Vec2
	Turn  float64
	// Colors holds the SRGB samples of the Rings, which are listed from the outside in.
	Colors Buffer
	Rings  []Ring
}

// A Ring is a grid of samples with angle across and the logarithm of the radius down, both in steps of 2π/Columns.
// A pixel takes the first ring whose Inner radius it reaches, and up to RingFade times that radius some of the next.
// Pixels within the last ring's are moved out to it. The kernels use the same layout.
type Ring struct {
	// First is the index of its first sample.
	First         uint32
	Columns, Rows int32
	// Top is the logarithm of the first row's radius. Radii are in pixels.
	Top, Inner float32
}

// The figures of an Unrolling. The kernels use the same values.
const (
	MaxRings   = 16
	RingFade   = 1.25
	TentRadius = 0.9
)

// A Dissolving is a picture to blend from two others, in their own encoding.
type Dissolving struct {
	Pixels   Buffer
	Size     image.Point
	From, To Slide
	// Share is the weight of To.
	Share float64
}

// A Slide is a picture that is placed like a Layer, and read between its four nearest pixels. Places beyond its edge
// take the edge's colour.
type Slide struct {
	Pixels Buffer
	Size   image.Point
	Matrix mgl64.Mat2
	Origin mgl64.Vec2
}

// Walk returns the slide's placing, with the centre of its first pixel as the origin.
func (s Slide) Walk() Walk {
	return Layer{Matrix: s.Matrix, Origin: s.Origin.Sub(mgl64.Vec2{0.5, 0.5})}.Walk()
}

// VideoWeights leads from R′, G′ and B′ to Y′, Cb and Cr, with 16 bits after the point.
var VideoWeights = [3][3]int32{{11966, 40254, 4064}, {-6596, -22188, 28784}, {28784, -26145, -2639}}
