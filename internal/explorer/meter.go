package explorer

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
	"cardioid/internal/ui"
)

// A meter keeps the times of the latest frames that had a new picture.
type meter struct {
	visible bool
	// frames is a ring, whose oldest entry is at count modulo its length.
	frames [96]frameTime
	count  int
}

type frameTime struct {
	at           time.Time
	work, kernel time.Duration
}

func (m *meter) record(at time.Time, work, kernel time.Duration) {
	m.frames[m.count%len(m.frames)] = frameTime{at, work, kernel}
	m.count++
}

// ago returns a frame, counting back from the latest.
func (m *meter) ago(n int) frameTime { return m.frames[(m.count+2*len(m.frames)-1-n)%len(m.frames)] }

// recent returns the mean times and the rate of the latest run of frames, up to half a second of it.
func (m *meter) recent() (work, kernel time.Duration, rate float64) {
	const span = 500 * time.Millisecond
	latest, count := m.ago(0), 0
	for ; count < min(m.count, len(m.frames)) && latest.at.Sub(m.ago(count).at) < span; count++ {
		work, kernel = work+m.ago(count).work, kernel+m.ago(count).kernel
	}
	if elapsed := latest.at.Sub(m.ago(max(count-1, 0)).at); elapsed > 0 {
		rate = float64(count-1) / elapsed.Seconds()
	}
	return work / time.Duration(max(count, 1)), kernel / time.Duration(max(count, 1)), rate
}

func (e *Explorer) describeMeter(room ui.Rect) {
	if !e.meter.visible {
		return
	}
	e.ui.Card(ui.Card{ID: "meter", Within: room, Width: 316, Padding: 14, Passive: true}, func(c *ui.Column) {
		work, kernel, rate := e.meter.recent()
		figures := [][2]string{
			{"FRAME", fmt.Sprintf("%.2f ms", milliseconds(work))},
			{"KERNEL", fmt.Sprintf("%.2f ms", milliseconds(kernel))},
			{"RATE", fmt.Sprintf("%.0f fps", rate)},
		}
		c.Grid(len(figures), len(figures), 36, 0, func(i int, r ui.Rect) {
			c.Text(ui.Rect{X: r.X, Y: r.Y, W: r.W, H: 12}, figures[i][0], ui.Small, ui.Faint, ui.Start)
			c.Text(ui.Rect{X: r.X, Y: r.Y + 14, W: r.W, H: 22}, figures[i][1], ui.Title, ui.Ink, ui.Start)
		})
		e.meter.describeGraph(c.UI, c.Row(34))
		c.Y += ui.Gap / 2
		for _, line := range e.facts() {
			label, value := c.Row(17).Split(74)
			c.Y -= ui.Gap
			c.Text(label, capital(line[0]), ui.Body, ui.Faint, ui.Start)
			c.Text(value, line[1], ui.Mono, ui.Ink, ui.Start)
		}
		c.Y += ui.Gap / 2
	})
}

// describeGraph draws a bar for each frame, on a scale that is a power of two.
func (m *meter) describeGraph(u *ui.UI, r ui.Rect) {
	const late = time.Second / 60
	top := 1.0
	for _, frame := range m.frames {
		top = max(top, math.Exp2(math.Ceil(math.Log2(milliseconds(frame.work)))))
	}
	u.Fill(r, 3, ui.Fade(ui.Ink, 0.05))
	for i := range min(m.count, len(m.frames)) {
		work, bar := m.ago(i).work, r.Cell(len(m.frames)-1-i, len(m.frames), 1)
		height, ink := max(bar.H*milliseconds(work)/top, 1), ui.Accent
		if work > late {
			ink = ui.Alarm
		}
		u.Fill(ui.Rect{X: bar.X, Y: bar.Y + bar.H - height, W: bar.W, H: height}, 0, ui.Fade(ink, 0.8))
	}
	u.Text(ui.Rect{X: r.X + 4, Y: r.Y + 2, W: r.W, H: 12}, fmt.Sprintf("%.0f ms", top), ui.Small, ui.Faint, ui.Start)
}

// facts returns the labelled lines under the graph.
func (e *Explorer) facts() [][2]string {
	status, s := e.picture.status, e.present().Scene
	state := "at rest"
	switch {
	case status.Sharp < 1:
		state = fmt.Sprintf("%.0f%% sharp", math.Floor(100*status.Sharp))
	case e.lively:
		state = "sharp"
	case !status.Done:
		state = fmt.Sprintf("%.0f%% refined", math.Floor(100*status.Refined))
	}
	lines := [][2]string{
		{"device", status.Device.Name},
		{"frames", e.options.Screen.Transport() + ", " + sizeText(e.size)},
		{"numbers", strings.Trim(status.Number+", "+status.Method, ", ")},
		{"picture", state},
	}
	if experiment, ok := e.options.Source.(Experiment); ok {
		if lines = append(lines, experiment.Lines()...); !experiment.ShowsScene() {
			return lines
		}
	}
	limit := fmt.Sprint(e.limit())
	if s.Iterations == scene.Auto {
		limit += ", auto"
	}
	lines = append(lines, [2]string{"iterations", limit}, [2]string{"zoom", zoomText(s.View)})
	lines = append(lines, coordinates("centre", s.Center, s.View)...)
	if s.Julia != nil {
		lines = append(lines, coordinates("seed", *s.Julia, s.View)...)
	}
	return lines
}

// coordinates gives a point to as many places as a view can tell apart, with the middle of a long one left out.
func coordinates(label string, p scene.Point, v scene.View) [][2]string {
	const head, tail = 18, 10
	text := func(d decimal.Decimal) string {
		digits := d.StringFixed(int32(max(v.Depth(), 0)*math.Log10(2)) + 6)
		if digits[0] != '-' {
			digits = "+" + digits
		}
		if len(digits) > head+tail {
			digits = digits[:head-2] + "…" + digits[len(digits)-tail:]
		}
		return digits
	}
	return [][2]string{{label, text(p.Re)}, {"", text(p.Im) + "i"}}
}

// zoomText gives a view's zoom to three digits.
func zoomText(v scene.View) string {
	tens := v.Depth() * math.Log10(2)
	if tens < 2.999 {
		return fmt.Sprintf("%.3g", math.Pow(10, tens))
	}
	exponent := math.Floor(tens + 3e-4)
	return fmt.Sprintf("%.3ge%.0f", math.Pow(10, tens-exponent), exponent)
}
