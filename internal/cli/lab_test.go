package cli_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"cardioid/cuda"
	"cardioid/cuda/fake"
	"cardioid/internal/cli"
)

// ran runs a command line in which no argument holds a space.
func ran(words string) rendering {
	var stdout, stderr bytes.Buffer
	status := cli.Run(strings.Fields(words), &stdout, &stderr)
	return rendering{status, stdout.String(), stderr.String()}
}

func (r rendering) says(t *testing.T, status int, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if all := r.stdout + r.stderr; r.status != status || !strings.Contains(all, phrase) {
			t.Errorf("got status %d and %.400q, want %d and %q", r.status, all, status, phrase)
		}
	}
}

func TestTheClassicPicture(t *testing.T) {
	const width, height = 96, 54
	want := fmt.Sprintf("P3\n%d %d\n255\n", width, height)
	for i := range width * height {
		c, z, n := complex(-2.5+3.5*(float64(i%width)+0.5)/width, 1-2*(float64(i/width)+0.5)/height), 0i, 0
		for ; real(z)*real(z)+imag(z)*imag(z) < 4 && n < 1000; n++ {
			z = z*z + c
		}
		want += fmt.Sprintln(n%256, n%256, n%256)
	}
	fake.Use(t, "")
	for _, flags := range []string{"--device cpu", "--device cuda", "--device cuda --grid 2,3 --block 5,1"} {
		r := renderWith("--classic --bounds -2.5,1,-1,1 --iterations 1000 --size 96x54 --plain --format ppm -o - " + flags)
		got, lines := strings.Split(r.stdout, "\n"), strings.Split(want, "\n")
		if len(got) != len(lines) || !slices.Equal(got[:3], lines[:3]) {
			t.Fatalf("%s: got %.40q; %s", flags, r.stdout, r.stderr)
		}
		// On the set's very edge, a point's last bit can change its count.
		differing := 0
		for i := range got {
			if got[i] != lines[i] {
				differing++
			}
		}
		if differing > width*height/1000 {
			t.Errorf("%s: %d pixels differ", flags, differing)
		}
	}
}

func TestBoundsEqualCentreAndZoom(t *testing.T) {
	for bounds, view := range map[string]string{
		"-2,2,-1,1":       "--center 0,0 --zoom 2",
		"-2,2,-0.25,0.25": "--center 0,0 --zoom 4 --stretch 2,0",
		"-1e-40,3e-40,1,1.0000000000000000000000000000000000000002": "--center 1e-40,1.0000000000000000000000000000000000000001 --zoom 2e40",
	} {
		const common = "--device cpu --size 16x8 --iterations 500 --format npy -o - "
		if got, want := renderWith(common+"--bounds "+bounds), renderWith(common+view); got.status != 0 || got.stdout != want.stdout {
			t.Errorf("--bounds %s differs from %s; %s", bounds, view, got.stderr)
		}
	}
}

