//go:build linux && !headless

package render_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"cardioid/cuda/fake"
	"cardioid/internal/bench"
	"cardioid/internal/scene"
)

// at returns the offset of a pixel of the usual window.
func at(x, y float64) mgl64.Vec2 { return mgl64.Vec2{(x - 160) / 201, (100 - y) / 201} }

func expectAt(t *testing.T, s scene.Scene, p scene.Point, want mgl64.Vec2) {
	t.Helper()
	if got := s.Offset(p); got.Sub(want).Len() > 1e-6 {
		t.Fatalf("the point is at %v, want %v", got, want)
	}
}

func TestDragWheelJuliaAnimationAndOverlay(t *testing.T) {
	d := newDesk(t)
	d.open("")
	d.expectStill()
	point := scene.Default().At(at(190, 45))

	d.do("mousemove 190 45 mousedown 1 mousemove 150 60 mousemove 120 130 mouseup 1")
	d.await("the end of the drag", func(f frame) bool { return d.scene(f).Offset(point).Sub(at(120, 130)).Len() < 1e-6 })
	d.expectStill()

	zoomed := d.after("click 4")
	if expectAt(t, d.scene(zoomed), point, at(120, 130)); d.scene(zoomed).Depth() < scene.Default().Depth()+0.1 {
		t.Fatalf("zoom %s", zoomed.Zoom)
	}
	d.expectStill()

	julia := d.after("key j")
	expectAt(t, d.scene(zoomed), *d.scene(julia).Julia, at(120, 130))
	d.expectStill()

	d.do("key space")
	moving := d.await("a moving seed", func(f frame) bool { return f.Julia != julia.Julia })
	d.await("it to move on", func(f frame) bool { return f.Julia != moving.Julia && !f.Done })
	d.do("key space")
	still := d.expectStill()

	for _, key := range []string{"f", "question", "F1", "Tab", "g"} {
		d.do("key " + key)
		d.await("the overlay of "+key, func(frame) bool { return d.difference(still).Dx() > 250 })
		if area := d.difference(still); !area.In(image.Rect(14, 14, 307, 187)) {
			t.Errorf("the overlay of %s changes %v", key, area)
		}
		d.do("key Escape")
		d.expectStill()
	}
	if back := d.after("key j"); !d.scene(back).Equal(d.scene(zoomed)) {
		t.Errorf("back at %+v", back)
	}
	d.do("key Escape")
	d.expectExit()
}

func TestModifiersAndHeldInputReachTheExplorer(t *testing.T) {
	d := newDesk(t)
	d.open("--samples 1")
	home := scene.Default()
	boxed := d.scene(d.after("mousemove 100 50 keydown shift mousedown 1 mousemove 140 90 mouseup 1 keyup shift"))
	expectAt(t, boxed, home.At(at(120, 70)), mgl64.Vec2{})
	if undone := d.after("key ctrl+z"); !d.scene(undone).Equal(home) {
		t.Errorf("undo leads to %+v", undone)
	}
	d.do("mousedown 3")
	d.await("a flight in", func(f frame) bool { return d.scene(f).Depth() > 2 })
	d.do("keydown shift")
	d.await("a flight out", func(f frame) bool { return d.scene(f).Depth() < 1 })
	d.do("mouseup 3 keyup shift")
	flown := d.scene(d.await("rest", func(f frame) bool { return f.Done }))
	expectAt(t, flown, home.At(at(140, 90)), at(140, 90))

	d.do("keydown Right")
	d.await("a long pan", func(f frame) bool { return flown.Offset(d.scene(f).Center)[0] > 0.5 })
	d.do("keyup Right")
	d.expectStill()
	d.quit()
}

func TestJuliaSetIsUpright(t *testing.T) {
	d := newDesk(t)
	d.open("--julia 0,1 --zoom 1 --size 201x201 --samples 1 --range 0,1 --transfer linear --density 0.01 --colors #000,#fff")
	still := d.expectStill()
	// The set of i passes through −1+i, where counts are high, and keeps away from −1−i.
	upper, _, _, _ := still.At(50, 50).RGBA()
	if lower, _, _, _ := still.At(50, 150).RGBA(); upper <= 2*lower {
		t.Errorf("the upper left has brightness %d, the lower left %d", upper, lower)
	}
	d.quit()
}

