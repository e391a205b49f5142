package film_test

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cardioid/cuda/fake"
	"cardioid/internal/cli"
	"cardioid/internal/formats"
	"cardioid/internal/scene"
)

// asProgram makes the test binary act as cardioid, for the tests that need a process.
const asProgram = "CARDIOID_FILM_TEST_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// run runs a command line, with further arguments that may hold spaces.
func run(words string, more ...string) (status int, stdout []byte, stderr string) {
	var out, messages bytes.Buffer
	status = cli.Run(append(strings.Fields(words), more...), &out, &messages)
	return status, out.Bytes(), messages.String()
}

func mustRun(t *testing.T, words string, more ...string) []byte {
	t.Helper()
	status, stdout, stderr := run(words, more...)
	if status != 0 {
		t.Fatalf("%s: status %d: %s", words, status, stderr)
	}
	return stdout
}

func decodePNG(t *testing.T, data []byte) *image.RGBA {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	rgba := image.NewRGBA(picture.Bounds())
	draw.Draw(rgba, rgba.Rect, picture, image.Point{}, draw.Src)
	return rgba
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// A frame is one of a film's numbered PNGs.
type frame struct {
	*image.RGBA
	path  string
	scene scene.Scene
}

func framesOf(t *testing.T, words string) (frames []frame) {
	t.Helper()
	folder := t.TempDir()
	mustRun(t, "video "+words+" -o", filepath.Join(folder, "%04d.png"))
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		f := frame{path: filepath.Join(folder, entry.Name())}
		if f.scene, err = formats.Open(f.path, ""); err != nil {
			t.Fatal(err)
		}
		f.RGBA = decodePNG(t, readFile(t, f.path))
		frames = append(frames, f)
	}
	return frames
}

// still renders a frame's scene by itself.
func (f frame) still(t *testing.T, words string) *image.RGBA {
	t.Helper()
	return decodePNG(t, mustRun(t, fmt.Sprintf("render --device cpu --size %dx%d -o - %s", f.Rect.Dx(), f.Rect.Dy(), words), f.path))
}

// check wants a frame nearer to the truth than one sample a pixel is, unless both are all but perfect.
func (f frame) check(t *testing.T) {
	t.Helper()
	truth := f.still(t, "--samples 32").Pix
	if got, plain := psnr(f.Pix, truth), psnr(f.still(t, "--samples 1").Pix, truth); got < min(plain+2, 36) {
		t.Errorf("%s has %.1f dB, and one sample a pixel %.1f", filepath.Base(f.path), got, plain)
	}
}

// psnr returns the likeness of two RGBA pictures, in decibels.
func psnr(a, b []byte) float64 {
	var sum float64
	for i := range a {
		sum += math.Pow(float64(a[i])-float64(b[i]), 2)
	}
	return 10 * math.Log10(255*255*float64(len(a))*3/4/sum)
}

const (
	// deepPlace passes every change of method and number type on the way to 1e40.
	deepPlace = "--center -0.670209187903253724099340233845986400901890228472,0.458060975296945872909213676106313996238241655922 --zoom 1e40"
	seahorse  = "--center -0.7453,0.1127 --zoom 200"
)

func TestZoomsMatchStills(t *testing.T) {
	for _, c := range []struct {
		name, device, words string
		every               int
	}{
		{"deep", "cpu", deepPlace + " --seconds 10 --fps 30", 7},
		{"plates", "cpu", seahorse + " --from 100 --seconds 1.5 --rotate 30 --spin 20 --cycles 0.1 --relief 0.8", 5},
		{"glide", "cpu", "--center -1.25,0.05 --zoom 6 --seconds 2 --mirror --rotate 100 --spin -30 --relief 0.8 --distance 0.4", 7},
		{"ship", "cpu", "--formula burning-ship --center -1.76,-0.03 --zoom 40 --iterations 200 --seconds 1 --fps 30 --spin 400 --cycles 2 --stripes 0.5", 3},
		{"julia", "cpu", "--julia -0.8,0.156 --center 0.3,0.1 --zoom 30 --transfer histogram --seconds 1 --fps 30", 3},
		{"stretched", "cpu", seahorse + " --stretch 5,30 --seconds 1 --fps 10", 3},
		{"stretched maps", "cpu", seahorse + " --stretch 3,30 --seconds 4 --fps 30 --spin 70 --distance 0.4", 7},
		{"stretched mirror", "cpu", seahorse + " --stretch 0.5,-20 --mirror --rotate 40 --seconds 2 --fps 25 --spin -50 --relief 0.5", 3},
		{"cuda", "cuda", "--center -0.2,0.8 --zoom 6 --iterations 100 --seconds 1 --fps 12 --spin 50 --relief 0.8", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.device == "cuda" {
				fake.Use(t, "")
			}
			if testing.Short() {
				// Under emulation, a still of 32 samples takes up to half a minute.
				c.every *= 8
			}
			frames := framesOf(t, "--size 128x72 --device "+c.device+" "+c.words)
			for i, f := range frames {
				if i > 0 && f.scene.Depth() < frames[i-1].scene.Depth() {
					t.Errorf("frame %d jumps back", i)
				}
				if i%c.every != 0 && i != len(frames)-1 {
					continue
				}
				f.check(t)
			}
		})
	}
}

