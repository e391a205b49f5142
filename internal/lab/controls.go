package lab

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"unicode"

	"cardioid/cuda"
)

// controls is a shape that the window's keys change. It stays legal.
type controls struct {
	shape Shape
	// refusal says why the last key changed nothing.
	refusal *illegalShape
}

var (
	blockKeys = [][2]string{{"x X", "Wider, narrower blocks"}, {"y Y", "Taller, shorter blocks"}}
	gridKeys  = [][2]string{{"u U", "More, fewer blocks"}, {"h", "Just enough blocks"}, {"k K", "Next, previous preset"}}
)

// scaled doubles a length for a small letter, and halves it for a capital.
func scaled(length int, letter rune) int {
	if unicode.IsUpper(letter) {
		return ceilDiv(length, 2)
	}
	return 2 * length
}

// stepped returns the index after i in a ring for a small letter, and the one before for a capital.
func stepped(i, length int, letter rune) int {
	if unicode.IsUpper(letter) {
		return (max(i, 0) + length - 1) % length
	}
	return (i + 1) % length
}

func (c *controls) preset() int {
	return slices.IndexFunc(presets, func(p preset) bool { return p.Shape == c.shape })
}

// key acts on one of blockKeys or gridKeys, and reports whether the letter was one.
func (c *controls) key(letter rune, card *cuda.Device, size image.Point) bool {
	next := c.shape
	switch unicode.ToLower(letter) {
	case 'x':
		next.Block.X = scaled(next.Block.X, letter)
	case 'y':
		next.Block.Y = scaled(next.Block.Y, letter)
	case 'u':
		grid := next.on(size).Grid
		next.Grid = image.Pt(scaled(grid.X, letter), scaled(grid.Y, letter))
	case 'h':
		next.Grid = image.Point{}
	case 'k':
		next = presets[stepped(c.preset(), len(presets), letter)].Shape
	default:
		return false
	}
	if c.refusal, _ = errors.AsType[*illegalShape](next.Check(card, size)); c.refusal == nil {
		c.shape = next
	}
	return true
}

// lines describes the shape for the overlay.
func (c *controls) lines(size image.Point, occupancy string) [][2]string {
	shape := c.shape.on(size)
	lines := [][2]string{
		{"launch", shape.String()},
		{"threads", fmt.Sprintf("%d idle of %d", shape.idleThreads(size), area(shape.extent()))},
		{"occupancy", occupancy},
	}
	if i := c.preset(); i >= 0 {
		lines = slices.Insert(lines, 1, [2]string{"preset", presets[i].name})
	}
	if c.refusal != nil {
		lines = append(lines, [2]string{"refused", fmt.Sprintf("over %d %s", c.refusal.limit, c.refusal.unit)})
	}
	return lines
}

// noOccupancy stands in the overlay while the CPU draws.
const noOccupancy = "none, on the CPU"
