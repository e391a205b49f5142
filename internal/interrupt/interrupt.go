// Package interrupt lets Ctrl-C end a wait for a terminal or a pipe, which may otherwise last for ever.
package interrupt

import (
	"context"
	"io"
	"time"
)

// grace lets a call that is not stuck finish, so that a stream does not end in mid-line.
const grace = 100 * time.Millisecond

// Call returns the result of a call, or the error of ctx if that ends first. The call is then left running.
func Call[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return value, err
	case <-time.After(grace):
		return none, ctx.Err()
	}
}

// Writer returns a writer that makes each write to w by Call, and none after one was left running.
func Writer(ctx context.Context, w io.Writer) io.Writer { return &writer{ctx: ctx, to: w} }

type writer struct {
	ctx context.Context
	to  io.Writer
	err error
}

func (w *writer) Write(data []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = Call(w.ctx, func() (int, error) { return w.to.Write(data) })
	}
	return n, w.err
}
