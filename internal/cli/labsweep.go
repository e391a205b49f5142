package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/lab"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

// sweepFlags are the flags of the lab sweep command.
type sweepFlags struct {
	device                         *deviceFlags
	size, iterations, csv, heatMap string
}

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Time the plain kernel in many launch shapes",
		Long: `Time the plain fractal kernel in many launch shapes, with CUDA events, and name the best for this GPU.

It draws the whole set at 1920x1080 with 1,000 iterations and at 3840x2160 with 2,000, then a series of zooms, and
compares the times with one CPU thread, the CPU device and the tuned kernel. It needs a GPU.`,
		Example: `  cardioid lab sweep
  cardioid lab sweep --csv times.csv --heatmap blocks.png
  cardioid lab sweep --size 1280x720 --iterations 500`,
		Args: arguments(0, 0),
	}
	f := &sweepFlags{device: addDeviceFlags(cmd)}
	cmd.Flags().StringVar(&f.size, "size", "", "time only this size, as `WxH`")
	cmd.Flags().StringVar(&f.iterations, "iterations", "", "time only this iteration limit, `N`")
	cmd.Flags().StringVar(&f.csv, "csv", "", "write every time to `FILE`, or - for standard output")
	cmd.Flags().StringVar(&f.heatMap, "heatmap", "", "time every block whose sides are powers of two, and draw the times in a PNG `FILE`")
	cmd.RunE = f.run
	return cmd
}

func (f *sweepFlags) loads(cmd *cobra.Command) (loads []lab.Load, err error) {
	sized, limited := cmd.Flags().Changed("size"), cmd.Flags().Changed("iterations")
	if !sized && !limited {
		return lab.Loads, nil
	}
	load := lab.Loads[0]
	if sized {
		if load.Size, err = scene.ParseSize(f.size); err != nil {
			return nil, usagef("--%w", err)
		}
	}
	if limited {
		if load.Iterations, err = scene.ParseInt(f.iterations); err != nil {
			return nil, usagef("--iterations %s: %w", scene.Quote(f.iterations), err)
		}
	}
	if err := load.Check(); err != nil {
		return nil, usageError{err}
	}
	return []lab.Load{load}, nil
}

func (f *sweepFlags) run(cmd *cobra.Command, _ []string) error {
	loads, err := f.loads(cmd)
	if err != nil {
		return err
	}
	if f.csv != "" && f.csv == f.heatMap {
		return usagef("--csv and --heatmap name the same file")
	}
	// The files are started first, so that a wrong path shows before the long wait.
	files := map[*safefile.File]func(*lab.SweepReport, io.Writer) error{}
	for path, write := range map[string]func(*lab.SweepReport, io.Writer) error{
		f.csv: (*lab.SweepReport).WriteCSV, f.heatMap: (*lab.SweepReport).WriteHeatMap,
	} {
		if path == "" {
			continue
		}
		file, err := safefile.Create(cmd.Context(), path, cmd.OutOrStdout())
		if err != nil {
			return err
		}
		defer file.Discard()
		files[file] = write
	}
	report, err := f.sweep(cmd, loads)
	if err != nil {
		return err
	}
	report.Print(reportWriter(cmd, f.csv, f.heatMap))
	for file, write := range files {
		if err := write(report, file); err != nil {
			return err
		}
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (f *sweepFlags) sweep(cmd *cobra.Command, loads []lab.Load) (*lab.SweepReport, error) {
	choice := f.device.choice
	if choice.CPU {
		return nil, usagef("the sweep needs a GPU; leave out --device cpu")
	}
	choice.GPU = true
	e, err := engine.Open(choice, engine.Options{SlowFloat64: f.device.slowFloat64})
	if err != nil {
		// The engine's advice, to use the CPU, does not hold here.
		return nil, fmt.Errorf("the sweep needs a GPU: %w", errors.Unwrap(err))
	}
	defer func() { _ = e.Close() }()
	meter := newMeter(cmd)
	defer meter.close()
	sweep := lab.Sweep{Loads: loads, Blocks: f.heatMap != "", Progress: func(share float64) { meter.show("timing", "", share) }}
	return sweep.Run(cmd.Context(), e)
}
