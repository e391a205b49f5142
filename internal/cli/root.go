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
	checkBuiltins(root)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(stderr, "cardioid:", err)
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

// Command returns the root of all commands.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:               "cardioid [FILE]",
		Short:             "Explore fractals in real time, at any depth",
		Args:              cobra.MatchAll(misspeltCommand, arguments(0, 1)),
		Version:           version(),
		ValidArgsFunction: completeFiles,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.SetFlagErrorFunc(flagError)
	root.SetUsageFunc(printUsage)
	root.AddCommand(renderCommand(), convertCommand(), findCommand(), videoCommand(), benchCommand(), devicesCommand(), labCommand())
	addExplorer(root)
	return root
}
