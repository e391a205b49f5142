// Package lane is a small language for loops over many samples at once. A kernel is described once, by Go code that
// calls this package, and is written out as AVX-512 and AVX2 assembly and as portable Go.
//
// A [Value] has one number in each lane, and a [Scalar] is one integer for them all. Control flow is shared by the
// lanes: they differ only through masks, with [Value.Select]. A kernel's one argument is a pointer to a Go struct,
// whose memory it reaches through a [Place]:
//
//	lane.Define[layout.Halve]("Halve", "halves each number.", func(k *lane.Kernel, args lane.Place) {
//		numbers := args.Field("Numbers")
//		k.Each(args.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) {
//			these := numbers.From(at).Where(present)
//			these.Store(these.Load().Mul(0.5))
//		})
//	})
//
// The assembly checks no bounds and is never pre-empted, so a call should be short. It takes denormal numbers for 0.
// The portable form does check bounds, and fuses multiplication with addition only where Go does.
package lane

import "slices"

// MostLanes is a multiple of the number of lanes in any kernel. Arrays with this much room after their last sample
// can be read and written without a mask.
const MostLanes = 64

// A target is a form in which kernels are written out.
type target struct {
	name string
	// lanes is the number of 32-bit lanes in a register. Lanes of 64 bits take two registers, or halves.
	lanes int
}

var (
	portable = target{"Portable", 1}
	avx2     = target{"AVX2", 8}
	avx512   = target{"AVX512", 16}
)

// A Kernel records the statements of one function for one target.
type Kernel struct {
	target     target
	ways       int
	args       *node
	nodes      int
	statements []statement
}

// A node is the result of a statement, a variable or a constant.
type node struct {
	id   int
	kind Kind
	// uniform says that all lanes are alike, so that one register serves all ways and halves.
	uniform  bool
	constant bool
	bits     uint64
}

// A statement applies an operation to some nodes, and to the places in memory that it reads or writes.
type statement struct {
	op       op
	result   *node
	args     []*node
	places   []Place
	relation relation
	// See foldMasks.
	mask, otherwise *node
}

type op int

// The operations, in three groups: those that treat each lane by itself, those on scalars, and control flow.
const (
	opCopy op = iota
	opDeclare
	opSet
	opAdd
	opSub
	opMul
	opDiv
	opMin
	opMax
	opAnd
	opAndNot
	opOr
	opXor
	opShiftLeft
	opShiftRight
	opMulAdd
	opMulSub
	opNegMulAdd
	opNot
	opAbs
	opNeg
	opSqrt
	opFloor
	opLess
	opLessEqual
	opEqual
	opSelect
	opConvert
	opHighBits
	opFromHighBits
	opLaneNumber
	opSpread
	opLoad
	opStore
	opAppend
	opFollow
	opAddress
	opFetch
	opUnbundle

	opAny
	opCount
	opFirst

	opIf
	opElse
	opEndIf
	opLoop
	opBreakIf
	opEndLoop
)

// Interleave makes each Value several registers wide, so that a chain of dependent operations keeps the processor
// busy. It takes 1, 2 or 4, and must be called first. A Float64 is twice as wide to begin with.
func (k *Kernel) Interleave(ways int) {
	if k.ways = ways; k.target == portable {
		// More would only make the Go longer.
		k.ways = (ways + 1) / 2
	}
}

// Lanes returns the number of lanes in a Value.
func (k *Kernel) Lanes() int { return k.ways * k.target.lanes }

func (k *Kernel) node(kind Kind) *node {
	k.nodes++
	return &node{id: k.nodes, kind: kind}
}

func (k *Kernel) add(s statement) { k.statements = append(k.statements, s) }

// compute adds a statement that depends on nothing but its arguments.
func (k *Kernel) compute(op op, kind Kind, args ...*node) *node {
	result := k.node(kind)
	result.uniform = !slices.ContainsFunc(args, func(n *node) bool { return !n.uniform && n.kind != scalar })
	k.add(statement{op: op, result: result, args: args})
	return result
}

