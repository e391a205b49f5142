package cli

import (
	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/explorer"
	"cardioid/internal/flight"
	"cardioid/internal/places"
)

// addExplorer makes a command open the window.
func addExplorer(cmd *cobra.Command) {
	cmd.Long = `Open a window on a scene: the one in FILE, or else the whole Mandelbrot set, changed as the flags say.

Drag to pan, turn the wheel to zoom, and hold the right button to fly. Press ? for every control.`
	cmd.Example = `  cardioid
  cardioid --julia -0.8,0.156 --palette ember
  cardioid place.kfr --fly 4
  cardioid --last --autopilot 2`
	place, window, launch := addSceneFlags(cmd), addWindowFlags(cmd), addLaunchFlags(cmd)
	last := cmd.Flags().Bool("last", false, "start at the view in which the last window was left")
	showErrors := cmd.Flags().Bool("show-errors", false, "if FILE does not open, say why in the window or offer its entries there")
	cmd.Flags().Float64Var(&window.fly, "fly", 0, "fly from the whole set to the scene, at `N` doublings a second")
	cmd.Flags().Float64Var(&window.autopilot, "autopilot", 0, "steer towards detail for ever, at `N` doublings a second")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for name, speed := range map[string]float64{"fly": window.fly, "autopilot": window.autopilot} {
			if cmd.Flags().Changed(name) && !(speed >= explorer.MinSpeed && speed <= explorer.MaxSpeed) {
				return usagef("--%s %v: want %v to %v doublings a second", name, speed, explorer.MinSpeed, explorer.MaxSpeed)
			}
		}
		if *last {
			if len(args) > 0 {
				return usagef("give --last or a file, not both")
			}
			path, err := places.UserStore().LastFile()
			if err != nil {
				return err
			}
			args = []string{path}
		}
		s, err := place.scene(args)
		if err != nil && *showErrors && len(args) > 0 {
			window.dropped = args[0]
			s, err = place.scene(nil)
		}
		if err != nil {
			return err
		}
		if launch.wanted() {
			return launch.open(cmd, window, s)
		}
		return window.open(cmd, s, func(e *engine.Engine, wake func(), samples int) (explorer.Source, error) {
			return flight.New(e, flight.Options{Wake: wake, Samples: samples}), nil
		})
	}
}
