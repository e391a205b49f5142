//go:build linux && !headless

package render_test

import (
	"image"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"

	"cardioid/cuda"
	"cardioid/cuda/driver"
	"cardioid/cuda/fake"
	"cardioid/internal/device"
	"cardioid/internal/ui"
	"cardioid/render"
)

// TestAThousandSizesLeakNothing relies on the fake driver, which fails at its close if anything is still held.
func TestAThousandSizesLeakNothing(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	t.Setenv("DISPLAY", *display)
	card := fake.Open(t)
	for _, transport := range []string{"interop", "copy"} {
		w, err := render.Open(render.Options{Size: image.Pt(50, 50), Copy: transport == "copy", Notify: func(line string) { t.Error(line) }})
		if err != nil {
			t.Fatal(err)
		}
		before := card.Allocated()
		for i := range 1000 {
			size := image.Pt(1+i*37%90, 1+i*53%70)
			if err := w.Fill(card, size, func(pixels device.Buffer) bool { return pixels.Fill(0xff00ff00) == nil }); err != nil {
				t.Fatal(err)
			}
			// Copying needs a buffer on the card and one in staging memory. Each is kept while it is at most four
			// times too large, and the card rounds that up by an eighth.
			if held := card.Allocated() - before; held > 2*4*size.X*size.Y*4*9/8+4096 || w.Transport() != transport {
				t.Fatalf("%d bytes held for %v by %s", held, size, w.Transport())
			}
			if i%100 == 0 {
				w.Show(ui.Layer{Image: image.NewRGBA(image.Rectangle{Max: size})})
			}
		}
		w.Close()
	}
}

// TestTheDriverSaysWhetherOpenGLRunsOnACard holds a real driver to what the choice among several cards relies on.
func TestTheDriverSaysWhetherOpenGLRunsOnACard(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	t.Setenv("DISPLAY", *display)
	_, noCard := cuda.List()
	fake.UseIfNoCard(t)
	library, err := driver.Load(os.Getenv(cuda.DriverVariable))
	if err != nil {
		t.Fatal(err)
	}
	w, err := render.Open(render.Options{Size: image.Pt(50, 50)})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	found, vendor := false, gl.GoStr(gl.GetString(gl.VENDOR))
	count, _ := library.Count()
	for i := range count {
		card, err := library.Device(i)
		found = found || err == nil && card.RunsGL()
	}
	if t.Log("OpenGL is by", vendor); found != (noCard != nil || strings.Contains(vendor, "NVIDIA")) {
		t.Errorf("a card is found: %v", found)
	}
}
