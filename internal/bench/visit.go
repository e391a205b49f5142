package bench

import (
	"context"
	"fmt"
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
	printTimes(w, View{Name: "home"}, "start", start.times(floor{})[:4])

	all := map[string][][]time.Duration{}
	for _, view := range v.Views {
		least, err := d.floor(ctx, options, view.Scene)
		if err == nil {
			err = d.prepare(ctx, view.Scene)
		}
		for i, g := range gestures {
			if err == nil && (i == 0 || slices.Contains(v.Gestures, g.name)) {
				var r response
				if r, err = d.perform(ctx, g, time.Now()); err == nil {
					printTimes(w, view, g.name, r.times(least))
					all[g.name], view.About = append(all[g.name], r.times(least)), ""
				}
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", view.Name, err)
		}
	}
	for _, g := range gestures {
		if rows := all[g.name]; len(rows) > 1 {
			printTimes(w, View{Name: "median"}, g.name, medians(rows))
		}
	}
	return nil
}

func (d *desk) floor(ctx context.Context, options explorer.Options, s scene.Scene) (f floor, err error) {
	still := export.Still{Scene: s, Size: d.size, Samples: 1}
	if still.Format, err = picture.Named("ppm", picture.Options{}); err != nil {
		return f, err
	}
	// The first still loads the kernels.
	for _, run := range []struct {
		samples int
		took    *time.Duration
	}{{1, &f.frame}, {1, &f.frame}, {options.Samples, &f.still}} {
		still.Samples = run.samples
		r, err := still.Write(ctx, options.Engine, io.Discard)
		if err != nil {
			return f, err
		}
		*run.took = r.Reference + r.Table + r.Survey + r.Pixels
	}
	return f, nil
}

func (r response) times(f floor) []time.Duration {
	return []time.Duration{r.first, r.longest, r.sharp, r.over, f.frame, f.still}
}

func printTimes(w io.Writer, view View, gesture string, times []time.Duration) {
	cells := []any{view.Name, gesture, "-", "-", "-", "-", "-", "-", view.About}
	for i, t := range times {
		cells[2+i] = milliseconds(t)
	}
	fmt.Fprintf(w, visitRow, cells...)
}

// medians returns that of each column.
func medians(rows [][]time.Duration) []time.Duration {
	middle := make([]time.Duration, len(rows[0]))
	for i := range middle {
		var column []float64
		for _, row := range rows {
			column = append(column, float64(row[i]))
		}
		middle[i] = time.Duration(quantile(column, 0.5))
	}
	return middle
}
