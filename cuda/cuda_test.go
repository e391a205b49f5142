package cuda_test

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"cardioid/cuda"
	"cardioid/cuda/driver"
	"cardioid/cuda/fake"
	"cardioid/cuda/kernels"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freeMemory(t *testing.T, d *cuda.Device) (free int) {
	t.Helper()
	check(t, d.Use(func(c driver.Context) (err error) {
		free, err = c.FreeMemory()
		return err
	}))
	return free
}

// greet runs the kernel that answers a constant with its successor.
func greet(d *cuda.Device, question int) (int, error) {
	kernel, err := d.Kernel("greet", "greet", cuda.Constant{Name: "question", Value: question})
	if err != nil {
		return 0, err
	}
	buffer, err := d.Allocate(4)
	if err != nil {
		return 0, err
	}
	defer buffer.Free()
	if _, err := d.Launch(kernel, cuda.Line(1, 1), &struct{ Answer uint64 }{cuda.Address(buffer)}); err != nil {
		return 0, err
	}
	answer := make([]int32, 1)
	err = buffer.Read(device.Bytes(answer))
	return int(answer[0]), err
}

func TestPTXIsCurrentAndPortable(t *testing.T) {
	for _, module := range kernels.Modules() {
		ptx, _ := os.ReadFile("ptx/" + module + ".ptx")
		if !bytes.HasPrefix(ptx, []byte(kernels.Stamp(module))) {
			t.Errorf("ptx/%s.ptx is stale; run `make kernels`", module)
		} else if !bytes.Contains(ptx, []byte("\n.version 8.0\n.target sm_50\n")) {
			t.Errorf("ptx/%s.ptx does not run on driver 525 and compute capability 5.0", module)
		}
	}
}

func TestBuffersHoldWhatWasWritten(t *testing.T) {
	d := devicetest.CUDA(t)
	buffer := must(d.Allocate(24))
	defer buffer.Free()
	check(t, buffer.Fill(7))
	check(t, buffer.Slice(4, 20).Slice(4, 12).Write(device.Bytes([]uint32{1, 2})))
	check(t, buffer.Slice(20, 24).Fill(9))
	check(t, buffer.Slice(8, 8).Fill(5))
	buffer.Slice(0, 8).Free()
	staging, free, err := d.Staging(24)
	check(t, err)
	defer free()
	check(t, buffer.Read(staging))
	if got, want := device.Values[uint32](staging), []uint32{7, 7, 1, 2, 7, 9}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRowsKeepTheirPitch(t *testing.T) {
	d := devicetest.CUDA(t)
	pitched, copied := must(d.Allocate(8)), must(d.Allocate(8))
	defer pitched.Free()
	defer copied.Free()
	whole, rows := make([]byte, 8), make([]byte, 6)
	must(d.Do(func(s *cuda.Stream) {
		s.Fill(pitched, 0x2e2e2e2e)
		s.WriteRows(pitched, []byte("abcdef"), 3, 4)
		s.Copy(copied, pitched)
		s.Read(whole, copied)
		s.ReadRows(rows, copied, 3, 4)
	}))
	if string(whole) != "abc.def." || string(rows) != "abcdef" {
		t.Errorf("got %q and %q", whole, rows)
	}
}

func TestManyGoroutinesShareADevice(t *testing.T) {
	d := devicetest.CUDA(t)
	var group sync.WaitGroup
	for worker := range 16 {
		group.Go(func() {
			for round := range 50 {
				question := (worker+round)%5 - 2
				if answer, err := greet(d, question); err != nil || answer != question+1 {
					t.Errorf("the answer to %d is %d, %v", question, answer, err)
				}
				if round%25 == 0 {
					runtime.GC()
				}
			}
		})
	}
	group.Wait()
}

func TestUnsuitableDriversGiveAdvice(t *testing.T) {
	for faults, advice := range map[string]string{
		"cuInit=100": "no CUDA card", "cuInit=34": "stub", "cuInit=803": "restart",
		"cuLibraryLoadData=222": "driver 525", "cuLibraryLoadData=209": "compute capability 5.0",
		"cuLaunchKernel=719": "kernel failed", "cuDevicePrimaryCtxRetain=46": "busy",
	} {
		fake.Use(t, faults)
		if _, err := cuda.Open(0); err == nil || !strings.Contains(err.Error(), advice) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", faults, err, advice)
		}
	}
	fake.Use(t, "")
	if _, err := cuda.Open(1); err == nil || !strings.Contains(err.Error(), "cuda:1") {
		t.Errorf("a second card: got %v", err)
	}
	t.Setenv(cuda.DriverVariable, t.TempDir()+"/libcuda.so.1")
	if _, err := cuda.List(); !errors.Is(err, driver.ErrMissing) {
		t.Errorf("no driver: got %v", err)
	}
}

