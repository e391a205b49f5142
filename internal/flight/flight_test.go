package flight

import (
	"bytes"
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/route"
	"cardioid/internal/scene"
)

func TestSettlesOnTheExportedPicture(t *testing.T) {
	eachEngine(t, testSettling)
}

func testSettling(t *testing.T, e *engine.Engine) {
	r := newRig(t, e)
	r.settle()
	for _, speed := range []float64{12, -20, 9} {
		r.fly(12, speed)
	}
	r.settle()
	for _, change := range [][2]string{
		{"shift", "0.3"}, {"transfer", "histogram"}, {"relief", "0.5"}, {"light", "10,30"}, {"iterations", "70"},
		{"rotate", "33"}, {"julia", "-0.8,0.156"}, {"julia", "-0.8,0.16"}, {"formula", "burning-ship"},
	} {
		t.Log(change)
		r.set(change[0], change[1])
		r.settle()
	}
}

func TestFliesThroughEveryNumberTypeAndHome(t *testing.T) {
	r := cpuRig(t)
	home := r.wish.Scene.View
	r.settle()
	first := r.pixels
	r.set("center", "0,1", "zoom", "1e320")
	bottom := r.wish.Scene.View
	for _, ends := range [][2]scene.View{{home, bottom}, {bottom, home}} {
		way := route.Between(ends[0], ends[1])
		r.wish.Goal = &ends[1]
		for distance := 0.0; distance < way.Length(); {
			r.wish.Scene.View = way.At(distance)
			r.wish.Focus, r.wish.Speed = way.Heading(distance)
			r.resembles(r.sharp(), 20)
			// The steps are short where the ranges of float32 and float64 end.
			distance += 5.3
			if depth := r.wish.Scene.Depth(); depth > 150 && depth < 900 {
				distance += 60
			}
		}
	}
	r.wish.Scene.View = home
	if r.settle(); !bytes.Equal(r.pixels, first) {
		t.Error("home has changed")
	}
}

func TestSuddenZoomOutLeavesNothingStaleOrUnfilled(t *testing.T) {
	for _, doublings := range []float64{0.3, 3, 15} {
		r := cpuRig(t)
		r.set("center", "-0.743643887037151,0.131825904205330", "zoom", "1e5")
		r.settle()
		r.wish.Scene.View = r.wish.Scene.Zoomed(mgl64.Vec2{0.4, -0.2}, -doublings)
		r.resembles(r.sharp(), 25)
	}
}

func TestColoursChangeInTheNextFrameWithoutIterating(t *testing.T) {
	r := cpuRig(t)
	r.Close()
	r.Live = New(r.engine, Options{Wake: r.woken.send, Samples: 1})
	t.Cleanup(r.Close)
	r.set("relief", "0.6")
	r.until(func(s Status) bool { return s.Done })
	for _, change := range [][2]string{{"shift", "0.4"}, {"light", "300,20"}} {
		r.set(change[0], change[1])
		status := r.frame()
		if _, want := r.export(status.Scene, 1); !bytes.Equal(r.pixels, want) {
			t.Errorf("the frame after %v does not show it", change)
		}
		if busy := status.Kernel + r.until(func(s Status) bool { return s.Done }).Kernel; busy != 0 {
			t.Errorf("%v took %v of iteration", change, busy)
		}
	}
}

func TestIdlesWhenDone(t *testing.T) {
	r := cpuRig(t)
	r.settle()
	time.Sleep(3 * settling)
	r.frame()
	time.Sleep(3 * settling)
	if r.Changed() {
		t.Error("there is news after the end")
	}
	if status := r.frame(); !status.Done || status.Kernel != 0 {
		t.Errorf("work goes on: %+v", status)
	}
}

func TestAnswersWhileAReferenceTakesMinutes(t *testing.T) {
	r := cpuRig(t)
	home := r.wish.Scene
	r.settle()
	for range 2 {
		r.set("center", "0,1", "zoom", "1e99999")
		r.until(func(s Status) bool { return s.Reference != nil })
		for range 5 {
			r.wish.Scene.View = r.wish.Scene.Moved(mgl64.Vec2{0.1, 0})
			if status := r.frame(); !status.Blank || status.Done {
				t.Fatalf("a picture without a reference: %+v", status)
			}
		}
		r.wish.Scene = home
		if status := r.settle(); status.Reference != nil {
			t.Error("the reference was not cancelled")
		}
	}
}

