package cuda

import (
	"os"

	"cardioid/cuda/driver"
	"cardioid/internal/device"
)

// WindowCard returns the index of the card for a window. That is the one that OpenGL runs on, or else the first, which is
// the driver's fastest. A card with under half of the first's multiprocessors is not worth the shorter way of frames.
// Any goroutine may call this. onThread runs a function on OpenGL's thread, or drops it, before it returns.
func WindowCard(onThread func(func())) (index int) {
	// Open reports what is wrong with the driver.
	library, count, _ := load(os.Getenv(DriverVariable))
	if count < 2 {
		return 0
	}
	onThread(func() {
		var first Properties
		for i := range count {
			card, p, err := describe(library, i)
			if i == 0 {
				first = p
			}
			if err == nil && card.RunsGL() && 2*p.Multiprocessors >= first.Multiprocessors {
				index = i
				return
			}
		}
	})
	return index
}

// A GLBuffer is an OpenGL buffer that kernels can write. It belongs to the thread of its OpenGL context.
type GLBuffer struct {
	device   *Device
	resource driver.Resource
	mapped   bool
}

// RegisterGL shares the storage of an OpenGL buffer. It fails where OpenGL does not run on this card, which leaves
// the device sound.
func (d *Device) RegisterGL(buffer uint32) (*GLBuffer, error) {
	b := &GLBuffer{device: d}
	err := d.Use(func(c driver.Context) (err error) {
		if b.resource, err = c.RegisterBuffer(buffer); err == nil {
			d.enter()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Map takes the buffer from OpenGL and returns its memory, with any contents. Until Unmap, any goroutine may use that.
func (b *GLBuffer) Map() (memory device.Buffer, err error) {
	// Do waits for OpenGL's earlier work, which puts it before that of every stream.
	_, err = b.device.Do(func(s *Stream) {
		s.Step(func(q driver.Stream) error {
			pointer, bytes, err := b.resource.Map(q)
			memory, b.mapped = b.device.Wrap(pointer, bytes), err == nil
			return err
		})
	})
	return memory, err
}

// Unmap gives the buffer back to OpenGL.
func (b *GLBuffer) Unmap() error {
	_, err := b.device.Do(func(s *Stream) { s.Step(b.resource.Unmap) })
	b.mapped = b.mapped && err != nil
	return err
}

// Close ends the sharing. Call it once, before the buffer is resized or deleted; it may come after the device's Close.
func (b *GLBuffer) Close() {
	// Only a ruined context fails here, and OpenGL's buffer is about to go anyway.
	if b.mapped {
		_ = b.resource.Unmap(driver.Stream{})
	}
	_ = b.resource.Unregister()
	_ = b.device.leave()
}
