//go:build unix

package film_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"cardioid/internal/engine"
	"cardioid/internal/film"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

func tool(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", name, err, &stderr)
	}
	return stdout
}

// decoded returns a film's frames as a player shows them, in RGBA.
func decoded(t *testing.T, path string) []byte {
	t.Helper()
	return tool(t, "ffmpeg", "-v", "error", "-i", "file:"+path, "-vsync", "passthrough", "-sws_flags", "bicubic+accurate_rnd+full_chroma_int",
		"-f", "rawvideo", "-pix_fmt", "rgba", "-")
}

func names(t *testing.T, pattern string) []string {
	t.Helper()
	found, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestFormatsPlayBack(t *testing.T) {
	t.Chdir(t.TempDir())
	const words = "--device cpu --size 96x54 --center 1.5,1 --zoom 3 --from 1 --colors #f00,#0c0,#22f --seconds 1.4 --fps "
	for _, c := range []struct {
		name, fps string
		frames    int
	}{{"-x.mp4", "29.97", 42}, {"a:b.mp4", "25", 35}, {"it's 100%?#.webm", "30", 42}, {"A.GIF", "25", 35}} {
		var want []byte
		for _, f := range framesOf(t, words+c.fps) {
			want = append(want, f.Pix...)
		}
		mustRun(t, "video "+words+c.fps, "--output="+c.name)
		got := decoded(t, c.name)
		if len(got) != len(want) || len(got) != c.frames*96*54*4 {
			t.Fatalf("%s has %d frames, not %d", c.name, len(got)/(96*54*4), c.frames)
		}
		// Colour has only half the resolution.
		if likeness := psnr(got, want); likeness < 29 {
			t.Errorf("%s has %.1f dB", c.name, likeness)
		}
		rate, _ := strconv.ParseFloat(c.fps, 64)
		times := tool(t, "ffprobe", "-v", "error", "-show_entries", "frame=best_effort_timestamp_time", "-of", "default=nk=1:nw=1", "file:"+c.name)
		for i, text := range strings.Fields(string(times)) {
			if at, _ := strconv.ParseFloat(text, 64); math.Abs(at-float64(i)/rate) > 0.002 {
				t.Fatalf("%s shows frame %d at %s s", c.name, i, text)
			}
		}
		if left := names(t, "*"); !slices.Equal(left, []string{c.name}) || os.Remove(c.name) != nil {
			t.Errorf("the folder holds %q", left)
		}
	}
}

func TestColoursSurviveEncoding(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.mp4", "a.webm"} {
		for _, want := range [][3]byte{{230, 20, 30}, {20, 200, 60}, {8, 8, 8}} {
			mustRun(t, fmt.Sprintf("video --device cpu --size 32x32 --center 9,9 --zoom 9 --from 8 --seconds 0.1 --colors #%x -o %s", want, name))
			for i, level := range decoded(t, name)[:3] {
				if math.Abs(float64(level)-float64(want[i])) > 2 {
					t.Errorf("%s: channel %d of %v plays as %d", name, i, want, level)
				}
			}
		}
	}
}

