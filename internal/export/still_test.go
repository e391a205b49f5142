package export

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"runtime"
	"sync"
	"testing"

	"cardioid/cuda"
	"cardioid/cuda/fake"
	"cardioid/internal/engine"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

func litStill(t *testing.T, format string, size image.Point) Still {
	t.Helper()
	s := Still{Scene: scene.Default(), Size: size}
	s.Scene.Iterations, s.Scene.Coloring.Relief = 60, 0.8
	var err error
	if s.Format, err = picture.Named(format, picture.Options{}); err != nil {
		t.Fatal(err)
	}
	return s
}

func openEngine(t *testing.T, choice engine.Choice) *engine.Engine {
	t.Helper()
	e, err := engine.Open(choice, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

func TestBandsLeaveNoSeams(t *testing.T) {
	e, still := openEngine(t, engine.Choice{CPU: true}), litStill(t, "exr", image.Pt(75, 41))
	spec, _, err := still.prepare(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	pressed := func(rows int) (all [3][]byte) {
		var share float64
		p := press{engine: e, spec: spec, needs: still.Format.Needs, rows: rows, report: func(s float64) { share = s }}
		p.write = func(b band, _ int) error {
			all = [3][]byte{append(all[0], b.pixels...), append(all[1], b.counts...), append(all[2], b.slopes...)}
			return nil
		}
		if err := p.run(t.Context()); err != nil || share < 0.999 || share > 1.001 {
			t.Fatal(err, share)
		}
		return all
	}
	whole := pressed(41)
	for _, rows := range []int{1, 7, 40} {
		for i, part := range pressed(rows) {
			if len(part) == 0 || !bytes.Equal(part, whole[i]) {
				t.Errorf("in bands of %d rows, part %d differs", rows, i)
			}
		}
	}
}

// A watcher discards a file, and stops it once it has passed a size.
type watcher struct {
	left     int
	mostHeap uint64
}

var errEnough = errors.New("enough")

func (w *watcher) Write(data []byte) (int, error) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	w.mostHeap = max(w.mostHeap, stats.HeapInuse)
	if w.left -= len(data); w.left < 0 {
		return 0, errEnough
	}
	return len(data), nil
}

func TestTheLargestPictureStreams(t *testing.T) {
	w := &watcher{left: 3 * 80 * scene.MaxSide}
	_, err := litStill(t, "ppm", image.Pt(scene.MaxSide, scene.MaxSide)).Write(t.Context(), openEngine(t, engine.Choice{CPU: true}), w)
	if !errors.Is(err, errEnough) || w.mostHeap > 600<<20 {
		t.Errorf("the heap reached %d MB, and the end was: %v", w.mostHeap>>20, err)
	}
}

func TestManyStillsShareAGPU(t *testing.T) {
	fake.UseIfNoCard(t)
	e, still := openEngine(t, engine.Choice{GPU: true}), litStill(t, "ppm", image.Pt(48, 27))
	var want bytes.Buffer
	if _, err := still.Write(t.Context(), e, &want); err != nil {
		t.Fatal(err)
	}
	card := e.Device().(*cuda.Device)
	before := card.Allocated()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			var got bytes.Buffer
			if _, err := still.Write(t.Context(), e, &got); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
				t.Errorf("a picture differs: %v", err)
			}
			runtime.GC()
		})
		group.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			cancelled := still
			cancelled.Size, cancelled.Progress = image.Pt(2000, 5000), func(float64) { cancel() }
			if _, err := cancelled.Write(ctx, e, io.Discard); !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled picture ended with %v", err)
			}
		})
	}
	group.Wait()
	if after := card.Allocated(); after != before {
		t.Errorf("%d bytes are allocated, and were %d", after, before)
	}
}
