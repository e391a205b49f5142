// Compile brings cuda/ptx up to date with cuda/kernels. It runs in the repository's root, through `make kernels`,
// with the path of nvcc and, to leave the other modules alone, some modules' names.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"cardioid/cuda/kernels"
)

const sourceDir, ptxDir = "cuda/kernels", "cuda/ptx"

func main() {
	log.SetFlags(0)
	force := flag.Bool("force", false, "compile modules that seem up to date too")
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("usage: compile [-force] NVCC [MODULE...]")
	}
	modules := flag.Args()[1:]
	if len(modules) == 0 {
		modules = kernels.Modules()
	}
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, module := range modules {
		group.Go(func() error { return compile(flag.Arg(0), module, *force) })
	}
	if err := errors.Join(group.Wait(), removeOrphans()); err != nil {
		log.Fatal(err)
	}
}

func compile(nvcc, module string, force bool) error {
	target := filepath.Join(ptxDir, module+".ptx")
	stamp := []byte(kernels.Stamp(module))
	if old, err := os.ReadFile(target); !force && err == nil && bytes.HasPrefix(old, stamp) {
		return nil
	}
	log.Printf("nvcc %s.cu", module)
	// With a bare name and no output file, no path gets into the PTX.
	command := exec.Command(nvcc, slices.Concat(kernels.Flags, []string{module + ".cu", "-o", "-"})...)
	command.Dir, command.Stderr = sourceDir, os.Stderr
	ptx, err := command.Output()
	if err != nil {
		return fmt.Errorf("compiling %s.cu: %w", module, err)
	}
	return os.WriteFile(target, append(stamp, ptx...), 0o644)
}

func removeOrphans() error {
	files, err := os.ReadDir(ptxDir)
	for _, file := range files {
		if !slices.Contains(kernels.Modules(), strings.TrimSuffix(file.Name(), ".ptx")) {
			err = errors.Join(err, os.Remove(filepath.Join(ptxDir, file.Name())))
		}
	}
	return err
}
