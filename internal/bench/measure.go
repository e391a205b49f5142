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
	// Limit is the iteration limit, and Steps the mean count of a pixel: 0 for one that is found to be inside, and the
	// limit for one that reaches it.
	Limit int64
	Steps float64
	// Survey is the time of finding the limit and the colour range, beyond that of the plan. It is no part of Total.
	Survey time.Duration
	// Reference and Table are the plan's times; Table includes trying out number types. Pixels is the time of iterating
	// and colouring, by the device's clock. Total is by the wall clock, and includes uploads and launches.
	Reference, Table, Pixels, Total time.Duration
}

// Measure returns the median of several timings of a scene on a device. The colour range is fixed first, as in a
// saved scene, and a first run that loads the kernel is not counted.
func Measure(ctx context.Context, e *engine.Engine, d device.Device, s scene.Scene, size image.Point) (Timing, error) {
	request, began := plan.Request{Scene: s, Size: size, Channels: device.ChannelsOf(s.Coloring)}, time.Now()
	s, surveyed, err := e.Resolve(ctx, request, nil)
	if err != nil {
		return Timing{}, err
	}
	survey := time.Since(began) - surveyed.Reference - surveyed.Table
	request.Scene = s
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
		p, err := e.Plan(ctx, request)
		if err != nil {
			return Timing{}, err
		}
		frame, err := p.Frame(ctx, s, size)
		if err != nil {
			return Timing{}, err
		}
		t := Timing{Program: *frame.Program, Limit: s.Iterations, Survey: survey, Reference: p.Reference, Table: time.Since(start) - p.Reference}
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
	t := runs[len(runs)/2]
	t.Steps, err = meanSteps(picture.Field().Counts, size, t.Limit)
	return t, err
}

// meanSteps estimates Timing.Steps from some rows of a picture's counts.
func meanSteps(counts device.Buffer, size image.Point, limit int64) (float64, error) {
	rows, row, sum := min(size.Y, 64), make([]float64, size.X), 0.0
	bytes := device.Bytes(row)
	for i := range rows {
		from := (2*i + 1) * size.Y / (2 * rows) * len(bytes)
		if err := counts.Slice(from, from+len(bytes)).Read(bytes); err != nil {
			return 0, err
		}
		for _, count := range row {
			if count <= device.Undecided {
				sum += min(max(count, 0), float64(limit))
			}
		}
	}
	return sum / float64(rows*size.X), nil
}

func draw(ctx context.Context, picture *engine.Picture, spec engine.Spec) (busy time.Duration, err error) {
	err = picture.Reset(spec)
	for progress := (device.Progress{}); err == nil && !progress.Done; {
		progress, err = picture.Run(50 * time.Millisecond)
		busy, err = busy+progress.Busy, cmp.Or(err, ctx.Err())
	}
	return busy, err
}
