// Package fake gives tests a CUDA driver that needs no card. It runs the real kernels, compiled for the host with g++
// on first use, and fails on request. Closing a device on it fails if anything was leaked.
package fake

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"cardioid/cuda"
	"cardioid/cuda/driver"
	"cardioid/cuda/kernels"
)

// The environment variables that the driver reads at each call.
const (
	// Faults holds words such as cuInit=100, cuLaunchKernel=700@3 or cuMemAlloc=2@5-6: a call, the error code that it
	// returns, and the first and last call that fail, counted from when the variable changed. Sticky codes stick.
	Faults = "FAKE_CUDA_FAULTS"
	// Memory holds the card's size in bytes.
	Memory = "FAKE_CUDA_MEMORY"
	// Cards holds a digit for each card: its multiprocessors. OpenGL runs on the last.
	Cards = "FAKE_CUDA_CARDS"
)

//go:embed source
var embedded embed.FS

// Use makes this process, and those that it starts, load the fake driver until the test ends. The test cannot be
// parallel. faults is the value of Faults.
func Use(t testing.TB, faults string) {
	t.Helper()
	t.Setenv(cuda.DriverVariable, Library(t))
	t.Setenv(Faults, faults)
}

// UseIfNoCard is Use without faults, but leaves a real card in use if there is one.
func UseIfNoCard(t testing.TB) {
	t.Helper()
	if _, err := cuda.List(); err != nil {
		Use(t, "")
	}
}

// Open opens the fake card, and closes it when the test ends.
func Open(t testing.TB) *cuda.Device {
	t.Helper()
	d, err := cuda.OpenWith(Library(t), 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}

// Library returns the path of the fake driver, for cuda.DriverVariable. It skips the test where there can be none.
func Library(t testing.TB) string {
	t.Helper()
	if _, err := exec.LookPath("g++"); err != nil || runtime.GOOS != "linux" || !driver.Supported {
		t.Skip("the fake CUDA driver takes Linux, cgo and g++")
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build lays the sources out in the user's cache and compiles the driver, which later compiles each module it loads.
var build = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	source, err := fs.Sub(embedded, "source")
	if err != nil {
		return "", err
	}
	links := map[string]string{"driver": digest(source, "build.sh", "launch.h", "driver.cc")}
	shim := digest(source, "build.sh", "launch.h", "host.h")
	for _, module := range kernels.Modules() {
		links[module] = shim + kernels.Fingerprint(module)
	}
	folder := filepath.Join(cache, "cardioid-tests", fmt.Sprintf("%.10x", sha256.Sum256(fmt.Append(nil, links))))
	if _, err := os.Stat(folder); err != nil {
		if err := layOut(folder, source, links); err != nil {
			return "", err
		}
	}
	if output, err := exec.Command("bash", filepath.Join(folder, "build.sh"), "driver").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the fake driver: %w\n%s", err, output)
	}
	return filepath.Join(folder, "driver.so"), nil
})

func digest(source fs.FS, names ...string) string {
	hash := sha256.New()
	for _, name := range names {
		text, _ := fs.ReadFile(source, name) // the compiler reports a missing file
		hash.Write(text)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// layOut makes the folder appear whole, since the tests of several packages may race for it.
func layOut(folder string, source fs.FS, links map[string]string) error {
	partial := fmt.Sprintf("%s.%d", folder, os.Getpid())
	err := errors.Join(os.CopyFS(partial, source), os.CopyFS(partial, kernels.Sources))
	for name, hash := range links {
		err = errors.Join(err, os.Symlink("../"+name+"-"+hash+".so", filepath.Join(partial, name+".so")))
	}
	if err == nil {
		err = os.Rename(partial, folder)
	}
	if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return errors.Join(err, os.RemoveAll(partial))
}
