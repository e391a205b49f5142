//go:build cgo && (linux || windows) && (amd64 || arm64)

package driver

/*
#cgo linux LDFLAGS: -ldl
#include <stdint.h>
#include <stdlib.h>

typedef uintptr_t word;

#ifdef _WIN32
#include <windows.h>
static word open_library(const char *name) { return (word)LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32); }
static word find_symbol(word library, const char *name) { return (word)GetProcAddress((HMODULE)library, name); }
#else
#include <dlfcn.h>
static word open_library(const char *name) { return (word)dlopen(name, RTLD_NOW); }
static word find_symbol(word library, const char *name) { return (word)dlsym((void *)library, name); }
#endif

typedef struct { word at[11]; } arguments;

// Every argument of the driver is an integer or a pointer, and these platforms give each a word of its own and let
// the caller clean up, so one signature serves all functions. A context belongs to a thread, and a goroutine stays
// on its thread only for the length of one C call: hence both steps are made here.
static int invoke(word set_current, word context, word function, arguments a) {
	int result = context ? ((int (*)(word))set_current)(context) : 0;
	if (result) return result;
	return ((int (*)(word, word, word, word, word, word, word, word, word, word, word))function)(
		a.at[0], a.at[1], a.at[2], a.at[3], a.at[4], a.at[5], a.at[6], a.at[7], a.at[8], a.at[9], a.at[10]);
}
*/
import "C"

import (
	"fmt"
	"unsafe"
)

// Supported says whether this build can load a driver.
const Supported = true

func openLibrary(name string) (uintptr, error) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	if handle := C.open_library(text); handle != 0 {
		return uintptr(handle), nil
	}
	return 0, fmt.Errorf("%w (%s did not load)", ErrMissing, name)
}

func findSymbol(library uintptr, name string) uintptr {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return uintptr(C.find_symbol(C.word(library), text))
}

func invoke(setCurrent, context, function uintptr, args []uintptr) Result {
	var words C.arguments
	for i, arg := range args {
		words.at[i] = C.word(arg)
	}
	return Result(C.invoke(C.word(setCurrent), C.word(context), C.word(function), words))
}
