package deep

import (
	"context"
	"time"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

// A reference hands out a high-precision orbit in chunks. Once the orbit has proved long, another goroutine computes
// ahead of the reader.
type reference struct {
	source     source
	withPowers bool
	length     int
	steps      int64
	// Spent is the time that the reader has waited.
	spent time.Duration

	held         chunk
	filled, free chan chunk
	stop         context.CancelFunc
}

// A source is an orbit.Orbit or an echo.
type source interface {
	Fill(z, powers []orbit.Value) int
}

// A chunk is a run of an orbit's values and, for formulas that fold after the power, of the powers that led to them.
type chunk struct{ values, powers []orbit.Value }

const (
	// Short chunks waste few steps past the end of a short reference.
	firstChunk = 32
	// chunkTime keeps cancelling prompt, and is long enough to pay for waking a goroutine.
	chunkTime   = 200 * time.Microsecond
	chunksAhead = 4
	mostChunk   = 8192
)

func newReference(spec orbit.Spec) *reference {
	r := referenceOf(orbit.New(spec))
	r.withPowers = spec.Folds&(scene.AbsReAfter|scene.AbsImAfter) != 0
	return r
}

func referenceOf(s source) *reference { return &reference{source: s, length: firstChunk} }

// next returns the following values, which last until the next call. It is not called after the orbit has escaped.
func (r *reference) next(ctx context.Context) (chunk, error) {
	start := time.Now()
	defer func() { r.spent += time.Since(start) }()
	if r.filled == nil && r.spent > chunkTime {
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
	r.filled, r.free = make(chan chunk, chunksAhead+1), make(chan chunk, chunksAhead+1)
	for range chunksAhead {
		r.free <- chunk{}
	}
	go func() {
		for ctx.Err() == nil {
			select {
			case c := <-r.free:
				c = r.fill(c)
				r.filled <- c
				if escaped(c.values[len(c.values)-1]) {
					return
				}
			case <-ctx.Done():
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
	c.values = c.values[:r.source.Fill(c.values[:r.length], c.powers)]
	r.steps += int64(len(c.values))
	if time.Since(start) < chunkTime && int64(r.length) < min(r.steps/8, mostChunk) {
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