func TestZoomGoesFromHomeToTheScene(t *testing.T) {
	for _, words := range []string{seahorse, seahorse + " --iterations 700 --range 20,50", seahorse + " --transfer linear --range 0,64"} {
		frames := framesOf(t, "--device cpu --size 64x36 --seconds 3 --fps 30 --spin 360 --cycles 1 "+words)
		first, last := frames[0].scene, frames[len(frames)-1].scene
		if home := first.Home(); len(frames) != 90 || home.Offset(first.Center).Len() > 1e-6 || math.Abs(first.Depth()-home.Depth()) > 1e-6 {
			t.Errorf("%d frames, the first at %v, zoom %v", len(frames), first.Center, first.Zoom)
		}
		own, err := formats.Read(mustRun(t, "render --device cpu --size 64x36 -o - "+words), "", "")
		if err != nil || !last.Equal(own.Scene) {
			t.Errorf("the film ends on\n%s\nand not on\n%s%v", last.TOML(), own.Scene.TOML(), err)
		}
		// The ends are eased, and the middle is steady.
		step := func(i int) float64 { return frames[i+1].scene.Depth() - frames[i].scene.Depth() }
		if step(0) > step(44)/100 || step(88) > step(44)/100 || math.Abs(step(35)/step(55)-1) > 1e-6 {
			t.Errorf("steps of %g, %g, %g and %g doublings", step(0), step(35), step(55), step(88))
		}
		for i, f := range frames[1:] {
			before, now := frames[i].scene.Coloring.Range, f.scene.Coloring.Range
			if math.Abs(math.Log(now.Unit/before.Unit)) > 0.3 || math.Abs(now.Low-before.Low) > 0.3*now.Unit {
				t.Errorf("%s: the range jumps from %v to %v at frame %d", words, before, now, i+1)
			}
		}
	}
}

func TestAutomaticLimitLeavesNoFalseBlack(t *testing.T) {
	black := func(picture *image.RGBA) (pixels int) {
		for i := 0; i < len(picture.Pix); i += 4 {
			if picture.Pix[i]|picture.Pix[i+1]|picture.Pix[i+2] == 0 {
				pixels++
			}
		}
		return pixels
	}
	const spiral = "--center -0.7756837680090538,0.1364673682946901 --zoom 1e13"
	for i, f := range framesOf(t, "--device cpu --size 64x36 --seconds 2 --fps 20 --colors #fff,#f80 --distance 0 "+spiral) {
		if got, want := black(f.RGBA), black(f.still(t, "--iterations 200000 --samples 1")); got > want+2 {
			t.Errorf("frame %d has %d black pixels, not %d", i, got, want)
		}
	}
}

func TestSeedLoopsClose(t *testing.T) {
	for _, path := range []string{"circle", "orbit", "cardioid --backwards"} {
		words := "--device cpu --size 48x28 --julia -0.8,0.156 --iterations 300 --cycles 1 --seconds 1 --path " + path
		frames, sparse := framesOf(t, words+" --fps 24"), framesOf(t, words+" --fps 12")
		apart := func(i, k int) float64 {
			return scene.NewView(0, 0, 1).Offset(*frames[i].scene.Julia).Sub(scene.NewView(0, 0, 1).Offset(*frames[k].scene.Julia)).Len()
		}
		if len(frames) != 24 || apart(23, 0) == 0 || math.Abs(apart(23, 0)/apart(0, 1)-1) > 0.3 {
			t.Errorf("%s: %d frames, with a step of %g back to the first and %g on from it", path, len(frames), apart(23, 0), apart(0, 1))
		}
		for i, f := range sparse {
			if !bytes.Equal(f.Pix, frames[2*i].Pix) {
				t.Errorf("%s: frame %d depends on the frame rate", path, i)
			}
		}
	}
}

func TestTourVisitsEachScene(t *testing.T) {
	t.Chdir(t.TempDir())
	stops := []string{
		seahorse, "--center -0.1011,0.9563 --zoom 1e9 --rotate 70 --colors #f00,#00f --relief 0.6",
		"--julia -0.8,0.156 --zoom 3", "--julia -0.4,0.6 --center 0.1,0.2 --zoom 50 --mirror --transfer root",
	}
	var files string
	for i, words := range stops {
		files += fmt.Sprintf(" %d.toml", i)
		mustRun(t, fmt.Sprintf("convert %s -o %d.toml", words, i))
	}
	frames := framesOf(t, "--device cpu --size 48x28 --fps 15 --speed 5 --hold 0.3 --loop"+files)
	next, cuts := 0, 0
	stops = append(stops, stops[0])
	still := func() []byte {
		return decodePNG(t, mustRun(t, "render --device cpu --size 48x28 -o - "+stops[next])).Pix
	}
	for i, wanted := 0, still(); i < len(frames); i++ {
		if next < len(stops) && bytes.Equal(frames[i].Pix, wanted) {
			if next++; next < len(stops) {
				wanted = still()
			}
		}
		before, now := frames[max(i-1, 0)].scene, frames[i].scene
		if (before.Julia == nil) != (now.Julia == nil) {
			if cuts++; psnr(frames[i-1].Pix, frames[i].Pix) < 22 {
				t.Errorf("frame %d cuts to another fractal", i)
			}
		} else if math.Abs(now.Depth()-before.Depth()) > 0.6 || before.Offset(now.Center).Len() > 0.3 || math.Abs(math.Remainder(now.Rotate-before.Rotate, 360)) > 5 {
			t.Errorf("frame %d jumps", i)
		}
	}
	if next != len(stops) || cuts != 2 {
		t.Errorf("the tour showed %d of its scenes, and changed fractal %d times", next, cuts)
	}
}

func TestFramesSurviveAFailingGPU(t *testing.T) {
	const words = "--size 64x36 --center -0.2,0.8 --zoom 6 --iterations 100 --seconds 1 --fps 12"
	for _, fault := range []string{"cuLaunchKernel=700@90", "cuMemAlloc=2@12-13"} {
		t.Run(fault, func(t *testing.T) {
			fake.Use(t, fault)
			frames := framesOf(t, words)
			if len(frames) != 12 {
				t.Errorf("%d frames", len(frames))
			}
			for _, f := range frames {
				f.check(t)
			}
		})
	}
}
