package lab

import (
	"context"
	"image"
	"time"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// TimeTextbook returns the median time of the textbook kernel on a scene with a fixed limit: a thread for each pixel,
// in blocks of 16×16, in Float32 or Float64.
func TimeTextbook(ctx context.Context, card *cuda.Device, s scene.Scene, size image.Point, number device.Number) (time.Duration, error) {
	f := newFractal(s, size)
	f.number = number
	return timeShape(ctx, card, f, Textbook)
}

func timeShape(ctx context.Context, card *cuda.Device, f fractal, shape Shape) (time.Duration, error) {
	// The card idles at the end of each launch, so cut as seldom as a watchdog allows.
	j := newJob(f, shape, Palette)
	if j.longest = 4 * time.Second; card.Properties.Watchdog {
		j.longest = 500 * time.Millisecond
	}
	return median(ctx, func() (time.Duration, error) { return j.run(ctx, card) })
}

// TimeScalar returns the time of the same loop in scalar float64 Go on one core. It runs one row in every so many,
// evenly spread, and scales the time up to the whole picture.
func TimeScalar(ctx context.Context, s scene.Scene, size image.Point, every int) (time.Duration, error) {
	f, counts, rows := newFractal(s, size), make([]int32, size.X), ceilDiv(size.Y, every)
	took, err := timed(func() error {
		for i := range rows {
			f.countRow(ctx, (2*i+1)*size.Y/(2*rows), counts)
		}
		return ctx.Err()
	})
	return took * time.Duration(size.Y) / time.Duration(rows), err
}
