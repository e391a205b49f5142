package devicetest

import (
	"testing"

	"cardioid/cuda"
	"cardioid/cuda/fake"
)

// CUDA opens the first card, or the fake driver's if there is none, and closes it after the test.
func CUDA(t testing.TB) *cuda.Device {
	t.Helper()
	if _, err := cuda.List(); err != nil {
		return fake.Open(t)
	}
	d, err := cuda.Open(0)
	if err != nil {
		t.Fatal(err)
	}
	return closedAfter(t, d)
}
