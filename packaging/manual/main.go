// Manual writes a man page for each command into the folder that it is given.
package main

import (
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"cardioid/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	root := cli.Command()
	root.DisableAutoGenTag = true
	root.InitDefaultVersionFlag()
	showForms(root)
	release, _, _ := strings.Cut(root.Version, " ")
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Cardioid " + release, Manual: "User Commands"}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

// showForms gives each flag that has no default the form of its value instead, since a page shows --flag=DEFAULT.
func showForms(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.DefValue == "" || flag.DefValue == "0" {
			flag.DefValue, _ = pflag.UnquoteUsage(flag)
		}
	})
	for _, sub := range cmd.Commands() {
		showForms(sub)
	}
}
