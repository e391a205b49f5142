package cpu

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"weak"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
)

// An arrangementKey names a table in one arrangement.
type arrangementKey[Table, Made any] struct{ weak.Pointer[Table] }

var arrangements sync.Map

// arranged returns what arrange makes of a table, and keeps that for as long as the table lives.
func arranged[Table, Made any](table *Table, arrange func() Made) Made {
	var key any = arrangementKey[Table, Made]{weak.Make(table)}
	made, ok := arrangements.Load(key)
	if !ok {
		made = arrange()
		arrangements.Store(key, made)
		runtime.AddCleanup(table, arrangements.Delete, key)
	}
	return made.(Made)
}

func skipsOf[T layout.Real](s *deep.Skips) layout.Skips[T] {
	return arranged(s, func() layout.Skips[T] {
		tables, ok := any(s.SkipTables).(deep.SkipTables[T])
		if !ok {
			tables = any(s.Narrow()).(deep.SkipTables[T])
		}
		return layout.Skips[T]{
			SkipTables: tables, Textures: s.Textures, CriticalEnd: s.CriticalEnd, End: int32(len(s.Orbit) - 1),
			Glides: deep.Glides(s, layout.LeastExponent(layout.Bits[T]()), func(x float64) T { return T(x) }),
		}
	})
}

func jumpsOf[T layout.Real](d *Device, table *deep.Jumps, power int) layout.Jumps[T] {
	return arranged(table, func() layout.Jumps[T] { return arrangeJumps[T](d, table, power) })
}

func arrangeJumps[T layout.Real](d *Device, table *deep.Jumps, power int) layout.Jumps[T] {
	unmixed := 0
	for unmixed < len(table.List) && !isMixed(&table.List[unmixed]) {
		unmixed++
	}
	j := layout.Jumps[T]{
		ByT: table.ByT, ByC: table.ByC, LastT: int32(len(table.ByT) - 1), LastC: int32(len(table.ByC) - 1),
		ByWatchful: table.Watchful, LastWatchful: int32(len(table.Watchful) - 1), Backsteps: table.Backsteps, PerPower: 1 / float32(power),
		List: make([]layout.Jump[T], len(table.List)), LeastNorm: T(math.Exp2(-2 * runRange / float64(power))),
		Mixed: make([][deep.Order - 1][layout.Pairs]layout.Pair[T], len(table.List)-unmixed+1), LastUnmixed: int32(unmixed - 1),
	}
	const grain = 512
	d.parallel(len(table.List), grain, func(first, end int) {
		for n := first; n < end; n++ {
			from := &table.List[n]
			convert(&j.List[n], from)
			for k := 1; k < deep.Order && n >= unmixed; k++ {
				for i := range deep.Order - k {
					j.Mixed[n-unmixed+1][k-1][i/2][i%2] = term[T](from, i+1, k)
				}
			}
		}
	})
	near := 2 * float64(power) * math.Log2(table.Near)
	for first := 0; first < len(table.ByT); {
		n, end := table.ByT[first], first+1
		for end < len(table.ByT) && table.ByT[end] == n {
			end++
		}
		lowest := float64(deep.TopSize - end + 1)
		if end == len(table.ByT) {
			lowest = math.Inf(-1)
		}
		// An orbit whose offset allows it no more takes a shorter jump, which ByT may not name.
		for k := min(table.ByT[max(first-1, 0)]+1, n); k <= n; k++ {
			j.List[k].Run = repeatsOf[T](&table.List[k], power, lowest, min(float64(deep.TopSize-first+1), near))
		}
		first = end
	}
	return j
}

func isMixed(jump *deep.Jump[float64]) bool {
	return slices.ContainsFunc(jump.Terms[deep.TermIndex(1, 1):], func(a [2]float64) bool { return a != [2]float64{} })
}

func convert[T layout.Real](to *layout.Jump[T], from *deep.Jump[float64]) {
	to.Head = layout.Head{
		ExponentZ: from.ExponentZ, ExponentC: from.ExponentC, ExponentT: from.ExponentT, ScaleC: from.ScaleC, ScaleT: from.ScaleT,
		Flat:      from.Flat - int32(2*(layout.Bits[T]()-layout.Bits[float32]())),
		LengthLow: int32(from.Length % (1 << layout.LengthShift)), LengthHigh: int32(from.Length >> layout.LengthShift),
	}
	for k := range deep.Order + 1 {
		to.InV[k/2][k%2] = term[T](from, 0, k)
	}
	for i := range deep.Order {
		to.InU[i/2][i%2] = term[T](from, i+1, 0)
	}
}

// term returns the coefficient of uⁱ·vᵏ.
func term[T layout.Real](jump *deep.Jump[float64], i, k int) [2]T {
	a := &jump.Terms[deep.TermIndex(i, k)]
	return [2]T{T(a[0]), T(a[1])}
}

// runRange is how many doublings t may be from its unit in a run, and stay well within the range of float32.
const runRange = 90

// repeatsOf readies a jump for being repeated, while log₂|t|² is from lowest up to highest.
func repeatsOf[T layout.Real](jump *deep.Jump[float64], power int, lowest, highest float64) layout.Run[T] {
	// In this unit the linear term is near 1, as it is in a plain step.
	unit := -int(jump.ExponentT) / (power - 1)
	// A jump is not due again unless its reference lands near its own radius, or within it.
	const margin = 8
	if power*unit-int(jump.ScaleT) > runRange/3 || 2*float64(power)*float64(jump.ExponentZ-margin) > highest {
		return layout.Run[T]{}
	}
	norm := func(sizeT float64) T {
		return T(math.Exp2(min(max(sizeT-float64(2*power*unit), -2*runRange), 2*runRange) / float64(power)))
	}
	unseen := 2*float64(jump.ScaleT) - 2*float64(layout.Bits[T]()+2)/3
	return layout.Run[T]{Unit: T(unit), Low: norm(lowest), High: norm(highest), Cubic: norm(unseen)}
}
