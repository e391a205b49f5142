// Command gen writes the CPU's inner loops into the current directory. Run it by go generate ./internal/cpu/loops;
// with names of groups as arguments, it writes only those.
package main

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"cardioid/internal/lane"
)

// groups lists the kernels by the name of their files.
var groups = map[string][]lane.Definition{
	"ends":   endKernels(),
	"film":   {unrollKernel, dissolveKernel},
	"jumps":  jumpKernels(),
	"plain":  plainKernels(),
	"review": reviewKernels(),
	"shade":  shadeKernels,
	"skips":  skipKernels(),
	"tone":   {toneKernel},
}

func main() {
	var writers errgroup.Group
	for name, kernels := range groups {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], name) {
			writers.Go(func() error { return write(name, kernels) })
		}
	}
	if err := writers.Wait(); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

func write(group string, kernels []lane.Definition) error {
	files, err := lane.Files("loops", group, kernels...)
	if err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(name, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
