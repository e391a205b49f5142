package lab

import (
	"errors"
	"image"
	"image/color"
	"slices"
	"sync/atomic"

	"github.com/lucasb-eyer/go-colorful"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A Look is a way to show the plain kernel's counts.
type Look int

// The looks.
const (
	// Palette is the scene's own colouring, as far as that needs only counts.
	Palette Look = iota
	// Classic is grey: the count, modulo 256.
	Classic
	// Tint gives each block a hue, and darkens each warp by the share of its lanes' time that was idle.
	Tint
)

// paint colours the counts of a finished job.
func (j *job) paint(host device.Device, coloring scene.Coloring, pixels []color.RGBA) error {
	switch j.look {
	case Palette:
		return j.shade(host, coloring, pixels)
	case Classic:
		for i, count := range j.counts {
			pixels[i] = color.RGBA{uint8(count), uint8(count), uint8(count), 255}
		}
	case Tint:
		j.eachWarp(func(block image.Point, indices []int, busy, slots int) {
			hue, light := blockHues[(block.X*7+block.Y*19)%len(blockHues)], 0.1+0.9*float64(busy)/float64(slots)
			for _, i := range indices {
				c := hue.outside
				if int(j.counts[i]) == j.limit {
					c = hue.inside
				}
				pixels[i] = color.RGBA{uint8(255 * c.R * light), uint8(255 * c.G * light), uint8(255 * c.B * light), 255}
			}
		})
	}
	return nil
}

// blockHues are pale outside the set and strong inside, so that the fractal still shows.
var blockHues = func() (hues [61]struct{ outside, inside colorful.Color }) {
	const goldenAngle = 137
	for i := range hues {
		degrees := float64(i * goldenAngle % 360)
		hues[i].outside, hues[i].inside = colorful.Hsv(degrees, 0.14, 1), colorful.Hsv(degrees, 0.6, 1)
	}
	return hues
}()

// plainColoring drops the effects that need more than counts.
func plainColoring(c scene.Coloring) scene.Coloring {
	c.Distance, c.Relief, c.Stripes, c.Traps, c.Periods = 0, 0, 0, 0, false
	return c
}

// value returns a count as a device.Field has it.
func (f *fractal) value(count int) float64 {
	if count >= f.limit {
		return device.Undecided
	}
	return float64(count)
}

// shade has the CPU device colour each count that occurs, or each pixel if those are fewer.
func (j *job) shade(host device.Device, coloring scene.Coloring, pixels []color.RGBA) error {
	highest := int(slices.Max(j.counts))
	tabled := highest < len(j.counts)
	values := make([]float64, min(highest+1, len(j.counts)))
	for i := range values {
		count := int(j.counts[i])
		if tabled {
			count = i
		}
		values[i] = j.value(count)
	}
	memory, err := host.Allocate(12 * len(values))
	if err != nil {
		return err
	}
	defer memory.Free()
	field, shaded, colors := memory.Slice(0, 8*len(values)), memory.Slice(8*len(values), memory.Len()), make([]color.RGBA, len(values))
	err = errors.Join(
		field.Write(device.Bytes(values)),
		host.Shade(device.Shading{Coloring: plainColoring(coloring), Field: device.Field{Counts: field}, Columns: len(values), Rows: 1, Pixels: shaded}),
		shaded.Read(device.Bytes(colors)))
	if !tabled {
		copy(pixels, colors)
		return err
	}
	eachRow(0, j.bottom-j.top, func(y int) {
		for i := y * j.size.X; i < (y+1)*j.size.X; i++ {
			pixels[i] = colors[j.counts[i]]
		}
	})
	return err
}

// eachWarp visits, from several goroutines, each set of pixels that a warp iterated together. A warp runs until its
// slowest lane is done, so it spends slots steps, of which only busy are some pixel's.
func (j *job) eachWarp(visit func(block image.Point, indices []int, busy, slots int)) {
	block, threads := j.shape.Block, area(j.shape.Block)
	eachRow(j.top/block.Y, ceilDiv(j.bottom, block.Y), func(row int) {
		indices := make([]int, 0, warpLanes)
		for column := range ceilDiv(j.size.X, block.X) {
			for first := 0; first < threads; first += warpLanes {
				busy, slowest := 0, 0
				indices = indices[:0]
				for thread := first; thread < min(first+warpLanes, threads); thread++ {
					x, y := column*block.X+thread%block.X, row*block.Y+thread/block.X
					if x < j.size.X && y >= j.top && y < j.bottom {
						indices = append(indices, (y-j.top)*j.size.X+x)
						// A pixel that is outside from the start is still tested once.
						steps := int(j.counts[indices[len(indices)-1]]) + 1
						busy, slowest = busy+steps, max(slowest, steps)
					}
				}
				if len(indices) > 0 {
					visit(image.Pt(column%j.shape.Grid.X, row%j.shape.Grid.Y), indices, busy, slowest*warpLanes)
				}
			}
		}
	})
}

// busyLanes returns the share of the lanes' steps in a finished job that were some pixel's.
func (j *job) busyLanes() float64 {
	var allBusy, allSlots atomic.Int64
	j.eachWarp(func(_ image.Point, _ []int, busy, slots int) {
		allBusy.Add(int64(busy))
		allSlots.Add(int64(slots))
	})
	return float64(allBusy.Load()) / float64(allSlots.Load())
}
