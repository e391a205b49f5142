package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"cardioid/internal/minibrot"
	"cardioid/internal/scene"
)

func findCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "find [FILE]",
		Short: "Find the minibrot in a view",
		Long: `Print the scene of the minibrot of lowest period within half the picture's height of the centre, or else of the one
that the centre lies in. That distance is a linear estimate, so it may lie a little further.
A bulb counts as a minibrot.

The scene has the minibrot's period, its nucleus as the centre, and 1 over its size as the zoom. With a folded
formula it also has the stretch that shows the minibrot undistorted.`,
		Example: `  cardioid find --center -0.7453,0.1127 --zoom 1e4
  cardioid find place.kfr -o minibrot.toml && cardioid video minibrot.toml -o dive.mp4`,
		Args: arguments(0, 1),
	}
	flags := addSceneFlags(cmd)
	output := addSceneOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := flags.scene(args)
		if err != nil {
			return err
		}
		return output.write(cmd, func() (scene.Scene, error) {
			meter := newMeter(cmd)
			defer meter.close()
			return minibrot.Find(cmd.Context(), minibrot.Search{Scene: s, Radius: 0.5, Progress: func(period int64, share float64) {
				if period == 0 {
					meter.show("looking for a period", "", share)
				} else {
					meter.show(fmt.Sprintf("closing in on period %d", period), "", share)
				}
			}})
		})
	}
	return cmd
}
