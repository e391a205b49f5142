package cli

import (
	"github.com/spf13/cobra"

	"cardioid/internal/scene"
)

func labCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Run experiments that show what a GPU launch does",
		Long: `Run experiments that show what a GPU launch does.

The window and render take part too: with --grid, --block or --tint they run the plain kernel in any launch shape.`,
		Example: `  cardioid lab sweep
  cardioid lab pattern rings
  cardioid lab gray photo.jpg -o gray.png
  cardioid --block 8,8 --tint`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("there is no experiment %s; they are sweep, pattern and gray", scene.Quote(args[0]))
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(sweepCommand(), patternCommand(), grayCommand())
	return cmd
}
