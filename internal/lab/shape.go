package lab

import (
	"errors"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"

	"cardioid/cuda"
)

// warpLanes is the number of threads that a card steps together.
const warpLanes = 32

// A Shape is a launch shape as the user gives it. A zero Grid stands for just enough blocks to cover the picture.
type Shape cuda.Shape

// Textbook is the launch that tutorials start with.
var Textbook = Shape{Block: image.Pt(16, 16)}

// ParsePair reads the X,Y of a grid or a block. X alone means X,1.
func ParsePair(text string) (image.Point, error) {
	first, second, two := strings.Cut(strings.NewReplacer("x", ",", "X", ",", "×", ",").Replace(text), ",")
	if !two {
		second = "1"
	}
	x, errX := strconv.ParseUint(strings.TrimSpace(first), 10, 63)
	y, errY := strconv.ParseUint(strings.TrimSpace(second), 10, 63)
	if errX != nil || errY != nil || x == 0 || y == 0 {
		return image.Point{}, errors.New("want two whole numbers from 1 up, such as 16,16")
	}
	return image.Pt(int(x), int(y)), nil
}

func pair(p image.Point) string { return fmt.Sprintf("%d×%d", p.X, p.Y) }

func (s Shape) String() string { return pair(s.Grid) + " blocks of " + pair(s.Block) }

// on returns the shape for a picture of some size.
func (s Shape) on(size image.Point) Shape {
	if s.Grid == (image.Point{}) {
		return Shape(cuda.Cover(size, s.Block))
	}
	return s
}

// extent returns the number of threads along each side.
func (s Shape) extent() image.Point { return image.Pt(s.Grid.X*s.Block.X, s.Grid.Y*s.Block.Y) }

func area(p image.Point) int { return p.X * p.Y }

func smaller(p, q image.Point) image.Point { return image.Pt(min(p.X, q.X), min(p.Y, q.Y)) }

// idleThreads returns the number of threads that get no pixel.
func (s Shape) idleThreads(size image.Point) int {
	return area(s.extent()) - area(smaller(s.extent(), size))
}

// limitsOf returns a card's properties, or for the CPU the launch limits that all cards share.
func limitsOf(card *cuda.Device) cuda.Properties {
	if card != nil {
		return card.Properties
	}
	return cuda.Properties{
		Name: "a CUDA card", ThreadsPerBlock: 1024, MaxGrid: image.Pt(math.MaxInt32, math.MaxUint16),
	}
}

// An illegalShape has more of something than a card allows.
type illegalShape struct {
	part, unit, card string
	count            float64
	limit            int
}

func (e *illegalShape) Error() string {
	return fmt.Sprintf("a %s has %.0f %s, and %s allows %d", e.part, e.count, e.unit, e.card, e.limit)
}

// Check returns the reason, if any, for which the card refuses this shape for a picture of some size.
func (s Shape) Check(card *cuda.Device, size image.Point) error {
	limits := limitsOf(card)
	if threads := float64(s.Block.X) * float64(s.Block.Y); threads > float64(limits.ThreadsPerBlock) {
		return &illegalShape{"block of " + pair(s.Block), "threads", limits.Name, threads, limits.ThreadsPerBlock}
	}
	switch grid := s.on(size).Grid; {
	case grid.X > limits.MaxGrid.X:
		return &illegalShape{"grid of " + pair(grid), "blocks in x", limits.Name, float64(grid.X), limits.MaxGrid.X}
	case grid.Y > limits.MaxGrid.Y:
		return &illegalShape{"grid of " + pair(grid), "blocks in y", limits.Name, float64(grid.Y), limits.MaxGrid.Y}
	}
	return nil
}

// occupancy returns the share of the card's places for warps that a launch of the kernel can fill at once.
func occupancy(card *cuda.Device, kernel *cuda.Kernel, s Shape) (float64, error) {
	p := card.Properties
	resident, err := kernel.Resident(area(s.Block))
	warps := min(area(s.Grid), resident*p.Multiprocessors) * ceilDiv(area(s.Block), warpLanes)
	return float64(warps*warpLanes) / float64(p.Multiprocessors*p.ThreadsPerMultiprocessor), err
}

// A preset is a shape with a lesson.
type preset struct {
	name string
	Shape
}

var presets = []preset{
	{"textbook", Textbook},
	{"small blocks", Shape{Block: image.Pt(8, 8)}},
	{"largest blocks", Shape{Block: image.Pt(32, 32)}},
	{"rows", Shape{Block: image.Pt(256, 1)}},
	{"a block per pixel", Shape{Block: image.Pt(1, 1)}},
	{"lone threads", Shape{Grid: image.Pt(16, 16), Block: image.Pt(1, 1)}},
	{"one block", Shape{Grid: image.Pt(1, 1), Block: image.Pt(16, 16)}},
	{"one thread", Shape{Grid: image.Pt(1, 1), Block: image.Pt(1, 1)}},
}
