package driver

import (
	"errors"
	"time"
	"unsafe"
)

// A Stream is a queue of work that runs in order, beside that of other streams.
type Stream struct {
	context Context
	handle  uintptr
}

// NewStream creates a stream that does not synchronise with the default one.
func (c Context) NewStream() (Stream, error) {
	const nonBlocking = 1
	var handle uintptr
	err := c.call("cuStreamCreate", uintptr(unsafe.Pointer(&handle)), nonBlocking)
	return Stream{c, handle}, err
}

// Destroy undoes NewStream.
func (s Stream) Destroy() error { return s.context.call("cuStreamDestroy_v2", s.handle) }

// Idle reports, without waiting, whether all queued work is done.
func (s Stream) Idle() (bool, error) {
	err := s.context.call("cuStreamQuery", s.handle)
	if errors.Is(err, notReady) {
		return false, nil
	}
	return err == nil, err
}

// An Event is a mark in a stream.
type Event struct {
	context Context
	handle  uintptr
}

// An EventKind says what an Event is for.
type EventKind uint32

// The kinds of Event.
const (
	// Timing events note the card's clock.
	Timing EventKind = 0
	// Waking events let Wait sleep instead of spinning, and note no time.
	Waking EventKind = 1 | 2
)

// NewEvent creates an event.
func (c Context) NewEvent(kind EventKind) (Event, error) {
	var handle uintptr
	err := c.call("cuEventCreate", uintptr(unsafe.Pointer(&handle)), uintptr(kind))
	return Event{c, handle}, err
}

// Destroy undoes NewEvent.
func (e Event) Destroy() error { return e.context.call("cuEventDestroy_v2", e.handle) }

// Record queues an event.
func (s Stream) Record(e Event) error { return s.context.call("cuEventRecord", e.handle, s.handle) }

// Wait returns when the stream has reached e.
func (e Event) Wait() error { return e.context.call("cuEventSynchronize", e.handle) }

// Since returns the time from start to e. Both are Timing events that their streams have reached.
func (e Event) Since(start Event) (time.Duration, error) {
	var milliseconds float32
	err := e.context.call("cuEventElapsedTime", uintptr(unsafe.Pointer(&milliseconds)), start.handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
