package engine

import (
	"bytes"
	"image"
	"math"
	"testing"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// changed returns a scene with some keys, each followed by its value, changed.
func changed(s scene.Scene, pairs ...string) scene.Scene {
	values := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		values[pairs[i]] = pairs[i+1]
	}
	return must(s.WithAll(values))
}

func seahorse(pairs ...string) scene.Scene {
	return changed(changed(scene.Default(), "center", "-0.7453,0.1127", "zoom", "100", "iterations", "300"), pairs...)
}

func onCPU() *Engine { return must(Open(Choice{CPU: true}, Options{})) }

func specOf(t testing.TB, s scene.Scene, size image.Point) Spec {
	t.Helper()
	s, p, err := onCPU().Resolve(t.Context(), plan.Request{Scene: s, Size: size, Channels: device.ChannelsOf(s.Coloring)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return Spec{Frame: must(p.Frame(t.Context(), s, size)), Size: size, Coloring: s.Coloring}
}

func contents(t testing.TB, buffer device.Buffer) []byte {
	t.Helper()
	memory := device.Bytes(make([]uint64, buffer.Len()/8+1))[:buffer.Len()]
	if err := buffer.Read(memory); err != nil {
		t.Fatal(err)
	}
	return memory
}

func finished(t testing.TB, p *Picture) []byte {
	t.Helper()
	if err := p.Finish(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	return contents(t, p.Pixels())
}

func drawn(t testing.TB, d device.Device, spec Spec) []byte {
	t.Helper()
	p := must(NewPicture(d, spec))
	defer p.Close()
	return finished(t, p)
}

// A counter counts the samples that a device is given.
type counter struct {
	device.Device
	samples int
}

func (c *counter) Start(b device.Batch) (device.Task, error) {
	c.samples += b.Source.Columns * b.Source.Rows
	return c.Device.Start(b)
}

var small = image.Pt(67, 40)

func TestPixelsDoNotDependOnTheCuts(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, s := range []scene.Scene{seahorse(), seahorse("relief", "1", "distance", "0.5", "stripes", "0.5", "periods", "true")} {
			for _, samples := range []int{Adaptive, 1, 6} {
				spec := specOf(t, s, small)
				spec.Samples = samples
				whole := drawn(t, d, spec)
				p := must(NewPicture(d, spec))
				var pieces []byte
				for _, bottom := range []int{1, 2, 17, small.Y - 1, small.Y} {
					spec.Top, spec.Bottom, spec.Thrift, spec.Keep = spec.Bottom, bottom, 12, bottom == 17
					if err := p.Reset(spec); err != nil {
						t.Fatal(err)
					}
					pieces = append(pieces, finished(t, p)...)
				}
				p.Close()
				if !bytes.Equal(pieces, whole) {
					t.Errorf("with %d samples and channels %d, the pieces differ from the whole", samples, spec.Frame.Program.Channels)
				}
			}
		}
	})
}

func TestEachPixelGetsTheSamplesAskedFor(t *testing.T) {
	for _, samples := range []int{1, 2, 16, 37} {
		d, spec := &counter{Device: onCPU().Host()}, specOf(t, seahorse(), small)
		spec.Samples = samples
		if drawn(t, d, spec); d.samples != samples*small.X*small.Y {
			t.Errorf("%d samples a pixel made %d in all", samples, d.samples)
		}
	}
}

func TestSamplesAreCentredAndApart(t *testing.T) {
	for n := 1; n <= 256; n++ {
		var x, y float32
		seen := map[[2]float32]bool{}
		for _, place := range spread(n) {
			x, y, seen[place] = x+place[0], y+place[1], true
		}
		if x != 0 || y != 0 || len(seen) != n || seen[[2]float32{}] != (n%2 == 1) {
			t.Fatalf("the %d places sum to %v,%v, and %d of them differ", n, x, y, len(seen))
		}
	}
}

func TestRecolorGivesAFreshPicture(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, samples := range []int{Adaptive, 1} {
			// With much thrift, only some samples are kept.
			for _, thrift := range []int{0, 12} {
				counted, spec := &counter{Device: d}, specOf(t, seahorse(), small)
				spec.Keep, spec.Samples, spec.Thrift = true, samples, thrift
				p := must(NewPicture(counted, spec))
				for step, change := range [][]string{{"shift", "0.5"}, {"palette", "ember"}, {"density", "2"}, {"transfer", "root"}, {"inside", "#204060"}} {
					spec.Coloring = changed(seahorseWith(spec.Coloring), change...).Coloring
					before := counted.samples
					if !must(p.Recolor(spec.Coloring)) {
						t.Fatal("Recolor refused", change)
					}
					if change[0] == "density" {
						must(p.Run(0))
						continue
					}
					if !bytes.Equal(finished(t, p), drawn(t, d, spec)) {
						t.Errorf("samples %d, thrift %d: after %v the picture is not the fresh one", samples, thrift, change)
					}
					if (step == 1 || step == 4) && thrift == 0 && counted.samples != before {
						t.Errorf("%v iterated %d samples", change, counted.samples-before)
					}
				}
				if spec.Coloring.Relief = 1; must(p.Recolor(spec.Coloring)) {
					t.Error("Recolor lit a picture that has no slopes")
				}
				p.Close()
			}
		}
	})
}

