package ui

import (
	"hash/maphash"
	"image"
	"image/draw"
	"slices"
)

// A Layer is the interface as premultiplied pixels, to be laid over the picture.
type Layer struct {
	// Image has the window's size. It means nothing outside Covered.
	Image *image.RGBA
	// Covered lists the areas that hold anything, which never overlap.
	Covered []image.Rectangle
	// Repainted lists the parts of Covered that differ from the last Layer.
	Repainted []image.Rectangle
	// Changed reports whether anything looks different from the last Layer.
	Changed bool
}

// tileSide is the grain, in pixels, at which changes are tracked.
const tileSide = 32

// A canvas paints only the tiles whose marks have changed, which it tells from a hash of the marks on each tile.
type canvas struct {
	Layer
	seed    maphash.Seed
	columns int
	hashes  []uint64
	spare   []uint64
	// marks keeps the painted pictures alive, so that no new one takes an address that is in the hashes.
	marks []mark
}

func (c *canvas) paint(size image.Point, marks []mark) Layer {
	if c.Image == nil || c.Image.Rect.Max != size {
		c.resize(size)
	}
	c.Repainted, c.Changed = c.Repainted[:0], false
	if slices.Equal(marks, c.marks) {
		return c.Layer
	}
	before, now := c.hashes, c.spare
	clear(now)
	for i := range marks {
		c.hash(now, &marks[i])
	}
	c.hashes, c.spare, c.marks = now, before, append(c.marks[:0], marks...)
	c.Changed = !slices.Equal(now, before)
	c.Covered = c.areas(c.Covered[:0], func(tile int) bool { return now[tile] != 0 })
	c.Repainted = c.areas(c.Repainted, func(tile int) bool { return now[tile] != 0 && now[tile] != before[tile] })
	for _, area := range c.Repainted {
		draw.Draw(c.Image, area, image.Transparent, image.Point{}, draw.Src)
		for i := range marks {
			marks[i].paint(c.Image, area)
		}
	}
	return c.Layer
}

func (c *canvas) resize(size image.Point) {
	columns, rows := (size.X+tileSide-1)/tileSide, (size.Y+tileSide-1)/tileSide
	var pixels []byte
	if c.Image != nil {
		pixels = c.Image.Pix[:0]
	}
	bytes := 4 * size.X * size.Y
	*c = canvas{
		Layer: Layer{Image: &image.RGBA{Pix: slices.Grow(pixels, bytes)[:bytes], Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}},
		seed:  maphash.MakeSeed(), columns: columns,
		hashes: make([]uint64, columns*rows), spare: make([]uint64, columns*rows),
	}
}

func (c *canvas) hash(hashes []uint64, m *mark) {
	area := m.box.Intersect(m.clip).Intersect(c.Image.Rect)
	if area.Empty() {
		return
	}
	var hollow image.Rectangle
	if m.stroke > 0 {
		hollow = m.box.Inset(int(m.radius+m.stroke) + 1)
	}
	hash := maphash.Comparable(c.seed, *m)
	for row := area.Min.Y / tileSide; row*tileSide < area.Max.Y; row++ {
		for column := area.Min.X / tileSide; column*tileSide < area.Max.X; column++ {
			if tile := row*c.columns + column; !c.bounds(tile).In(hollow) {
				hashes[tile] = hashes[tile]*1099511628211 + hash
			}
		}
	}
}

func (c *canvas) bounds(tile int) image.Rectangle {
	corner := image.Pt(tile%c.columns, tile/c.columns)
	return image.Rectangle{corner.Mul(tileSide), corner.Add(image.Pt(1, 1)).Mul(tileSide)}.Intersect(c.Image.Rect)
}

// areas appends the wanted tiles to list, joined into runs, and those into blocks where they are equally wide.
func (c *canvas) areas(list []image.Rectangle, wanted func(tile int) bool) []image.Rectangle {
	for tile := 0; tile < len(c.hashes); tile++ {
		if !wanted(tile) {
			continue
		}
		run := c.bounds(tile)
		for (tile+1)%c.columns != 0 && wanted(tile+1) {
			tile++
		}
		run.Max = c.bounds(tile).Max
		above := slices.IndexFunc(list, func(r image.Rectangle) bool {
			return r.Min.X == run.Min.X && r.Max.X == run.Max.X && r.Max.Y == run.Min.Y
		})
		if above >= 0 {
			list[above].Max = run.Max
		} else {
			list = append(list, run)
		}
	}
	return list
}
