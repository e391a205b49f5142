package bench

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/explorer"
	"cardioid/internal/export"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

// A View is a scene with its name and some words about it.
type View struct {
	Name, About string
	Scene       scene.Scene
}

// Views returns the scenes of some cases, and dives for the random ones.
func Views(ctx context.Context, host device.Device, cases []Case, seed uint64) ([]View, error) {
	views := make([]View, len(cases))
	for i, c := range cases {
		v := View{Name: c.Name, Scene: c.Scene}
		if c.Dive != 0 {
			var err error
			if v.Scene, v.About, err = Dive(ctx, host, seed, c.Dive); err != nil {
				return nil, fmt.Errorf("%s: %w", c.Name, err)
			}
		}
		views[i] = v
	}
	return views, nil
}

// A Visit is one run of the window, in which some gestures are timed in each of some views.
type Visit struct {
	Views []View
	// Gestures names those to make besides opening each view.
	Gestures []string
}

const visitRow = "%-17s %-8s %8s %8s %8s %8s %8s %8s  %s\n"

// floor is the time of a view's bare frame, and that of its still as render makes it, but for writing.
type floor struct{ frame, still time.Duration }

// Print starts the explorer at the whole set, and prints a line for each gesture and then their medians.
func (v Visit) Print(ctx context.Context, w io.Writer, window Window, options explorer.Options) (err error) {
	folder, err := os.MkdirTemp("", "cardioid-visit")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	options.Scene = scene.Default()
	d := newDesk(window, options, folder)
	defer func() { _ = d.explorer.Close() }()
	start, err := d.perform(ctx, gesture{}, options.Started)
	if err != nil {
		return err
	}
	if d.size, err = scene.ParseSize(d.last.Size); err != nil {
		return err
	}
	d.asked = d.size
	<-options.Engine.Loaded()
	fmt.Fprintf(w, "%s, %s; milliseconds\n", options.Engine.Device().Info().Name, d.last.Size)
	fmt.Fprintf(w, visitRow, "scene", "gesture", "first", "longest", "sharp", "over", "frame", "still", "")
	start.times(gesture{}, floor{}).print(w, "home", "start", "")

	all := map[string][]timings{}
	for _, view := range v.Views {
		err := v.explore(ctx, d, options, view.Scene, func(gesture string, t timings) {
			t.print(w, view.Name, gesture, view.About)
			all[gesture], view.About = append(all[gesture], t), ""
		})
		if err != nil {
			return fmt.Errorf("%s: %w", view.Name, err)
		}
	}
	for _, g := range gestures {
		if rows := all[g.name]; len(rows) > 1 {
			medians(rows).print(w, "median", g.name, "")
		}
	}
	return nil
}

// explore opens a scene, and reports the timings of each gesture in it.
func (v Visit) explore(ctx context.Context, d *desk, options explorer.Options, s scene.Scene, report func(gesture string, t timings)) error {
	if err := d.prepare(ctx, s); err != nil {
		return err
	}
	var least floor
	for i, g := range gestures {
		if i > 0 && !slices.Contains(v.Gestures, g.name) {
			continue
		}
		r, err := d.perform(ctx, g, time.Now())
		if err == nil && i == 0 {
			// By now the window has loaded the kernels.
			least, err = floorOf(ctx, options, s, d.size)
		}
		if err != nil {
			return err
		}
		report(g.name, r.times(g, least))
	}
	return nil
}

func floorOf(ctx context.Context, options explorer.Options, s scene.Scene, size image.Point) (floor, error) {
	format, err := picture.Named("ppm", picture.Options{})
	draw := func(samples int) time.Duration {
		var r export.Report
		if err == nil {
			r, err = export.Still{Scene: s, Size: size, Samples: samples, Format: format}.Write(ctx, options.Engine, io.Discard)
		}
		return r.Reference + r.Table + r.Survey + r.Pixels
	}
	f := floor{draw(1), draw(options.Samples)}
	return f, err
}

// timings are the columns of a line, of which those that do not apply are 0.
type timings [6]time.Duration

func (r response) times(g gesture, f floor) timings {
	if g.over != nil {
		return timings{0, r.longest, 0, r.over.Sub(r.moved), f.frame, f.still}
	}
	return timings{r.first.Sub(r.began), r.longest, r.sharp.Sub(r.moved), r.over.Sub(r.moved), f.frame, f.still}
}

func (t timings) print(w io.Writer, name, gesture, about string) {
	cells := []any{name, gesture}
	for _, took := range t {
		if took > 0 {
			cells = append(cells, milliseconds(took))
		} else {
			cells = append(cells, "-")
		}
	}
	fmt.Fprintf(w, visitRow, append(cells, about)...)
}

// medians returns that of each column.
func medians(rows []timings) (middle timings) {
	for i := range middle {
		var column []float64
		for _, row := range rows {
			column = append(column, float64(row[i]))
		}
		middle[i] = time.Duration(quantile(column, 0.5))
	}
	return middle
}
