package explorer

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long work may take before its progress is shown.
const patience = 400 * time.Millisecond

// A purpose says what becomes of a job when the user moves on.
type purpose uint8

const (
	// searching leads to a new place, so it is cancelled when the user goes elsewhere.
	searching purpose = iota
	// saving holds up quitting.
	saving
	// keeping is a moment's work on the store of places, which always runs to its end.
	keeping
	// asking waits for the user, so it shows no progress, and nothing waits for it.
	asking
)

// A job is work that is done away from the window's thread.
type job struct {
	purpose purpose
	title   string
	began   time.Time
	ctx     context.Context
	cancel  context.CancelFunc
	// share holds a float64, the part that is done.
	share atomic.Value
	// finish is set when the work has ended. It is run on the window's thread.
	finish atomic.Pointer[func()]
}

type jobs struct {
	list    []*job
	running sync.WaitGroup
	// stills and films each let one export run at a time, which bounds their memory.
	stills, films chan struct{}
}

func (j *jobs) init() { j.stills, j.films = make(chan struct{}, 1), make(chan struct{}, 1) }

// A work returns what to do with its result, on the window's thread, or else an error to show.
type work func(ctx context.Context, progress func(share float64)) (then func(), err error)

func (e *Explorer) start(why purpose, title string, do work) {
	j := &job{purpose: why, title: title, began: e.now}
	j.ctx, j.cancel = context.WithCancel(context.Background())
	j.share.Store(0.0)
	e.jobs.list = append(e.jobs.list, j)
	run := func() {
		then, err := do(j.ctx, func(share float64) { j.share.Store(share) })
		if err != nil {
			// Someone who is quitting stays, to learn that a file was not saved.
			then = func() {
				e.complain(err)
				e.quitting = staying
			}
		}
		j.finish.Store(&then)
		e.options.Screen.Wake()
	}
	if why == asking {
		go run()
	} else {
		e.jobs.running.Go(run)
	}
}

// collect acts on the results of the jobs that have ended, which may start and cancel others.
func (j *jobs) collect() {
	for _, one := range slices.Clone(j.list) {
		if finish := one.finish.Load(); finish != nil && one.ctx.Err() == nil {
			j.drop(one)
			(*finish)()
		}
	}
}

// drop cancels a job and forgets it.
func (j *jobs) drop(one *job) {
	one.cancel()
	j.list = slices.DeleteFunc(j.list, func(other *job) bool { return other == one })
}

func (j *jobs) cancel(why purpose) {
	for _, one := range j.of(why) {
		j.drop(one)
	}
}

func (j *jobs) of(why purpose) (some []*job) {
	for _, one := range j.list {
		if one.purpose == why {
			some = append(some, one)
		}
	}
	return some
}

func (j *jobs) any(why purpose) bool { return len(j.of(why)) > 0 }

func (j *jobs) close() {
	for _, one := range j.list {
		one.cancel()
	}
	j.running.Wait()
}