func seahorseWith(c scene.Coloring) scene.Scene {
	s := seahorse()
	s.Coloring = c
	return s
}

func TestProgressRisesToOne(t *testing.T) {
	spec := specOf(t, seahorse(), small)
	spec.Thrift = 10
	p := must(NewPicture(onCPU().Host(), spec))
	defer p.Close()
	for last := (device.Progress{}); !last.Done; {
		now := must(p.Run(time.Microsecond))
		if now.Share < last.Share || (now.Share == 1) != now.Done {
			t.Fatalf("%+v follows %+v", now, last)
		}
		last = now
	}
}

// distance returns the root mean square difference of two pictures, in steps of a byte.
func distance(a, b []byte) float64 {
	var sum float64
	for i := range a {
		sum += (float64(a[i]) - float64(b[i])) * (float64(a[i]) - float64(b[i]))
	}
	return math.Sqrt(sum / float64(len(a)/4*3))
}

func TestAdaptiveLooksLikeSixteenSamples(t *testing.T) {
	d := &counter{Device: onCPU().Host()}
	for _, s := range []scene.Scene{
		changed(scene.Default(), "iterations", "200"),
		changed(scene.Default(), "iterations", "200", "julia", "-0.123,0.745", "relief", "0.8", "distance", "0.8"),
	} {
		spec := specOf(t, s, image.Pt(192, 108))
		at := func(samples int) []byte {
			spec.Samples, d.samples = samples, 0
			return drawn(t, d, spec)
		}
		truth := at(256)
		sixteen, adaptive := distance(at(16), truth), distance(at(Adaptive), truth)
		if each := float64(d.samples) / (192 * 108); adaptive > 1.1*sixteen || each > 8 {
			t.Errorf("%.1f samples a pixel have an error of %.2f; 16 have %.2f", each, adaptive, sixteen)
		}
	}
}

func TestHardEdgesOfAPaletteShowNoSteps(t *testing.T) {
	for _, colors := range []string{"0 #000000, 0.5 #ffffff, 0.5 #000000", "0 #000000, 0.996 #ffffff"} {
		// The counts are smooth all over this view.
		spec := specOf(t, changed(scene.Default(), "center", "2,2", "colors", colors, "range", "0,1", "density", "3"), image.Pt(192, 108))
		at := func(samples int) []byte {
			spec.Samples = samples
			return drawn(t, onCPU().Host(), spec)
		}
		truth := at(256)
		if sixteen, adaptive := distance(at(16), truth), distance(at(Adaptive), truth); sixteen == 0 || adaptive > 1.1*sixteen {
			t.Errorf("%s: the error is %.2f; 16 samples have %.2f", colors, adaptive, sixteen)
		}
	}
}
