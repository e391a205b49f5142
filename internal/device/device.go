// Package device is the contract between the engine and the processors that it runs on.
package device

import (
	"context"
	"errors"
	"time"
	"unsafe"
)

// A Device computes on buffers of its own. Its methods may be called from any goroutines at once, and each returns
// when its work is done.
type Device interface {
	Info() Info
	// Allocate returns a buffer with any contents, or an error that wraps ErrMemory.
	Allocate(bytes int) (Buffer, error)
	// Staging returns host memory that Read and Write reach at full speed, and the function that frees it.
	Staging(bytes int) (memory []byte, free func(), err error)

	// Start prepares to iterate a batch. It may take a moment the first time that it meets a Program.
	Start(Batch) (Task, error)
	Shader
	Composer
	Projector

	Close() error
}

// ErrMemory says that a device is short of memory, but otherwise sound.
var ErrMemory = errors.New("out of memory")

// Info describes a device.
type Info struct {
	// ID is the name that --device takes: cpu or cuda:N.
	ID   string
	Name string
	GPU  bool
	// SlowFloat64 is set where pairs of float32 are faster than float64.
	SlowFloat64 bool
}

// A Buffer is a range of a device's memory.
type Buffer interface {
	Len() int
	// Slice returns the bytes from..to of the same memory. Freeing a slice does nothing.
	Slice(from, to int) Buffer
	// Read fills dst from the buffer's start, and Write copies src there.
	Read(dst []byte) error
	Write(src []byte) error
	// Fill sets every 32-bit word.
	Fill(word uint32) error
	Free()
}

// A Task is a batch under way. It belongs to one goroutine at a time.
type Task interface {
	// Run iterates for about the given time at most, whatever the iteration limit. Samples that it finishes are in
	// the batch's buffers when it returns; the others are left as they were.
	Run(budget time.Duration) (Progress, error)
	Close()
}

// Progress tells how far a Task has come.
type Progress struct {
	Done bool
	// Share estimates the part of the batch that is finished, from 0 to 1.
	Share float64
	// Busy is the time that this Run kept the device computing, by the device's own clock.
	Busy time.Duration
}

// slice is short enough for a display's watchdog, and for a prompt answer to Ctrl-C.
const slice = 20 * time.Millisecond

// Iterate runs a batch to its end and returns the device's time on it. It tells report, if not nil, the share done.
func Iterate(ctx context.Context, d Device, b Batch, report func(share float64)) (time.Duration, error) {
	task, err := d.Start(b)
	if err != nil {
		return 0, err
	}
	defer task.Close()
	var busy time.Duration
	for ctx.Err() == nil {
		progress, err := task.Run(slice)
		busy += progress.Busy
		if err != nil || progress.Done {
			return busy, err
		}
		if report != nil {
			report(progress.Share)
		}
	}
	return busy, ctx.Err()
}

// Counts iterates a frame without channels at some positions.
func Counts(ctx context.Context, d Device, frame Frame, positions [][2]float32) ([]float64, error) {
	counts := make([]float64, len(positions))
	list, bytes := Bytes(positions), len(Bytes(counts))
	memory, err := d.Allocate(bytes + len(list))
	if err != nil {
		return nil, err
	}
	defer memory.Free()
	batch := Batch{Frame: frame, Source: Points(memory.Slice(bytes, memory.Len())), Field: Field{Counts: memory.Slice(0, bytes)}}
	if err := batch.Source.Points.Write(list); err != nil {
		return nil, err
	}
	if _, err := Iterate(ctx, d, batch, nil); err != nil {
		return nil, err
	}
	return counts, memory.Read(Bytes(counts))
}

// Bytes returns the memory of values, which must hold no pointers.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// Values is the inverse of Bytes.
func Values[T any](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(*new(T))))
}
