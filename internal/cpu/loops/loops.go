// Package loops holds the CPU's inner loops. The command in ../gen writes all its files but this one.
package loops

//go:generate go run ../gen

// A Kernel is one loop in each instruction set, indexed by cpu.InstructionSet.
type Kernel[Args any] [3]func(*Args)

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
