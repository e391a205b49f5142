package lab

import (
	"image"
	"iter"
	"time"

	"cardioid/cuda"
	"cardioid/internal/device"
)

// Merely starting more blocks or threads than these keeps a small card busy for a noticeable time.
const mostBlocks, mostThreads = 1 << 22, 1 << 28

// A cut divides a picture into pieces and a pixel's steps into runs, so that no launch can last long.
type cut struct {
	piece image.Point
	steps int
}

// cutFor returns the coarsest cut whose launches end within a time even if no pixel escapes. It gives up parallel
// work as late as it can: first the threads' later pixels go to other launches, then blocks, and only then steps.
func cutFor(card cuda.Properties, f fractal, shape Shape, size image.Point, longest time.Duration) cut {
	// Cautious figures, for a card at 1 GHz: an operation's latency, and the warps that run without slowing each other.
	const latency, warpsAtOnce = 8 * time.Nanosecond, 12
	step := latency * time.Duration(8+4*(f.power-2))
	if f.number == device.Float64 {
		step *= time.Duration(max(card.Float64Ratio/2, 1))
	}
	extent := shape.extent()
	// turns returns how many pixels of a piece are, in effect, iterated one after another.
	turns := func(piece image.Point) int {
		blocks := area(cuda.Cover(smaller(piece, extent), shape.Block).Grid)
		waves := ceilDiv(blocks*ceilDiv(area(shape.Block), warpLanes), min(blocks, card.Multiprocessors)*warpsAtOnce)
		return waves * area(cuda.Cover(piece, extent).Grid)
	}
	oneBlock := turns(smaller(size, shape.Block))
	c := cut{size, f.limit}
	// A pixel also takes time to find and to store.
	const overhead = 16
	for turns(c.piece) > max(int(longest/step)/(f.limit+overhead), oneBlock) {
		switch {
		case c.piece.Y > extent.Y:
			c.piece.Y = halved(c.piece.Y, extent.Y)
		case c.piece.X > extent.X:
			c.piece.X = halved(c.piece.X, extent.X)
		case c.piece.Y > shape.Block.Y:
			c.piece.Y = halved(c.piece.Y, shape.Block.Y)
		default:
			c.piece.X = halved(c.piece.X, shape.Block.X)
		}
	}
	c.steps = min(f.limit, int(longest/step)/turns(c.piece))
	return c
}

// halved returns about half of a length, as a multiple of a unit that is less than it.
func halved(length, unit int) int { return ceilDiv(ceilDiv(length, unit), 2) * unit }

// pieces yields the parts of a region, row by row.
func (c cut) pieces(region image.Rectangle) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for y := region.Min.Y; y < region.Max.Y; y += c.piece.Y {
			for x := region.Min.X; x < region.Max.X; x += c.piece.X {
				if !yield(image.Rect(x, y, x+c.piece.X, y+c.piece.Y).Intersect(region)) {
					return
				}
			}
		}
	}
}

// launchFor returns the launch for one piece of a region. Blocks with no pixel are launched too, since what they cost
// is part of the experiment: unless the region is cut, or there are so many that they alone would take long.
func launchFor(shape Shape, piece, region image.Rectangle) cuda.Shape {
	if piece != region || area(shape.Grid) > mostBlocks || area(shape.extent()) > mostThreads {
		shape.Grid = smaller(shape.Grid, cuda.Cover(piece.Size(), shape.Block).Grid)
	}
	return cuda.Shape(shape)
}
