package lab

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// A Load is a size of picture with an iteration limit.
type Load struct {
	Size       image.Point
	Iterations int64
}

// Check returns the reason, if any, for which a load cannot be swept.
func (l Load) Check() error {
	const largest, most = 8192, 1_000_000
	if max(l.Size.X, l.Size.Y) > largest || l.Iterations < 1 || l.Iterations > most {
		return fmt.Errorf("a sweep takes up to %d pixels a side, and 1 to %d iterations", largest, most)
	}
	return nil
}

// Loads are the usual ones of a Sweep.
var Loads = []Load{{image.Pt(1920, 1080), 1000}, {image.Pt(3840, 2160), 2000}}

// A Sweep times launch shapes on the engine's card: many on the whole set at each load, and a few at a series of
// zooms at the first load.
type Sweep struct {
	Loads []Load
	// Blocks adds every block whose sides are powers of two, at the first load.
	Blocks bool
	// Progress, if not nil, is told the share of the trials that are done.
	Progress func(share float64)
}

// A SweepReport is the outcome of a Sweep.
type SweepReport struct {
	card         cuda.Properties
	host         device.Info
	loads, zooms []*trial
	blocks       *trial
}

// A trial is one picture, drawn in many ways.
type trial struct {
	scene   scene.Scene
	size    image.Point
	number  device.Number
	timings []timing
	// The times of one CPU thread, the CPU device and the tuned kernel.
	scalar, host, tuned time.Duration
}

// A timing is one shape's row. It has a refusal, or else figures.
type timing struct {
	Shape
	refusal              error
	took                 time.Duration
	occupancy, busyLanes float64
}

func blocksOf(sides ...int) (shapes []Shape) {
	for i := 0; i < len(sides); i += 2 {
		shapes = append(shapes, Shape{Block: image.Pt(sides[i], sides[i+1])})
	}
	return shapes
}

var (
	zoomShapes = blocksOf(8, 8, 16, 16, 32, 32)
	loadShapes = slices.Concat(
		blocksOf(1, 1, 4, 4, 8, 4, 8, 8, 8, 16, 16, 8, 16, 16, 17, 17, 32, 8, 32, 32, 256, 1, 1, 256, 64, 64),
		[]Shape{
			{Grid: image.Pt(16, 16), Block: image.Pt(1, 1)}, {Grid: image.Pt(1, 1), Block: image.Pt(16, 16)},
			{Grid: image.Pt(512, 512), Block: image.Pt(1, 1)}, {Grid: image.Pt(1, 1), Block: image.Pt(512, 512)},
			{Grid: image.Pt(32, 32), Block: image.Pt(16, 16)}, {Grid: image.Pt(512, 512), Block: image.Pt(16, 16)},
			{Grid: image.Pt(1, 65536), Block: image.Pt(16, 16)},
		})
)

// blockSides is the number of powers of two that a block's side can be.
const blockSides = 11

func newTrial(load Load, view scene.View, shapes []Shape) *trial {
	t := &trial{scene: scene.Default(), size: load.Size}
	t.scene.View, t.scene.Iterations = view, load.Iterations
	for _, shape := range shapes {
		t.timings = append(t.timings, timing{Shape: shape.on(load.Size)})
	}
	return t
}

// Run runs the sweep. The engine is on a card, and the loads have passed Check.
func (s Sweep) Run(ctx context.Context, e *engine.Engine) (*SweepReport, error) {
	card, whole := Card(e), scene.NewView(-0.75, 0, 2)
	r := &SweepReport{card: card.Properties, host: e.Host().Info()}
	for _, load := range s.Loads {
		r.loads = append(r.loads, newTrial(load, whole, loadShapes))
	}
	seahorses := scene.NewView(-0.743643887037151, 0.131825904205330, 1)
	for tens := 0; tens <= 10; tens += 2 {
		seahorses.Zoom = decimal.NewFromFloat(math.Pow10(tens))
		r.zooms = append(r.zooms, newTrial(s.Loads[0], seahorses, zoomShapes))
	}
	if s.Blocks {
		var shapes []Shape
		for y := range blockSides {
			for x := range blockSides - y {
				shapes = append(shapes, blocksOf(1<<x, 1<<y)...)
			}
		}
		r.blocks = newTrial(s.Loads[0], whole, shapes)
	}

	trials := r.trials()
	for i, t := range trials {
		if s.Progress != nil {
			s.Progress(float64(i) / float64(len(trials)))
		}
		err := t.timeShapes(ctx, card)
		if err == nil && t != r.blocks {
			err = t.timeRivals(ctx, e)
		}
		if err != nil {
			return nil, fmt.Errorf("timing %s at zoom %s: %w", pair(t.size), t.scene.Zoom, err)
		}
	}
	return r, nil
}

func (r *SweepReport) trials() []*trial {
	trials := slices.Concat(r.loads, r.zooms)
	if r.blocks != nil {
		trials = append(trials, r.blocks)
	}
	return trials
}

func (t *trial) timeShapes(ctx context.Context, card *cuda.Device) (err error) {
	f := newFractal(t.scene, t.size)
	t.number = f.number
	// Every shape gives these counts, from which follows how its warps idle.
	picture := newJob(f, Textbook, Palette)
	picture.counts = make([]int32, area(t.size))
	if _, err := picture.run(ctx, card); err != nil {
		return err
	}
	for i := range t.timings {
		row := &t.timings[i]
		if row.refusal = row.Check(card, t.size); row.refusal != nil {
			continue
		}
		if row.took, err = timeShape(ctx, card, f, row.Shape); err != nil {
			return err
		}
		picture.shape = row.Shape
		if row.occupancy, err = picture.occupancy(card); err != nil {
			return err
		}
		row.busyLanes = picture.busyLanes()
	}
	return nil
}

// scalarRows is the number of rows from which one thread's time is scaled up.
const scalarRows = 64

func (t *trial) timeRivals(ctx context.Context, e *engine.Engine) (err error) {
	if t.scalar, err = TimeScalar(ctx, t.scene, t.size, ceilDiv(t.size.Y, scalarRows)); err != nil {
		return err
	}
	s, p, err := e.Resolve(ctx, plan.Request{Scene: t.scene, Size: t.size}, nil)
	if err != nil {
		return err
	}
	batch := device.Batch{Source: device.Part(t.size, image.Rectangle{Max: t.size}), Tone: device.ToneOf(s.Coloring)}
	if batch.Frame, err = p.Frame(ctx, s, t.size); err != nil {
		return err
	}
	if t.host, err = timeBatch(ctx, e.Host(), batch); err != nil {
		return err
	}
	t.tuned, err = timeBatch(ctx, e.Device(), batch)
	return err
}

func timeBatch(ctx context.Context, d device.Device, batch device.Batch) (took time.Duration, err error) {
	if batch.Pixels, err = d.Allocate(4 * batch.Source.Columns * batch.Source.Rows); err != nil {
		return 0, err
	}
	defer batch.Pixels.Free()
	return median(ctx, func() (time.Duration, error) { return device.Iterate(ctx, d, batch, nil) })
}

// legal returns the rows that were timed.
func (t *trial) legal() []timing {
	return slices.DeleteFunc(slices.Clone(t.timings), func(row timing) bool { return row.refusal != nil })
}

func (t *trial) best() timing {
	return slices.MinFunc(t.legal(), func(a, b timing) int { return cmp.Compare(a.took, b.took) })
}
