package deep

import (
	"context"
	"time"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

// A reference hands out a high-precision orbit in chunks. Once both it and its reader have proved slow, another
// goroutine computes ahead.
type reference struct {
	orbit      *orbit.Orbit
	withPowers bool
	length     int
	// steps have been computed, in the time worked.
	steps  int64
	worked time.Duration
	// spent is the time that the reader has waited since the reference was begun.
	spent time.Duration
	begun time.Time

	held         chunk
	filled, free chan chunk
	stop         context.CancelFunc
}

// A chunk is a run of an orbit's values and, for formulas that fold after the power, of the powers that led to them.
type chunk struct{ values, powers []orbit.Value }

const (
	// Short chunks waste few steps past the end of a short reference.
	firstChunk = 32
	// chunkTime is long enough to pay for waking a goroutine. A long reference takes longer chunks, to wake its reader
	// less often, up to longestChunk, which keeps cancelling prompt.
	chunkTime, longestChunk = 200 * time.Microsecond, 4 * time.Millisecond
	chunksAhead             = 3
	mostChunk               = 8192
)

func newReference(spec orbit.Spec) *reference {
	return &reference{
		orbit: orbit.New(spec), withPowers: spec.Folds&(scene.AbsReAfter|scene.AbsImAfter) != 0, length: firstChunk, begun: time.Now(),
	}
}

// next returns the following values, which last until the next call. It is not called after the orbit has escaped.
func (r *reference) next(ctx context.Context) (chunk, error) {
	start := time.Now()
	defer func() { r.spent += time.Since(start) }()
	if r.filled == nil && min(r.spent, start.Sub(r.begun)-r.spent) > chunkTime {
		r.runAhead(ctx)
	}
	if r.filled == nil {
		r.held = r.fill(r.held)
		return r.held, ctx.Err()
	}
	r.free <- r.held
	select {
	case r.held = <-r.filled:
	case <-ctx.Done():
	}
	return r.held, ctx.Err()
}

func (r *reference) runAhead(ctx context.Context) {
	ctx, r.stop = context.WithCancel(ctx)
	// Each handing over costs some microseconds.
	r.length = min(max(r.length, int(r.steps*int64(chunkTime/4)/int64(r.worked+1))), mostChunk/4)
	r.filled, r.free = make(chan chunk, chunksAhead+1), make(chan chunk, chunksAhead+1)
	go func() {
		for made := 0; ctx.Err() == nil; {
			// New memory is slow to touch, so it is taken only while the reader lags.
			var c chunk
			if len(r.free) == 0 && made < chunksAhead {
				made++
			} else {
				select {
				case c = <-r.free:
				case <-ctx.Done():
					return
				}
			}
			c = r.fill(c)
			r.filled <- c
			if escaped(c.values[len(c.values)-1]) {
				return
			}
		}
	}()
}

// fill computes the next chunk in the memory of an old one.
func (r *reference) fill(c chunk) chunk {
	if cap(c.values) < r.length {
		c.values = make([]orbit.Value, r.length)
		if r.withPowers {
			c.powers = make([]orbit.Value, r.length)
		}
	}
	start := time.Now()
	c.values = c.values[:r.orbit.Fill(c.values[:r.length], c.powers)]
	took := time.Since(start)
	r.steps, r.worked = r.steps+int64(len(c.values)), r.worked+took
	const share = 32
	if took < min(max(chunkTime, r.worked/32), longestChunk) && int64(r.length) < min(r.steps/share, mostChunk) {
		r.length *= 2
	}
	return c
}

func (r *reference) close() {
	if r.stop != nil {
		r.stop()
	}
}

func escaped(v orbit.Value) bool { return norm(v.Complex()) > orbit.Escape*orbit.Escape }
