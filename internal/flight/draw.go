package flight

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/route"
	"cardioid/internal/scene"
)

// A painter is what the window's thread keeps between frames.
type painter struct {
	// frame holds the samples of a frame, and grid the few by which colours are fitted and the autopilot steers.
	frame, grid canvas
	tint        tint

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
	l.await(c, paceOf(d, l.options.Minor))
	status := Status{Blank: true, Device: d.Info(), Scene: c.Scene, Number: p.status.Number, Method: p.status.Method}
	var err error
	arrived := true
	l.exclusively(func() {
		l.changed.Store(false)
		st := &l.stage
		status.Kernel, p.busy = st.busy-p.busy, st.busy
		if !c.paused() && d == st.device && (st.epoch == c.epoch || st.still.serial == c.serial) {
			arrived, err = p.draw(st, c, pixels, &status)
		}
	})
	if err != nil {
		status.Blank, status.Sharp, status.Done = true, 0, false
		l.complain(d, err)
	} else if !arrived {
		l.announce()
	}
	p.status = status
	return l.Status()
}

// await waits until the worker has answered a course, or patience has run out.
func (l *Live) await(c *course, pace pace) {
	if since := l.framing.Load(); since != nil && time.Since(*since) > pace.patience {
		return
	}
	// A GPU may have a frame in less time than a thread takes to wake.
	const spin = time.Millisecond
	for pace.gpu && l.answered.Load() < c.serial && time.Since(c.changed) < spin {
		continue
	}
	timeout := time.After(time.Until(c.changed.Add(pace.patience)))
	for l.answered.Load() < c.serial {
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

// draw writes the pixels, unless there are none to show, and reports whether the colours have come to rest.
func (p *painter) draw(st *stage, c *course, pixels device.Buffer, status *Status) (arrived bool, err error) {
	layers := place(st.layers, c)
	target, err := p.rangeFor(st, c, layers)
	if err != nil {
		return false, err
	}
	if c.Scene.Coloring.Range != nil {
		// A range of the user's own shows at once.
		p.tint.epoch = 0
	}
	arrived = p.tint.follow(target, c.epoch, time.Now())
	if arrived && st.still.serial == c.serial {
		return true, drawStill(st.device, st.still, pixels, status)
	}
	status.Scene.Coloring.Range = p.tint.shown
	return arrived, p.drawLayers(st, c, visible(layers, c.view()), pixels, status)
}

func (s *Status) describe(p *device.Program) {
	s.Blank, s.Number, s.Method = false, p.Number.String(), p.Method()
}

func drawStill(d device.Device, s still, pixels device.Buffer, status *Status) error {
	status.describe(s.program)
	status.Scene, status.Sharp, status.Refined, status.Done = s.resolved, 1, s.progress.Share, s.progress.Done
	return d.Copy(pixels, s.pixels)
}

func (p *painter) drawLayers(st *stage, c *course, layers []placed, pixels device.Buffer, status *Status) error {
	if len(layers) == 0 {
		return nil
	}
	coloring := status.Scene.Coloring
	field, coverage := layers[0].field, device.Coverage{}
	if len(layers) > 1 || !layers[0].is(c) {
		// What no layer covers is most likely far from the set, where counts are low.
		composition := device.Composition{Size: c.Size, Bare: coloring.Range.Low + coloring.Range.Unit/4}
		for _, layer := range layers {
			source := layer.source(c.Size, 1)
			source.Blend = layer.density < -0.5
			composition.Layers = append(composition.Layers, source)
			if layer.fine >= 0 {
				composition.Sharp++
			}
		}
		var err error
		field, coverage, err = p.frame.compose(st.device, composition, c.channels())
		// The frame before is better than one that is mostly bare.
		if err != nil || 2*coverage.Bare > c.pixels() {
			return err
		}
	}
	status.describe(layers[0].frame.Program)
	if c.Scene.Iterations == scene.Auto {
		status.Scene.Iterations = st.outlook.limit
	}
	if st.subject.SameFractal(c.Scene) {
		status.Sharp = 1 - float64(coverage.Blurred)/float64(c.pixels())
	}
	return shade(st.device, field, c.Size, coloring, pixels)
}

// visible returns the layers that may show in an area, the best first.
func visible(layers []placed, view area) []placed {
	all := slices.DeleteFunc(slices.Clone(layers), func(p placed) bool { return !p.places(view).overlaps(p.bounds()) })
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

// sample returns the counts of a small picture that is some heights of the view high, with NaN where none is known.
func (p *painter) sample(d device.Device, layers []placed, size image.Point, heights float64, blend bool) ([]float64, error) {
	half := mgl64.Vec2{float64(size.X) / float64(size.Y), 1}.Mul(heights / 2)
	var sources []device.Layer
	for _, layer := range visible(layers, area{half.Mul(-1), half}) {
		source := layer.source(size, heights)
		source.Blend = blend && math.Abs(source.Matrix.Det()) < 1
		sources = append(sources, source)
	}
	return p.grid.counts(d, size, sources...)
}

func shade(d device.Device, field device.Field, size image.Point, coloring scene.Coloring, pixels device.Buffer) error {
	return d.Shade(device.Shading{
		Coloring: coloring, Field: field, Columns: size.X, Rows: size.Y, Unit: 1 / float64(size.Y), Pixels: pixels,
	})
}
