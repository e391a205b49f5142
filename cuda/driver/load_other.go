//go:build !(cgo && (linux || windows) && (amd64 || arm64))

package driver

import "fmt"

// Supported says whether this build can load a driver.
const Supported = false

func openLibrary(string) (uintptr, error) {
	return 0, fmt.Errorf("%w (this build cannot load one: that takes cgo on 64-bit Linux or Windows)", ErrMissing)
}

func findSymbol(uintptr, string) uintptr { return 0 }

func invoke(_, _, _ uintptr, _ []uintptr) Result { return NotFound }
