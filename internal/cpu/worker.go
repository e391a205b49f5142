package cpu

import (
	"time"

	"cardioid/internal/cpu/layout"
)

// A worker is one core's part of a task. It keeps up to a thousand orbits in queues, by the work that they wait for,
// and runs a kernel over the longest. Each kernel packs what it leaves, so vectors stay full however lives differ.
type worker[T layout.Real] struct {
	*layout.Job[T]
	task  *task[T]
	toner toner
	// The samples from next to end are claimed but not started.
	next, end int
}

func (t *task[T]) newWorker() *worker[T] {
	job, ok := t.number.jobs.Get().(*layout.Job[T])
	if !ok {
		job = new(layout.Job[T])
	}
	job.Rules = t.rules
	w := &worker[T]{Job: job, task: t}
	if t.Tone != nil {
		w.toner = t.host.toner(t.Tone)
	}
	return w
}

func (w *worker[T]) close() {
	w.Rules = layout.Rules[T]{}
	w.Stepping.Count, w.Sprinting.Count, w.Leaping.Count = 0, 0, 0
	w.task.number.jobs.Put(w.Job)
}

func (w *worker[T]) underWay() int { return w.Stepping.Count + w.Sprinting.Count + w.Leaping.Count }

func (w *worker[T]) unfinished() int { return w.end - w.next + w.underWay() }

func (w *worker[T]) run(start time.Time, budget time.Duration) {
	defer w.deliver()
	// So many orbits pass through kernels between two looks at the clock.
	const patience = layout.Capacity
	for work := 0; ; {
		done := w.advance()
		if done == 0 {
			return
		}
		if work += max(done, layout.Spare); work >= patience {
			if work = 0; time.Since(start) >= budget {
				return
			}
		}
	}
}

// advance runs one stage, and returns the number of samples that it took: 0 when none is left.
func (w *worker[T]) advance() int {
	// Samples start and finish a few hundred at a time, while they are in the nearest cache.
	const handful = 256
	stages, set := w.task.stages, w.task.host.set
	if w.Ended.Count >= handful {
		w.deliver()
	}
	stage, count := &stages.step, w.Stepping.Count
	if w.Sprinting.Count > count {
		stage, count = &stages.sprint, w.Sprinting.Count
	}
	if w.Leaping.Count > count {
		stage, count = &stages.leap, w.Leaping.Count
	}
	if room := min(w.task.share, layout.Capacity-w.Ended.Count) - w.underWay(); count < handful && room >= layout.Spare {
		if seen := w.collect(min(room, handful) / layout.Spare * layout.Spare); seen > 0 {
			stage, count = &stages.begin, seen
		}
	}
	if count > 0 {
		stage[set](w.Job)
	}
	return count
}

// deliver puts the results of the orbits that have ended into the batch's buffers.
func (w *worker[T]) deliver() {
	t, ended, results := w.task, &w.Ended, &w.Results
	t.stages.finish[t.host.set](w.Job)
	indexes := ended.Index[:ended.Count]
	ended.Count = 0
	scatter(values[float64](t.Field.Counts), indexes, results.Counts[:])
	if t.Tone != nil {
		w.toner.tone(results.Counts[:len(indexes)], results.Pixels[:])
		scatter(values[uint32](t.Pixels), indexes, results.Pixels[:])
	}
	field := t.Field.Only(t.Program.Channels)
	scatterPairs(values[[2]float32](field.Slopes), indexes, results.SlopeX[:], results.SlopeY[:])
	scatterPairs(values[[2]float32](field.Textures), indexes, ended.Stripe[:], ended.Trap[:])
	scatter(values[int32](field.Periods), indexes, ended.Period[:])
}

func scatter[V any](to []V, indexes []int32, from []V) {
	if to == nil {
		return
	}
	from = from[:len(indexes)]
	for i, index := range indexes {
		to[index] = from[i]
	}
}

func scatterPairs(to [][2]float32, indexes []int32, first, second []float32) {
	if to == nil {
		return
	}
	first, second = first[:len(indexes)], second[:len(indexes)]
	for i, index := range indexes {
		to[index][0], to[index][1] = first[i], second[i]
	}
}
