package layout

import (
	"cardioid/internal/device"
	"cardioid/internal/palette"
)

// ShadeRun is the most samples that a shading loop takes at a time, so that its work stays in the nearest cache.
const ShadeRun = 512

// Samples is the memory of some of a device.Field. A channel that is not used is empty.
type Samples struct {
	Counts           []float64
	Slopes, Textures [][2]float32
	Periods          []uint32

	Count                              int
	HasSlopes, HasTextures, HasPeriods bool
}

// A Ranking is a Curve that may be a histogram.
type Ranking struct {
	Curve     Curve
	Histogram bool
	Quantiles []float32
}

// Colors holds a run of colours in linear light, or of their sums. Weights counts the samples in each.
type Colors struct {
	Channels [3][ShadeRun]float32
	Weights  [ShadeRun]float32
}

// A Painting gives each sample its colour, with a weight of 1, or all zero if it is missing.
type Painting struct {
	Samples Samples
	Colors  *Colors

	Ranking Ranking
	// Shift lies from 0 to 1. PerUnit turns slopes into those per picture height.
	Shift, PerUnit float32
	Palette        *[palette.TableSize][4]float32
	Blend          bool
	Effects        device.Effects
}

// An Encoding turns the sums that weigh at least Least into sRGB bytes.
type Encoding struct {
	Sums   *Colors
	Least  float32
	Pixels []uint32
	Count  int
}

// A Patch holds the position in the palette and the two textures of a run of pixels and of their neighbours all
// round: three rows, with one more at each end.
type Patch [3]PatchRow

// A PatchRow is one of the rows of a Patch.
type PatchRow [3][ShadeRun]float32

// A Gauging fills a row of a Patch, from the index Skip on. The inside lies far from every colour.
type Gauging struct {
	Samples Samples
	Ranking Ranking
	Row     *PatchRow
	Skip    int
}

// A Roughing finds the roughness of the pixels of a Patch. Samples are theirs.
type Roughing struct {
	Samples   Samples
	Patch     Patch
	Gauge     device.Gauge
	Roughness [ShadeRun]float32
}
