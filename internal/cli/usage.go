package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cardioid/internal/scene"
)

// usageError marks a wrong flag or value, which ends the program with status 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// arguments accepts from least to most arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		switch {
		case len(args) < least:
			return usagef("an argument is missing from: %s", usage)
		case len(args) > most:
			return usagef("%s is one argument too many for: %s", scene.Quote(args[most]), usage)
		}
		return nil
	}
}

// misspeltCommand refuses a first argument that is no file, and is close to the name of a command.
func misspeltCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || len(args[0]) < 3 {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	_, err := os.Stat(args[0])
	if near := root.SuggestionsFor(args[0]); len(near) > 0 && errors.Is(err, fs.ErrNotExist) {
		return usagef("there is no command or file %s; did you mean %s?", scene.Quote(args[0]), near[0])
	}
	return nil
}

// flagError words the errors of the flag parser as those of the other values are worded.
func flagError(cmd *cobra.Command, err error) error {
	if misspelt := misspeltCommand(cmd.Root(), cmd.Flags().Args()); misspelt != nil && !cmd.HasParent() {
		return misspelt
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return usagef("%w; `%s --help` lists the flags", err, cmd.CommandPath())
	}
	flag, reason := invalid.GetFlag(), invalid.Unwrap().Error()
	wanted := map[string]string{
		"int": "a whole number", "uint64": "a whole number from 0 up", "float64": "a number", "bool": "true or false", "duration": "a time such as 30s",
	}
	if errors.Is(err, strconv.ErrRange) {
		reason = "the number is too large"
	} else if kind, ok := wanted[flag.Value.Type()]; ok {
		reason = "want " + kind
	}
	return usagef("--%s %s: %s", flag.Name, scene.Quote(invalid.GetValue()), reason)
}

// checkBuiltins makes the help and completion commands refuse what they do not know, as the others do.
func checkBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		if _, rest, _ := root.Find(args); len(rest) > 0 {
			return usagef("there is no command %s; `cardioid --help` lists them", scene.Quote(strings.Join(args, " ")))
		}
		return nil
	}
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(cardioid completion bash)\n  cardioid completion fish | source"
	completion.Args = cobra.ArbitraryArgs
	completion.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, zsh, fish or powershell") }
	for _, shell := range completion.Commands() {
		shell.Args = arguments(0, 0)
	}
}
