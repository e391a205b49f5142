package flight

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A layer is the field of a picture that is computed in parts, as they are needed.
type layer struct {
	view  scene.View
	depth float64
	size  image.Point
	frame device.Frame
	// iterations is the limit as it was wished for, which may be automatic.
	iterations int64
	memory     block
	field      device.Field

	// The layer is cut into squares of cell samples a side. done says, by rows, which have all their samples.
	cell  int
	cells image.Point
	done  []bool
	// ragged says that other cells may have some samples too.
	ragged bool
	// whole marks a layer that was made for one frame, and short one whose limit has proved too low.
	whole, short bool
	// made and used are the serials of the first course and the last that had a use for it.
	made, used uint64
}

// cut divides the layer into at most about a thousand cells.
func (l *layer) cut() {
	const cells, quantum = 1000, 8
	l.cell = quantum * int(math.Ceil(math.Sqrt(float64(l.size.X*l.size.Y)/cells)/quantum))
	l.cells = l.size.Add(image.Pt(l.cell-1, l.cell-1)).Div(l.cell)
	l.done = make([]bool, l.cells.X*l.cells.Y)
}

// cellsOf returns the cells that an area of places touches.
func (l *layer) cellsOf(a area) image.Rectangle {
	cell := func(place float64, cells int) int {
		return int(mgl64.Clamp(place/float64(l.cell), 0, float64(cells-1)))
	}
	return image.Rect(cell(a.min[0], l.cells.X), cell(a.min[1], l.cells.Y), cell(a.max[0], l.cells.X)+1, cell(a.max[1], l.cells.Y)+1)
}

func (l *layer) samplesOf(cells image.Rectangle) image.Rectangle {
	return image.Rectangle{cells.Min.Mul(l.cell), cells.Max.Mul(l.cell)}.Intersect(image.Rectangle{Max: l.size})
}

// count returns how many of some cells are set in a list like done.
func (l *layer) count(set []bool, cells image.Rectangle) (n int) {
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for _, is := range set[y*l.cells.X:][cells.Min.X:cells.Max.X] {
			if is {
				n++
			}
		}
	}
	return n
}

// mark sets some cells in a list like done.
func (l *layer) mark(set []bool, cells image.Rectangle) {
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			set[y*l.cells.X+x] = true
		}
	}
}

// batch returns the work of some cells.
func (l *layer) batch(cells image.Rectangle) device.Batch {
	part := l.samplesOf(cells)
	source := device.Part(l.size, part)
	source.Stride = l.size.X
	field := l.field.Slice(part.Min.Y*l.size.X+part.Min.X, (part.Max.Y-1)*l.size.X+part.Max.X)
	return device.Batch{Frame: l.frame, Source: source, Field: field, OnlyMissing: l.ragged}
}

func areaOf(r image.Rectangle) int { return r.Dx() * r.Dy() }

// A placed layer is one as it lies in a course's view.
type placed struct {
	*layer
	// An offset in the view lies at the place matrix·offset + origin of the layer.
	matrix mgl64.Mat2
	origin mgl64.Vec2
	// density is log₂ of its samples in the length of a pixel. fine is what those are worth: less, if they were
	// computed for another limit or colouring. A layer is sharp if fine is 0 or more.
	density, fine float64
}

const (
	// slack absorbs the rounding of a density.
	slack = 1e-6
	// finest is the density beyond which a layer is a speck in the view.
	finest = 7
)

// place returns the layers that lie in or near a course's view.
func place(layers []*layer, c *course) []placed {
	all := make([]placed, 0, len(layers))
	for _, l := range layers {
		if p, ok := l.place(c); ok {
			all = append(all, p)
		}
	}
	return all
}

func (l *layer) place(c *course) (placed, bool) {
	toPlace := mgl64.Diag2(mgl64.Vec2{float64(l.size.Y), -float64(l.size.Y)})
	p := placed{
		layer:  l,
		matrix: toPlace.Mul2(l.view.Matrix().Inv()).Mul2(c.Scene.Matrix()).Mul(math.Exp2(l.depth - c.depth)),
		origin: toPlace.Mul2x1(l.view.Offset(c.Scene.Center)).Add(l.bounds().middle()),
	}
	// The matrix's singular values are the sum and the difference of these, since its determinant is one of their
	// squares less the other.
	m := p.matrix.Mul(0.5 / float64(c.Size.Y))
	turning, mirroring := math.Hypot(m[0]+m[3], m[1]-m[2]), math.Hypot(m[0]-m[3], m[1]+m[2])
	p.density = math.Log2(math.Abs(turning - mirroring))
	if math.Abs(p.density) < slack {
		p.density = 0
	}
	p.fine = p.density
	if l.short || l.iterations != c.Scene.Iterations || c.channels()&^l.frame.Program.Channels != 0 {
		p.fine = min(p.fine, 0) - rung
	}
	return p, turning+mirroring < 1<<finest && p.origin.Len() < 1<<24 && !math.IsInf(p.density, 0)
}

func (l *layer) bounds() area { return area{max: mgl64.Vec2{float64(l.size.X), float64(l.size.Y)}} }

// places returns the smallest area of places that holds an area of offsets.
func (p *placed) places(a area) area {
	// This is the scheduler's inner loop, and vectors would not stay in registers.
	m := &p.matrix
	x, y, halfX, halfY := (a.min[0]+a.max[0])/2, (a.min[1]+a.max[1])/2, (a.max[0]-a.min[0])/2, (a.max[1]-a.min[1])/2
	column, row := m[0]*x+m[2]*y+p.origin[0], m[1]*x+m[3]*y+p.origin[1]
	across, down := math.Abs(m[0])*halfX+math.Abs(m[2])*halfY, math.Abs(m[1])*halfX+math.Abs(m[3])*halfY
	return area{mgl64.Vec2{column - across, row - down}, mgl64.Vec2{column + across, row + down}}
}

// covers reports whether the layer has all its samples in an area of offsets.
func (p *placed) covers(a area) bool {
	places := p.places(a)
	if !p.bounds().contains(places) {
		return false
	}
	cells := p.cellsOf(places)
	return p.count(p.done, cells) == areaOf(cells)
}

// better orders layers for showing. Among the sharp ones the coarsest comes first, as the closest to the pixels.
func better(a, b placed) int {
	rank := func(p placed) float64 {
		if p.fine < 0 {
			return finest - p.fine
		}
		return p.fine
	}
	if difference := rank(a) - rank(b); math.Abs(difference) > slack {
		return int(math.Copysign(1, difference))
	}
	return 0
}

// source returns the layer as a picture of a size sees it, which is some heights of the course's view high.
func (p *placed) source(size image.Point, heights float64) device.Layer {
	matrix := p.matrix.Mul2(mgl64.Diag2(mgl64.Vec2{1, -1})).Mul(heights / float64(size.Y))
	middle := mgl64.Vec2{float64(size.X), float64(size.Y)}.Mul(0.5)
	return device.Layer{Field: p.field, Size: p.size, Matrix: matrix, Origin: p.origin.Sub(matrix.Mul2x1(middle))}
}