func TestFlightArrivesAndThenTheWindowSleeps(t *testing.T) {
	d := newDesk(t)
	d.open("--center 0,1 --zoom 1e20 --iterations 300", "--fly", "100")
	d.expectStill()
	frames := d.frames()
	if first, last := d.scene(frames[0]), frames[len(frames)-1]; first.Depth() > 20 || last.Zoom != "1e20" || last.Sharp != 1 ||
		!slices.IsSortedFunc(frames, func(f, g frame) int { return int(math.Round(1e6 * (d.scene(f).Depth() - d.scene(g).Depth()))) }) {
		t.Errorf("flew from %+v to %+v", frames[0], last)
	}
	d.await("a second without work", func(frame) bool {
		before := d.ticks()
		time.Sleep(time.Second)
		return d.ticks() == before
	})
	d.quit()

	d.open("", "--last")
	if f := d.frames()[0]; f.Zoom != "1e20" || f.Center != "0,1" {
		t.Errorf("the last view is %+v", f)
	}
	d.quit()
}

// ticks returns the processor time that the program has used, as text.
func (d *desk) ticks() string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.process.Process.Pid))
	if err != nil {
		d.Fatal(err)
	}
	return fmt.Sprint(strings.Fields(string(stat[bytes.LastIndexByte(stat, ')'):]))[12:14])
}

func TestClipboardSavingAndFullScreen(t *testing.T) {
	d := newDesk(t)
	d.open("--samples 1")
	d.do("key ctrl+c")
	d.await("the copied scene", func(frame) bool {
		text, _ := d.command("xclip", "-selection", "clipboard", "-o").Output()
		return bytes.Contains(text, []byte("iterations = 150"))
	})
	copying := d.command("xclip", "-selection", "clipboard")
	copying.Stdin = strings.NewReader("version = 1\ncenter = '-1,0.25'\nzoom = '9'\niterations = 150\n")
	if err := copying.Run(); err != nil {
		t.Fatal(err)
	}
	d.await("the pasted scene", func(f frame) bool {
		d.do("key ctrl+v")
		return f.Center == "-1,0.25"
	})
	if f := d.after("key F11"); f.Size == "321x201" {
		t.Errorf("full screen is %s", f.Size)
	}
	if f := d.after("key F11"); f.Size != "321x201" {
		t.Errorf("back at %s", f.Size)
	}
	still := d.expectStill()
	d.do("key s key q")
	d.expectExit()
	saved, _ := filepath.Glob(d.path("Pictures/*.png"))
	if len(saved) != 1 || !strings.Contains(d.log(), saved[0]) {
		t.Fatalf("saved %v\n%s", saved, d.log())
	}
	d.open("--samples 1", saved[0])
	d.await("the saved picture", func(f frame) bool { return f.Done && d.difference(still).Empty() })
	d.quit()
}

// resize changes the window's size many times, down to one pixel, and ends at 97x61.
func (d *desk) resize(times int) {
	window := d.window()
	for i := range times {
		size := fmt.Sprint(1+i*37%200, " ", 1+i*53%150)
		d.do("windowsize " + window + " " + size)
		d.await("the size "+size, func(f frame) bool { return f.Size == strings.ReplaceAll(size, " ", "x") })
	}
	d.do("windowsize " + window + " 97 61 mousemove 10 50")
	d.await("the last size", func(f frame) bool { return f.Size == "97x61" })
}

func TestResizing(t *testing.T) {
	d := newDesk(t)
	d.open("")
	d.resize(12)
	d.expectStill()
	d.quit()
}

// TestGPU runs on the fake driver, which shares buffers with software GL.
func TestGPU(t *testing.T) {
	for _, c := range []struct{ name, faults, flag, device, frames, says string }{
		{"interop", "", "", "cuda:0", "interop", ""},
		{"copying on request", "", "--no-interop", "cuda:0", "copy", ""},
		{"OpenGL on another card", "cuGraphicsGLRegisterBuffer=304", "", "cuda:0", "copy", "__NV_PRIME_RENDER_OFFLOAD"},
		{"registration fails later", "cuGraphicsGLRegisterBuffer=999@3", "", "cuda:0", "copy", "copied through the host"},
		{"mapping fails", "cuGraphicsMapResources=999@4", "", "cuda:0", "copy", "copied through the host"},
		{"a fault in mid-frame", "cuLaunchKernel=700@9", "", "cpu", "copy", "CPU"},
		{"an old driver", "cuLibraryLoadData=222", "--device=auto", "cpu", "copy", "driver"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fake.Use(t, c.faults)
			d := newDesk(t)
			d.open("--device cuda --size 120x80", strings.Fields(c.flag)...)
			d.resize(6)
			d.after("click 4")
			t.Setenv(fake.Faults, "")
			d.expectStill()
			d.await("the device and the way of frames", func(f frame) bool { return f.Device == c.device && f.Frames == c.frames })
			d.do("key s")
			d.quit()
			saved, _ := filepath.Glob(d.path("Pictures/*.png"))
			if lines := strings.Count(d.log(), "\n"); len(saved) != 1 || !strings.Contains(d.log(), c.says) || lines != 1+min(len(c.says), 1) {
				t.Errorf("saved %v, and said\n%s", saved, d.log())
			}
		})
	}
}

