package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
)

// deviceFlags are the flags that say where to compute.
type deviceFlags struct {
	device      string
	slowFloat64 bool
}

func addDeviceFlags(cmd *cobra.Command) *deviceFlags {
	f := new(deviceFlags)
	cmd.Flags().StringVar(&f.device, "device", "auto", "where to compute: `auto|cpu|cuda[:N]`; auto takes a GPU if one works")
	cmd.Flags().BoolVar(&f.slowFloat64, "slow-float64", false, "choose number types as on a gaming card")
	return f
}

func (f *deviceFlags) choice() (engine.Choice, error) {
	choice, err := engine.ParseChoice(f.device)
	if err != nil {
		return choice, usagef("--device %w", err)
	}
	return choice, nil
}

// engine opens the chosen device. Its messages go to standard error, and to options.Notify if that is set.
func (f *deviceFlags) engine(cmd *cobra.Command, options engine.Options) (*engine.Engine, error) {
	choice, err := f.choice()
	if err != nil {
		return nil, err
	}
	also := options.Notify
	options.SlowFloat64 = f.slowFloat64
	options.Notify = func(line string) {
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "cardioid:", line)
		if also != nil {
			also(line)
		}
	}
	return engine.Open(choice, options)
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
