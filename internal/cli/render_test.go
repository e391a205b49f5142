package cli_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cardioid/cuda"
	"cardioid/cuda/fake"
	"cardioid/internal/cli"
)

// A rendering is the outcome of a render command.
type rendering struct {
	status         int
	stdout, stderr string
}

// renderWith runs render with some words, and further arguments that may hold spaces.
func renderWith(words string, more ...string) rendering {
	var stdout, stderr bytes.Buffer
	status := cli.Run(append(strings.Fields("render "+words), more...), &stdout, &stderr)
	return rendering{status, stdout.String(), stderr.String()}
}

func (r rendering) picture(t *testing.T) image.Image {
	t.Helper()
	picture, err := png.Decode(strings.NewReader(r.stdout))
	if r.status != 0 || err != nil {
		t.Fatalf("status %d, %q, %v", r.status, r.stderr, err)
	}
	return picture
}

func renderedOnCPU(t *testing.T, words string, more ...string) image.Image {
	t.Helper()
	return renderWith("--device cpu -o - "+words, more...).picture(t)
}

// meanLight returns the mean of a channel over a rectangle, in roughly linear light.
func meanLight(picture image.Image, r image.Rectangle, channel int) (mean float64) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			red, green, blue, _ := picture.At(x, y).RGBA()
			mean += math.Pow(float64([...]uint32{red, green, blue}[channel])/0xffff, 2.2) / float64(r.Dx()*r.Dy())
		}
	}
	return mean
}

// unlikeness returns the largest difference between two pictures of any sizes, each averaged over a grid of cells.
func unlikeness(a, b image.Image, cells image.Point) (most float64) {
	for i := range cells.X * cells.Y * 3 {
		light := func(picture image.Image) float64 {
			side := image.Pt(picture.Bounds().Dx()/cells.X, picture.Bounds().Dy()/cells.Y)
			corner := image.Pt(i/3%cells.X*side.X, i/3/cells.X*side.Y)
			return meanLight(picture, image.Rectangle{corner, corner.Add(side)}, i%3)
		}
		most = max(most, math.Abs(light(a)-light(b)))
	}
	return most
}

func TestRenderPrintsStats(t *testing.T) {
	r := renderWith("--device cpu --size 32x18 --stats -o", filepath.Join(t.TempDir(), "a b.npy"))
	var stats map[string]any
	if err := json.Unmarshal([]byte(r.stdout), &stats); err != nil || r.stderr != "" || stats["device"] != "cpu" || stats["number"] != "float32" {
		t.Fatalf("%+v, %v", r, err)
	}
	for _, key := range strings.Fields("start_s reference_s table_s pixels_s write_s") {
		if seconds, ok := stats[key].(float64); !ok || seconds < 0 || seconds > stats["total_s"].(float64) {
			t.Errorf("%s is %v in %v", key, stats[key], stats)
		}
	}
	if r = renderWith("--device cpu --size 32x18 --stats -o -"); !json.Valid([]byte(r.stderr)) || strings.Contains(r.stdout, "total_s") {
		t.Errorf("with the picture on standard output, standard error has %q", r.stderr)
	}
}

