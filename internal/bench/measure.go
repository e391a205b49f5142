package bench

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// A Timing is that of one coloured picture of one sample a pixel, from nothing cached.
type Timing struct {
	Program device.Program
	// Reference and Table are the plan's times; Table includes trying out number types. Pixels is the time of iterating
	// and colouring, by the device's clock. Total is by the wall clock, and includes uploads and launches.
	Reference, Table, Pixels, Total time.Duration
}

// Measure returns the median of several timings of a scene on a device. The colour range is fixed first, as in a
// saved scene, and a first run that loads the kernel is not counted.
func Measure(ctx context.Context, e *engine.Engine, d device.Device, s scene.Scene, size image.Point) (Timing, error) {
	s, _, err := e.Resolve(ctx, plan.Request{Scene: s, Size: size}, nil)
	if err != nil {
		return Timing{}, err
	}
	var picture *engine.Picture
	defer func() {
		if picture != nil {
			picture.Close()
		}
	}()
	const mostRuns, enough = 21, 400 * time.Millisecond
	var runs []Timing
	for spent := time.Duration(0); len(runs) < mostRuns && spent < enough; spent += runs[len(runs)-1].Total {
		start := time.Now()
		p, err := e.Plan(ctx, plan.Request{Scene: s, Size: size})
		if err != nil {
			return Timing{}, err
		}
		frame, err := p.Frame(ctx, s, size)
		if err != nil {
			return Timing{}, err
		}
		t := Timing{Program: *frame.Program, Reference: p.Reference, Table: time.Since(start) - p.Reference}
		spec := engine.Spec{Frame: frame, Size: size, Coloring: s.Coloring, Samples: 1, Output: device.SRGB}
		if picture == nil {
			warming := time.Now()
			if picture, err = engine.NewPicture(d, spec); err == nil {
				_, err = picture.Run(0)
			}
			if err != nil {
				return Timing{}, err
			}
			start = start.Add(time.Since(warming))
		}
		if t.Pixels, err = draw(ctx, picture, spec); err != nil {
			return Timing{}, err
		}
		t.Total = time.Since(start)
		runs = append(runs, t)
	}
	slices.SortFunc(runs, func(a, b Timing) int { return cmp.Compare(a.Total, b.Total) })
	return runs[len(runs)/2], nil
}

func draw(ctx context.Context, picture *engine.Picture, spec engine.Spec) (busy time.Duration, err error) {
	err = picture.Reset(spec)
	for progress := (device.Progress{}); err == nil && !progress.Done; {
		progress, err = picture.Run(50 * time.Millisecond)
		busy, err = busy+progress.Busy, cmp.Or(err, ctx.Err())
	}
	return busy, err
}
