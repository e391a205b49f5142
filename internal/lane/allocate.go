package lane

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/reg"
)

// allocate replaces virtual registers by real ones. Those that are used most densely choose first. Those that find
// none free get another chance in each loop by itself; after that they live in the spill area, and are operands from
// there or pass through short-lived registers.
func (r *routine) allocate() {
	r.settleFusions()
	r.coalesce()
	var splits []split
	for depth := 2; slices.ContainsFunc(r.loops, func(l block) bool { return l.depth == depth }); depth++ {
		_, homeless := r.choose(math.MaxUint16)
		splits = append(splits, r.split(homeless, depth)...)
	}
	for firstUnspillable := reg.Index(r.registers + 1); ; splits = nil {
		chosen, homeless := r.choose(firstUnspillable)
		if len(homeless) == 0 {
			r.rename(func(v reg.Register) reg.Register {
				return reg.LookupPhysical(v.Kind(), chosen[v.ID()], reg.Spec(v.Mask()))
			})
			return
		}
		r.spill(homeless, splits)
	}
}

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
		ends := func(v reg.Register) bool { return !lives[v.ID()].points.has(after(i)) }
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
		if from != to && !lives[from].points.meets(lives[to].points) {
			lives[to].points.include(lives[from].points)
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

// available lists the real registers of a kind. Go's stack and frame pointers, R15 and the spill base are left out.
func (r *routine) available(kind reg.Kind) []reg.Index {
	switch kind {
	case reg.KindGP:
		return []reg.Index{0, 1, 2, 3, 6, 7, 8, 9, 10, 11, 12, 14}
	case reg.KindOpmask:
		return []reg.Index{1, 2, 3, 4, 5, 6, 7}
	}
	vectors := make([]reg.Index, 2*r.target.lanes)
	for i := range vectors {
		vectors[i] = reg.Index(i)
	}
	return vectors
}

func (r *routine) choose(firstUnspillable reg.Index) (chosen map[reg.ID]reg.Index, homeless []reg.ID) {
	lives, density := r.lives(), map[reg.ID]float64{}
	for id, life := range lives {
		density[id] = life.weight / float64(life.points.count())
		if id.Index() >= firstUnspillable {
			density[id] = math.Inf(1)
		}
	}
	type place struct {
		kind  reg.Kind
		index reg.Index
	}
	taken, chosen := map[place]points{}, map[reg.ID]reg.Index{}
	for _, id := range slices.SortedFunc(maps.Keys(lives), func(a, b reg.ID) int {
		return cmp.Or(cmp.Compare(density[b], density[a]), cmp.Compare(a, b))
	}) {
		choices := r.available(id.Kind())
		free := slices.IndexFunc(choices, func(i reg.Index) bool { return !taken[place{id.Kind(), i}].meets(lives[id].points) })
		if free < 0 {
			homeless = append(homeless, id)
			continue
		}
		chosen[id] = choices[free]
		lives[id].points.include(taken[place{id.Kind(), chosen[id]}])
		taken[place{id.Kind(), chosen[id]}] = lives[id].points
	}
	return chosen, homeless
}
