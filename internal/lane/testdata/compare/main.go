// Command compare runs the random kernels in each instruction set, and prints where they differ from portable Go.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"

	"cardioid/internal/cpu"
	"cardioid/internal/lane/testdata/sample"
)

type Kernel[Args any] [3]func(*Args)

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func fill[T float32 | float64 | int32](random *rand.Rand, numbers []T) {
	for i := range numbers {
		numbers[i] = T(random.IntN(41) - 20)
	}
}

func run(kernel func(*sample.Args)) *sample.Args {
	random, args := rand.New(rand.NewPCG(1, 2)), &sample.Args{Table: make([]sample.Entry, 16), Count: sample.Samples}
	fill(random, args.Float32s[0][:])
	fill(random, args.Float64s[0][:])
	fill(random, args.Int32s[0][:])
	for i := range args.Table {
		e := &args.Table[i]
		fill(random, e.Int32s[:])
		fill(random, e.Float32s[0][:])
		fill(random, e.Float32s[1][:])
		fill(random, e.Float64s[:])
	}
	kernel(args)
	return args
}

func differ[T comparable](name string, got, want []sample.Row[T]) bool {
	for row := range want {
		for i, x := range want[row] {
			if got[row][i] != x {
				fmt.Printf("%s: %T row %d has %v at %d, not %v\n", name, x, row, got[row][i], i, x)
				return true
			}
		}
	}
	return false
}

func main() {
	status := 0
	for i, kernel := range []*Kernel[sample.Args]{&Random0, &Random1, &Random2, &Random3, &Random4, &Random5} {
		want := run(kernel[cpu.Portable])
		for _, set := range cpu.InstructionSets()[1:] {
			got, name := run(kernel[set]), fmt.Sprintf("kernel %d in %s", i, set)
			if differ(name, got.Float32s[:], want.Float32s[:]) || differ(name, got.Float64s[:], want.Float64s[:]) || differ(name, got.Int32s[:], want.Int32s[:]) {
				status = 1
			}
		}
	}
	os.Exit(status)
}
