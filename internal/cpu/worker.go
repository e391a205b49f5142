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
	job := t.number.jobs.take()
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
	w.task.number.jobs.put(w.Job)
}

func (w *worker[T]) underWay() int { return w.Stepping.Count + w.Sprinting.Count + w.Leaping.Count }

func (w *worker[T]) unfinished() int { return w.end - w.next + w.underWay() }

func (w *worker[T]) run(start time.Time, budget time.Duration) {
	defer w.deliver()
	// A short queue must not wait for ever behind slow orbits.
	for _, q := range w.queues() {
		if q.count > 0 {
			q.stage[w.task.host.set](w.Job)
		}
	}
	// So much work passes between two looks at the clock.
	const patience = 2048
	for work := 0; ; {
		done := w.advance()
		if done == 0 {
			return
		}
		if work += done; work >= patience {
			if work = 0; time.Since(start) >= budget {
				return
			}
		}
	}
}

// A queue is the orbits that wait for a stage. Its weight is about the work that the stage spends on each.
type queue[T layout.Real] struct {
	stage         *stage[T]
	count, weight int
}

func (w *worker[T]) queues() [3]queue[T] {
	s := &w.task.stages
	return [...]queue[T]{{&s.step, w.Stepping.Count, 1}, {&s.sprint, w.Sprinting.Count, 1}, {&s.leap, w.Leaping.Count, 16}}
}

// advance runs one stage, and returns the work that it did: 0 when none is left.
func (w *worker[T]) advance() int {
	// Samples start and finish a few hundred at a time, while they are in the nearest cache.
	const handful = 256
	if w.Ended.Count >= handful {
		w.deliver()
	}
	var next queue[T]
	for _, q := range w.queues() {
		if q.count > next.count {
			next = q
		}
	}
	if room := min(w.task.share, layout.Capacity-w.Ended.Count) - w.underWay(); next.count < handful && room >= layout.Spare {
		if seen := w.collect(min(room, handful) / layout.Spare * layout.Spare); seen > 0 {
			next = queue[T]{&w.task.stages.begin, seen, 1}
		}
	}
	if next.count > 0 {
		next.stage[w.task.host.set](w.Job)
	}
	return max(next.count, layout.Spare) * next.weight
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
