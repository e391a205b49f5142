// Package sample declares the argument of the random kernels.
package sample

// Samples is the length of each input, and Rows the number of outputs of each kind.
const Samples, Rows = 150, 256

// A Row has room for a whole vector after its samples.
type Row[T any] [Samples + 64]T

// Args holds inputs in the first row of each kind. A kernel fills the other rows.
type Args struct {
	Float32s [Rows]Row[float32]
	Float64s [Rows]Row[float64]
	Int32s   [Rows]Row[int32]
	Table    []Entry
	Count    int
}

// An Entry is a table's record.
type Entry struct {
	Int32s   [5]int32
	Float32s [2][5]float32
	Float64s [3]float64
}
