// Package driver is a thin, typed binding of the CUDA driver API. It loads the driver at run time, so building needs
// no toolkit. Any goroutine may make any call, except that OpenGL calls belong on the thread of the OpenGL context.
package driver

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// ErrMissing says that the driver's library could not be loaded.
var ErrMissing = errors.New("no NVIDIA driver")

// A Library is a loaded and initialised driver. It stays in the process for good.
type Library struct {
	functions  map[string]uintptr
	setCurrent uintptr
}

// The exact exports that are used. Where there is a _v2, the bare name is an older ABI.
var (
	required = strings.Fields(`
		cuInit cuDriverGetVersion cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2
		cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxSetCurrent
		cuMemAlloc_v2 cuMemFree_v2 cuMemHostAlloc cuMemFreeHost cuMemGetInfo_v2 cuMemsetD32Async
		cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyDtoDAsync_v2 cuMemcpy2DAsync_v2
		cuStreamCreate cuStreamDestroy_v2 cuStreamQuery
		cuEventCreate cuEventDestroy_v2 cuEventRecord cuEventSynchronize cuEventElapsedTime
		cuLibraryLoadData cuLibraryGetModule cuLibraryUnload cuModuleGetFunction
		cuOccupancyMaxActiveBlocksPerMultiprocessor cuLaunchKernel`)
	optional = strings.Fields(`
		cuGLGetDevices_v2 cuGraphicsGLRegisterBuffer cuGraphicsUnregisterResource
		cuGraphicsMapResources cuGraphicsUnmapResources cuGraphicsResourceGetMappedPointer_v2`)
)

// Load loads and initialises the library at path, or the system's driver if path is empty.
func Load(path string) (*Library, error) {
	if path == "" {
		// Plain libcuda.so may be a toolkit's stub.
		path = "libcuda.so.1"
		if runtime.GOOS == "windows" {
			path = "nvcuda.dll"
		}
	}
	handle, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	l := &Library{functions: map[string]uintptr{}}
	for _, name := range required {
		if l.functions[name] = findSymbol(handle, name); l.functions[name] == 0 {
			return nil, fmt.Errorf("%s lacks %s; %s", path, name, updateDriver)
		}
	}
	for _, name := range optional {
		l.functions[name] = findSymbol(handle, name)
	}
	l.setCurrent = l.functions["cuCtxSetCurrent"]
	if err := l.call("cuInit", 0); err != nil {
		return nil, err
	}
	return l, nil
}

// Version returns the newest CUDA version that the driver runs, as 1000·major + 10·minor.
func (l *Library) Version() (int, error) {
	var version int32
	err := l.call("cuDriverGetVersion", uintptr(unsafe.Pointer(&version)))
	return int(version), err
}

// call calls a function that needs no context. The directive moves whatever an argument points to onto the heap,
// where it stays in place, and keeps it alive; the conversion to uintptr must stand in the argument list.
//
//go:uintptrescapes
func (l *Library) call(name string, args ...uintptr) error { return l.callIn(0, name, args) }

// call is like Library.call, with c current.
//
//go:uintptrescapes
func (c Context) call(name string, args ...uintptr) error {
	return c.library.callIn(c.handle, name, args)
}

func (l *Library) callIn(context uintptr, name string, args []uintptr) error {
	result := NotFound
	if function := l.functions[name]; function != 0 {
		result = invoke(l.setCurrent, context, function, args)
	}
	if result != success {
		return &Error{Call: strings.TrimSuffix(name, "_v2"), Result: result}
	}
	return nil
}

// text returns the C string at the start of buffer.
func text(buffer []byte) string {
	s, _, _ := strings.Cut(string(buffer), "\x00")
	return s
}
