// Manual writes a man page for each command into the folder that it is given.
package main

import (
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra/doc"

	"cardioid/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	root := cli.Command()
	root.DisableAutoGenTag = true
	root.InitDefaultVersionFlag()
	release, _, _ := strings.Cut(root.Version, " ")
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Cardioid " + release, Manual: "User Commands"}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
