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
	job.Rules, job.Near, job.Onward = t.rules, &job.Leaping, &job.Stepping
	if t.Program.Skips != nil {
		job.Near = &job.Passing
	}
	w := &worker[T]{Job: job, task: t}
	if job.Sprints {
		job.Onward = &job.Sprinting
	}
	if job.MarksLeft > 0 {
		job.Review = t.number.reviews.take()
	}
	if t.Tone != nil {
		w.toner = t.host.toner(t.Tone)
	}
	return w
}

func (w *worker[T]) close() {
	w.Rules = layout.Rules[T]{}
	w.Stepping.Count, w.Sprinting.Count, w.Passing.Count, w.Leaping.Count = 0, 0, 0, 0
	if r := w.Review; r != nil {
		w.Review, r.Stepping.Count, r.Leaping.Count = nil, 0, 0
		w.task.number.reviews.put(r)
	}
	w.task.number.jobs.put(w.Job)
}

func (w *worker[T]) underWay() (count int) {
	for _, q := range w.queues() {
		count += q.count
	}
	return count
}

// ended counts the orbits that wait to be delivered.
func (w *worker[T]) ended() int {
	if w.Review == nil {
		return w.Ended.Count
	}
	return w.Ended.Count + w.Review.Ended.Count
}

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

func (w *worker[T]) queues() [6]queue[T] {
	s := &w.task.stages
	all := [6]queue[T]{{&s.step, w.Stepping.Count, 4}, {&s.sprint, w.Sprinting.Count, 4}, {&s.leap, w.Leaping.Count, 16}, {&s.pass, w.Passing.Count, 4}}
	if r := w.Review; r != nil {
		all[4], all[5] = queue[T]{&s.stepAgain, r.Stepping.Count, 4}, queue[T]{&s.leapAgain, r.Leaping.Count, 16}
	}
	return all
}

// advance runs one stage, and returns the work that it did: 0 when none is left.
func (w *worker[T]) advance() int {
	// Samples start and finish a few hundred at a time, while they are in the nearest cache.
	const handful = 256
	if w.ended() >= handful || w.underWay() == 0 {
		w.deliver()
	}
	var next queue[T]
	for _, q := range w.queues() {
		if q.count > next.count {
			next = q
		}
	}
	if room := min(w.task.share, layout.Capacity-w.ended()) - w.underWay(); next.count < handful && room >= layout.Spare {
		if seen := w.collect(min(room, handful) / layout.Spare * layout.Spare); seen > 0 {
			next = queue[T]{&w.task.stages.begin, seen, 1}
		}
	}
	if next.count > 0 {
		next.stage[w.task.host.set](w.Job)
	}
	return max(next.count, layout.Spare) * next.weight
}

// deliver puts the results of the orbits that have ended into the batch's buffers. A count waits for its review, since
// a sample that has one is taken for finished.
func (w *worker[T]) deliver() {
	t, results, field := w.task, &w.Results, w.task.Field.Only(w.task.Program.Channels)
	t.stages.finish[t.host.set](w.Job)
	indexes, counts := w.Ended.Index[:w.Ended.Count], results.Counts[:]
	scatterPairs(values[[2]float32](field.Slopes), indexes, results.SlopeX[:], results.SlopeY[:])
	if w.Review != nil {
		t.stages.recall[t.host.set](w.Job)
		reviewed := &w.Review.Ended
		indexes, counts, reviewed.Count = reviewed.Index[:reviewed.Count], reviewed.Counts[:], 0
		scatterPairs(values[[2]float32](field.Textures), indexes, reviewed.Stripe[:], reviewed.Trap[:])
		scatter(values[int32](field.Periods), indexes, reviewed.Period[:])
	}
	w.Ended.Count = 0
	scatter(values[float64](field.Counts), indexes, counts)
	if t.Tone != nil {
		w.toner.tone(counts[:len(indexes)], results.Pixels[:])
		scatter(values[uint32](t.Pixels), indexes, results.Pixels[:])
	}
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
