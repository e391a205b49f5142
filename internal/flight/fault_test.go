package flight

import (
	"image"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/cuda/fake"
	"cardioid/internal/engine"
)

func fakeEngine(t *testing.T) *engine.Engine {
	fake.Use(t, "")
	return openEngine(t, engine.Choice{GPU: true})
}

// eachEngine runs a subtest on the CPU, and on the first card or else the fake one.
func eachEngine(t *testing.T, test func(*testing.T, *engine.Engine)) {
	t.Run("cpu", func(t *testing.T) { test(t, openEngine(t, engine.Choice{CPU: true})) })
	fake.UseIfNoCard(t)
	t.Run("cuda", func(t *testing.T) { test(t, openEngine(t, engine.Choice{GPU: true})) })
}

// fly shows some frames of a zoom.
func (r *rig) fly(frames int, speed float64) {
	r.wish.Focus, r.wish.Speed = mgl64.Vec2{-0.04, 0.05}, speed
	for range frames {
		r.wish.Scene.View = r.wish.Scene.Zoomed(r.wish.Focus, speed/60)
		r.frame()
	}
}

func TestCarriesOnWithTheCPUAfterAFault(t *testing.T) {
	for _, faults := range []string{"cuLaunchKernel=700@1", "cuLaunchKernel=700@2", "cuLaunchKernel=719@7", "cuMemAlloc=2"} {
		t.Run(faults, func(t *testing.T) {
			r := newRig(t, fakeEngine(t))
			if r.fly(5, 4); !r.sharp().Device.GPU {
				t.Fatal("the flight did not start on the GPU")
			}
			t.Setenv(fake.Faults, faults)
			r.wish.Size = r.wish.Size.Mul(3).Div(2)
			r.fly(10, 4)
			if r.settle().Device.GPU {
				t.Error("the GPU is still in use")
			}
		})
	}
}

func TestMakesDoWithLittleMemory(t *testing.T) {
	t.Setenv(fake.Memory, strconv.Itoa(100*testSize.X*testSize.Y+1<<20))
	r := newRig(t, fakeEngine(t))
	r.fly(30, 8)
	r.wish.Speed = 0
	if !r.until(func(s Status) bool { return s.Done }).Device.GPU {
		t.Error("the GPU was given up")
	}
}

func TestResizingKeepsMemoryLevel(t *testing.T) {
	fake.UseIfNoCard(t)
	r := newRig(t, openEngine(t, engine.Choice{GPU: true}))
	card := r.engine.Device().(interface{ Allocated() int })
	r.wish.Size = image.Pt(40, 30)
	r.settle()
	before, peak := card.Allocated(), 0
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		r.wish.Size = image.Pt(random.IntN(41), random.IntN(31))
		r.frame()
		peak = max(peak, card.Allocated())
	}
	r.wish.Size = image.Pt(40, 30)
	r.settle()
	if after := card.Allocated(); peak > 3*before || after > 3*before/2 {
		t.Errorf("memory went from %d bytes up to %d, and ended at %d", before, peak, after)
	}
}
