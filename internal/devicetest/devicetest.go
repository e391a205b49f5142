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
		t.Run(set.String(), func(t *testing.T) { use(t, cpu.NewWith(set, runtime.GOMAXPROCS(0)), test) })
	}
	t.Run("cuda", func(t *testing.T) { test(t, CUDA(t)) })
}

func use(t *testing.T, d device.Device, test func(*testing.T, device.Device)) {
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	test(t, d)
}
