// Package palette holds colour gradients and turns them into look-up tables.
package palette

import (
	"errors"
	"fmt"
	"image/color"
	"slices"
)

// MaxStops bounds the stops of a palette. It allows a hard edge at every entry of a Table.
const MaxStops = 2 * TableSize

// A Stop is a colour at a position from 0 up to, but not including, 1.
type Stop struct {
	At    float64
	Color color.RGBA
}

// A Palette is a cycle of colours, blended in Oklab along a smooth curve that never overshoots. Its stops are in
// order and are never changed in place; two stops at one position make a hard edge.
type Palette struct {
	Name  string
	Stops []Stop
}

// Equal reports whether p and q have the same name and stops.
func (p Palette) Equal(q Palette) bool { return p.Name == q.Name && slices.Equal(p.Stops, q.Stops) }

// Validate checks the number and the positions of the stops.
func (p Palette) Validate() error {
	if len(p.Stops) == 0 || len(p.Stops) > MaxStops {
		return fmt.Errorf("a palette has 1 to %d colours, not %d", MaxStops, len(p.Stops))
	}
	last := 0.0
	for _, stop := range p.Stops {
		if !(stop.At >= last && stop.At < 1) {
			return errors.New("the positions of the colours must rise from 0 and stay below 1")
		}
		last = stop.At
	}
	return nil
}

// Even spreads colours evenly over the cycle, with the first at 0.
func Even(colors []color.RGBA) []Stop {
	stops := make([]Stop, len(colors))
	for i, c := range colors {
		stops[i] = Stop{float64(i) / float64(len(colors)), c}
	}
	return stops
}
