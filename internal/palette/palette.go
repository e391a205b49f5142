// Package palette holds colour gradients and turns them into look-up tables.
package palette

import (
	"image/color"
	"slices"
)

// A Stop is a colour at a position from 0 up to, but not including, 1.
type Stop struct {
	At    float64
	Color color.RGBA
}

// A Palette is a cycle of colours, blended in Oklab. Its stops are in order and are never changed in place;
// two stops at one position make a hard edge.
type Palette struct {
	Name  string
	Stops []Stop
}

// Equal reports whether p and q have the same name and stops.
func (p Palette) Equal(q Palette) bool { return p.Name == q.Name && slices.Equal(p.Stops, q.Stops) }

// TableSize is the number of entries in one cycle of a Table.
const TableSize = 4096

// A Table is one cycle of a palette: entry i is the colour at position (i + ½)/TableSize.
// It is never changed, so a device may keep its copy for as long as it sees the same pointer.
type Table struct {
	SRGB   [TableSize]color.RGBA
	Linear [TableSize][4]float32
}
