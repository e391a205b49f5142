package flight

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"math"
	"testing"
	"time"

	"cardioid/internal/engine"
	"cardioid/internal/export"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

var testSize = image.Pt(160, 90)

// A rig plays the window's part.
type rig struct {
	*testing.T
	*Live
	woken  signal
	wish   Wish
	pixels []byte
}

func openEngine(t *testing.T, choice engine.Choice) *engine.Engine {
	t.Helper()
	e, err := engine.Open(choice, engine.Options{Live: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func newRig(t *testing.T, e *engine.Engine) *rig {
	r := &rig{T: t, woken: make(signal, 1), wish: Wish{Scene: scene.Default(), Size: testSize}}
	r.Live = New(e, Options{Wake: r.woken.send})
	t.Cleanup(r.Close)
	return r
}

func cpuRig(t *testing.T) *rig { return newRig(t, openEngine(t, engine.Choice{CPU: true})) }

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// set changes keys of the scene wished for, given in turn with their values.
func (r *rig) set(pairs ...string) {
	r.Helper()
	for i := 0; i < len(pairs); i += 2 {
		var err error
		r.wish.Scene, err = r.wish.Scene.With(pairs[i], pairs[i+1])
		r.must(err)
	}
}

// frame shows the wish once. Unless the frame is blank, it leaves its bytes in pixels.
func (r *rig) frame() Status {
	r.Helper()
	r.Want(r.wish)
	d := r.engine.Device()
	pixels := make([]byte, 4*r.wish.Size.X*r.wish.Size.Y)
	buffer, err := d.Allocate(len(pixels))
	if err == nil {
		defer buffer.Free()
		err = buffer.Fill(0)
	}
	var status Status
	if err == nil {
		status = r.Draw(d, buffer)
		err = buffer.Read(pixels)
	}
	if err != nil {
		r.must(r.engine.Recover(d, err))
		r.woken.send()
		return Status{Blank: true}
	}
	r.must(status.Err)
	if !status.Blank {
		r.pixels = pixels
		for i := 3; i < len(pixels); i += 4 {
			if pixels[i] != 255 {
				r.Fatalf("pixel %d was not written", i/4)
			}
		}
	}
	return status
}

// until shows frames, when woken, until one is good enough.
func (r *rig) until(good func(Status) bool) Status {
	r.Helper()
	timeout := time.After(2 * time.Minute)
	for {
		status := r.frame()
		if good(status) {
			return status
		}
		for waiting := true; waiting; waiting = !r.Changed() && status.Device == r.engine.Device().Info() {
			select {
			case <-r.woken:
			case <-timeout:
				r.Fatalf("the picture came no further than %+v", status)
			}
		}
	}
}

func (r *rig) sharp() Status {
	r.Helper()
	return r.until(func(s Status) bool { return s.Sharp == 1 })
}

// settle waits for the picture at rest, and checks that it is that of an export.
func (r *rig) settle() Status {
	r.Helper()
	r.wish.Speed, r.wish.Goal = 0, nil
	status := r.until(func(s Status) bool { return s.Done })
	resolved, want := r.export(r.wish.Scene, engine.Adaptive)
	if !bytes.Equal(r.pixels, want) || !resolved.Equal(status.Scene) {
		r.Fatal("the settled picture is not the exported one")
	}
	return status
}

func (r *rig) export(s scene.Scene, samples int) (scene.Scene, []byte) {
	r.Helper()
	format, err := picture.Named("png", picture.Options{})
	r.must(err)
	var file bytes.Buffer
	report, err := export.Still{Scene: s, Size: r.wish.Size, Samples: samples, Format: format}.Write(r.Context(), r.engine, &file)
	r.must(err)
	decoded, err := png.Decode(&file)
	r.must(err)
	pixels := image.NewRGBA(decoded.Bounds())
	draw.Draw(pixels, pixels.Rect, decoded, image.Point{}, draw.Src)
	return report.Scene, pixels.Pix
}

// resembles checks that the last frame is the picture of its scene, but for where in each pixel the sample lies.
func (r *rig) resembles(status Status, tolerance float64) {
	r.Helper()
	_, want := r.export(status.Scene, 1)
	// Any stale or unfilled region shows in the mean colour of a block.
	const block = 15
	size := r.wish.Size
	for top := 0; top+block <= size.Y; top += block {
		for left := 0; left+block <= size.X; left += block {
			var sum [4]float64
			for y := top; y < top+block; y++ {
				for i := 4 * (y*size.X + left); i < 4*(y*size.X+left+block); i++ {
					sum[i%4] += (float64(r.pixels[i]) - float64(want[i])) / (block * block)
				}
			}
			if miss := math.Abs(sum[0]) + math.Abs(sum[1]) + math.Abs(sum[2]); miss/3 > tolerance {
				r.Fatalf("at zoom %s, the block at %d,%d is off by %.0f", status.Scene.Text("zoom"), left, top, miss/3)
			}
		}
	}
}
