package driver

import (
	"slices"
	"unsafe"
)

// RunsGL reports whether the OpenGL context of the calling thread runs on d.
func (d Device) RunsGL() bool {
	const all = 1
	var count uint32
	var handles [16]int32
	// It fails where OpenGL runs on another maker's GPU, or in software.
	err := d.library.call("cuGLGetDevices_v2", uintptr(unsafe.Pointer(&count)), uintptr(unsafe.Pointer(&handles)), uintptr(len(handles)), all)
	return err == nil && slices.Contains(handles[:min(int(count), len(handles))], d.handle)
}

// A Resource is an OpenGL buffer that CUDA can map. Every call on it needs its OpenGL context on the calling thread.
type Resource struct {
	context Context
	handle  uintptr
}

// RegisterBuffer shares an OpenGL buffer for writing. Each Map discards its contents.
func (c Context) RegisterBuffer(buffer uint32) (Resource, error) {
	const writeDiscard = 2
	var handle uintptr
	err := c.call("cuGraphicsGLRegisterBuffer", uintptr(unsafe.Pointer(&handle)), uintptr(buffer), writeDiscard)
	return Resource{c, handle}, err
}

// Unregister undoes RegisterBuffer.
func (r Resource) Unregister() error { return r.context.call("cuGraphicsUnregisterResource", r.handle) }

// Map takes the buffer from OpenGL, whose earlier work comes before the later work of s, and returns its memory.
func (r Resource) Map(s Stream) (p Pointer, bytes int, err error) {
	if err := r.context.call("cuGraphicsMapResources", 1, uintptr(unsafe.Pointer(&r.handle)), s.handle); err != nil {
		return 0, 0, err
	}
	err = r.context.call("cuGraphicsResourceGetMappedPointer_v2",
		uintptr(unsafe.Pointer(&p)), uintptr(unsafe.Pointer(&bytes)), r.handle)
	return p, bytes, err
}

// Unmap gives the buffer back to OpenGL, whose later work comes after the earlier work of s. The zero Stream
// stands for the default one.
func (r Resource) Unmap(s Stream) error {
	return r.context.call("cuGraphicsUnmapResources", 1, uintptr(unsafe.Pointer(&r.handle)), s.handle)
}
