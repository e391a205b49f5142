package film

import (
	"context"
	"maps"
	"sync"
)

// An ahead is a sequence of values that are asked for in roughly rising order. It works out the next few in the
// background, and forgets those long past. Any goroutines may use it at once.
type ahead[V any] struct {
	ctx     context.Context
	compute func(context.Context, int) (V, error)
	// depth is how many values are worked out ahead, and last the highest index of all.
	depth, last int

	cancel  context.CancelFunc
	workers sync.WaitGroup
	mutex   sync.Mutex
	values  map[int]func() (V, error)
}

func newAhead[V any](ctx context.Context, depth, last int, compute func(context.Context, int) (V, error)) *ahead[V] {
	a := &ahead[V]{compute: compute, depth: depth, last: last, values: map[int]func() (V, error){}}
	a.ctx, a.cancel = context.WithCancel(ctx)
	return a
}

func (a *ahead[V]) get(index int) (V, error) {
	const remembered = 512
	a.mutex.Lock()
	if len(a.values) > 2*remembered {
		maps.DeleteFunc(a.values, func(i int, _ func() (V, error)) bool { return max(i-index, index-i) > remembered/2 })
	}
	for i := index; i <= max(min(index+a.depth, a.last), index); i++ {
		if a.values[i] == nil {
			value := sync.OnceValues(func() (V, error) { return a.compute(a.ctx, i) })
			a.values[i] = value
			a.workers.Go(func() { _, _ = value() })
		}
	}
	value := a.values[index]
	a.mutex.Unlock()
	return value()
}

// close stops the work in the background. No call of get may be under way.
func (a *ahead[V]) close() {
	a.cancel()
	a.workers.Wait()
}
