package driver

import (
	"fmt"
	"image"
	"runtime"
	"strings"
	"unsafe"
)

// A Module is a set of kernels, compiled for one card.
type Module struct {
	context         Context
	library, handle uintptr
}

// LoadModule compiles PTX text, or takes it from the driver's cache on disk. It goes by way of a library, since
// cuModuleLoadData holds up every other call for as long as it compiles, which is a tenth of a second or more.
func (c Context) LoadModule(ptx string) (Module, error) {
	const errorLog, errorLogSize = 5, 6
	var (
		library, handle uintptr
		log             [1024]byte
		source          = []byte(ptx + "\x00")
		options         = [...]int32{errorLog, errorLogSize}
		values          = struct {
			log  *byte
			size int
		}{&log[0], len(log)}
	)
	err := c.call("cuLibraryLoadData", uintptr(unsafe.Pointer(&library)), uintptr(unsafe.Pointer(&source[0])),
		uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)), uintptr(len(options)), 0, 0, 0)
	if err == nil {
		// The driver may put off compiling until now.
		if err = c.call("cuLibraryGetModule", uintptr(unsafe.Pointer(&handle)), library); err != nil {
			_ = c.call("cuLibraryUnload", library)
		}
	}
	runtime.KeepAlive([...]any{source, &options, &values})
	if first, _, _ := strings.Cut(text(log[:]), "\n"); err != nil && first != "" {
		err = fmt.Errorf("%w (%s)", err, first)
	}
	return Module{c, library, handle}, err
}

// Unload undoes LoadModule.
func (m Module) Unload() error { return m.context.call("cuLibraryUnload", m.library) }

// A Function is a kernel.
type Function struct {
	context Context
	handle  uintptr
}

// Function looks up a kernel.
func (m Module) Function(name string) (Function, error) {
	var handle uintptr
	symbol := []byte(name + "\x00")
	err := m.context.call("cuModuleGetFunction", uintptr(unsafe.Pointer(&handle)), m.handle, uintptr(unsafe.Pointer(&symbol[0])))
	return Function{m.context, handle}, err
}

// Resident returns how many blocks of so many threads a multiprocessor holds at once.
func (f Function) Resident(threads int) (int, error) {
	var blocks int32
	err := f.context.call("cuOccupancyMaxActiveBlocksPerMultiprocessor",
		uintptr(unsafe.Pointer(&blocks)), f.handle, uintptr(threads), 0)
	return int(blocks), err
}

// Launch queues a kernel. It copies params, the bytes of the kernel's parameters, before it returns.
func (s Stream) Launch(f Function, grid, block image.Point, params []byte) error {
	const end, bufferPointer, bufferSize = 0, 1, 2
	size := len(params)
	extra := struct {
		pointerKey uintptr
		pointer    *byte
		sizeKey    uintptr
		size       *int
		endKey     uintptr
	}{bufferPointer, unsafe.SliceData(params), bufferSize, &size, end}
	return s.context.call("cuLaunchKernel", f.handle, uintptr(grid.X), uintptr(grid.Y), 1, uintptr(block.X), uintptr(block.Y), 1,
		0, s.handle, 0, uintptr(unsafe.Pointer(&extra)))
}
