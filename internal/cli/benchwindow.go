package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cardioid/internal/bench"
	"cardioid/internal/cpu"
	"cardioid/internal/explorer"
	"cardioid/internal/scene"
)

func benchWindowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "window [SCENE|GROUP]...",
		Short: "Time what a user does in the window",
		Long: `Open the window, and time some gestures in each scene. With no names, it takes the thirty random views.

First is the time from the input to a picture, and longest the most work on one frame. Sharp and over count from the
end of the motion, until the picture is wholly sharp and until it is at rest, the file is saved or the search ends.
Beside them stand the floors: the times of render for the view, at one sample a pixel (frame) and anti-aliased (still).`,
		Example: `  cardioid bench window --seed 7 --size 3840x2160
  cardioid bench window deep-1e43 random-12 --gestures pan,resize --device cpu`,
	}
	flags := addWindowFlags(cmd)
	seed := cmd.Flags().Uint64("seed", 1, "the `NUMBER` from which the random views follow")
	gestures := cmd.Flags().StringSlice("gestures", bench.Gestures(), "the `NAMES` of those to time")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, name := range *gestures {
			if !slices.Contains(bench.Gestures(), name) {
				return usagef("--gestures %s: want some of %s", scene.Quote(name), strings.Join(bench.Gestures(), ", "))
			}
		}
		if len(args) == 0 {
			args = []string{"random"}
		}
		cases, err := bench.Cases(args...)
		if err != nil {
			return usageError{err}
		}
		// Finding the random views takes seconds.
		if _, _, err := flags.values(cmd); err != nil {
			return err
		}
		visit := bench.Visit{Gestures: *gestures}
		if visit.Views, err = bench.Views(cmd.Context(), cpu.New(), cases, *seed); err != nil {
			return err
		}
		return flags.use(cmd, func(w window, options explorer.Options) error {
			return visit.Print(cmd.Context(), cmd.OutOrStdout(), w, options)
		})
	}
	return cmd
}
