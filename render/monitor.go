//go:build !headless

package render

import (
	"image"
	"io"
	"log"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"
)

// quietly keeps the binding from logging a platform error that is reported anyway.
func quietly(call func() error) error {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	return call()
}

// ToggleFullScreen makes the window fill its monitor, or puts it back.
func (w *Window) ToggleFullScreen() {
	if w.window.GetMonitor() != nil {
		w.window.SetMonitor(nil, w.windowed.Min.X, w.windowed.Min.Y, w.windowed.Dx(), w.windowed.Dy(), glfw.DontCare)
	} else if monitor, mode := w.monitor(); mode != nil {
		w.windowed = w.bounds()
		w.window.SetMonitor(monitor, 0, 0, mode.Width, mode.Height, mode.RefreshRate)
	}
}

// Resize asks for a size in pixels. An event follows if the system grants it.
func (w *Window) Resize(size image.Point) {
	w.window.SetSize(int(float64(size.X)/w.unit), int(float64(size.Y)/w.unit))
}

func (w *Window) bounds() image.Rectangle {
	corner := image.Pt(w.window.GetPos())
	return image.Rectangle{corner, corner.Add(image.Pt(w.window.GetSize()))}
}

// monitor returns the monitor that shows most of the window. Its mode is nil if there is none.
func (w *Window) monitor() (best *glfw.Monitor, mode *glfw.VidMode) {
	bounds, most := w.bounds(), -1
	for _, monitor := range glfw.GetMonitors() {
		present := monitor.GetVideoMode()
		if present == nil {
			continue
		}
		shared := image.Rect(0, 0, present.Width, present.Height).Add(image.Pt(monitor.GetPos())).Intersect(bounds)
		if area := shared.Dx() * shared.Dy(); area > most {
			best, mode, most = monitor, present, area
		}
	}
	return best, mode
}

// keepPace sets the interval a little short of the monitor's, so that a driver that does wait for it sets the pace.
func (w *Window) keepPace() {
	rate := 60
	if _, mode := w.monitor(); mode != nil && mode.RefreshRate > 0 {
		rate = mode.RefreshRate
	}
	w.interval = 970 * time.Millisecond / time.Duration(rate)
}