func TestOnlyStickyErrorsRuinADevice(t *testing.T) {
	d := fake.Open(t)
	t.Setenv(fake.Faults, "cuLaunchKernel=701@1-1")
	if _, err := greet(d, 1); !errors.Is(err, driver.Result(701)) {
		t.Errorf("got %v, want error 701", err)
	}
	must(greet(d, 1))
	t.Setenv(fake.Faults, "cuStreamQuery=702@1-1")
	for range 2 {
		if _, err := greet(d, 1); !errors.Is(err, driver.Result(702)) {
			t.Errorf("got %v, want error 702", err)
		}
	}
}

func TestALongWaitSleeps(t *testing.T) {
	d := fake.Open(t)
	t.Setenv(fake.Faults, "cuStreamQuery=600 cuEventSynchronize=999@1-1")
	if _, err := greet(d, 1); !errors.Is(err, driver.Result(999)) {
		t.Errorf("got %v, want the error of the sleeping wait", err)
	}
	must(greet(d, 1))
}

func TestFreedMemoryIsReusedAndBounded(t *testing.T) {
	const size = 64 << 20
	t.Setenv(fake.Memory, "67108864")
	d := fake.Open(t)
	for side := 1; side < 1000; side += 7 {
		must(d.Allocate(4 * side * side)).Free()
	}
	if kept := size - freeMemory(t, d); kept > size/8 || d.Allocated() != 0 {
		t.Errorf("%d bytes are kept, and %d in use", kept, d.Allocated())
	}

	t.Setenv(fake.Faults, "cuMemAlloc=999")
	must(d.Allocate(4 * 995 * 995)).Free()
	t.Setenv(fake.Faults, "")

	whole := must(d.Allocate(size))
	if _, err := d.Allocate(1); !errors.Is(err, device.ErrMemory) {
		t.Errorf("got %v, want a lack of memory", err)
	}
	whole.Free()
	whole.Free()
	must(greet(d, 1))
}

func TestCloseWaitsForStagingMemory(t *testing.T) {
	d := fake.Open(t)
	buffer := must(d.Allocate(8))
	staging, free, err := d.Staging(1 << 20)
	check(t, err)
	check(t, d.Close())
	clear(staging)
	if err := buffer.Fill(0); err == nil {
		t.Error("a closed device went on working")
	}
	free()
	if d.Allocated() != 0 {
		t.Errorf("%d bytes are left", d.Allocated())
	}
	buffer.Free()
}

func BenchmarkLaunch(b *testing.B) {
	d := devicetest.CUDA(b)
	kernel, buffer := must(d.Kernel("greet", "greet")), must(d.Allocate(4))
	defer buffer.Free()
	for b.Loop() {
		must(d.Launch(kernel, cuda.Line(1, 1), &struct{ Answer uint64 }{cuda.Address(buffer)}))
	}
}

func BenchmarkSmallRead(b *testing.B) {
	buffer, word := must(devicetest.CUDA(b).Allocate(4)), make([]byte, 4)
	defer buffer.Free()
	for b.Loop() {
		must(0, buffer.Read(word))
	}
}
