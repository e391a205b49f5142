package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// suggest lets shells complete a flag's value with some words, or with a file's name if none of them fits.
func suggest(cmd *cobra.Command, flag string, words ...string) {
	// It fails only for a flag that is not there.
	_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, start string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, start) }), cobra.ShellCompDirectiveDefault
	})
}

// completeFiles lets shells complete a file's name after a command that also has subcommands.
var completeFiles = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
