package palette

import (
	"image/color"
	"slices"
	"sync"
)

// TableSize is the number of entries in one cycle of a Table.
const TableSize = 4096

// A Table is one cycle of a palette: entry i is the colour at position (i + ½)/TableSize.
// It is never changed, so a device may keep its copy for as long as it sees the same pointer.
type Table struct {
	SRGB   [TableSize]color.RGBA
	Linear [TableSize][4]float32
}

const keptTables = 64

type keptTable struct {
	stops []Stop
	table *Table
}

// recent holds the tables last asked for, the newest first.
var recent struct {
	sync.Mutex
	tables []keptTable
}

// Table returns the table of a valid palette. Palettes with equal stops get the same pointer, unless dozens of others
// were asked for in between.
func (p Palette) Table() *Table {
	recent.Lock()
	defer recent.Unlock()
	var kept keptTable
	if i := slices.IndexFunc(recent.tables, func(k keptTable) bool { return slices.Equal(k.stops, p.Stops) }); i >= 0 {
		kept = recent.tables[i]
		recent.tables = slices.Delete(recent.tables, i, i+1)
	} else {
		kept = keptTable{p.Stops, newTable(p.Stops)}
	}
	recent.tables = slices.Insert(recent.tables[:min(len(recent.tables), keptTables-1)], 0, kept)
	return kept.table
}

func newTable(stops []Stop) *Table {
	table, curve := new(Table), newCurve(stops)
	for i := range TableSize {
		c := curve.at((float64(i) + 0.5) / TableSize)
		table.SRGB[i] = RGBA(c)
		red, green, blue := c.LinearRgb()
		table.Linear[i] = [4]float32{float32(red), float32(green), float32(blue), 1}
	}
	return table
}
