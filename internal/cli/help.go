package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The headings under which the help lists flags: a command's own, and then those that commands share.
const (
	ownHeading    = "Flags"
	placeHeading  = "Fractal and view"
	colorHeading  = "Colour"
	deviceHeading = "Device"
	launchHeading = "The lab's plain kernel"
)

const headingAnnotation = "heading"

// listUnder puts some flags under a heading of the help.
func listUnder(cmd *cobra.Command, heading string, names ...string) {
	for _, name := range names {
		cmd.Flag(name).Annotations = map[string][]string{headingAnnotation: {heading}}
	}
}

// printUsage is cobra's usage, with the flags under their headings.
func printUsage(cmd *cobra.Command) error {
	const columns = 120
	out := cmd.OutOrStderr()
	fmt.Fprintf(out, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(out, "\nExamples:\n%s\n", cmd.Example)
	}
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(out, "\nCommands (`%s COMMAND --help` describes each):\n", cmd.CommandPath())
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(out, "  %-*s %s\n", sub.NamePadding(), sub.Name(), sub.Short)
			}
		}
	}
	cmd.Flags().SortFlags = false
	for _, heading := range []string{ownHeading, placeHeading, colorHeading, deviceHeading, launchHeading} {
		listed := new(pflag.FlagSet)
		listed.SortFlags = heading == ownHeading
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if cmp.Or(cmp.Or(flag.Annotations[headingAnnotation]...), ownHeading) == heading {
				listed.AddFlag(flag)
			}
		})
		if listed.HasAvailableFlags() {
			fmt.Fprintf(out, "\n%s:\n%s", heading, listed.FlagUsagesWrapped(columns))
		}
	}
	return nil
}