// program returns the path of a cardioid to run.
func program(t *testing.T) string {
	if testing.Short() {
		t.Skip("an emulated program cannot start itself")
	}
	t.Setenv(asProgram, "1")
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPartsMakeTheSameFilm(t *testing.T) {
	self := program(t)
	t.Chdir(t.TempDir())
	mustRun(t, "convert "+seahorse+" -o a.toml")
	mustRun(t, "convert --center -0.74529,0.113075 --zoom 1e6 --relief 0.5 -o b.toml")
	for i, c := range []struct{ words, extension string }{
		{deepPlace + " --seconds 3 --fps 30", "y4m"}, {seahorse + " --from 50 --seconds 2 --spin 10", "mp4"},
		{"a.toml b.toml --seconds 3 --fps 15", "y4m"}, {"--julia -0.8,0.156 --path orbit --seconds 2 --fps 20", "y4m"},
	} {
		words, whole, parts := "video --device cpu --size 64x36 "+c.words, fmt.Sprint("whole", i, ".", c.extension), fmt.Sprint("parts", i, ".", c.extension)
		mustRun(t, words+" -o "+whole)
		tool(t, "parallel", slices.Concat([]string{"--will-cite", "-q", self}, strings.Fields(words+" -o "+parts+" --part {}/3 ::: 3 1 2"))...)
		if len(names(t, parts)) > 0 {
			t.Error("a part joined the film")
		}
		// The join cannot draw, as there is no such GPU.
		mustRun(t, words+" -o "+parts+" --device cuda:999")
		if !bytes.Equal(readFile(t, whole), readFile(t, parts)) || len(names(t, "*.parts")) > 0 {
			t.Errorf("%s: the films differ, or segments are left", c.words)
		}
		if c.extension == "y4m" && !bytes.Equal(readFile(t, whole), mustRun(t, words+" -o -")) {
			t.Errorf("%s: standard output has another film", c.words)
		}
	}
}

func TestResumesAfterAKill(t *testing.T) {
	t.Chdir(t.TempDir())
	const words = "video --device cpu --size 96x54 --seconds 6 --fps 30 " + deepPlace
	cmd := exec.Command(program(t), strings.Fields(words+" -o a.y4m")...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); len(names(t, "a.y4m.parts/*-0000002.yuv")) == 0 && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatal("the film was done before it could be killed")
	}
	// A short segment, as a power cut might leave, is made again.
	if err := os.Truncate(names(t, "a.y4m.parts/*-0000001.yuv")[0], 100); err != nil {
		t.Fatal(err)
	}
	status, _, stderr := run(words + " -o a.y4m")
	if status != 0 || !strings.Contains(stderr, "kept") || !bytes.Equal(readFile(t, "a.y4m"), mustRun(t, words+" -o -")) {
		t.Errorf("status %d, %q, or another film", status, stderr)
	}
	if left := names(t, "*"); len(left) != 1 {
		t.Errorf("the folder holds %q", left)
	}
}

func TestOtherSettingsKeepNoSegments(t *testing.T) {
	t.Chdir(t.TempDir())
	const words = "video --device cpu --size 32x18 --seconds 1 --fps 30 -o frames/%d.png "
	for _, change := range []string{"--shift 0.1", "--spin 5", "--samples 4", "--from 0.2"} {
		mustRun(t, words+"--part 1/2")
		if _, _, stderr := run(words + change); stderr != "" {
			t.Errorf("%s: %s", change, stderr)
		}
	}
	mustRun(t, words+"--part 1/1")
	if err := os.Remove("frames/12.png"); err != nil {
		t.Fatal(err)
	}
	if _, _, stderr := run(words); !strings.Contains(stderr, "kept 20 of 30") || len(names(t, "frames/*")) != 30 {
		t.Errorf("%q, and the folder holds %q", stderr, names(t, "frames/*"))
	}
}

// useFFmpeg puts a script in ffmpeg's place. It finds the real one as $real.
func useFFmpeg(t *testing.T, script string) {
	genuine, err := exec.LookPath("ffmpeg")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "ffmpeg"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("real", genuine)
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
}

func wantRefusal(t *testing.T, words string, status int, message string) {
	t.Helper()
	// Nothing can be drawn on this device, so any other message came before the rendering.
	got, stdout, stderr := run("video --device cuda:999 " + words)
	if got != status || !strings.Contains(stderr, message) || strings.Count(stderr, "\n") != 1 || len(stdout) > 0 {
		t.Errorf("%s: status %d, %q; want %d, %q", words, got, stderr, status, message)
	}
	if left := names(t, "*"); len(left) > 0 {
		t.Errorf("%s left %q", words, left)
	}
}

