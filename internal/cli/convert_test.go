package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

// inFolder moves the test into a new folder with the given names and texts of files.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for ; len(files) > 0; files = files[2:] {
		if err := os.WriteFile(files[0], []byte(files[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// printed runs a command line that must succeed, and returns its standard output.
func printed(t *testing.T, line string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := Run(strings.Fields(line), &stdout, &stderr); status != 0 {
		t.Fatalf("%s: status %d: %s", line, status, &stderr)
	}
	return stdout.String()
}

const twoEntries = "One { type=julia maxiter=11 }\nTwo { maxiter=22 }\n"

func TestFlagsOverrideTheFile(t *testing.T) {
	inFolder(t, "a.toml", "center = '-0.1,0.9'\nzoom = '50'\nmirror = true\njulia = '0,1'", "many.par", twoEntries,
		"many.ugr", "Red {\ngradient:\nindex=0 color=255 }\nBlue {\ngradient:\nindex=0 color=16711680 }")
	for line, want := range map[string][]string{
		"convert a.toml --center -0.75,0 --mirror=false --julia none -o -":  {`center = "-0.75,0"`, `zoom = "5e1"`, "mirror = false", "2\ncenter"},
		"convert --julia -0.8,0.156":                                        {`center = "0,0"`},
		"convert --palette many.ugr --entry blue":                           {`"0 #0000ff"`},
		"convert many.par --entry Two --palette many.ugr --palette-entry 1": {"iterations = 22", `"0 #ff0000"`},
		"convert --format kfr":                                              {"Zoom: 1.5\r\nIterations: "},
	} {
		for _, part := range want {
			if got := printed(t, line); !strings.Contains(got, part) {
				t.Errorf("%s lacks %q:\n%.500s", line, part, got)
			}
		}
	}
}

func TestConvertRefusesInOneLineAndKeepsTheOldFile(t *testing.T) {
	inFolder(t, "old.kfr", "old", "many.par", twoEntries, "bad.toml", "zoom = '0'", "odd.kfr", "FractalType: 45\n")
	for line, want := range map[string]struct {
		status int
		says   string
	}{
		"--zoom 1e6.12": {2, "--zoom"}, "--zoom NaN": {2, "--zoom"}, "--formula newton": {2, "mandelbrot"},
		"--palette nothing": {2, "ember"}, "--format png": {2, "render"}, "--entry One": {2, "--entry"},
		"many.par": {2, `"One", "Two"`}, "many.par --entry Three": {2, "Three"}, "many.par --entry One": {1, "Julia"},
		"bad.toml": {1, "line 1"}, "odd.kfr": {1, "type 45"}, "missing.toml": {1, "missing.toml"}, "--palette missing.map": {1, "missing.map"},
	} {
		var stdout, stderr bytes.Buffer
		status := Run(strings.Fields("convert -o old.kfr "+line), &stdout, &stderr)
		if got := stderr.String(); status != want.status || !strings.Contains(got, want.says) || strings.Count(got, "\n") != 1 {
			t.Errorf("%s: status %d: %s", line, status, got)
		}
		files, _ := os.ReadDir(".")
		if old, _ := os.ReadFile("old.kfr"); string(old) != "old" || len(files) != 4 {
			t.Fatalf("%s left %v, and %q in the old file", line, files, old)
		}
	}
}

func TestAPictureOutlivesItsPaletteFile(t *testing.T) {
	const render = "render --device cpu --size 48x27 "
	for _, picture := range []string{"a.png", "a.JPG", "a.exr"} {
		inFolder(t, "fire.map", "0 0 0\n255 0 0\n255 255 0\n")
		want := printed(t, render+"--palette fire.map --rotate 30 --format ppm -o -")
		printed(t, render+"--palette fire.map --rotate 30 -o "+picture)
		if err := os.Remove("fire.map"); err != nil {
			t.Fatal(err)
		}
		if printed(t, render+picture+" --format ppm -o -") != want {
			t.Errorf("%s opens as another picture", picture)
		}
	}
}

func TestOnePlaceInTwoFormatsDiffersOnlyByTheMirror(t *testing.T) {
	const width, height = 32, 18
	inFolder(t, "a.kfr", "Re: -1.76\nIm: -0.03\nZoom: 40\nIterations: 200\nFractalType: 1\n",
		"a.f3.toml", "[location]\nreal = '-1.76'\nimag = '-0.03'\nzoom = '40'\n[bailout]\niterations = 200\n[[formula]]\nabs_x = true\nabs_y = true")
	rowFromEnd := func(file string, row int) string { return file[len(file)-8*width*(row+1):][:8*width] }
	kalles := printed(t, "render a.kfr --device cpu --size 32x18 --format npy -o -")
	fraktaler := printed(t, "render a.f3.toml --device cpu --size 32x18 --format npy -o -")
	for row := range height {
		if rowFromEnd(kalles, row) != rowFromEnd(fraktaler, height-1-row) || kalles == fraktaler {
			t.Fatalf("row %d is not the mirror image", row)
		}
	}
}
