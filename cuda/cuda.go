// Package cuda is the device for NVIDIA cards. Its kernels are compiled ahead of time to PTX and embedded, so it needs
// nothing but the driver, which it loads at run time.
package cuda

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"cardioid/cuda/driver"
	"cardioid/internal/device"
)

// A Device is an open card. After an error that ruins its context, every operation returns that error.
type Device struct {
	Properties Properties

	context   driver.Context
	memory    *pool[driver.Pointer]
	pinned    *pool[[]byte]
	modules   sync.Map // from a name with its constants to a func() (*module, error)
	residents residents

	// users counts the operations under way and the staging memory lent, and one more until Close.
	// The last user to leave frees everything, so that Close pulls nothing from under another goroutine.
	users   atomic.Int64
	closed  atomic.Bool
	failure atomic.Pointer[error]

	mutex    sync.Mutex
	idle     []*Stream
	cleanups []func() error
}

var errClosed = errors.New("the GPU is closed")

// Open opens the card with an index of List, and makes sure that it runs our kernels.
func Open(index int) (*Device, error) { return OpenWith(os.Getenv(DriverVariable), index) }

// OpenWith is Open with the driver at a path, or the system's if that is empty.
func OpenWith(path string, index int) (*Device, error) {
	library, count, err := load(path)
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= count {
		return nil, fmt.Errorf("there is no card cuda:%d; `cardioid devices` lists the %d that there are", index, count)
	}
	card, properties, err := describe(library, index)
	if err != nil {
		return nil, err
	}
	context, err := card.Retain()
	if err != nil {
		return nil, err
	}
	d := &Device{Properties: properties, context: context}
	d.users.Store(1)
	d.memory = newPool(min(properties.Memory/8, maxSpareMemory), context.Alloc, context.Free)
	d.pinned = newPool(maxSparePinned, context.HostAlloc, context.FreeHost)
	d.cleanups = []func() error{context.Release, d.memory.close, d.pinned.close}
	if err := d.greet(); err != nil {
		_ = d.Close() // the first error says more
		return nil, err
	}
	return d, nil
}

// greet runs the smallest kernel, so that an unsuitable driver or card shows before any picture depends on it.
func (d *Device) greet() error {
	const question = 41
	kernel, err := d.Kernel("greet", "greet", Constant{"question", question})
	if err != nil {
		return err
	}
	buffer, err := d.Allocate(4)
	if err != nil {
		return err
	}
	defer buffer.Free()
	answer := make([]uint32, 1)
	_, err = d.Do(func(s *Stream) {
		s.Launch(kernel, Line(1, 1), &struct{ Answer uint64 }{Address(buffer)})
		s.Read(device.Bytes(answer), buffer)
	})
	if err == nil && answer[0] != question+1 {
		err = errors.New("the GPU gave a wrong answer to a first test; reinstall the NVIDIA driver")
	}
	return err
}

// Info implements device.Device.
func (d *Device) Info() device.Info { return d.Properties.Info() }

// Close frees the card's resources, as soon as running operations have ended and all staging memory is freed.
// Operations that start later fail.
func (d *Device) Close() error {
	if d.closed.Swap(true) {
		return nil
	}
	return d.leave()
}

// Use calls the driver while the device is sure to stay open, and takes note of errors that ruin it.
func (d *Device) Use(work func(driver.Context) error) error {
	if !d.enter() {
		return errClosed
	}
	defer func() { _ = d.leave() }() // a late failure to clean up is not this operation's
	if failure := d.failure.Load(); failure != nil {
		return *failure
	}
	if d.closed.Load() {
		return errClosed
	}
	err := work(d.context)
	result, _ := errors.AsType[driver.Result](err)
	switch {
	case result.Sticky():
		first := err
		d.failure.CompareAndSwap(nil, &first)
	case result == driver.OutOfMemory && !errors.Is(err, device.ErrMemory):
		err = memoryError{err}
	}
	return err
}

// memoryError makes the driver's error a device.ErrMemory too.
type memoryError struct{ error }

func (e memoryError) Unwrap() []error { return []error{e.error, device.ErrMemory} }

// enter adds a user, unless the last one has left.
func (d *Device) enter() bool {
	for users := d.users.Load(); users > 0; users = d.users.Load() {
		if d.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
	return false
}

func (d *Device) leave() error {
	if d.users.Add(-1) > 0 {
		return nil
	}
	var first error
	for i := len(d.cleanups) - 1; i >= 0; i-- {
		if err := d.cleanups[i](); first == nil {
			first = err
		}
	}
	if d.failure.Load() != nil {
		return nil // a ruined context fails every call, and that has been reported
	}
	return first
}

// atClose registers a cleanup. They run in reverse order.
func (d *Device) atClose(cleanup func() error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.cleanups = append(d.cleanups, cleanup)
}
