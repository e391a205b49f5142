package device

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/lucasb-eyer/go-colorful"

	"cardioid/internal/scene"
)

// A Shader turns samples into pixels.
type Shader interface {
	// Shade colours pixels from their samples.
	Shade(Shading) error
	// Refine chooses further samples for anti-aliasing, and returns how many.
	Refine(Refinement) (int, error)
}

// An Output is a form of pixel. The kernels use the same values.
type Output int32

// The forms of pixel.
const (
	// SRGB is four bytes: red, green, blue and alpha.
	SRGB Output = iota
	// Linear is four float32, in linear light.
	Linear
)

// Bytes returns the size of a pixel.
func (o Output) Bytes() int { return [...]int{4, 16}[o] }

// A Span is the place of one pixel's further samples in their list.
type Span struct{ First, Count uint32 }

// SpanBytes is the size of a Span.
const SpanBytes = 8

// A Shading is a block of pixels to colour, stored without gaps. A pixel whose count is NaN becomes all zero.
// A pixel with one sample and a colouring that has a Tone gets the same bytes as from a Batch with that Tone.
type Shading struct {
	// Coloring has a Range. The fields have its channels.
	Coloring scene.Coloring
	// Field holds each pixel's first sample.
	Field         Field
	Columns, Rows int
	// Unit is the length of one unit of the samples' Source, in picture heights.
	Unit float64
	// Spans, if not nil, holds a Span in More for each pixel. Its samples are averaged in linear light.
	Spans Buffer
	More  Field

	Output Output
	Pixels Buffer
}

// ChannelsOf returns the channels that a colouring needs.
func ChannelsOf(c scene.Coloring) Channels {
	var channels Channels
	if c.Distance > 0 || c.Relief > 0 {
		channels |= Slope
	}
	if c.Stripes > 0 || c.Traps > 0 {
		channels |= Texture
	}
	if c.Periods {
		channels |= Period
	}
	return channels
}

// SampleBytes returns the memory that one sample takes in a Field.
func SampleBytes(channels Channels) (bytes int) {
	for _, p := range new(Field).parts() {
		if channels&p.channel == p.channel {
			bytes += p.size
		}
	}
	return bytes
}

// Only returns f without its other channels.
func (f Field) Only(channels Channels) Field {
	for _, p := range f.parts() {
		if channels&p.channel != p.channel {
			*p.buffer = nil
		}
	}
	return f
}

// ToneOf returns the Tone that does all of a colouring, or nil if there is none. The colouring has a Range.
func ToneOf(c scene.Coloring) *Tone {
	if look := NewLook(c); look.Plain() {
		return &look.Tone
	}
	return nil
}

// A Look is a colouring in the form that the devices' loops take.
type Look struct {
	// Tone leads from counts to the palette. For a histogram its Transfer is Linear, and Quantiles is not nil.
	Tone      Tone
	Quantiles []float32
	Channels  Channels
	// Blend says that the palette's entries are too far apart to take the nearest.
	Blend   bool
	Effects Effects
}

// Plain reports whether the Tone does it all.
func (l *Look) Plain() bool { return l.Channels == 0 && l.Quantiles == nil && !l.Blend }

// Effects holds the figures with which channels change a sample's colour. The kernels use the same layout.
type Effects struct {
	// Ink is how much of the light a filament takes away, and InkSlope the slope, per picture height, at its edge.
	Ink, InkSlope float32
	// Tilt is the steepest gradient of the relief, and TiltSlope the slope at which half of that is reached.
	Tilt, TiltSlope float32
	// Light points to the lamp, and Halfway between it and the eye.
	Light, Halfway [3]float32
	// A surface gives back Ambient + Diffuse·(its cosine to Light) of its colour, and at most Gloss of white.
	Ambient, Diffuse, Gloss float32
	// Each texture moves a sample along the palette by its Shift. Stripes also darken it, and traps glow.
	StripeShift, StripeShade, TrapShift, TrapGlow float32
	// A cycle of length n is coloured at PeriodStep·n/2³² in the palette, with PeriodLight of its brightness.
	PeriodStep  uint32
	PeriodLight float32
	// Inside is the Tone's, in linear light.
	Inside [3]float32
}

// NewLook prepares a colouring, which has a Range.
func NewLook(c scene.Coloring) Look {
	look := Look{Channels: ChannelsOf(c), Blend: coarse(c.Palette), Effects: effectsOf(c), Tone: Tone{
		Table: c.Palette.Table(), Transfer: c.Transfer, Low: c.Range.Low, Unit: c.Range.Unit,
		Density: c.BoostedDensity(), Shift: c.Shift, Inside: c.Inside,
	}}
	if c.Transfer == scene.Histogram {
		look.Tone.Transfer, look.Quantiles = scene.Linear, resampled(c.Range.Quantiles)
	}
	return look
}

// Ranks is the length of a Look's Quantiles.
const Ranks = 65

// resampled returns Ranks evenly spaced values along quantiles.
func resampled(quantiles []float64) []float32 {
	if len(quantiles) < 2 {
		quantiles = []float64{0, 1}
	}
	ranks := make([]float32, Ranks)
	for i := range ranks {
		place := float64(i*(len(quantiles)-1)) / (Ranks - 1)
		below := min(int(place), len(quantiles)-2)
		ranks[i] = float32(quantiles[below] + (place-float64(below))*(quantiles[below+1]-quantiles[below]))
	}
	return ranks
}

func effectsOf(c scene.Coloring) Effects {
	light := mgl64.SphericalToCartesian(1, mgl64.DegToRad(90-c.LightHeight), mgl64.DegToRad(c.LightAngle))
	halfway := light.Add(mgl64.Vec3{0, 0, 1}).Normalize()
	narrow := func(v mgl64.Vec3) [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }
	red, green, blue := colorful.Color{R: float64(c.Inside.R) / 255, G: float64(c.Inside.G) / 255, B: float64(c.Inside.B) / 255}.LinearRgb()
	// Level ground keeps the palette's colour, wherever the lamp is.
	diffuse := 0.9 * math.Sqrt(c.Relief)
	return Effects{
		Ink: float32(1 - (1-c.Distance)*(1-c.Distance)), InkSlope: 1500,
		Tilt: float32(2 * math.Sqrt(c.Relief)), TiltSlope: 20,
		Light: narrow(light), Halfway: narrow(halfway),
		Ambient: float32(1 - diffuse*light[2]), Diffuse: float32(diffuse), Gloss: float32(3 * c.Relief),
		StripeShift: float32(0.3 * c.Stripes), StripeShade: float32(0.6 * c.Stripes),
		TrapShift: float32(0.7 * c.Traps), TrapGlow: float32(0.6 * c.Traps),
		PeriodStep: 0x9e3779b9, PeriodLight: 0.8, Inside: narrow(mgl64.Vec3{red, green, blue}),
	}
}
