package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cardioid/internal/bench"
	"cardioid/internal/explorer"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

func benchFlightCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "flight [SCENE|GROUP|autopilot]... [-- WINDOW FLAGS]",
		Short: "Fly the window to the benchmark scenes, and sum up its frames",
		Long: `Open the window once for each scene, fly to it from the whole set, and print a table from the traces. The flight
autopilot steers on from zoom 1e300. With no names, it flies to every deep scene and then on autopilot.

Times are in milliseconds. Work is a frame's time before the swap, and Interval the time from one frame to the next.`,
		Example: `  cardioid bench flight -- --device cuda --size 3840x2160
  cardioid bench flight deep-1e43 --speed 1 -- --device cpu --size 1280x720`,
	}
	speed := cmd.Flags().Float64("speed", 0, "fly at `N` doublings a second (default 4, and up to 30 for the deepest)")
	lasts := cmd.Flags().Duration("autopilot", time.Minute, "the `TIME` to fly on autopilot")
	traces := cmd.Flags().String("traces", "", "keep each flight's trace in `FOLDER`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("speed") && !(*speed >= explorer.MinSpeed && *speed <= explorer.MaxSpeed) {
			return usagef("--speed %v: want %v to %v doublings a second", *speed, explorer.MinSpeed, explorer.MaxSpeed)
		}
		if *lasts <= 0 {
			return usagef("--autopilot %v: want a time such as 30s", *lasts)
		}
		var windowFlags []string
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, windowFlags = args[:dash], args[dash:]
		}
		if window := Command(); window.ParseFlags(windowFlags) != nil || window.Flags().NArg() > 0 {
			return usagef("%s after -- are not flags of the window; `cardioid --help` lists those", scene.Quote(strings.Join(windowFlags, " ")))
		}
		flights, err := bench.Flights(args, *speed, *lasts)
		if err != nil {
			return usageError{err}
		}
		program, err := os.Executable()
		if err == nil && *traces != "" {
			err = os.MkdirAll(*traces, 0o777)
		}
		if err != nil {
			return err
		}
		for i, flight := range flights {
			var trace bytes.Buffer
			frames, err := flight.Fly(cmd.Context(), program, windowFlags, &trace)
			if err == nil && *traces != "" {
				// The trace was cut off in mid-line.
				lines := trace.Bytes()[:bytes.LastIndexByte(trace.Bytes(), '\n')+1]
				err = safefile.Write(cmd.Context(), filepath.Join(*traces, flight.Name+".jsonl"), nil, func(f *safefile.File) error {
					_, err := f.Write(lines)
					return err
				})
			}
			if err != nil {
				return err
			}
			if i == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), bench.FlightHeader)
			}
			fmt.Fprintln(cmd.OutOrStdout(), flight.Row(frames))
		}
		return nil
	}
	return cmd
}
