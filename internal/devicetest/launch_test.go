package devicetest_test

import (
	"errors"
	"image"
	"testing"
	"time"

	"cardioid/cuda/driver"
	"cardioid/cuda/fake"
	"cardioid/internal/cpu"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// watchdog is the time after which Windows ends a launch.
const watchdog = 2 * time.Second

// eachEndlessTask starts 4K frames with a limit of 10⁹ near the cusp, where a sample takes up to a million steps.
func eachEndlessTask(t *testing.T, d device.Device, test func(*testing.T, device.Task)) {
	size := image.Pt(3840, 2160)
	for name, view := range map[string]map[string]string{
		"shallow": {"center": "0.2500001,0", "zoom": "1e7"},
		"deep":    {"center": "0.25000000001,0", "zoom": "1e18"},
		"folded":  {"center": "0.25000000001,0", "zoom": "1e18", "formula": "tricorn"},
	} {
		t.Run(name, func(t *testing.T) {
			view["iterations"] = "1e9"
			s := succeed(scene.Default().WithAll(view))
			p := succeed(plan.New(t.Context(), plan.Request{Scene: s, Size: size, Host: cpu.New()}))
			task := succeed(d.Start(device.Batch{
				Frame: succeed(p.Frame(t.Context(), s, size)), Source: device.Part(size, image.Rectangle{Max: size}),
				Field: missingField(t, d, size.X*size.Y, 0),
			}))
			defer task.Close()
			test(t, task)
		})
	}
}

func TestNoLaunchNearsTheWatchdog(t *testing.T) {
	eachEndlessTask(t, devicetest.CUDA(t), func(t *testing.T, task device.Task) {
		var longest time.Duration
		for range 5 {
			longest = max(longest, succeed(task.Run(40*time.Millisecond)).Busy)
		}
		if t.Log("the longest run took", longest); longest == 0 || longest > watchdog/4 {
			t.Fail()
		}
	})
}

func TestALongBudgetIsSpentInShortLaunches(t *testing.T) {
	const tooManyResources = 701
	eachEndlessTask(t, fake.Open(t), func(t *testing.T, task device.Task) {
		// The fault is the only way to see where a launch ends. Another text makes the driver count afresh.
		t.Setenv(fake.Faults, "cuLaunchKernel=701@3 "+t.Name())
		if progress, err := task.Run(2 * watchdog); !errors.Is(err, driver.Result(tooManyResources)) || progress.Busy > watchdog/2 {
			t.Errorf("two launches took %v, and then came: %v", progress.Busy, err)
		}
	})
}
