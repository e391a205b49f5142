package cpu

import (
	"slices"
	"time"

	"cardioid/internal/device"
)

// A halfTask iterates the upper half of a symmetric batch, and then copies it to the lower.
type halfTask struct {
	device.Task
	host     *Device
	whole    device.Batch
	symmetry device.Symmetry
}

func (t *halfTask) Run(budget time.Duration) (device.Progress, error) {
	progress, err := t.Task.Run(budget)
	if err != nil || !progress.Done {
		return progress, err
	}
	const rowsAtOnce = 16
	start, source := time.Now(), t.whole.Source
	t.host.parallel(source.Rows/2, rowsAtOnce, func(from, to int) {
		for row := from; row < to; row++ {
			repeatRow(values[float64](t.whole.Field.Counts), source, row, t.symmetry)
			if t.whole.Tone != nil {
				repeatRow(values[uint32](t.whole.Pixels), source, row, t.symmetry)
			}
		}
	})
	progress.Busy += time.Since(start)
	return progress, nil
}

func repeatRow[V any](samples []V, source device.Source, row int, symmetry device.Symmetry) {
	if samples == nil {
		return
	}
	twin := samples[(source.Rows-1-row)*source.Stride:][:source.Columns]
	if copy(twin, samples[row*source.Stride:]); symmetry == device.Turned {
		slices.Reverse(twin)
	}
}
