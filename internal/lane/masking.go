package lane

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"
)

// foldMasks merges a Select, or the And of two masks, with the statement that computes its operand, because most
// AVX-512 instructions take a mask for nothing. The merged statement has the mask and the value for the other lanes.
func (k *Kernel) foldMasks() {
	readers := map[*node]int{}
	for _, s := range k.statements {
		for _, n := range s.reads() {
			readers[n]++
		}
	}
	// recent holds the statements that could as well run now.
	recent := map[*node]statement{}
	for i, s := range k.statements {
		switch {
		case s.op == opSet || s.op >= opIf:
			clear(recent)
		case s.op == opSelect && readers[s.args[1]] == 1:
			if from, ok := recent[s.args[1]]; ok && k.canKeep(from, s.args[2]) {
				from.result, from.mask, from.otherwise = s.result, s.args[0], s.args[2]
				k.statements[i] = from
			}
		case k.target == avx512 && s.op == opAnd && s.result.kind.isMask() && readers[s.args[0]] == 1:
			if from, ok := recent[s.args[0]]; ok && from.op >= opLess && from.op <= opEqual {
				from.result, from.mask = s.result, s.args[1]
				k.statements[i] = from
			}
		case s.result != nil && !s.result.uniform:
			recent[s.result] = s
		}
	}
	k.prune()
}

// canKeep reports whether a statement's instruction can leave a node's value in the lanes that it does not write.
func (k *Kernel) canKeep(s statement, otherwise *node) bool {
	if k.target != avx512 {
		// Masking what is added is cheaper than a blend.
		return s.op == opAdd && s.args[0] == otherwise
	}
	if _, fused := fusions[s.op]; fused {
		return slices.Contains(s.args, otherwise)
	}
	_, ok := arithmetic[s.op]
	return ok
}

// masked emits a statement that foldMasks made.
func (a *assembler) masked(s statement, way, half int, result reg.Register) {
	kind, mask := s.result.kind, a.register(s.mask, way, half)
	arg := func(i int) reg.Register {
		if s.args[i] == s.otherwise {
			return result
		}
		return a.register(s.args[i], way, half)
	}
	if s.otherwise == nil {
		a.compare(s.op, s.args[0].kind, arg(0), arg(1), mask, result)
		return
	}
	if !a.is512() {
		term := a.fresh(kind)
		a.binary(opAnd, kind, a.register(s.args[1], way, half), mask, term)
		a.binary(opAdd, kind, a.register(s.otherwise, way, half), term, result)
		return
	}
	a.move(a.register(s.otherwise, way, half), result)
	switch forms, fused := fusions[s.op]; {
	case !fused:
		a.emit(arithmetic[s.op][kind], arg(1), arg(0), mask, result)
	case s.args[0] == s.otherwise:
		a.emit(forms[1][kind], arg(2), arg(1), mask, result)
	case s.args[1] == s.otherwise:
		a.emit(forms[1][kind], arg(2), arg(0), mask, result)
	default:
		a.emit(forms[2][kind], arg(1), arg(0), mask, result)
	}
}
