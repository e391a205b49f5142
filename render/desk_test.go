//go:build linux && !headless

package render_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"cardioid/internal/cli"
	"cardioid/internal/scene"
)

var (
	display    = flag.String("display", "", "the X display to use, which has no window manager; by default the tests start their own")
	deviceName = flag.String("device", "cpu", "the device for the tests that are not about the fake driver")
	longEnough = flag.Duration("wait", 2*time.Minute, "how long to wait for the window, on a machine that is busy with other things")
)

// programVariable makes the test binary act as the program.
const programVariable = "CARDIOID_TEST_PROGRAM"

func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) {
	if os.Getenv(programVariable) != "" {
		os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
	}
	flag.Parse()
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	xgb.Logger.SetOutput(io.Discard)
	if *display == "" {
		server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset")
		server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
		out, _ := server.StdoutPipe()
		if err := server.Start(); err != nil {
			return fmt.Errorf("the window tests need Xvfb, xdotool and xclip, which `make test` installs: %w", err)
		}
		number, err := bufio.NewReader(out).ReadString('\n')
		if err != nil {
			return fmt.Errorf("no display from Xvfb: %w", err)
		}
		*display = ":" + strings.TrimSpace(number)
	}
	m.Run()
	return nil
}

// capture returns the top left corner of the display, where windows open.
func capture(size image.Point) (*image.RGBA, error) {
	server, err := xgb.NewConnDisplay(*display)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	screen := xproto.Setup(server).DefaultScreen(server)
	reply, err := xproto.GetImage(server, xproto.ImageFormatZPixmap, xproto.Drawable(screen.Root), 0, 0, uint16(size.X), uint16(size.Y), ^uint32(0)).Reply()
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rectangle{Max: size})
	for i := 0; i < len(picture.Pix); i += 4 {
		copy(picture.Pix[i:], []byte{reply.Data[i+2], reply.Data[i+1], reply.Data[i], 255})
	}
	return picture, nil
}

// A frame is a line of the trace.
type frame struct {
	T                                         float64
	Center, Zoom, Julia, Size, Device, Frames string
	Sharp                                     float64
	Done                                      bool
}

// A desk is a user with a home folder, who runs the program.
type desk struct {
	*testing.T
	home    string
	args    []string
	process *exec.Cmd
	exited  chan struct{}
}

func newDesk(t *testing.T) *desk {
	d := &desk{T: t, home: t.TempDir()}
	// It is not the first start, whose hint would cover the picture.
	if err := os.MkdirAll(d.path(".config/cardioid"), 0o777); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d *desk) path(name string) string { return filepath.Join(d.home, name) }

func (d *desk) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), name, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "XDG_") }),
		programVariable+"=1", "DISPLAY="+*display, "HOME="+d.home, "DBUS_SESSION_BUS_ADDRESS=unix:path="+d.path("no-bus"))
	return cmd
}

func (d *desk) program(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	return d.command(self, args...)
}

func (d *desk) do(actions string) {
	d.Helper()
	if out, err := d.command("xdotool", strings.Fields(actions)...).CombinedOutput(); err != nil {
		d.Fatalf("xdotool %s: %v: %s", actions, err, out)
	}
}

