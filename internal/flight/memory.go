package flight

import (
	"cmp"
	"math"
	"slices"

	"cardioid/internal/device"
)

// A block is the memory of a field, for up to so many samples.
type block struct {
	field    device.Field
	samples  int
	channels device.Channels
}

func newBlock(d device.Device, samples int, channels device.Channels) (block, error) {
	field, err := device.NewField(d, samples, channels)
	if err != nil {
		return block{}, err
	}
	return block{field, samples, channels}, nil
}

// Bounds on what a Live keeps. Memory is measured in frames' worth of samples.
const (
	mostLayers = device.MaxLayers
	mostFrames = 18
	mostSpares = 3
)

// roomFor returns the size of the block for a layer. There are few sizes, so that blocks can be used again.
func roomFor(samples int, c *course) int {
	frame := float64(c.pixels())
	step := 2.0
	if samples > c.pixels() {
		step = 1.5
	}
	return max(int(math.Ceil(frame*math.Pow(step, math.Ceil(math.Log(float64(samples)/frame)/math.Log(step))))), samples)
}

// allocate returns a block for a layer, after dropping the layers that must make way for it.
func (w *worker) allocate(samples int, c *course) (block, error) {
	room := roomFor(samples, c)
	w.makeRoom(room, c)
	for i, b := range w.spares {
		if b.channels == c.channels() && b.samples >= room && b.samples < room+room/4 {
			w.spares = slices.Delete(w.spares, i, i+1)
			return b, nil
		}
	}
	return newBlock(w.stage.device, room, c.channels())
}

// makeRoom drops the layers that have been of no use for longest.
func (w *worker) makeRoom(samples int, c *course) {
	layers := slices.Clone(w.stage.layers)
	// Where new layers would push each other out for ever, the oldest go first, and those made for this course stay.
	crowded := w.crowded == c.serial
	if crowded {
		slices.Reverse(layers)
	}
	slices.SortStableFunc(layers, func(a, b *layer) int { return cmp.Compare(a.used, b.used) })
	for _, l := range layers {
		samples += l.memory.samples
	}
	var dropped []*layer
	drop := func(unwanted func(*layer) bool) {
		for _, l := range layers {
			if !slices.Contains(dropped, l) && unwanted(l) {
				dropped, samples = append(dropped, l), samples-l.memory.samples
			}
		}
	}
	over := func() bool { return samples > c.pixels()*mostFrames>>w.thrift }
	// Small layers are cheap to keep for a sudden move, but are not worth a large one that is in use.
	drop(func(l *layer) bool { return over() && !l.small(c) && l.used != c.serial })
	drop(func(l *layer) bool { return len(layers)-len(dropped) >= mostLayers || over() && l.used != c.serial })
	drop(func(l *layer) bool { return over() && !l.small(c) && (!crowded || l.made != c.serial) })
	if slices.ContainsFunc(dropped, func(l *layer) bool { return l.used == c.serial }) {
		w.pinched, w.crowded = c.serial, w.pinched
	}
	w.dropLayers(dropped)
}

func (l *layer) small(c *course) bool { return l.memory.samples <= (c.pixels()+3)/4 }

// dropLayers takes some layers off the stage.
func (w *worker) dropLayers(dropped []*layer) {
	if len(dropped) == 0 {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(w.stage.layers), func(l *layer) bool { return slices.Contains(dropped, l) })
	w.exclusively(func() { w.stage.layers = kept })
	for _, l := range dropped {
		w.release(l.memory)
	}
}

// release keeps a block for another layer, since fresh memory is slow to come by.
func (w *worker) release(b block) {
	w.spares = append(w.spares, b)
	w.trimSpares(mostSpares >> w.thrift)
}

func (w *worker) trimSpares(most int) {
	for len(w.spares) > most {
		w.spares[0].field.Free()
		w.spares = slices.Delete(w.spares, 0, 1)
	}
}
