package lane

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"
)

func (r *routine) rename(to func(virtual reg.Register) reg.Register) {
	for i, in := range r.code {
		r.code[i] = in.renamed(func(v reg.Register) reg.Register {
			if v.ID().IsVirtual() {
				return to(v)
			}
			return v
		})
	}
}

// settleFusions lets each multiply-add overwrite an operand that it is the last to read, or else a copy.
func (r *routine) settleFusions() {
	lives, code := r.lives(), r.code
	r.code = nil
	for i, in := range code {
		if in.fused == nil {
			r.code = append(r.code, in)
			continue
		}
		operands := in.forms[0].operands
		x, y, c, result := operands[0].(reg.Register), operands[1].(reg.Register), operands[2].(reg.Register), operands[3].(reg.Register)
		ends := func(v reg.Register) bool { return !lives[v.ID()].has(after(i)) }
		if !ends(x) {
			x, y = y, x
		}
		overwritten := c
		if ends(x) {
			overwritten = x
		}
		r.depth = in.depth
		r.move(overwritten, result)
		in.fused, in.forms = nil, []form{use(code[i].fused[2], x, y, result), use(code[i].fused[2], y, x, result)}
		if ends(x) {
			in.forms = []form{use(code[i].fused[1], c, y, result), use(code[i].fused[0], y, c, result)}
		}
		r.code = append(r.code, in.renamed(replacing(overwritten.ID(), result)))
	}
}

func replacing(old reg.ID, by reg.Register) func(reg.Register) reg.Register {
	return func(v reg.Register) reg.Register {
		if v.ID() == old {
			return view(by, reg.Spec(v.Mask()))
		}
		return v
	}
}

// coalesce gives the two sides of a move one name where their lives allow it, innermost loops first.
func (r *routine) coalesce() {
	lives, merged := r.lives(), map[reg.ID]reg.ID{}
	find := func(id reg.ID) reg.ID {
		for merged[id] != 0 {
			id = merged[id]
		}
		return id
	}
	for _, in := range slices.SortedStableFunc(slices.Values(r.code), func(a, b instruction) int { return b.depth - a.depth }) {
		if !in.isMove {
			continue
		}
		from, to := find(in.forms[0].operands[0].(reg.Register).ID()), find(in.forms[0].operands[1].(reg.Register).ID())
		if from != to && !lives[from].meets(lives[to]) {
			lives[to].include(lives[from])
			merged[from] = to
		}
	}
	r.rename(func(v reg.Register) reg.Register {
		return reg.NewVirtual(find(v.ID()).Index(), v.Kind(), reg.Spec(v.Mask()))
	})
	r.code = slices.DeleteFunc(r.code, func(in instruction) bool {
		return in.isMove && in.forms[0].operands[0] == in.forms[0].operands[1]
	})
}
