package cli

import (
	"image"
	"strings"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/formats"
	"cardioid/internal/plan"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

func convertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert [FILE] -o OUT",
		Short: "Write a scene in another format",
		Long: `Write the scene in FILE, changed as the flags say, in the format of OUT's extension.

Reads:  ` + formats.Readable + `
Writes: ` + formats.Writable,
		Example: `  cardioid convert picture.png -o -
  cardioid convert place.kfr --palette ember -o place.toml
  cardioid convert collection.par --entry Filament -o filament.f3.toml
  cardioid convert sunset.ggr -o sunset.map`,
		Args: arguments(0, 1),
	}
	input, output := addSceneFlags(cmd), addSceneOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := input.scene(args)
		if err != nil {
			return err
		}
		return output.write(cmd, func() (scene.Scene, error) { return s, nil })
	}
	return cmd
}

// sceneOutput is the flags that say where a scene goes, and in which format.
type sceneOutput struct{ path, format string }

func addSceneOutput(cmd *cobra.Command) *sceneOutput {
	o := new(sceneOutput)
	cmd.Flags().StringVarP(&o.path, "output", "o", safefile.Stdout, "the file `OUT` to write, or - for standard output")
	cmd.Flags().StringVar(&o.format, "format", "", "the `FORMAT`, if it is not OUT's extension; toml where OUT has none")
	suggest(cmd, "format", strings.Split(formats.Writable, ", ")...)
	return o
}

// write writes the scene that result returns. It opens the output first, so that a wrong one wastes no work.
func (o *sceneOutput) write(cmd *cobra.Command, result func() (scene.Scene, error)) error {
	target, err := formats.TargetFor(o.path)
	if o.format != "" {
		target, err = formats.TargetNamed(o.format)
	}
	if err != nil {
		return usageError{err}
	}
	return safefile.Write(cmd.Context(), o.path, cmd.OutOrStdout(), func(file *safefile.File) error {
		s, err := result()
		if err == nil {
			err = target.Check(s)
		}
		if err == nil && target.NeedsLimit && s.Iterations == scene.Auto {
			s, err = withLimit(cmd, s)
		}
		if err != nil {
			return err
		}
		return target.Write(file, s)
	})
}

// withLimit returns s with the iteration limit that render would choose.
func withLimit(cmd *cobra.Command, s scene.Scene) (scene.Scene, error) {
	meter := newMeter(cmd)
	defer meter.close()
	err := (&deviceFlags{choice: engine.Choice{CPU: true}}).use(cmd, func(e *engine.Engine) error {
		resolved, _, err := e.Resolve(cmd.Context(), plan.Request{Scene: s, Size: image.Pt(1920, 1080), Progress: meter.reference}, nil)
		s.Iterations = resolved.Iterations
		return err
	})
	return s, err
}
