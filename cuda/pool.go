package cuda

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"sync"

	"cardioid/cuda/driver"
)

// The most freed memory that is kept for reuse, on the card and pinned in the host.
const (
	maxSpareMemory = 1 << 30
	maxSparePinned = 128 << 20
	maxSpareBlocks = 256
)

// A pool keeps freed blocks for reuse, since the driver takes long to allocate, and stalls the card to free.
type pool[T any] struct {
	limit    int
	allocate func(bytes int) (T, error)
	free     func(T) error

	mutex      sync.Mutex
	lent       map[*block[T]]struct{}
	spare      []*block[T] // oldest first
	spareBytes int
}

type block[T any] struct {
	memory T
	size   int
}

func newPool[T any](limit int, allocate func(int) (T, error), free func(T) error) *pool[T] {
	return &pool[T]{limit: limit, allocate: allocate, free: free, lent: map[*block[T]]struct{}{}}
}

// sizeClass rounds up by an eighth at most, so that requests of nearly the same size share blocks.
func sizeClass(bytes int) int {
	step := 1 << max(bits.Len(uint(bytes))-4, 9)
	return max((bytes+step-1)/step, 1) * step
}

func (p *pool[T]) get(bytes int) (*block[T], error) {
	size := sizeClass(bytes)
	b := p.reuse(size)
	if b == nil {
		memory, err := p.allocate(size)
		if errors.Is(err, driver.OutOfMemory) {
			if err = p.trim(0); err == nil {
				memory, err = p.allocate(size)
			}
		}
		if err != nil {
			return nil, err
		}
		b = &block[T]{memory, size}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lent[b] = struct{}{}
	return b, nil
}

func (p *pool[T]) reuse(size int) *block[T] {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i, b := range slices.Backward(p.spare) {
		if b.size == size {
			p.spare = slices.Delete(p.spare, i, i+1)
			p.spareBytes -= size
			return b
		}
	}
	return nil
}

func (p *pool[T]) put(b *block[T]) error {
	p.mutex.Lock()
	delete(p.lent, b)
	if b.size > p.limit {
		p.mutex.Unlock()
		return p.free(b.memory)
	}
	p.spare = append(p.spare, b)
	p.spareBytes += b.size
	p.mutex.Unlock()
	return p.trim(p.limit)
}

// trim frees the oldest spare blocks until the rest fit into a limit.
func (p *pool[T]) trim(limit int) (err error) {
	var surplus []*block[T]
	p.mutex.Lock()
	for p.spareBytes > limit || len(p.spare) > maxSpareBlocks {
		surplus = append(surplus, p.spare[0])
		p.spareBytes -= p.spare[0].size
		p.spare = p.spare[1:]
	}
	p.mutex.Unlock()
	for _, b := range surplus {
		err = cmp.Or(err, p.free(b.memory))
	}
	return err
}

func (p *pool[T]) lentBytes() (bytes int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for b := range p.lent {
		bytes += b.size
	}
	return bytes
}

// close frees every block, lent or not.
func (p *pool[T]) close() error {
	err := p.trim(0)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for b := range p.lent {
		err = cmp.Or(err, p.free(b.memory))
	}
	clear(p.lent)
	return err
}
