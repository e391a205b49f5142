package driver

import "unsafe"

// A Device is a card.
type Device struct {
	library *Library
	handle  int32
}

// An Attribute is a property of a Device.
type Attribute int32

// The attributes, with the driver's values.
const (
	MaxThreadsPerBlock          Attribute = 1
	MaxBlockX                   Attribute = 2
	MaxBlockY                   Attribute = 3
	MaxGridX                    Attribute = 5
	MaxGridY                    Attribute = 6
	WarpSize                    Attribute = 10
	TextureAlignment            Attribute = 14
	Multiprocessors             Attribute = 16
	Watchdog                    Attribute = 17
	MaxThreadsPerMultiprocessor Attribute = 39
	ComputeMajor                Attribute = 75
	ComputeMinor                Attribute = 76
	Float64Ratio                Attribute = 87
)

// Count returns the number of cards.
func (l *Library) Count() (int, error) {
	var count int32
	err := l.call("cuDeviceGetCount", uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

// Device returns the card with an index from 0 to Count.
func (l *Library) Device(index int) (Device, error) {
	var handle int32
	err := l.call("cuDeviceGet", uintptr(unsafe.Pointer(&handle)), uintptr(index))
	return Device{l, handle}, err
}

// Name returns the card's model.
func (d Device) Name() (string, error) {
	var name [256]byte
	err := d.library.call("cuDeviceGetName", uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(d.handle))
	return text(name[:]), err
}

// Attribute returns the value of a property.
func (d Device) Attribute(a Attribute) (int, error) {
	var value int32
	err := d.library.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&value)), uintptr(a), uintptr(d.handle))
	return int(value), err
}

// TotalMemory returns the size of the card's memory in bytes.
func (d Device) TotalMemory() (int, error) {
	var bytes int
	err := d.library.call("cuDeviceTotalMem_v2", uintptr(unsafe.Pointer(&bytes)), uintptr(d.handle))
	return bytes, err
}

// A Context is a card's primary context. Each of its methods makes it current on the calling thread.
type Context struct {
	library *Library
	handle  uintptr
	device  int32
}

// Retain returns the card's context, to be released once.
func (d Device) Retain() (Context, error) {
	var handle uintptr
	err := d.library.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&handle)), uintptr(d.handle))
	return Context{d.library, handle, d.handle}, err
}

// Release undoes Retain. The last release frees everything in the context.
func (c Context) Release() error { return c.call("cuDevicePrimaryCtxRelease_v2", uintptr(c.device)) }
