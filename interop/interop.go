//go:build !headless

// Package interop brings a device's pixels to OpenGL. A CUDA card writes them straight into a pixel buffer object;
// where that cannot be done they are copied through the host. Everything here belongs to the window's thread.
package interop

import (
	"fmt"
	"image"
	"runtime"

	"github.com/go-gl/gl/v3.3-core/gl"

	"cardioid/cuda"
	"cardioid/internal/device"
)

// A Transfer holds the buffers for one device and about one size of picture, and replaces them when either changes.
type Transfer struct {
	copyOnly bool
	notify   func(line string)

	device device.Device
	bytes  int
	way    way
}

// A way is a kind of buffer that a device draws into and OpenGL reads.
type way interface {
	carry(bytes int, draw func(pixels device.Buffer) bool, upload func(host []byte)) error
	close()
}

// New returns a Transfer that always copies if copyOnly is set. Otherwise it tells notify why it has to.
func New(copyOnly bool, notify func(line string)) *Transfer {
	return &Transfer{copyOnly: copyOnly, notify: notify}
}

// Carry lets draw fill a buffer with RGBA bytes and, if it returns true, calls upload: with the pixels in host
// memory, or with nil while they are bound as the pixel unpack buffer. An error is the device's.
func (t *Transfer) Carry(d device.Device, size image.Point, draw func(pixels device.Buffer) bool, upload func(host []byte)) error {
	bytes := 4 * size.X * size.Y
	if d != t.device || !device.Suits(t.bytes, bytes) {
		t.Close()
		t.device, t.bytes = d, device.Regrown(t.bytes, bytes)
	}
	var refusal error
	if card, ok := d.(sharer); ok && !t.copyOnly {
		if refusal = t.share(card, bytes, draw, upload); refusal == nil {
			return nil
		}
		t.Close()
		t.copyOnly = true
	}
	if t.way == nil {
		through, err := newCopied(d, t.bytes)
		if err != nil {
			return err
		}
		t.way = through
	}
	err := t.way.carry(bytes, draw, upload)
	// If copying fails as well, the card is at fault, and no hint about OpenGL would help.
	if refusal != nil && err == nil {
		t.notify(fmt.Sprintf("frames are copied through the host, since OpenGL (%s) cannot share them with CUDA: %v. %s",
			gl.GoStr(gl.GetString(gl.RENDERER)), refusal, hint()))
	}
	return err
}

func (t *Transfer) share(card sharer, bytes int, draw func(pixels device.Buffer) bool, upload func(host []byte)) error {
	if t.way == nil {
		buffer, err := newShared(card, t.bytes)
		if err != nil {
			return err
		}
		t.way = buffer
	}
	return t.way.carry(bytes, draw, upload)
}

// A sharer is a device that may be able to write OpenGL's buffers.
type sharer interface {
	RegisterGL(buffer uint32) (*cuda.GLBuffer, error)
}

func hint() string {
	if runtime.GOOS == "windows" {
		return "Plug the monitor into the NVIDIA card, or choose that card for Cardioid in the graphics settings"
	}
	return "On a laptop, try __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"
}

// Name says how the last picture was carried: "interop" or "copy".
func (t *Transfer) Name() string {
	if _, ok := t.way.(*shared); ok {
		return "interop"
	}
	return "copy"
}

// Close frees the buffers. Carry may be called again.
func (t *Transfer) Close() {
	if t.way != nil {
		t.way.close()
		t.way = nil
	}
}

// shared is a pixel buffer object that is registered with CUDA.
type shared struct {
	name   uint32
	buffer *cuda.GLBuffer
}

func newShared(card sharer, bytes int) (s *shared, err error) {
	s = new(shared)
	gl.GenBuffers(1, &s.name)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, s.name)
	gl.BufferData(gl.PIXEL_UNPACK_BUFFER, bytes, nil, gl.DYNAMIC_COPY)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	if s.buffer, err = card.RegisterGL(s.name); err != nil {
		gl.DeleteBuffers(1, &s.name)
		return nil, err
	}
	return s, nil
}

func (s *shared) carry(bytes int, draw func(pixels device.Buffer) bool, upload func(host []byte)) error {
	pixels, err := s.buffer.Map()
	if err != nil {
		return err
	}
	drawn := draw(pixels.Slice(0, bytes))
	if err := s.buffer.Unmap(); err != nil || !drawn {
		return err
	}
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, s.name)
	upload(nil)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	return nil
}

func (s *shared) close() {
	s.buffer.Close()
	gl.DeleteBuffers(1, &s.name)
}

// copied is a buffer of the device with its twin in staging memory.
type copied struct {
	pixels device.Buffer
	host   []byte
	free   func()
}

func newCopied(d device.Device, bytes int) (c *copied, err error) {
	c = new(copied)
	if c.pixels, err = d.Allocate(bytes); err != nil {
		return nil, err
	}
	if c.host, c.free, err = d.Staging(bytes); err != nil {
		c.pixels.Free()
		return nil, err
	}
	return c, nil
}

func (c *copied) carry(bytes int, draw func(pixels device.Buffer) bool, upload func(host []byte)) error {
	if !draw(c.pixels.Slice(0, bytes)) {
		return nil
	}
	if err := c.pixels.Read(c.host[:bytes]); err != nil {
		return err
	}
	upload(c.host[:bytes])
	return nil
}

func (c *copied) close() {
	c.pixels.Free()
	c.free()
}
