package flight

import (
	"image"
	"math"
	"slices"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/route"
	"cardioid/internal/scene"
)

// A painter is what the window's thread keeps between frames.
type painter struct {
	// memory is on device, and holds the samples of a frame.
	device device.Device
	memory block

	status Status
	// busy is the stage's at the last Draw.
	busy time.Duration

	survey   route.Survey
	surveyed time.Time
}

// Draw writes the best picture there is of the last Wish into pixels, which are on d and hold its RGBA bytes from the
// top. Where the device is fast enough, it first waits a few milliseconds for that very picture.
func (l *Live) Draw(d device.Device, pixels device.Buffer) Status {
	c, p := l.course.Load(), &l.painter
	l.await(c.serial, c.changed.Add(paceOf(d, l.options.Minor).patience))
	status := Status{Blank: true, Device: d.Info(), Scene: c.Scene, Number: p.status.Number, Method: p.status.Method}
	var err error
	var gliding bool
	l.exclusively(func() {
		l.changed.Store(false)
		st, now := &l.stage, time.Now()
		status.Kernel, p.busy = st.busy-p.busy, st.busy
		if c.paused() || d != st.device || st.epoch != c.epoch {
			return
		}
		gliding = st.outlook.gliding(now)
		if st.still.serial == c.serial && !gliding {
			err = drawStill(d, st.still, pixels, &status)
		} else {
			status.Scene = st.outlook.resolve(c.Scene, now)
			err = p.drawLayers(st, c, pixels, &status)
		}
	})
	if err != nil {
		status.Blank, status.Sharp, status.Done = true, 0, false
		l.complain(d, err)
	} else if gliding {
		l.announce()
	}
	p.status = status
	return l.Status()
}

// await waits until the worker has answered a course, or until a time.
func (l *Live) await(serial uint64, until time.Time) {
	if l.answered.Load() >= serial {
		return
	}
	timeout := time.After(time.Until(until))
	for l.answered.Load() < serial {
		select {
		case <-l.answers:
		case <-timeout:
			return
		}
	}
}

// complain hands the worker an error of a device.
func (l *Live) complain(d device.Device, err error) {
	select {
	case l.faults <- fault{d, err}:
	default:
	}
	l.poke.send()
}

func (s *Status) describe(p *device.Program) {
	s.Blank, s.Number, s.Method = false, p.Number.String(), p.Method()
}

func drawStill(d device.Device, s still, pixels device.Buffer, status *Status) error {
	status.describe(s.program)
	status.Scene, status.Sharp, status.Refined, status.Done = s.resolved, 1, s.progress.Share, s.progress.Done
	return d.Copy(pixels, s.pixels)
}

func (p *painter) drawLayers(st *stage, c *course, pixels device.Buffer, status *Status) error {
	layers := visible(st.layers, c)
	if len(layers) == 0 {
		return nil
	}
	coloring := status.Scene.Coloring
	field, coverage := layers[0].field, device.Coverage{}
	if len(layers) > 1 || !layers[0].is(c) {
		// What no layer covers is most likely far from the set, where counts are low.
		composition := device.Composition{Size: c.Size, Bare: coloring.Range.Low + coloring.Range.Unit/4}
		for _, layer := range layers {
			source := layer.source(c.Size)
			source.Blend = layer.density < -0.5
			composition.Layers = append(composition.Layers, source)
			if layer.fine >= 0 {
				composition.Sharp++
			}
		}
		var err error
		field, coverage, err = p.compose(st.device, composition, c.channels())
		// The frame before is better than one that is mostly bare.
		if err != nil || 2*coverage.Bare > c.pixels() {
			return err
		}
	}
	status.describe(layers[0].frame.Program)
	if st.subject.SameFractal(c.Scene) {
		status.Sharp = 1 - float64(coverage.Blurred)/float64(c.pixels())
	}
	return shade(st.device, field, c.Size, coloring, pixels)
}

// visible returns the layers that may show in a course's view, the best first.
func visible(layers []*layer, c *course) []placed {
	view := c.view()
	all := slices.DeleteFunc(place(layers, c), func(p placed) bool { return !p.places(view).overlaps(p.bounds()) })
	slices.SortStableFunc(all, better)
	if last := slices.IndexFunc(all, func(p placed) bool { return p.covers(view) }); last >= 0 {
		return all[:last+1]
	}
	return all
}

// is reports whether the layer's samples are all there, and are the pixels of a course.
func (p *placed) is(c *course) bool {
	return p.fine == 0 && p.size == c.Size && p.view.Equal(c.Scene.View) && p.covers(c.view())
}

// compose returns the field of a composition that has none yet. It is valid until the next call.
func (p *painter) compose(d device.Device, c device.Composition, channels device.Channels) (device.Field, device.Coverage, error) {
	samples := c.Size.X * c.Size.Y
	if d != p.device || p.memory.samples < samples || p.memory.samples > 4*samples || p.memory.channels != channels {
		p.free()
		memory, err := newBlock(d, samples, channels)
		if err != nil {
			return device.Field{}, device.Coverage{}, err
		}
		p.device, p.memory = d, memory
	}
	c.Field = p.memory.field.Slice(0, samples)
	coverage, err := d.Compose(c)
	return c.Field, coverage, err
}

func (p *painter) free() {
	p.memory.field.Free()
	p.device, p.memory = nil, block{}
}

func shade(d device.Device, field device.Field, size image.Point, coloring scene.Coloring, pixels device.Buffer) error {
	return d.Shade(device.Shading{
		Coloring: coloring, Field: field, Columns: size.X, Rows: size.Y, Unit: 1 / float64(size.Y), Pixels: pixels,
	})
}

// Survey returns the counts in the middle of the last Wish's view, for a route.Pilot. They may be a moment old.
func (l *Live) Survey() route.Survey {
	const freshFor, freshWithin = 50 * time.Millisecond, 0.2
	c, p := l.course.Load(), &l.painter
	if c.paused() || time.Since(p.surveyed) < freshFor && math.Abs(c.depth-p.survey.View.Depth()) < freshWithin {
		return p.survey
	}
	size := route.SurveySize
	p.survey, p.surveyed = route.Survey{View: c.Scene.View, Size: size}, time.Now()
	l.exclusively(func() {
		st := &l.stage
		if st.epoch != c.epoch {
			return
		}
		composition := device.Composition{Size: size, Bare: math.NaN()}
		for _, layer := range visible(st.layers, c) {
			if layer.density >= min(math.Log2(float64(size.Y)/float64(c.Size.Y)), 0)-0.5 {
				source := layer.source(size)
				source.Blend = float64(c.Size.Y)*math.Exp2(layer.density) < float64(size.Y)
				composition.Layers = append(composition.Layers, source)
			}
		}
		var surveyor painter
		defer surveyor.free()
		counts := make([]float64, size.X*size.Y)
		field, _, err := surveyor.compose(st.device, composition, 0)
		if err == nil {
			err = field.Counts.Read(device.Bytes(counts))
		}
		if err != nil {
			l.complain(st.device, err)
			return
		}
		p.survey.Counts = counts
	})
	return p.survey
}
