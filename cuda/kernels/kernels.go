// Package kernels holds the CUDA sources, for the tools and tests that compile them. The program itself embeds only
// their PTX. Each NAME.cu is a module; headers end in .cuh.
package kernels

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// Sources holds every module and header.
//
//go:embed *.cu *.cuh
var Sources embed.FS

// Flags are nvcc's. PTX for compute_50 from nvcc 12.0 runs on every card since Maxwell, from driver 525 on.
var Flags = []string{"-ptx", "-arch=compute_50", "-std=c++17", "-O3", "-Wno-deprecated-gpu-targets"}

// Modules returns the modules' names.
func Modules() []string {
	names, _ := fs.Glob(Sources, "*.cu") // fails only for a bad pattern
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".cu")
	}
	return names
}

var include = regexp.MustCompile(`(?m)^\s*#\s*include\s+"([^"]+)"`)

// Fingerprint returns a hash of everything that a module's PTX is made from. Unlike a file's time, it survives git.
func Fingerprint(module string) string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, Flags)
	seen := map[string]bool{}
	for queue := []string{module + ".cu"}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		source, _ := Sources.ReadFile(queue[0]) // the compiler reports a missing header
		hash.Write(source)
		for _, match := range include.FindAllSubmatch(source, -1) {
			queue = append(queue, string(match[1]))
		}
	}
	return fmt.Sprintf("%.10x", hash.Sum(nil))
}

// Stamp returns the first line of a module's PTX, if that is up to date.
func Stamp(module string) string {
	return fmt.Sprintf("// Code generated from %s.cu (%s) by `make kernels`. DO NOT EDIT.\n", module, Fingerprint(module))
}
