package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// Autopilot names the flight that steers on from zoom 1e300, where no reference is ready.
const Autopilot = "autopilot"

// A Flight is one run of the window.
type Flight struct {
	Name  string
	Scene scene.Scene
	// Speed is in doublings a second.
	Speed float64
	// Lasts is the length of a flight on autopilot, and 0 for one from the whole set to Scene.
	Lasts time.Duration
}

// Flights returns those to the named scenes or groups, and Autopilot; with no names, that and the deep scenes.
// A speed of 0 gives four doublings a second, or as many more as arrive in half a minute, up to 30.
func Flights(names []string, speed float64, autopilotLasts time.Duration) ([]Flight, error) {
	if len(names) == 0 {
		names = []string{"deep", Autopilot}
	}
	var flights []Flight
	for _, name := range names {
		flight := Flight{Name: name, Speed: speed}
		if name == Autopilot {
			name, flight.Lasts = "deep-1e1105", autopilotLasts
		}
		cases, err := Cases(name)
		if err != nil {
			return nil, err
		}
		for _, c := range cases {
			f, usual := flight, 4.0
			if f.Scene = c.Scene; f.Lasts == 0 {
				f.Name, usual = c.Name, mgl64.Clamp(float64(int(c.Scene.Depth()/30)), usual, 30)
			} else if f.Scene, err = f.Scene.WithAll(map[string]string{"zoom": "1e300", "iterations": "auto"}); err != nil {
				return nil, err
			}
			if f.Speed == 0 {
				f.Speed = usual
			}
			flights = append(flights, f)
		}
	}
	return flights, nil
}

// A TracedFrame is a line of the window's trace.
type TracedFrame struct {
	Seconds float64 `json:"t"`
	WorkMS  float64 `json:"frame_ms"`
	Center  string  `json:"center"`
	Zoom    string  `json:"zoom"`
	Sharp   float64 `json:"sharp"`
	Done    bool    `json:"done"`
	Device  string  `json:"device"`
	Size    string  `json:"size"`
	Frames  string  `json:"frames"`
}

// Fly opens the window of a program with some further flags, and returns the flight's frames from the first picture
// on. It copies the whole trace to a writer.
func (f Flight) Fly(ctx context.Context, program string, flags []string, trace io.Writer) ([]TracedFrame, error) {
	// The user's last view is not to be replaced.
	folder, err := os.MkdirTemp("", "cardioid-flight")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	mode := "--fly"
	if f.Lasts > 0 {
		mode = "--autopilot"
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	window := exec.CommandContext(running, program, append(flags, "-", "--trace", "-", mode, strconv.FormatFloat(f.Speed, 'g', -1, 64))...)
	var complaints strings.Builder
	window.Env = append(os.Environ(), "XDG_CONFIG_HOME="+folder, "XDG_STATE_HOME="+folder)
	window.Stdin, window.Stderr = bytes.NewReader(f.Scene.TOML()), &complaints
	lines, err := window.StdoutPipe()
	if err == nil {
		err = window.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("opening the window: %w", err)
	}
	frames, err := f.follow(io.TeeReader(lines, trace))
	stop()
	// The window was killed, or else has said what went wrong.
	_ = window.Wait()
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("the window closed in the flight %s. %s", f.Name, strings.TrimSpace(complaints.String()))
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return frames, err
}

// follow reads a trace up to the end of the flight.
func (f Flight) follow(trace io.Reader) ([]TracedFrame, error) {
	var frames []TracedFrame
	for decoder, goal := json.NewDecoder(trace), f.Scene.Text("zoom"); ; {
		var frame TracedFrame
		if err := decoder.Decode(&frame); err != nil {
			return nil, err
		}
		arrived := f.Lasts == 0 && frame.Zoom == goal
		if len(frames) == 0 && frame.Sharp == 0 && !arrived {
			continue
		}
		frames = append(frames, frame)
		if arrived || f.Lasts > 0 && frame.Seconds-frames[0].Seconds >= f.Lasts.Seconds() {
			return frames, nil
		}
	}
}

// FlightHeader is the head of the Markdown table whose rows Row returns.
const FlightHeader = `| Flight | Doublings/s | Frames | Work, median | Work, 99% | Interval, 99% | Wholly sharp | Sharp, median | Last zoom | On |
| --- | --: | --: | --: | --: | --: | --: | --: | --: | --- |`

// Row sums up the frames of a flight. Work is the time before the swap, and all times are in milliseconds.
func (f Flight) Row(frames []TracedFrame) string {
	var work, sharp []float64
	intervals, wholly := []float64{0}, 0
	for i, frame := range frames {
		work, sharp = append(work, frame.WorkMS), append(sharp, frame.Sharp)
		if frame.Sharp == 1 {
			wholly++
		}
		if i > 0 {
			intervals = append(intervals, 1000*(frame.Seconds-frames[i-1].Seconds))
		}
	}
	last := frames[len(frames)-1]
	zoom := last.Zoom
	if value, err := scene.ParseDecimal(zoom); err == nil {
		zoom = fmt.Sprintf("1e%d", value.NumDigits()+int(value.Exponent())-1)
	}
	return fmt.Sprintf("| %s | %g | %d | %.1f | %.1f | %.1f | %.1f%% | %.0f%% | %s | %s, %s, %s |", f.Name, f.Speed, len(frames),
		quantile(work, 0.5), quantile(work, 0.99), quantile(intervals, 0.99), 100*float64(wholly)/float64(len(frames)),
		100*quantile(sharp, 0.5), zoom, last.Device, last.Size, last.Frames)
}

// quantile returns the least of some values that a share of them do not exceed.
func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[min(int(share*float64(len(values))), len(values)-1)]
}