// open starts the window and waits for its first frame. The flags must suit render too.
func (d *desk) open(flags string, windowFlags ...string) {
	d.Helper()
	d.args = strings.Fields("--device " + *deviceName + " --size 321x201 --iterations 150 " + flags)
	_ = os.Remove(d.path("trace"))
	log, err := os.Create(d.path("log"))
	if err != nil {
		d.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	d.do("mousemove 10 190")
	process, exited := d.program(slices.Concat(d.args, windowFlags, []string{"--trace", d.path("trace")})...), make(chan struct{})
	d.process, d.exited, process.Stderr = process, exited, log
	if err := process.Start(); err != nil {
		d.Fatal(err)
	}
	go func() {
		_ = process.Wait()
		close(exited)
	}()
	d.Cleanup(func() { <-exited })
	d.await("a frame", func(frame) bool { return true })
}

func (d *desk) log() string {
	text, _ := os.ReadFile(d.path("log"))
	return string(text)
}

func (d *desk) frames() (all []frame) {
	text, _ := os.ReadFile(d.path("trace"))
	for line := range bytes.Lines(text) {
		var f frame
		if json.Unmarshal(line, &f) == nil {
			all = append(all, f)
		}
	}
	return all
}

// await returns the latest frame once that meets a condition.
func (d *desk) await(what string, holds func(frame) bool) (latest frame) {
	d.Helper()
	for deadline := time.Now().Add(*longEnough); time.Now().Before(deadline); {
		if all := d.frames(); len(all) > 0 {
			if latest = all[len(all)-1]; holds(latest) {
				return latest
			}
		}
		select {
		case <-d.exited:
			d.Fatalf("the window ended before %s: %v\n%s", what, d.process.ProcessState, d.log())
		case <-time.After(30 * time.Millisecond):
		}
	}
	d.Fatalf("still waiting for %s; the last frame is %+v\n%s", what, latest, d.log())
	return latest
}

// after does something, and returns the frame in which the window comes to rest somewhere else.
func (d *desk) after(actions string) frame {
	d.Helper()
	before := d.await("rest", func(f frame) bool { return f.Done })
	d.do(actions)
	return d.await("the result of "+actions, func(f frame) bool {
		return f.Done && (f.Center != before.Center || f.Zoom != before.Zoom || f.Julia != before.Julia || f.Size != before.Size)
	})
}

func (d *desk) scene(f frame) scene.Scene {
	s, err := scene.Default().WithAll(map[string]string{"center": f.Center, "zoom": f.Zoom, "julia": f.Julia})
	if err != nil {
		d.Fatal(err)
	}
	return s
}

// still returns what render makes of a frame's scene.
func (d *desk) still(f frame) image.Image {
	d.Helper()
	args := slices.Concat([]string{"render", "-o", "-"}, d.args, []string{"--center", f.Center, "--zoom", f.Zoom, "--julia", f.Julia, "--size", f.Size, "--device", f.Device})
	out, err := d.program(args...).Output()
	if err != nil {
		d.Fatal(args, err)
	}
	picture, err := png.Decode(bytes.NewReader(out))
	if err != nil {
		d.Fatal(err)
	}
	return picture
}

// difference returns the smallest rectangle that holds every pixel in which the window differs from a picture.
func (d *desk) difference(from image.Image) (area image.Rectangle) {
	shown, err := capture(from.Bounds().Max)
	if err != nil {
		d.Fatal(err)
	}
	for y := range shown.Rect.Dy() {
		for x := range shown.Rect.Dx() {
			if shown.At(x, y) != from.At(x, y) {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}

// expectStill waits until the window is at rest and shows the pixels of render.
func (d *desk) expectStill() image.Image {
	d.Helper()
	var drawn frame
	var still image.Image
	d.await("the pixels of render", func(f frame) bool {
		if f.T = 0; f.Done && f != drawn {
			drawn, still = f, d.still(f)
		}
		return f.Done && d.difference(still).Empty()
	})
	return still
}

// expectExit waits for the window to end with status 0.
func (d *desk) expectExit() {
	d.Helper()
	select {
	case <-d.exited:
		if !d.process.ProcessState.Success() {
			d.Fatalf("%v\n%s", d.process.ProcessState, d.log())
		}
	case <-time.After(*longEnough):
		d.Fatal("the window does not end")
	}
}

func (d *desk) quit() {
	d.Helper()
	d.do("mousemove 0 0 key q")
	d.expectExit()
}

// window returns the number of the program's window.
func (d *desk) window() string {
	d.Helper()
	out, err := d.command("xdotool", "search", "--onlyvisible", "--class", "cardioid").Output()
	if err != nil {
		d.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}