// If runs body when c holds.
func (k *Kernel) If(c Condition, body func()) {
	k.add(c.statement(opIf))
	body()
	k.add(statement{op: opEndIf})
}

// IfElse runs one of two bodies.
func (k *Kernel) IfElse(c Condition, yes, no func()) {
	k.If(c, func() {
		yes()
		k.add(statement{op: opElse})
		no()
	})
}

// Switch describes body once for each number below count, and runs the one that is chosen.
func (k *Kernel) Switch(chosen Scalar, count int, body func(i int)) {
	var among func(from, to int)
	among = func(from, to int) {
		if to-from == 1 {
			body(from)
			return
		}
		middle := (from + to) / 2
		k.IfElse(chosen.Less(middle), func() { among(from, middle) }, func() { among(middle, to) })
	}
	among(0, count)
}

// Loop repeats body until a BreakIf in it holds.
func (k *Kernel) Loop(body func()) {
	k.add(statement{op: opLoop})
	body()
	k.add(statement{op: opEndLoop})
}

// BreakIf leaves the innermost loop when c holds.
func (k *Kernel) BreakIf(c Condition) { k.add(c.statement(opBreakIf)) }

// Repeat runs body a number of times (an int or a Scalar), which must be 1 or more.
func (k *Kernel) Repeat(times any, body func()) {
	left := k.Counter(times)
	k.Loop(func() {
		body()
		left.Set(left.Sub(1))
		k.BreakIf(left.Equal(0))
	})
}

// Each covers the numbers below count, Lanes at a time. The lanes that are past the end are not present.
func (k *Kernel) Each(count Scalar, body func(at Scalar, present Value)) {
	at := k.Counter(0)
	k.Loop(func() {
		k.BreakIf(at.Less(count).Not())
		body(at.Scalar, k.LaneNumber().Less(count.Sub(at)))
		at.Set(at.Add(k.Lanes()))
	})
}

// reads lists the nodes that a statement needs.
func (s statement) reads() []*node {
	nodes := append(slices.Clone(s.args), s.mask, s.otherwise)
	for _, p := range s.places {
		nodes = append(nodes, p.nodes()...)
	}
	return nodes
}

// prune drops the statements whose results nothing needs.
func (k *Kernel) prune() {
	needed := map[*node]bool{nil: true}
	for known := 0; known < len(needed); {
		known = len(needed)
		for _, s := range slices.Backward(k.statements) {
			if needed[s.result] {
				for _, n := range s.reads() {
					needed[n] = true
				}
			}
		}
	}
	k.statements = slices.DeleteFunc(k.statements, func(s statement) bool { return !needed[s.result] })
}

// lanewise reports whether one way of a statement can run before the other ways of the statements before it.
func (s statement) lanewise() bool {
	onScalar := func(n *node) bool { return n != nil && n.kind == scalar }
	return s.op < opAny && !onScalar(s.result) && (s.op != opStore || !onScalar(s.args[0]))
}

// longestStretch is short enough for the processor to see the next way while it waits on this one.
const longestStretch = 24

// schedule calls emit for each way of each statement. It takes a stretch of lanewise statements one way at a time,
// which needs the fewest registers; the processor overlaps the ways by itself.
func (k *Kernel) schedule(emit func(s statement, way int)) {
	for rest := k.statements; len(rest) > 0; {
		length := 0
		for length < min(len(rest), longestStretch) && rest[length].lanewise() {
			length++
		}
		if length == 0 {
			emit(rest[0], 0)
			rest = rest[1:]
			continue
		}
		for way := range k.ways {
			for _, s := range rest[:length] {
				if way == 0 || s.result == nil || !s.result.uniform {
					emit(s, way)
				}
			}
		}
		rest = rest[length:]
	}
}
