package cli

import (
	"cmp"
	"image"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/explorer"
	"cardioid/internal/lab"
	"cardioid/internal/picture"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

// patternFlags are the flags of the lab pattern command.
type patternFlags struct {
	window  *windowFlags
	output  string
	block   pairValue
	seconds float64
}

func patternCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pattern NAME",
		Short: "Show or save a picture whose pixels each follow one rule",
		Long: `Show a picture whose pixels each follow one rule, animated in the window, or save one moment of it with -o.

The patterns are ` + strings.Join(lab.RuleNames(), ", ") + ".",
		Example: `  cardioid lab pattern waves
  cardioid lab pattern rings --size 3840x2160 --time 2.5 -o rings.png`,
		ValidArgs: lab.RuleNames(),
		Args:      arguments(0, 1),
	}
	f := &patternFlags{window: addWindowFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "save a png, jpg, ppm or pgm as `OUT` instead of opening the window")
	// A pattern has one sample a pixel, and no number type to choose.
	flags.Lookup("samples").Hidden, flags.Lookup("slow-float64").Hidden = true, true
	flags.Var(&f.block, "block", "threads a block, rather than 16,16")
	flags.Float64Var(&f.seconds, "time", 0, "the moment to save or to start from, in `SECONDS`")
	cmd.RunE = f.run
	return cmd
}

func (f *patternFlags) run(cmd *cobra.Command, args []string) (err error) {
	const latest = 1e9
	if len(args) == 0 {
		return usagef("name a pattern: %s", strings.Join(lab.RuleNames(), ", "))
	}
	if !(f.seconds >= 0 && f.seconds <= latest) {
		return usagef("--time %v: want 0 to %.0f seconds", f.seconds, latest)
	}
	p := lab.Pattern{Block: cmp.Or(image.Point(f.block), lab.Textbook.Block), Time: time.Duration(math.Round(f.seconds*1000)) * time.Millisecond}
	if p.Rule, err = lab.RuleNamed(args[0]); err != nil {
		return usageError{err}
	}
	if p.Size, _, err = f.window.picture.values(); err != nil {
		return err
	}
	if err := (lab.Shape{Block: p.Block}).Check(nil, p.Size); err != nil {
		return usageError{err}
	}
	if f.output != "" {
		return f.save(cmd, p)
	}
	return f.window.open(cmd, scene.Default(), func(e *engine.Engine, _ func(), _ int) (explorer.Source, error) {
		return lab.NewLivePattern(e, p), nil
	})
}

func (f *patternFlags) save(cmd *cobra.Command, p lab.Pattern) error {
	format, err := picture.ForFile(f.output, picture.Options{})
	if err != nil || format.Needs != picture.RGBA {
		return usagef("cannot save a pattern as %s; the formats are png, jpg, ppm and pgm", scene.Quote(f.output))
	}
	if err := format.Check(p.Size); err != nil {
		return usageError{err}
	}
	return safefile.Write(cmd.Context(), f.output, cmd.OutOrStdout(), func(file *safefile.File) error {
		return f.window.device.use(cmd, func(e *engine.Engine) error {
			encoder, err := format.NewEncoder(file, p.Size, scene.Scene{})
			if err != nil {
				return err
			}
			return p.Write(cmd.Context(), e, encoder)
		})
	})
}
