// Package devicetest runs tests on every device present.
package devicetest

import (
	"runtime"
	"testing"

	"cardioid/internal/cpu"
	"cardioid/internal/device"
)

// Each runs a subtest on each device, and closes the device after it.
func Each(t *testing.T, test func(*testing.T, device.Device)) {
	t.Helper()
	for _, set := range cpu.InstructionSets() {
		t.Run(set.String(), func(t *testing.T) { test(t, closedAfter(t, cpu.NewWith(set, runtime.GOMAXPROCS(0)))) })
	}
	t.Run("cuda", func(t *testing.T) { test(t, CUDA(t)) })
}

func closedAfter[D device.Device](t testing.TB, d D) D {
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}
