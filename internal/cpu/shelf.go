package cpu

import (
	"runtime"
	"sync"
)

// A shelf keeps large things for reuse. A sync.Pool would keep one for each core and drop them at collections, and
// making a new one takes longer than a small batch does.
type shelf[T any] struct {
	mutex sync.Mutex
	spare []*T
}

// take returns the thing that was used last, or a new one.
func (s *shelf[T]) take() *T {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	last := len(s.spare) - 1
	if last < 0 {
		return new(T)
	}
	thing := s.spare[last]
	s.spare[last], s.spare = nil, s.spare[:last]
	return thing
}

func (s *shelf[T]) put(thing *T) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	const tasksAtOnce = 4
	if len(s.spare) < tasksAtOnce*runtime.NumCPU() {
		s.spare = append(s.spare, thing)
	}
}