func TestAHugeLimitHoldsNothingUp(t *testing.T) {
	r := cpuRig(t)
	r.set("formula", "burning-ship", "iterations", "1000000000000", "center", "-1.75,-0.03", "zoom", "40")
	r.until(func(s Status) bool { return !s.Blank })
	r.set("formula", "mandelbrot", "center", "-0.75,0", "zoom", "1.5")
	r.fly(20, 4)
	r.sharp()
}

func TestRationedLimitShowsNoFalseInside(t *testing.T) {
	r := cpuRig(t)
	// In the neck of the valley, counts are about π over the distance from the axis.
	r.wish.Size = image.Pt(48, 32)
	r.set("iterations", "100000000", "center", "-0.75,0.00002", "zoom", "3e12")
	status := r.until(func(s Status) bool { return !s.Blank })
	if survey := r.Survey(); slices.Contains(survey.Counts, device.Undecided) || status.Scene.Coloring.Range.Low < 4*leastRation {
		t.Errorf("the first picture has undecided samples, or its counts start at %v", status.Scene.Coloring.Range.Low)
	}
}

func TestFollowsAMovingSeed(t *testing.T) {
	r := cpuRig(t)
	r.set("julia", "-0.8,0.156", "center", "0,0")
	for i := range 30 {
		seed := scene.NewPoint(complex(-0.8, 0.156+0.002*float64(i)))
		r.wish.Scene.Julia = &seed
		if status := r.frame(); status.Sharp == 1 {
			r.resembles(status, 1)
		}
	}
	r.settle()
}

func TestAnySizeSettles(t *testing.T) {
	r := cpuRig(t)
	for _, size := range []image.Point{{1, 1}, {700, 1}, {1, 300}, {33, 47}} {
		r.wish.Size = image.Point{}
		if !r.frame().Blank {
			t.Error("a picture without a size")
		}
		r.wish.Size = size
		r.settle()
	}
}

func TestSettlesAfterAnySequenceOfWishes(t *testing.T) {
	for seed := range uint64(4) {
		r, random := cpuRig(t), rand.New(rand.NewPCG(seed, 7))
		r.set("center", "-0.743643887037158704752191506114774,0.131825904205311970493132056385139", "zoom", "1e11")
		pick := func(values ...string) string { return values[random.IntN(len(values))] }
		for range 60 {
			s, about := &r.wish.Scene, mgl64.Vec2{random.Float64() - 0.5, random.Float64() - 0.5}
			r.wish.Focus, r.wish.Speed, r.wish.Goal = about, 0, nil
			switch random.IntN(12) {
			case 0:
				r.wish.Size = image.Pt(random.IntN(200), random.IntN(120))
			case 1:
				r.set("iterations", pick("auto", "3000", "100"), "transfer", pick("log", "histogram"))
			case 2:
				r.set("relief", pick("0", "0.5"), "stripes", pick("0", "0", "0.5"))
			case 3:
				r.set("rotate", pick("0", "100"), "stretch", pick("1,0", "3,20"), "mirror", pick("true", "false"))
			case 4:
				s.View = s.Moved(about.Mul(6 * random.Float64()))
			case 5:
				time.Sleep(2 * settling)
			case 6:
				goal := s.Zoomed(about, 9*random.NormFloat64())
				r.wish.Goal = &goal
				fallthrough
			default:
				r.wish.Speed = 20 * random.NormFloat64()
				s.View = s.Zoomed(about, r.wish.Speed/20)
			}
			r.frame()
		}
		r.wish.Size = testSize
		r.settle()
	}
}

func TestManyPicturesShareADevice(t *testing.T) {
	eachEngine(t, func(t *testing.T, e *engine.Engine) {
		for range 6 {
			t.Run("picture", func(t *testing.T) {
				t.Parallel()
				for round := range 4 {
					r := newRig(t, e)
					r.wish.Size = image.Pt(48, 32)
					for range 3 * round {
						r.wish.Scene.View = r.wish.Scene.Zoomed(mgl64.Vec2{0.2, 0.2}, 0.2)
						r.frame()
						runtime.GC()
					}
					if round == 3 {
						r.settle()
					}
					r.Close()
				}
			})
		}
	})
}