func TestLabRefusesWrongValuesInOneLine(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("in.ppm", []byte("P3 1 1 255 1 2 3"), 0o600); err != nil {
		t.Fatal(err)
	}
	const render, gray = "render -o out.png ", "lab gray in.ppm "
	for words, reason := range map[string]string{
		render + "--block 64,64": "allows 1024", render + "--grid 1,65536": "allows 65535", render + "--block 0,1": "from 1 up",
		render + "--block 1,1 --size 1x70000": "70000 blocks in y", render + "--tint --classic": "not both",
		render + "--tint --zoom 1e20": "float64", render + "--tint --iterations 1e10": "counts to", render + "--tint --samples 4": "one sample",
		render + "--tint --bits 16": "8-bit", render + "--bounds 1,0,0,1": "LEFT below RIGHT", render + "--bounds 0,1,2": "four numbers",
		render + "--bounds 0,1,0,1 --zoom 2": "--zoom", render + "--bounds 0,1,0,1e-40": "shape", render + "--bounds 0,1,NaN,1": "--bounds",
		"--block 512,512": "262144 threads", "lab sweeep": "no experiment", "lab sweep --device cpu": "needs a GPU",
		"lab sweep --size 9000x9000": "8192", "lab sweep --iterations 0": "iterations", "lab sweep --csv a --heatmap a": "same file",
		"lab pattern": "rings", "lab pattern ring": "rings", "lab pattern rings -o out.npy": "formats", "lab pattern rings --time NaN": "--time",
		"lab pattern rings --block 64,64": "allows 1024", gray: "-o gray.png", gray + "-o out.jpg": ".pgm and .png",
		gray + "-o out.png --block 64,64": "allows 1024", gray + "-o out.png --span 3": "--span", gray + "-o out.png --streams 0": "--streams",
	} {
		r := ran(words)
		r.says(t, 2, reason)
		if files, _ := os.ReadDir("."); len(files) != 1 || strings.Count(r.stderr, "\n") != 1 {
			t.Errorf("%s left %v and said %q", words, files, r.stderr)
		}
	}
}

func TestLabGray(t *testing.T) {
	t.Chdir(t.TempDir())
	fake.Use(t, "")
	ran("lab pattern waves --device cpu --size 611x397 -o in.ppm").says(t, 0, "")
	onCPU := ran("lab gray in.ppm -o - --block 32,8 --device cpu")
	onCPU.says(t, 0, "P5\n611 397\n255\n", "20×50 blocks", "13433 of")
	ran("lab gray in.ppm -o out.png --block 32,8 --streams 2 --device cuda").says(t, 0, "20×50 blocks", "13433 of", "2 streams", "copy rate")
	file, _ := os.ReadFile("out.png")
	if picture, err := png.Decode(bytes.NewReader(file)); err != nil || !strings.HasSuffix(onCPU.stdout, string(picture.(*image.Gray).Pix)) {
		t.Errorf("the PNG differs from the PGM: %v", err)
	}

	if err := os.WriteFile("empty.ppm", []byte("P6\n0 0\n255\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	ran("lab gray empty.ppm -o - --device cuda").says(t, 0, "P5\n0 0\n255\n")
	ran("lab gray empty.ppm -o out.png").says(t, 1, "cannot be 0x0")
	ran("lab gray none.ppm -o out.png").says(t, 1, "none.ppm")
	if kept, _ := os.ReadFile("out.png"); !bytes.Equal(kept, file) {
		t.Error("a failure changed the old file")
	}
}

func TestAPatternHoldsNoScene(t *testing.T) {
	t.Chdir(t.TempDir())
	ran("lab pattern rings --device cpu --size 8x8 -o rings.png").says(t, 0, "")
	ran("convert rings.png -o -").says(t, 1, "rings.png")
}

func TestDevicesAndSweepWithAndWithoutAGPU(t *testing.T) {
	fake.Use(t, "")
	ran("devices").says(t, 0, "cpu ", "cuda:0  Fake GPU", "5.0", "4.0 GiB", "65535 in y", "1/2", "watchdog")
	ran("lab sweep --size 16x9 --iterations 20 --csv -").says(t, 0, "series,width", "shapes,16,9,20,2,plain float32", "The best shape")
	t.Setenv(cuda.DriverVariable, t.TempDir()+"/libcuda.so.1")
	ran("devices").says(t, 0, "cpu ", "no NVIDIA driver")
	ran("lab sweep").says(t, 1, "needs a GPU: no NVIDIA driver")
	ran("--version").says(t, 0, "cardioid version 1.")
}

func TestEveryCommandHasExamples(t *testing.T) {
	for queue := append(cli.Command().Commands(), cli.Command()); len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		if !strings.Contains(queue[0].Example, queue[0].CommandPath()) {
			t.Errorf("%s has no example", queue[0].CommandPath())
		}
	}
}
