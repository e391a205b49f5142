package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
)

// deviceFlags are the flags that say where to compute.
type deviceFlags struct {
	choice      engine.Choice
	slowFloat64 bool
}

func addDeviceFlags(cmd *cobra.Command) *deviceFlags {
	f := new(deviceFlags)
	cmd.Flags().Func("device", "where to compute: `auto|cpu|cuda[:N]`; auto, the default, takes a GPU if one works", func(text string) (err error) {
		f.choice, err = engine.ParseChoice(text)
		return err
	})
	cmd.Flags().BoolVar(&f.slowFloat64, "slow-float64", false, "choose number types as on a gaming card")
	listUnder(cmd, deviceHeading, "device", "slow-float64")
	suggest(cmd, "device", "auto", "cpu", "cuda")
	return f
}

// engine opens the chosen device. Its messages go to standard error, and to options.Notify if that is set.
func (f *deviceFlags) engine(cmd *cobra.Command, options engine.Options) (*engine.Engine, error) {
	also := options.Notify
	options.SlowFloat64 = f.slowFloat64
	options.Notify = func(line string) {
		fmt.Fprintln(cmd.ErrOrStderr(), "cardioid:", line)
		if also != nil {
			also(line)
		}
	}
	return engine.Open(f.choice, options)
}

// use opens the chosen device for the length of some work.
func (f *deviceFlags) use(cmd *cobra.Command, work func(*engine.Engine) error) error {
	e, err := f.engine(cmd, engine.Options{})
	if err != nil {
		return err
	}
	// A GPU that cannot be closed has still done the work.
	defer func() { _ = e.Close() }()
	return work(e)
}
