package lab

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"
	"time"
)

func table(w io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
}

func percent(share float64) string {
	if share < 0.01 {
		return fmt.Sprintf("%.2f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func ratio(slow, fast time.Duration) float64 { return slow.Seconds() / fast.Seconds() }

// Print writes the report as tables for a person.
func (r *SweepReport) Print(w io.Writer) {
	fmt.Fprintf(w, "GPU: %s, %d multiprocessors\nCPU: %s\n", r.card.Name, r.card.Multiprocessors, r.host.Name)
	for _, t := range r.loads {
		fmt.Fprintf(w, "\nThe whole set at %s, %d iterations, %v\n\n", pair(t.size), t.scene.Iterations, t.number)
		t.printShapes(w)
		t.printRivals(w)
	}
	first := r.zooms[0]
	fmt.Fprintf(w, "\nZooming in on %v at %s, %d iterations, in ms\n\n", first.scene.Center, pair(first.size), first.scene.Iterations)
	rows := table(w)
	fmt.Fprint(rows, "zoom\tnumber\t")
	for _, shape := range zoomShapes {
		fmt.Fprintf(rows, "%s\t", pair(shape.Block))
	}
	fmt.Fprintln(rows, "tuned kernel\tCPU device\tone CPU thread\t")
	for _, t := range r.zooms {
		fmt.Fprintf(rows, "%s\t%v\t", t.scene.Text("zoom"), t.number)
		for _, row := range t.timings {
			fmt.Fprintf(rows, "%.3f\t", milliseconds(row.took))
		}
		fmt.Fprintf(rows, "%.3f\t%.2f\t%.1f\t\n", milliseconds(t.tuned), milliseconds(t.host), milliseconds(t.scalar))
	}
	_ = rows.Flush()
}

func (t *trial) printShapes(w io.Writer) {
	rows, best := table(w), t.best()
	fmt.Fprintln(rows, "grid\tblock\tms\tof best\tidle threads\toccupancy\tbusy lanes\t")
	for _, row := range t.timings {
		fmt.Fprintf(rows, "%s\t%s\t", pair(row.Grid), pair(row.Block))
		if row.refusal != nil {
			fmt.Fprintf(rows, "-\t-\t-\t-\t-\t  illegal: %v\n", row.refusal)
			continue
		}
		fmt.Fprintf(rows, "%.3f\t%.2fx\t%d\t%s\t%s\t\n",
			milliseconds(row.took), ratio(row.took, best.took), row.idleThreads(t.size), percent(row.occupancy), percent(row.busyLanes))
	}
	_ = rows.Flush()
}

func (t *trial) printRivals(w io.Writer) {
	best := t.best()
	fmt.Fprintf(w, "\nThe best shape is %v, at %.3f ms.\n", best.Shape, milliseconds(best.took))
	fmt.Fprintf(w, "  Its speed is %.1fx that of one CPU thread (%.1f ms, scaled up from at most %d rows),\n",
		ratio(t.scalar, best.took), milliseconds(t.scalar), scalarRows)
	fmt.Fprintf(w, "  and %.1fx that of the CPU device (%.2f ms).\n", ratio(t.host, best.took), milliseconds(t.host))
	fmt.Fprintf(w, "  The tuned kernel, which also colours, has %.1fx its speed (%.3f ms).\n", ratio(best.took, t.tuned), milliseconds(t.tuned))
}

// WriteCSV writes a record for each time that was taken, and for each illegal shape.
func (r *SweepReport) WriteCSV(w io.Writer) error {
	records := [][]string{{
		"series", "width", "height", "iterations", "zoom", "code", "ms",
		"grid_x", "grid_y", "block_x", "block_y", "idle_threads", "occupancy", "busy_lanes", "illegal",
	}}
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', 4, 64) }
	for i, t := range r.trials() {
		series := "zooms"
		if i < len(r.loads) {
			series = "shapes"
		} else if t == r.blocks {
			series = "blocks"
		}
		add := func(fields ...any) {
			record := make([]string, len(records[0]))
			for i, field := range append([]any{series, t.size.X, t.size.Y, t.scene.Iterations, t.scene.Zoom}, fields...) {
				record[i] = fmt.Sprint(field)
			}
			records = append(records, record)
		}
		for _, row := range t.timings {
			code := "plain " + t.number.String()
			if row.refusal != nil {
				add(code, "", row.Grid.X, row.Grid.Y, row.Block.X, row.Block.Y, "", "", "", row.refusal)
				continue
			}
			add(code, number(milliseconds(row.took)), row.Grid.X, row.Grid.Y, row.Block.X, row.Block.Y,
				row.idleThreads(t.size), number(row.occupancy), number(row.busyLanes))
		}
		if t != r.blocks {
			add("tuned kernel", number(milliseconds(t.tuned)))
			add("CPU device", number(milliseconds(t.host)))
			add("one CPU thread", number(milliseconds(t.scalar)))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}
