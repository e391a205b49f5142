package cpu

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/device"
)

// A task shares a batch among workers, which claim its samples in the order of their rows.
type task[T layout.Real] struct {
	device.Batch
	host   *Device
	number *numberType[T]
	stages stages[T]
	rules  layout.Rules[T]
	// directions holds the cosine and sine for each column of a Polar source.
	directions [][2]float32

	workers []*worker[T]
	// total is the number of samples, and share the most that a worker has under way.
	total, share int
	_            [64]byte
	claimed      atomic.Int64
	_            [64]byte
}

// Start prepares to iterate a batch.
func (d *Device) Start(b device.Batch) (device.Task, error) {
	if b.Source.Rows*b.Source.Stride > math.MaxInt32 {
		return nil, fmt.Errorf("a batch of %d×%d samples is too large: %w", b.Source.Stride, b.Source.Rows, device.ErrMemory)
	}
	if symmetry := b.Symmetry(); symmetry != device.Asymmetric {
		return &halfTask{d.start(b.Halved(symmetry)), d, b, symmetry}, nil
	}
	return d.start(b), nil
}

func (d *Device) start(b device.Batch) device.Task {
	if b.Program.Number == device.Float32 {
		return newTask(d, b, float32s)
	}
	return newTask(d, b, float64s)
}

func newTask[T layout.Real](d *Device, b device.Batch, number *numberType[T]) *task[T] {
	t := &task[T]{
		Batch: b, host: d, number: number, stages: number.stagesOf(b.Program), rules: rulesOf[T](b.Frame),
		directions: directionsOf(b.Source), total: b.Source.Columns * b.Source.Rows,
	}
	if table := b.Program.Jumps; table != nil {
		t.rules.Jumps = jumpsOf[T](d, table, b.Program.Power)
	} else if table := b.Program.Skips; table != nil {
		t.rules.Skips = skipsOf[T](table)
	}
	// A small batch may still be slow, so no worker takes it all; but each gets enough to fill its vectors.
	t.workers = make([]*worker[T], min(max(t.total/layout.Spare, 1), d.cores))
	t.share = min(max(t.total/(2*len(t.workers))/layout.Spare, 1)*layout.Spare, layout.Capacity)
	if len(t.workers) == 1 {
		t.share = layout.Capacity
	}
	return t
}

// claim returns the next samples for a worker: fewer towards the end, so that all finish together.
func (t *task[T]) claim() (from, to int) {
	const most = 4096
	left := t.total - int(t.claimed.Load())
	if left <= 0 {
		return t.total, t.total
	}
	count := min(max(left/(16*len(t.workers))/layout.Spare, 1)*layout.Spare, most)
	to = int(t.claimed.Add(int64(count)))
	return min(to-count, t.total), min(to, t.total)
}

func (t *task[T]) Run(budget time.Duration) (device.Progress, error) {
	start := time.Now()
	together(len(t.workers), func(i int) {
		if t.workers[i] == nil {
			t.workers[i] = t.newWorker()
		}
		t.workers[i].run(start, budget)
	})
	finished := min(int(t.claimed.Load()), t.total)
	for _, w := range t.workers {
		finished -= w.unfinished()
	}
	return device.Progress{Done: finished == t.total, Share: float64(finished+1) / float64(t.total+1), Busy: time.Since(start)}, nil
}

func (t *task[T]) Close() {
	for _, w := range t.workers {
		if w != nil {
			w.close()
		}
	}
	t.workers = nil
}
