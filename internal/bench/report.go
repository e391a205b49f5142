package bench

import (
	"context"
	"fmt"
	"image"
	"io"
	"math"
	"time"

	"cardioid/cuda"
	"cardioid/internal/cpu"
	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/lab"
)

// A Run is one call of the benchmark.
type Run struct {
	Engine *engine.Engine
	Cases  []Case
	// Seed chooses the random views.
	Seed uint64
	// Size, unless it is zero, replaces each scene's own.
	Size image.Point
	// Instructions and Cores make the CPU device, if the engine has no GPU.
	Instructions cpu.InstructionSet
	Cores        int
}

const row = "%-17s %-10s %-13s %-13s %10s %8s %10s %10s %10s %8s %8s %8s %9s %9s  %s\n"

// Print times each scene and prints its line of a table, in milliseconds.
func (r Run) Print(ctx context.Context, w io.Writer) error {
	d := r.Engine.Device()
	card, _ := d.(*cuda.Device)
	baseline, last := "textbook", "overall"
	if card == nil {
		d, baseline, last = cpu.NewWith(r.Instructions, r.Cores), "scalar", "cores"
	}
	fmt.Fprintf(w, "%s; milliseconds\n", d.Info().Name)
	fmt.Fprintf(w, row, "scene", "size", "method", "number", "reference", "table", "pixels", "total", baseline, "speed-up", last,
		"survey", "limit", "steps", "")
	var logGains [2]float64
	compared := 0.0
	for _, c := range r.Cases {
		size, about := r.sizeOf(c, card != nil), ""
		if c.Dive != 0 {
			var err error
			if c.Scene, about, err = Dive(ctx, r.Engine.Host(), r.Seed, c.Dive); err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
		}
		t, err := Measure(ctx, r.Engine, d, c.Scene, size)
		if err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
		comparison := [3]string{"-", "-", "-"}
		if c.Textbook != "" {
			base, gains, err := r.compare(ctx, card, c, size, t)
			if err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
			comparison, compared = [3]string{milliseconds(base), times(gains[0]), times(gains[1])}, compared+1
			logGains[0], logGains[1] = logGains[0]+math.Log(gains[0]), logGains[1]+math.Log(gains[1])
		}
		fmt.Fprintf(w, row, c.Name, fmt.Sprintf("%dx%d", size.X, size.Y), t.Program.Method(), t.Program.Number,
			milliseconds(t.Reference), milliseconds(t.Table), milliseconds(t.Pixels), milliseconds(t.Total),
			comparison[0], comparison[1], comparison[2], milliseconds(t.Survey), fmt.Sprint(t.Limit), fmt.Sprintf("%.0f", t.Steps), about)
	}
	if compared > 0 {
		fmt.Fprintf(w, row, "geometric mean", "", "", "", "", "", "", "", "",
			times(math.Exp(logGains[0]/compared)), times(math.Exp(logGains[1]/compared)), "", "", "", "")
	}
	return nil
}

func (r Run) sizeOf(c Case, gpu bool) image.Point {
	switch {
	case r.Size != image.Point{}:
		return r.Size
	case gpu:
		return c.Size
	}
	return c.CPUSize
}

// compare times a scene's baseline. On a GPU the gains are over our pixels and over our total. On the CPU they are
// that of one core over the scalar loop, and that of all cores over one.
func (r Run) compare(ctx context.Context, card *cuda.Device, c Case, size image.Point, ours Timing) (time.Duration, [2]float64, error) {
	ratio := func(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }
	if card != nil {
		number := device.Float32
		if c.Textbook == device.Float64.String() {
			number = device.Float64
		}
		base, err := lab.TimeTextbook(ctx, card, c.Scene, size, number)
		return base, [2]float64{ratio(base, ours.Pixels), ratio(base, ours.Total)}, err
	}
	alone, err := Measure(ctx, r.Engine, cpu.NewWith(r.Instructions, 1), c.Scene, size)
	if err != nil {
		return 0, [2]float64{}, err
	}
	// The scalar loop would take minutes over the whole picture.
	const sampledRows = 24
	base, err := lab.TimeScalar(ctx, c.Scene, size, max(size.Y/sampledRows, 1))
	return base, [2]float64{ratio(base, alone.Total), ratio(alone.Total, ours.Total)}, err
}

func times(gain float64) string { return fmt.Sprintf("%.1fx", gain) }

func milliseconds(d time.Duration) string {
	ms := d.Seconds() * 1000
	return fmt.Sprintf("%.*f", min(max(2-int(math.Floor(math.Log10(ms+1e-9))), 0), 3), ms)
}
