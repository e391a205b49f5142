package cli

import (
	"image"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/formats"
	"cardioid/internal/plan"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

// convertFlags are the flags of the convert command.
type convertFlags struct {
	scene          *sceneFlags
	output, format string
}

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
		Args: arguments(cobra.MaximumNArgs(1)),
	}
	f := &convertFlags{scene: addSceneFlags(cmd)}
	cmd.Flags().StringVarP(&f.output, "output", "o", safefile.Stdout, "the file `OUT` to write, or - for standard output")
	cmd.Flags().StringVar(&f.format, "format", "", "the `FORMAT`, if it is not OUT's extension; toml where OUT has none")
	cmd.RunE = f.run
	return cmd
}

func (f *convertFlags) run(cmd *cobra.Command, args []string) error {
	target, err := formats.TargetFor(f.output)
	if f.format != "" {
		target, err = formats.TargetNamed(f.format)
	}
	if err != nil {
		return usageError{err}
	}
	s, err := f.scene.scene(args)
	if err != nil {
		return err
	}
	if err := target.Check(s); err != nil {
		return err
	}
	return safefile.Write(f.output, cmd.OutOrStdout(), func(file *safefile.File) error {
		if target.NeedsLimit && s.Iterations == scene.Auto {
			if s, err = withLimit(cmd, s); err != nil {
				return err
			}
		}
		return target.Write(file, s)
	})
}

// withLimit returns s with the iteration limit that render would choose.
func withLimit(cmd *cobra.Command, s scene.Scene) (scene.Scene, error) {
	e, err := (&deviceFlags{device: "cpu"}).engine(cmd, engine.Options{})
	if err != nil {
		return s, err
	}
	defer func() { _ = e.Close() }()
	meter := newMeter(cmd)
	defer meter.close()
	resolved, _, err := e.Resolve(cmd.Context(), plan.Request{Scene: s, Size: image.Pt(1920, 1080), Progress: meter.reference}, nil)
	s.Iterations = resolved.Iterations
	return s, err
}
