// Package lab holds the experiments that show what a CUDA launch does: the textbook fractal kernel with any launch
// shape, a sweep over shapes, per-pixel patterns, and colour to grey. Wherever a function takes a card, nil means
// the CPU.
package lab

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"cardioid/cuda"
	"cardioid/internal/engine"
)

// Card returns the card that e computes on, or nil.
func Card(e *engine.Engine) *cuda.Device {
	card, _ := e.Device().(*cuda.Device)
	return card
}

// onEngine runs work on the engine's device, and again on the CPU if a card fails and the engine carries on.
func onEngine(e *engine.Engine, work func(card *cuda.Device) error) error {
	for {
		d := e.Device()
		card, _ := d.(*cuda.Device)
		err := work(card)
		if err == nil {
			return nil
		}
		if err := e.Recover(d, err); err != nil {
			return err
		}
	}
}

// median returns the median time of up to nine runs, after one to warm up. Slow work gets fewer runs.
func median(ctx context.Context, run func() (time.Duration, error)) (time.Duration, error) {
	const runs, patience = 9, 200 * time.Millisecond
	var times []time.Duration
	for total := time.Duration(0); len(times) <= runs && total < patience; {
		took, err := run()
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return 0, err
		}
		times, total = append(times, took), total+took
	}
	times = times[min(1, len(times)-1):]
	slices.Sort(times)
	return times[len(times)/2], nil
}

// timed returns how long work took by the host's clock.
func timed(work func() error) (time.Duration, error) {
	began := time.Now()
	err := work()
	return time.Since(began), err
}

// eachRow calls do for the rows from top to bottom, on every core.
func eachRow(top, bottom int, do func(y int)) {
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() {
			for y := top + worker; y < bottom; y += workers {
				do(y)
			}
		})
	}
	group.Wait()
}

// bandRows returns how many rows of a picture are made at once: whole blocks, if that keeps memory in bounds.
func bandRows(width, blockHeight int) int {
	const bandPixels = 1 << 24
	rows := bandPixels / width
	if rows > blockHeight {
		rows -= rows % blockHeight
	}
	return rows
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
