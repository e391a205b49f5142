package cpu

import (
	"fmt"

	"cardioid/internal/device"
)

// A buffer is host memory.
type buffer []byte

// Allocate returns a buffer in host memory.
func (d *Device) Allocate(bytes int) (device.Buffer, error) {
	memory, _, err := d.Staging(bytes)
	if err != nil {
		return nil, err
	}
	b := buffer(memory)
	return &b, nil
}

// largestBuffer is beyond any use: pictures of all sizes are made in parts. Go cannot recover from a failed allocation.
const largestBuffer = 1 << 35

// Staging returns ordinary memory, aligned for any number type.
func (d *Device) Staging(bytes int) (memory []byte, free func(), err error) {
	if bytes < 0 || bytes > largestBuffer {
		return nil, nil, fmt.Errorf("allocating %d bytes on the CPU: %w", bytes, device.ErrMemory)
	}
	return device.Bytes(make([]uint64, (bytes+7)/8))[:bytes:bytes], func() {}, nil
}

// values returns the memory of one of this device's buffers, or nil for a nil one.
func values[T any](b device.Buffer) []T {
	if b == nil {
		return nil
	}
	return device.Values[T](*b.(*buffer))
}

func (b *buffer) Len() int { return len(*b) }

func (b *buffer) Slice(from, to int) device.Buffer {
	part := (*b)[from:to:to]
	return &part
}

func (b *buffer) Read(dst []byte) error {
	copy(dst, (*b)[:len(dst)])
	return nil
}

func (b *buffer) Write(src []byte) error {
	copy((*b)[:len(src)], src)
	return nil
}

func (b *buffer) Fill(word uint32) error {
	// Copying from a block that stays in the nearest cache runs at the speed of memory.
	const block = 2048
	words := values[uint32](b)
	first := words[:min(block, len(words))]
	for i := range first {
		first[i] = word
	}
	for done := len(first); done < len(words); done += block {
		copy(words[done:], first)
	}
	return nil
}

func (b *buffer) Free() {}
