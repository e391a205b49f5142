package cpu

import (
	"runtime"
	"sync"
	"weak"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
)

func skipsOf[T layout.Real](s *deep.Skips) layout.Skips[T] {
	tables, ok := any(s.SkipTables).(deep.SkipTables[T])
	if !ok {
		tables = any(s.Narrow()).(deep.SkipTables[T])
	}
	return layout.Skips[T]{SkipTables: tables, Textures: s.Textures, CriticalEnd: s.CriticalEnd, End: int32(len(s.Orbit) - 1)}
}

// columnsKey names a table of jumps in one number type.
type columnsKey[T any] struct{ weak.Pointer[deep.Jumps] }

// columns keeps each layout.Jumps for as long as its table lives.
var columns sync.Map

func jumpsOf[T layout.Real](table *deep.Jumps) layout.Jumps[T] {
	var key any = columnsKey[T]{weak.Make(table)}
	made, ok := columns.Load(key)
	if !ok {
		made = transpose[T](table)
		columns.Store(key, made)
		runtime.AddCleanup(table, columns.Delete, key)
	}
	return made.(layout.Jumps[T])
}

func transpose[T layout.Real](table *deep.Jumps) layout.Jumps[T] {
	// An odd number of cache lines keeps the columns out of each other's sets.
	stride := (len(table.List)/16 + 1 | 1) * 16
	j := layout.Jumps[T]{
		ByT: table.ByT, ByC: table.ByC, LastT: int32(len(table.ByT) - 1), LastC: int32(len(table.ByC) - 1), Stride: stride,
		Heads: make([]int32, layout.HeadColumns*stride+layout.Spare), Terms: make([]T, 2*deep.JumpTerms*stride+layout.Spare),
	}
	for n := range table.List {
		jump := &table.List[n]
		for column, value := range [layout.HeadColumns]int32{
			layout.LengthLow: int32(jump.Length % (1 << layout.LengthShift)), layout.LengthHigh: int32(jump.Length >> layout.LengthShift),
			layout.ScaleT: jump.ScaleT, layout.ScaleC: jump.ScaleC, layout.Flat: jump.Flat,
			layout.ExponentZ: jump.ExponentZ, layout.ExponentT: jump.ExponentT, layout.ExponentC: jump.ExponentC,
		} {
			j.Heads[column*stride+n] = value
		}
		for i := range deep.Order + 1 {
			for k := range deep.Order + 1 - i {
				term, at := jump.Terms[deep.TermIndex(i, k)], 2*layout.TermPlace(i, k)*stride+n
				j.Terms[at], j.Terms[at+stride] = T(term[0]), T(term[1])
			}
		}
	}
	return j
}