func TestOfSeveralCardsTheWindowTakesThatOfOpenGL(t *testing.T) {
	for _, c := range []struct{ name, cards, faults, choice, want string }{
		{"cards alike", "222", "", "auto", "cuda:2"},
		{"a far smaller one", "52", "", "auto", "cuda:0"},
		{"OpenGL on none of them", "22", "cuGLGetDevices=219", "auto", "cuda:0"},
		{"one that is named", "222", "", "cuda:1", "cuda:1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fake.Use(t, c.faults)
			t.Setenv(fake.Cards, c.cards)
			d := newDesk(t)
			d.open("--size 60x40 --samples 1 --device " + c.choice)
			if f := d.await("a card", func(f frame) bool { return f.Device != "cpu" }); f.Device != c.want {
				t.Errorf("the window runs on %s, want %s", f.Device, c.want)
			}
			d.quit()
		})
	}
}

var closings = flag.Int("closings", 6, "how often to close the window in mid-render")

func TestClosingInMidRender(t *testing.T) {
	d := newDesk(t)
	ways := []func(){
		func() { d.do("key q") },
		d.closeButton,
		func() { _ = d.process.Process.Signal(syscall.SIGTERM) },
	}
	for i := range *closings {
		// Next to the cusp no pixel is quickly decided, so the picture would take hours.
		d.open("--center 0.25,0 --zoom 1e14 --iterations 1e11")
		ways[i%len(ways)]()
		d.expectExit()
	}
}

// closeButton sends the message that a window manager's close button does.
func (d *desk) closeButton() {
	server, err := xgb.NewConnDisplay(*display)
	if err != nil {
		d.Fatal(err)
	}
	defer server.Close()
	atom := func(name string) xproto.Atom {
		reply, err := xproto.InternAtom(server, false, uint16(len(name)), name).Reply()
		if err != nil {
			d.Fatal(err)
		}
		return reply.Atom
	}
	window, _ := strconv.Atoi(d.window())
	message := xproto.ClientMessageEvent{
		Format: 32, Window: xproto.Window(window), Type: atom("WM_PROTOCOLS"),
		Data: xproto.ClientMessageDataUnionData32New([]uint32{uint32(atom("WM_DELETE_WINDOW")), 0, 0, 0, 0}),
	}
	if err := xproto.SendEventChecked(server, false, message.Window, 0, string(message.Bytes())).Check(); err != nil {
		d.Fatal(err)
	}
}

func TestAFileFromTheDesktopOffersItsEntries(t *testing.T) {
	d := newDesk(t)
	if err := os.WriteFile(d.path("two.par"), []byte("A { center-mag=-1/0/4 }\nB { center-mag=-1/0/4 }"), 0o666); err != nil {
		t.Fatal(err)
	}
	d.open("--samples 1", "--show-errors", d.path("two.par"))
	d.await("the chosen entry", func(f frame) bool {
		d.do("mousemove 160 120 click 1 sleep 0.6")
		return f.Center == "-1,0"
	})
	d.quit()
}

func TestWrongStartsGetOneLine(t *testing.T) {
	d := newDesk(t)
	for _, c := range []struct {
		args, says string
		status     int
	}{
		{"", "cardioid render", 1},
		{"--last", "no last view", 1},
		{"missing.toml", "missing.toml", 1},
		{"--last a.toml", "--last", 2},
		{"--size 0x0", "--size", 2},
		{"--size 20000x100", "--size", 2},
		{"--fly 0", "--fly", 2},
		{"--fly NaN", "--fly", 2},
		{"--autopilot -1", "--autopilot", 2},
		{"--zoom 0", "zoom", 2},
		{"--device gpu9x", "--device", 2},
	} {
		cmd := d.program(strings.Fields(c.args)...)
		cmd.Env = append(cmd.Env, "DISPLAY=")
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != c.status || bytes.Count(out, []byte("\n")) != 1 || !bytes.Contains(out, []byte(c.says)) {
			t.Errorf("%q: status %d: %s", c.args, cmd.ProcessState.ExitCode(), out)
		}
	}
}

func TestBenchTimesEveryGesture(t *testing.T) {
	d := newDesk(t)
	out, err := d.program("bench", "window", "home-4k", "deep-1e43", "--size", "120x80", "--device", *deviceName).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"home-4k", "deep-1e43", "median"} {
		for _, gesture := range bench.Gestures() {
			if !regexp.MustCompile(name + " +" + gesture + `( +([\d.]+|-) +[\d.]+){2}( +[\d.]+){2}`).Match(out) {
				t.Fatalf("no times for %s in %s:\n%s", gesture, name, out)
			}
		}
	}
	if entries, _ := os.ReadDir(d.path(".config/cardioid")); len(entries) > 0 {
		t.Errorf("the user's folder has gained %v", entries)
	}
}
