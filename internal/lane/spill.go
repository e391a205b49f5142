package lane

import (
	"cmp"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A split is a register that stands for another within one loop.
type split struct{ whole, piece reg.ID }

func (r *routine) split(homeless []reg.ID, depth int) (splits []split) {
	lives, code := r.lives(), slices.Clone(r.code)
	at := func(label string) int {
		return slices.IndexFunc(code, func(in instruction) bool { return in.label == label })
	}
	// moves holds what comes before each instruction.
	moves := map[int][][2]reg.Register{}
	for _, loop := range r.loops {
		if loop.depth != depth {
			continue
		}
		top, end := at(loop.top), at(loop.end)
		var reads, writes []reg.ID
		for _, in := range code[top:end] {
			read, written := r.effects(in)
			reads, writes = append(reads, read...), append(writes, written...)
		}
		for _, id := range homeless {
			written := slices.Contains(writes, id)
			if !written && !slices.Contains(reads, id) {
				continue
			}
			whole, piece := reg.NewVirtual(id.Index(), id.Kind(), r.whole(id.Kind())), r.virtual(id.Kind())
			splits = append(splits, split{id, piece.ID()})
			for i := top; i < end; i++ {
				code[i] = code[i].renamed(replacing(id, piece))
			}
			if lives[id].points.has(before(top)) {
				moves[top] = append(moves[top], [2]reg.Register{whole, piece})
			}
			if written && lives[id].points.has(after(end)) {
				moves[end+1] = append(moves[end+1], [2]reg.Register{piece, whole})
			}
		}
	}
	r.code, r.depth = nil, depth-1
	for i, in := range code {
		for _, move := range moves[i] {
			r.move(move[0], move[1])
		}
		r.code = append(r.code, in)
	}
	return splits
}

func (r *routine) spill(homeless []reg.ID, splits []split) {
	// A piece that is spilled after all shares the slot of its whole.
	wholes, slots := map[reg.ID]reg.ID{}, map[reg.ID]operand.Mem{}
	for _, s := range splits {
		wholes[s.piece] = cmp.Or(wholes[s.whole], s.whole)
	}
	for _, id := range slices.SortedFunc(slices.Values(homeless), func(a, b reg.ID) int { return cmp.Compare(a.Index(), b.Index()) }) {
		slot, shared := slots[wholes[id]]
		if !shared {
			slot = spillSlot(firstSpill + r.spilled)
			r.spilled += r.vectorBytes()
		}
		slots[id] = slot
	}
	code := r.code
	r.code = nil
	for _, in := range code {
		if in.isMove {
			from, ok := slots[in.forms[0].operands[0].(reg.Register).ID()]
			if ok && from == slots[in.forms[0].operands[1].(reg.Register).ID()] {
				continue
			}
		}
		r.depth = in.depth
		in = r.withSlotOperand(in, slots)
		reads, writes := r.effects(in)
		var stores []form
		for _, id := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(reads, writes)))) {
			slot, ok := slots[id]
			if !ok {
				continue
			}
			passing := r.virtual(id.Kind())
			in = in.renamed(replacing(id, passing))
			if slices.Contains(reads, id) {
				r.emit(movers[id.Kind()], slot, passing)
			}
			if slices.Contains(writes, id) {
				stores = append(stores, use(movers[id.Kind()], passing, slot))
			}
		}
		r.code = append(r.code, in)
		for _, store := range stores {
			r.offer(store)
		}
	}
}

// withSlotOperand puts a spill slot in the place of a register, if one of the instruction's forms allows that.
func (r *routine) withSlotOperand(in instruction, slots map[reg.ID]operand.Mem) instruction {
	_, writes := r.effects(in)
	for _, f := range in.forms {
		for i, o := range f.operands {
			v, isRegister := o.(reg.Register)
			if !isRegister || slices.Contains(writes, v.ID()) && !in.isMove || slices.Contains(slices.Delete(slices.Clone(f.operands), i, i+1), o) {
				continue
			}
			if slot, ok := slots[v.ID()]; ok {
				direct := form{f.how, slices.Clone(f.operands)}
				direct.operands[i] = slot
				if _, err := r.build(direct); err == nil {
					in.forms, in.isMove = []form{direct}, false
					return in
				}
			}
		}
	}
	return in
}
