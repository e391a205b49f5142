package driver

import "unsafe"

// A Pointer is an address in a card's memory.
type Pointer uint64

// Alloc allocates memory on the card.
func (c Context) Alloc(bytes int) (Pointer, error) {
	var p Pointer
	err := c.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&p)), uintptr(bytes))
	return p, err
}

// Free undoes Alloc. It may wait for all work on the card.
func (c Context) Free(p Pointer) error { return c.call("cuMemFree_v2", uintptr(p)) }

// HostAlloc allocates pinned host memory, which kernels can reach at the same address.
func (c Context) HostAlloc(bytes int) ([]byte, error) {
	const portable, mapped = 1, 2
	var first *byte
	if err := c.call("cuMemHostAlloc", uintptr(unsafe.Pointer(&first)), uintptr(bytes), portable|mapped); err != nil {
		return nil, err
	}
	return unsafe.Slice(first, bytes), nil
}

// FreeHost undoes HostAlloc.
func (c Context) FreeHost(memory []byte) error {
	return c.call("cuMemFreeHost", uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}

// FreeMemory returns the bytes of the card's memory that no process uses.
func (c Context) FreeMemory() (int, error) {
	var free, total int
	err := c.call("cuMemGetInfo_v2", uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

// Fill queues the setting of 32-bit words.
func (s Stream) Fill(dst Pointer, word uint32, words int) error {
	return s.context.call("cuMemsetD32Async", uintptr(dst), uintptr(word), uintptr(words), s.handle)
}

// Upload queues a copy to the card. The caller keeps src pinned until the stream has finished.
func (s Stream) Upload(dst Pointer, src []byte) error {
	return s.context.call("cuMemcpyHtoDAsync_v2",
		uintptr(dst), uintptr(unsafe.Pointer(unsafe.SliceData(src))), uintptr(len(src)), s.handle)
}

// Download queues a copy from the card. The caller keeps dst pinned until the stream has finished.
func (s Stream) Download(dst []byte, src Pointer) error {
	return s.context.call("cuMemcpyDtoHAsync_v2",
		uintptr(unsafe.Pointer(unsafe.SliceData(dst))), uintptr(src), uintptr(len(dst)), s.handle)
}

// Copy queues a copy within the card.
func (s Stream) Copy(dst, src Pointer, bytes int) error {
	return s.context.call("cuMemcpyDtoDAsync_v2", uintptr(dst), uintptr(src), uintptr(bytes), s.handle)
}

// A Plane is one side of a copy of rows, laid out as half of CUDA_MEMCPY2D.
type Plane struct {
	_, _   uintptr
	kind   uint32
	host   *byte
	device Pointer
	_      uintptr
	pitch  int
}

// HostPlane returns rows in host memory that start pitch bytes apart.
func HostPlane(memory []byte, pitch int) Plane {
	return Plane{kind: 1, host: unsafe.SliceData(memory), pitch: pitch}
}

// DevicePlane returns rows on the card that start pitch bytes apart.
func DevicePlane(p Pointer, pitch int) Plane { return Plane{kind: 2, device: p, pitch: pitch} }

// CopyRows queues a copy of rows of width bytes. The caller keeps host memory pinned until the stream has finished.
func (s Stream) CopyRows(dst, src Plane, width, rows int) error {
	request := struct {
		src, dst    Plane
		width, rows int
	}{src, dst, width, rows}
	return s.context.call("cuMemcpy2DAsync_v2", uintptr(unsafe.Pointer(&request)), s.handle)
}
