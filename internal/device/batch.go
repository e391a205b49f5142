package device

import (
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/deep"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// A Batch is a set of samples to iterate. A sample's result depends only on its Frame and position: not on the
// other samples, the kind of Source, or how the work was cut into Runs.
type Batch struct {
	Frame
	Source Source
	// Field receives the Program's channels. Its Counts may be nil if Tone is set.
	Field Field
	// OnlyMissing leaves out the samples whose count in Field is not NaN.
	OnlyMissing bool
	// Tone, if not nil, colours each sample as it finishes, into Pixels (RGBA bytes, indexed like Field).
	// The Program then has no channels.
	Tone   *Tone
	Pixels Buffer
}

// A Frame says how to iterate the positions of one view.
type Frame struct {
	Program *Program
	Lens    Lens
	Limit   int64
}

// LastStep returns the step after which no escape has a count below the limit.
func (f Frame) LastStep() int64 { return f.Limit + deep.Overrun }

// CycleTolerance returns how near, by |Δx| + |Δy|, an orbit must come back to a point to be taken for a cycle. Orbits
// that escape come so near only from a tiny part of a pixel. In a leap it is relative to the point's size.
func (f Frame) CycleTolerance() float64 {
	direct := f.Program.Jumps == nil && f.Program.Skips == nil
	switch {
	case direct && f.Program.Julia:
		// All of a Julia set may share a slow passage. In one of L steps, an orbit moves 0.7/L over a sixth of its life.
		return min(math.Ldexp(1, int(min(f.Lens.Exponent-4, -20))), 0.25/float64(f.Limit))
	case direct:
		return math.Ldexp(1, int(min(f.Lens.Exponent-4, -20)))
	case f.Program.Number == Float32:
		return 0x1p-22
	}
	return 0x1p-44
}

// A Lens leads from a position (x, y) to its point, which lies at 2^Exponent·(Matrix·(x, y) + Offset) from the
// Program's Origin. Positions are in pixels from the picture's middle, with y up, and 2^Exponent is about a pixel.
type Lens struct {
	Matrix   mgl64.Mat2
	Offset   mgl64.Vec2
	Exponent int32
}

// A Number is a type to iterate in.
type Number uint8

// The number types. Pair is a float32 with a second one for its rounding error, used only on GPUs.
const (
	Float32 Number = iota
	Pair
	Float64
)

func (n Number) String() string { return [...]string{"float32", "float32-pair", "float64"}[n] }

// A Program is a fractal with the tables and number type that draw it. It is never changed, so a device may keep its
// copy of the tables for as long as it sees the same Jumps or Skips pointer.
type Program struct {
	Power    int
	Folds    scene.Folds
	Julia    bool
	Seed     complex128
	Origin   complex128
	Number   Number
	Channels Channels
	// At most one table is set. With none, every step is a plain one.
	Jumps *deep.Jumps
	Skips *deep.Skips
	// Near is the distance from 0 within which a sample leaps. If it is 0, the only leap is the opening jump, if any.
	Near float64
}

// Method names the way that p iterates.
func (p *Program) Method() string {
	switch {
	case p.Jumps != nil:
		return "jumps"
	case p.Skips != nil:
		return "perturbation"
	}
	return "direct"
}

// A SourceKind is a way of laying out positions. The kernels use the same values.
type SourceKind int32

// The kinds of Source.
const (
	// Grid puts sample (column, row) at (X + column, Y − row).
	Grid SourceKind = iota
	// Polar puts it at radius X·exp(−Y·row) and angle Y·column. Radii should span no more than a few doublings.
	Polar
	// List reads two float32 a sample from Points. It has one row.
	List
)

// A Source gives the positions of a batch. Sample (column, row) has index row·Stride + column in the batch's buffers.
type Source struct {
	Kind                  SourceKind
	Columns, Rows, Stride int
	X, Y                  float32
	Points                Buffer
}

// Part returns the Grid of the pixel centres of part, which lies in a picture of the given size. Its samples are
// stored without gaps.
func Part(size image.Point, part image.Rectangle) Source {
	return Source{
		Kind: Grid, Columns: part.Dx(), Rows: part.Dy(), Stride: part.Dx(),
		X: float32(2*part.Min.X+1-size.X) / 2, Y: float32(size.Y-1-2*part.Min.Y) / 2,
	}
}

// Points returns the List of the positions in a buffer.
func Points(points Buffer) Source {
	count := points.Len() / 8
	return Source{Kind: List, Columns: count, Rows: 1, Stride: count, Points: points}
}

// A Tone is a colouring that needs nothing but a sample's count, with the meaning of scene.Transfer. Its Transfer is
// not Histogram. A sample takes the table's entry at its position, without blending.
type Tone struct {
	Table          *palette.Table
	Transfer       scene.Transfer
	Low, Unit      float64
	Density, Shift float64
	Inside         color.RGBA
}
