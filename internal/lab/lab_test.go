package lab

import (
	"bytes"
	"encoding/csv"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"cardioid/cuda"
	"cardioid/cuda/fake"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/engine"
	"cardioid/internal/export"
	"cardioid/internal/flight"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

func open(t *testing.T, choice engine.Choice) *engine.Engine {
	t.Helper()
	e := must(engine.Open(choice, engine.Options{}))
	t.Cleanup(func() { must(0, e.Close()) })
	return e
}

// engines returns one on the CPU, and one on a card or else on the fake driver.
func engines(t *testing.T) (cpu, gpu *engine.Engine) {
	t.Helper()
	if _, err := cuda.List(); err != nil {
		fake.Use(t, "")
		t.Setenv(fake.Memory, "1000000000")
	}
	return open(t, engine.Choice{CPU: true}), open(t, engine.Choice{GPU: true})
}

var ppm = must(picture.Named("ppm", picture.Options{}))

func TestGrayIsExact(t *testing.T) {
	cpu, gpu := engines(t)
	for _, size := range []image.Point{{0, 0}, {1, 1}, {31, 33}, {611, 613}, {1024, 1024}, {1025, 1023}, {4096, 4096}} {
		if size.X > 1025 && Card(gpu).Properties.WarpSize == 1 {
			continue // too slow on the fake driver
		}
		photo := Photo{size, make([]byte, 3*area(size))}
		must(rand.NewChaCha8([32]byte{1}).Read(photo.RGB))
		copy(photo.RGB, []byte{255, 128, 7})
		want := must(Gray{Block: image.Pt(1, 1), Span: 1}.Run(t.Context(), cpu, photo)).Picture.Pix
		if area(size) > 0 && want[0] != 152 {
			t.Errorf("%v: the first pixel is %d, want 152", size, want[0])
		}
		for _, g := range []Gray{{image.Pt(32, 8), 1, 1}, {image.Pt(7, 9), 4, 1}, {image.Pt(32, 8), 16, 3}} {
			if report, err := g.Run(t.Context(), gpu, photo); err != nil || !report.Device.GPU || !bytes.Equal(report.Picture.Pix, want) {
				t.Errorf("%v at %v: %v", g, size, err)
			}
		}
	}
	if kept := Card(gpu).Allocated(); kept != 0 {
		t.Errorf("%d bytes were not freed", kept)
	}
}

func TestPatternsAreTheSameOnBothDevices(t *testing.T) {
	cpu, gpu := engines(t)
	seen := map[string]bool{}
	for _, rule := range rules {
		for _, moment := range []time.Duration{0, 1234 * time.Millisecond} {
			var files [2]bytes.Buffer
			p := Pattern{Rule: rule, Size: image.Pt(101, 67), Block: image.Pt(5, 12), Time: moment}
			for i, e := range []*engine.Engine{cpu, gpu} {
				must(0, p.Write(t.Context(), e, must(ppm.NewEncoder(&files[i], p.Size, scene.Scene{}))))
			}
			if file := files[0].String(); file != files[1].String() || seen[file] {
				t.Errorf("%s at %v differs between the devices, or repeats another picture", rule.name, moment)
			}
			seen[files[0].String()] = true
		}
	}
}

func TestAStillCarriesOnWhenTheCardFails(t *testing.T) {
	var want, got bytes.Buffer
	still := Still{Still: export.Still{Scene: home(100), Size: image.Pt(40, 30), Format: ppm}, Shape: Textbook}
	must(still.Write(t.Context(), open(t, engine.Choice{CPU: true}), &want))
	fake.Use(t, "")
	e := open(t, engine.Choice{})
	t.Setenv(fake.Faults, "cuLaunchKernel=700")
	if report := must(still.Write(t.Context(), e, &got)); report.Device.GPU || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("%s drew another picture than the CPU", report.Device.ID)
	}
}

func TestSweep(t *testing.T) {
	_, gpu := engines(t)
	report := must(Sweep{Loads: []Load{{image.Pt(32, 18), 40}}, Blocks: true}.Run(t.Context(), gpu))
	var text, table, heatMap bytes.Buffer
	report.Print(&text)
	for _, want := range []string{"The best shape is " + report.loads[0].best().String(), "262144 threads", "65536 blocks in y", "tuned kernel"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in\n%s", want, &text)
		}
	}
	must(0, report.WriteCSV(&table))
	const header, rivals, zooms, blocks = 1, 3, 6, 66
	if records := must(csv.NewReader(&table).ReadAll()); len(records) != header+len(loadShapes)+rivals+zooms*(len(zoomShapes)+rivals)+blocks {
		t.Errorf("%d records", len(records))
	}
	must(0, report.WriteHeatMap(&heatMap))
	must(png.Decode(&heatMap))
}

func TestTheLivePictureSettlesOnTheStill(t *testing.T) {
	cpu, gpu := engines(t)
	for _, e := range []*engine.Engine{cpu, gpu} {
		woken := make(chan struct{}, 1000)
		live := NewLiveFractal(e, Textbook, Palette, func() { woken <- struct{}{} })
		wish := flight.Wish{Scene: home(100), Size: image.Pt(60, 40)}
		pixels := must(e.Device().Allocate(4 * area(wish.Size)))
		for _, step := range []struct {
			keys  string
			shape Shape
			look  Look
			line  [2]string
		}{
			{"", Textbook, Palette, [2]string{"threads", "672 idle of 3072"}},
			{"tXY", Shape{Block: image.Pt(8, 8)}, Tint, [2]string{"launch", "8×5 blocks of 8×8"}},
			{"Uxxxxx", Shape{image.Pt(4, 3), image.Pt(128, 8)}, Tint, [2]string{"refused", "over 1024 threads"}},
			{"tK", Textbook, Palette, [2]string{"preset", "one thread"}},
		} {
			for _, letter := range step.keys {
				live.Key(letter)
			}
			for live.Want(wish); !live.Draw(e.Device(), pixels).Done; {
				<-woken
			}
			var want, got bytes.Buffer
			must(Still{export.Still{Scene: wish.Scene, Size: wish.Size, Format: ppm}, step.shape, step.look}.Write(t.Context(), e, &want))
			write(&got, pixels, wish.Size)
			if !bytes.Equal(got.Bytes(), want.Bytes()) || !slices.Contains(live.Lines(), step.line) {
				t.Errorf("after %q on %s: another picture, or no %v in %v", step.keys, e.Device().Info().ID, step.line, live.Lines())
			}
		}
		live.Close()
		pixels.Free()
	}
}

func write(file *bytes.Buffer, pixels device.Buffer, size image.Point) {
	band, encoder := picture.Band{Rows: size.Y, RGBA: make([]byte, pixels.Len())}, must(ppm.NewEncoder(file, size, scene.Scene{}))
	must(0, pixels.Read(band.RGBA))
	must(0, encoder.Write(band))
}

func BenchmarkTextbook(b *testing.B) {
	card, s := devicetest.CUDA(b), home(1000)
	s.View = scene.NewView(-0.75, 0, 2)
	for b.Loop() {
		b.ReportMetric(milliseconds(must(TimeTextbook(b.Context(), card, s, Loads[0].Size, device.Float32))), "kernel-ms")
	}
}