func TestRenderRefusesBadFlagsAndKeepsTheOldFile(t *testing.T) {
	folder := t.TempDir()
	old := filepath.Join(folder, "old.png")
	if err := os.WriteFile(old, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, words := range []string{
		"--size 0x5", "--size 1000000000x1", "--size 134816x93537", "--size 70000x10 --format jpg", "--samples 0", "--samples -1",
		"--samples 1025", "--samples many", "--device gpu", "--device cuda:-1", "--zoom 0", "--center NaN,0", "--formula newton",
		"--format bmp", "--bits 12", "--bits 0", "--quality 90", "--format jpg --quality 0", "--plain", "a b",
	} {
		if r := renderWith(words, "-o", old); r.status != 2 || strings.Count(r.stderr, "\n") != 1 || r.stdout != "" {
			t.Errorf("%s: %+v", words, r)
		}
	}
	if r := renderWith(""); r.status != 2 || !strings.Contains(r.stderr, "-o") {
		t.Errorf("without -o: %+v", r)
	}
	entries, _ := os.ReadDir(folder)
	if text, _ := os.ReadFile(old); string(text) != "old" || len(entries) != 1 {
		t.Errorf("the folder has %v, and the old file %q", entries, text)
	}
}

func TestRenderedPictureOpensToTheSamePixels(t *testing.T) {
	for _, words := range []string{
		"",
		"--julia -0.8,0.156 --rotate 20 --transfer histogram --relief 0.6 --stripes 0.3",
		"--center -0.743643908041274519886726,0.131825923574324509717824 --zoom 3.9e12",
		"--center -0.81279007300474471695651949002752998,0.19389232251745429880874352213217069 --zoom 1.17e25 --periods",
		"--center -0.743643887037151,0.131825904205330 --zoom 2e11 --distance 0.5",
		"--formula burning-ship --center -1.75,-0.0300000000001 --zoom 1e15",
	} {
		path := filepath.Join(t.TempDir(), "first.png")
		r := renderWith("--device cpu --size 64x36 "+words, "-o", path)
		first, err := os.ReadFile(path)
		if second := renderWith("--device cpu --size 64x36 -o -", path); err != nil || second.stdout != string(first) {
			t.Errorf("%s: the second picture differs (%v, %q, %q)", words, err, r.stderr, second.stderr)
		}
	}
}

func TestRenderLooksTheSameAtEverySize(t *testing.T) {
	for _, words := range []string{
		"", "--relief 1 --distance 1", "--stripes 1 --traps 0.5 --periods"} {
		words = "--julia -0.123,0.745 --iterations 100 " + words
		small, large := renderedOnCPU(t, words+" --size 96x54 --samples 64"), renderedOnCPU(t, words+" --size 384x216")
		if most := unlikeness(small, large, image.Pt(16, 9)); most > 0.015 {
			t.Errorf("%s: a part differs by %.3f", words, most)
		}
	}
}

func TestRenderOutlastsTheGPU(t *testing.T) {
	const words = "--size 96x54 --iterations 200 -o -"
	want := renderWith("--device cpu " + words)
	for _, faults := range []string{
		"cuInit=100", "cuInit=803", "cuLibraryLoadData=222", "cuLibraryLoadData=209", "cuLibraryLoadData=218@2",
		"cuLaunchKernel=700@2", "cuLaunchKernel=702@4", "cuMemAlloc=2@2",
	} {
		t.Run(faults, func(t *testing.T) {
			fake.Use(t, faults)
			if r := renderWith(words); r.status != 0 || r.stdout != want.stdout || strings.Count(r.stderr, "\n") != 1 || !strings.Contains(r.stderr, "CPU") {
				t.Errorf("auto: status %d, %q, and %d bytes for the CPU's %d", r.status, r.stderr, len(r.stdout), len(want.stdout))
			}
			// Another text makes the driver count its calls afresh.
			fake.Use(t, faults+" ")
			folder := t.TempDir()
			r := renderWith("--device cuda --size 96x54 -o", filepath.Join(folder, "a.png"))
			if left, _ := os.ReadDir(folder); r.status != 1 || strings.Count(r.stderr, "\n") != 1 || len(left) != 0 {
				t.Errorf("named: %+v, leaving %v", r, left)
			}
		})
	}
}

func TestNoSingleFaultOfTheDriverSpoilsAPicture(t *testing.T) {
	const words = "--size 40x24 --center 0,1 --zoom 1e20 --relief 1 --format ppm -o -"
	fake.Use(t, "")
	onCPU, onGPU := renderWith("--device cpu "+words), renderWith("--device cuda "+words)
	for _, call := range strings.Fields(`cuMemAlloc cuMemHostAlloc cuMemcpyHtoDAsync cuMemcpyDtoHAsync cuMemsetD32Async cuLibraryLoadData
		cuLibraryGetModule cuModuleGetFunction cuLaunchKernel cuStreamCreate cuStreamQuery cuEventCreate cuEventRecord cuEventElapsedTime`) {
		noticed := false
		for _, fault := range []string{"700@1-1", "700@2-2", "700@4-4", "2@2-2", "2@3-3", "2@7-7"} {
			t.Setenv(fake.Faults, call+"="+fault)
			r := renderWith(words)
			if r.status != 0 || r.stdout == "" || r.stdout != onCPU.stdout && r.stdout != onGPU.stdout {
				t.Errorf("%s=%s: status %d, %q, or another picture", call, fault, r.status, r.stderr)
			}
			noticed = noticed || strings.Contains(r.stderr, "CPU")
		}
		if !noticed {
			t.Errorf("%s never failed", call)
		}
	}
}

func TestRenderDoesWithoutADriver(t *testing.T) {
	const words = "--size 96x54 -o -"
	t.Setenv(cuda.DriverVariable, filepath.Join(t.TempDir(), "libcuda.so.1"))
	r := renderWith(words)
	if r.says(t, 0, "using the CPU: no NVIDIA driver"); r.stdout != renderWith("--device cpu "+words).stdout {
		t.Error("the picture is not the CPU's")
	}
	renderWith("--device cuda "+words).says(t, 1, "no NVIDIA driver", "--device cpu")
}

func TestRenderTakesSmallerPiecesOnASmallGPU(t *testing.T) {
	const words = "--device cuda --size 400x300 --iterations 50 -o -"
	fake.Use(t, "")
	want := renderWith(words)
	want.picture(t)
	t.Setenv(fake.Memory, "6000000")
	if r := renderWith(words); r != want {
		t.Errorf("status %d, %q, and %d bytes for %d", r.status, r.stderr, len(r.stdout), len(want.stdout))
	}
}
