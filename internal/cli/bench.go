package cli

import (
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"cardioid/internal/bench"
	"cardioid/internal/cpu"
	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench [SCENE|GROUP]...",
		Args:  cobra.ArbitraryArgs,
		Short: "Time the benchmark scenes beside the baselines",
		Long: `Time the benchmark scenes, at one sample a pixel with colouring and from nothing cached. The groups are
direct, deep, other (formulas, powers and Julia sets) and random: thirty new views for each --seed, of any formula,
depth and colouring, with automatic iterations. Survey is the time of choosing the limit and the colour range, and
steps is the mean count of a pixel.

On a GPU the baseline is the textbook kernel: speed-up compares it with our pixels, and overall with our total.
On the CPU it is a scalar Go loop: speed-up is core for core, and cores is what all cores gain over one.`,
		Example: `  cardioid bench direct
  cardioid bench deep --slow-float64
  cardioid bench random --seed 7
  cardioid bench home-4k deep-1e43 --device cpu --instructions avx2`,
	}
	cmd.AddCommand(benchFlightCommand(), benchWindowCommand())
	devices, sets := addDeviceFlags(cmd), cpu.InstructionSets()
	size := cmd.Flags().String("size", "", "draw every scene at `WxH`")
	seed := cmd.Flags().Uint64("seed", 1, "the `NUMBER` from which the random views follow")
	instructions := cmd.Flags().String("instructions", slices.Max(sets).String(), "the CPU's instruction `SET`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		run := bench.Run{Seed: *seed, Cores: runtime.GOMAXPROCS(0)}
		if run.Cases, err = bench.Cases(args...); err != nil {
			return usageError{err}
		}
		if cmd.Flags().Changed("size") {
			const mostPixels = 1 << 27
			if run.Size, err = scene.ParseSize(*size); err != nil {
				return usagef("--%w", err)
			} else if run.Size.X*run.Size.Y > mostPixels {
				return usagef("--size %s: the benchmark draws at most %d pixels", *size, mostPixels)
			}
		}
		set := slices.IndexFunc(sets, func(s cpu.InstructionSet) bool { return s.String() == *instructions })
		if set < 0 {
			return usagef("--instructions %s: this CPU has %v", scene.Quote(*instructions), sets)
		}
		run.Instructions = sets[set]
		return devices.use(cmd, func(e *engine.Engine) error {
			run.Engine = e
			return run.Print(cmd.Context(), cmd.OutOrStdout())
		})
	}
	return cmd
}
