// Package cli is the command line: a file per command, and the flags that they share.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// usageError marks a wrong flag or value, which ends the program with status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// arguments makes a failure of check a usageError.
func arguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError{err}
		}
		return nil
	}
}

// Run runs one command line and returns its exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	stoppers := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// A closed terminal should leave no half-written file either, but nohup must keep working.
	if !signal.Ignored(syscall.SIGHUP) {
		stoppers = append(stoppers, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stoppers...)
	defer stop()
	root := Command()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	_, _ = fmt.Fprintln(stderr, "cardioid:", err)
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

// Command returns the root of all commands.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:           "cardioid [FILE]",
		Short:         "Explore fractals in real time, at any depth",
		Args:          arguments(cobra.MaximumNArgs(1)),
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.AddCommand(renderCommand(), convertCommand())
	root.AddCommand(findCommand(), videoCommand(), benchCommand())
	root.AddCommand(devicesCommand(), labCommand())
	addExplorer(root)
	return root
}
