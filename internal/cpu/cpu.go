// Package cpu is the device that computes on the host's cores, in the widest vectors that they have.
package cpu

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"cardioid/internal/device"
)

// An InstructionSet is one of the forms in which the inner loops are generated.
type InstructionSet int

// The instruction sets, slowest first.
const (
	Portable InstructionSet = iota
	AVX2
	AVX512
)

func (s InstructionSet) String() string { return [...]string{"portable", "avx2", "avx512"}[s] }

// InstructionSets lists those that this processor runs, slowest first.
func InstructionSets() []InstructionSet {
	sets := []InstructionSet{Portable}
	if runtime.GOARCH != "amd64" || !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.POPCNT) {
		return sets
	}
	sets = append(sets, AVX2)
	if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.AVX512BW) {
		sets = append(sets, AVX512)
	}
	return sets
}

// A Device is the host's processor.
type Device struct {
	set   InstructionSet
	cores int
}

// New returns the device that uses every core and the fastest instruction set.
func New() device.Device {
	sets := InstructionSets()
	return NewWith(sets[len(sets)-1], runtime.GOMAXPROCS(0))
}

// NewWith returns a device that uses one of InstructionSets on a number of cores.
func NewWith(set InstructionSet, cores int) device.Device { return &Device{set: set, cores: cores} }

// Info describes the processor.
func (d *Device) Info() device.Info {
	brand := strings.TrimSpace(cpuid.CPU.BrandName)
	if brand == "" {
		brand = runtime.GOARCH
	}
	return device.Info{ID: "cpu", Name: fmt.Sprintf("%s (%d × %s)", brand, d.cores, d.set)}
}

// Close does nothing: the collector frees the buffers.
func (d *Device) Close() error { return nil }
