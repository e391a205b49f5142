package device

import "cardioid/internal/scene"

// A Refinement asks which pixels of a grid need more samples. It goes by a pixel's roughness: an estimate, from its
// first sample and those of its eight neighbours, of how far its colour strays within it, in cycles of an ordinary palette.
type Refinement struct {
	// Coloring has a Range. Its shift and light do not matter, nor does the choice among ordinary palettes.
	Coloring scene.Coloring
	// Field holds the samples of Grid, without gaps. A neighbour beyond the edge is taken from the edge.
	Field Field
	Grid  Source
	// From and To bound the indices of the pixels to look at.
	From, To int

	// A pixel takes the last Pattern that its roughness reaches. Their order is rising.
	Patterns [Patterns]Pattern
	// Offsets holds two float32 for each sample of the patterns: its place from the pixel's first sample.
	Offsets Buffer

	// Spans receives a Span for each pixel, starting with From, and Points the positions for a List, in any order.
	// If there are more than Points has room for, only their number is of use.
	Spans, Points Buffer
}

// Patterns is the number of patterns that a pixel can choose from.
const Patterns = 4

// A Pattern is a Span of a Refinement's Offsets, for pixels of at least some roughness. The kernels use the same layout.
type Pattern struct {
	Roughness float32
	Span
}

// Gauge holds the weights of what makes a pixel rough. The kernels use the same layout.
type Gauge struct {
	// Cycles, Stripes and Traps weigh the second differences of the position in the palette and of the textures.
	Cycles, Stripes, Traps float32
	// Rise weighs their first differences against the second.
	Rise float32
	// Slope weighs the slope, per pixel, up to 1.
	Slope float32
}

// GaugeOf returns the weights for a colouring.
func GaugeOf(c scene.Coloring) Gauge {
	return Gauge{
		Cycles: float32(max(busyness(c.Palette), hardness(c.Palette))), Rise: 0.05,
		Stripes: float32(0.6 * c.Stripes), Traps: float32(0.6 * c.Traps),
		Slope: float32(0.3 * max(c.Distance, c.Relief)),
	}
}
