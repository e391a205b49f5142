package picture

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A crew encodes pieces of a band on every core and hands them on in order. Each worker keeps its own state S, with
// its buffers, from band to band, so memory does not grow with the band.
type crew[S any] struct{ states []*S }

// run calls encode for the rows from..to of each piece, in parallel, and then emit, in order and one at a time.
func (c *crew[S]) run(rows, rowsEach int, encode func(s *S, from, to int) error, emit func(*S) error) error {
	pieces := (rows + rowsEach - 1) / rowsEach
	// The spare workers keep the cores busy while others wait for their turn to emit.
	workers := min(pieces, runtime.GOMAXPROCS(0)*3/2, maxWorkers)
	for len(c.states) < workers {
		c.states = append(c.states, new(S))
	}
	// Piece i may emit once turns[i] has told it that all went well so far.
	turns := make([]chan error, pieces+1)
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- nil
	var next atomic.Int64
	var failed atomic.Bool
	var group sync.WaitGroup
	for _, state := range c.states[:workers] {
		group.Go(func() {
			for i := int(next.Add(1) - 1); i < pieces; i = int(next.Add(1) - 1) {
				var own error
				if !failed.Load() {
					own = encode(state, i*rowsEach, min((i+1)*rowsEach, rows))
				}
				err := <-turns[i]
				if err == nil {
					err = own
				}
				if err == nil {
					err = emit(state)
				}
				failed.Store(err != nil)
				turns[i+1] <- err
			}
		})
	}
	group.Wait()
	return <-turns[pieces]
}

// maxWorkers bounds the memory on a machine with very many cores.
const maxWorkers = 48

// rowsPerPiece returns a height that makes a piece worth a worker's start, yet small enough for its cache.
func rowsPerPiece(width int) int {
	const pixels = 1 << 17
	return max(1, pixels/width)
}

// resized returns a slice of length n, in the memory of s if that has room.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
