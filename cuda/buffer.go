package cuda

import (
	"fmt"
	"sync"
	"sync/atomic"

	"cardioid/cuda/driver"
	"cardioid/internal/device"
)

type buffer struct {
	device  *Device
	pointer driver.Pointer
	length  int
	// owned is nil for a slice, for foreign memory, and after Free.
	owned atomic.Pointer[block[driver.Pointer]]
}

// Allocate implements device.Device. It reuses freed buffers, so it is cheap enough for every frame. A buffer starts
// at a multiple of 256 bytes.
func (d *Device) Allocate(bytes int) (device.Buffer, error) {
	b := &buffer{device: d, length: bytes}
	err := d.Use(func(driver.Context) error {
		owned, err := d.memory.get(bytes)
		if err == nil {
			b.pointer = owned.memory
			b.owned.Store(owned)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", bytes, err)
	}
	return b, nil
}

// Staging implements device.Device. Kernels can reach the memory too, at its own address. It stays valid until it is
// freed, even if the device fails or is closed first.
func (d *Device) Staging(bytes int) (memory []byte, free func(), err error) {
	var pinned *block[[]byte]
	err = d.Use(func(driver.Context) (err error) {
		if pinned, err = d.pinned.get(bytes); err == nil {
			d.enter()
		}
		return err
	})
	if err != nil {
		return nil, nil, fmt.Errorf("pinning %d bytes: %w", bytes, err)
	}
	return pinned.memory[:bytes:bytes], sync.OnceFunc(func() {
		// Only a ruined context fails to free, and its next operation says so.
		_ = d.pinned.put(pinned)
		_ = d.leave()
	}), nil
}

// Allocated returns the bytes of the buffers and staging memory that have not been freed.
func (d *Device) Allocated() int { return d.memory.lentBytes() + d.pinned.lentBytes() }

// Wrap returns a buffer over memory on this card that someone else owns, such as a mapped OpenGL buffer.
func (d *Device) Wrap(pointer driver.Pointer, bytes int) device.Buffer {
	return &buffer{device: d, pointer: pointer, length: bytes}
}

// Address returns what a kernel takes as a pointer to b, which is nil or a buffer of this package.
func Address(b device.Buffer) uint64 {
	if b == nil {
		return 0
	}
	return uint64(b.(*buffer).pointer)
}

// span returns the start of b, and panics like a slice if b is shorter than bytes.
func span(b device.Buffer, bytes int) driver.Pointer {
	if bytes > b.Len() {
		panic(fmt.Sprintf("cuda: %d bytes do not fit a buffer of %d", bytes, b.Len()))
	}
	return driver.Pointer(Address(b))
}

func (b *buffer) Len() int { return b.length }

func (b *buffer) Slice(from, to int) device.Buffer {
	if from < 0 || from > to {
		panic(fmt.Sprintf("cuda: slice [%d:%d] of a buffer", from, to))
	}
	return b.device.Wrap(span(b, to)+driver.Pointer(from), to-from)
}

func (b *buffer) Read(dst []byte) error { return b.do(func(s *Stream) { s.Read(dst, b) }) }

func (b *buffer) Write(src []byte) error { return b.do(func(s *Stream) { s.Write(b, src) }) }

func (b *buffer) Fill(word uint32) error { return b.do(func(s *Stream) { s.Fill(b, word) }) }

func (b *buffer) do(work func(*Stream)) error {
	_, err := b.device.Do(work)
	return err
}

func (b *buffer) Free() {
	if owned := b.owned.Swap(nil); owned != nil && b.device.enter() {
		// Only a ruined context fails to free, and its next operation says so.
		_ = b.device.memory.put(owned)
		_ = b.device.leave()
	}
}