func TestRefusesBeforeRendering(t *testing.T) {
	t.Chdir(t.TempDir())
	for words, message := range map[string]string{
		"": "-o", "-o a.avi": ".webm", "-o a": ".webm", "-o a.png": "%05d", "-o %d%d.png": "%05d",
		"-o a.mp4 --size 1281x721": "1280x720", "-o - --size 3x4": "even", "-o a.mp4 --size 9000x10": "8192",
		"-o a.gif --fps 60": "at most 50", "-o a.mp4 --fps 0": "frames a second", "-o a.mp4 --fps NaN": "frames a second",
		"-o a.mp4 --seconds 0": "above 0", "-o a.mp4 --seconds Inf": "at most", "-o a.mp4 --speed 1e-9": "at most",
		"-o a.mp4 --seconds 2 --speed 2": "not both", "-o a.mp4 --spin Inf": "go round", "-o a.mp4 --hold -1": "negative",
		"-o a.mp4 --part 0/2": "K/N", "-o a.mp4 --part 3/2": "K/N", "-o - --part 1/2": "whole film",
		"-o a.mp4 --path square": "circle", "-o a.mp4 --path orbit --cycles 0.5": "whole", "-o a.mp4 --backwards": "path",
		"-o a.mp4 --from 10": "greater", "-o a.mp4 --from 0": "--from", "-o a.mp4 --loop": "tour",
		"-o a.mp4 --crf 52": "1 to 51", "-o a.y4m --crf 5": "MP4", "-o a.mp4 --device tpu": "--device",
	} {
		wantRefusal(t, words, 2, message)
	}
	wantRefusal(t, "-o nowhere/a.mp4", 1, "cannot write nowhere/a.mp4")
	wantRefusal(t, "-o a.mp4 missing.toml", 1, "missing.toml")

	useFFmpeg(t, "echo \"Unknown encoder 'libx264'\" >&2; exit 1")
	wantRefusal(t, "-o a.mp4", 1, "Unknown encoder 'libx264'")
	useFFmpeg(t, "exit 0")
	wantRefusal(t, "-o a.gif --size 8x8", 1, "ffmpeg failed")
	t.Setenv("PATH", t.TempDir())
	wantRefusal(t, "-o a.webm", 1, "needs ffmpeg")
}

func TestKeepsSegmentsWhenFFmpegDies(t *testing.T) {
	t.Chdir(t.TempDir())
	const words = "video --device cpu --size 160x90 --seconds 2 --fps 30 -o a.mp4"
	if err := os.WriteFile("a.mp4", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Run("dies", func(t *testing.T) {
		t.Setenv("runs", filepath.Join(t.TempDir(), "runs"))
		useFFmpeg(t, `echo >>"$runs"; [ "$(wc -l <"$runs")" -le 3 ] && exec "$real" "$@"; echo 'No space left on device' >&2; exit 1`)
		status, _, stderr := run(words)
		if left := names(t, "a.mp4.parts/*"); status != 1 || !strings.Contains(stderr, "No space left") || len(left) != 2 || string(readFile(t, "a.mp4")) != "old" {
			t.Errorf("status %d, %q, segments %q", status, stderr, left)
		}
	})
	if _, _, stderr := run(words); !strings.Contains(stderr, "kept 20 of 60") || len(decoded(t, "a.mp4")) != 60*160*90*4 {
		t.Errorf("%q, or frames are missing", stderr)
	}
}

func TestFillLeavesOnlyTheFilm(t *testing.T) {
	t.Chdir(t.TempDir())
	e, err := engine.Open(engine.Choice{CPU: true}, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, cancelAt := range []int{25, -1} {
		job, err := film.NewJob(film.Film{Scenes: []scene.Scene{scene.Default()}, Size: image.Pt(32, 18), FPS: 30, Seconds: 2}, film.Output{Path: "a.mp4"})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		job.Progress = func(done, _ int) {
			if done == cancelAt {
				cancel()
			}
		}
		err = safefile.Write(ctx, "a.mp4", nil, func(file *safefile.File) error { return job.Fill(ctx, e, file) })
		cancel()
		left := names(t, "*")
		if cancelAt > 0 && (!errors.Is(err, context.Canceled) || len(left) > 0) || cancelAt < 0 && (err != nil || len(left) != 1) {
			t.Errorf("cancelled at %d: %v, and the folder holds %q", cancelAt, err, left)
		}
	}
}
