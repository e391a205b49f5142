package lane

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
)

// A Place is a piece of memory with a Go type: the kernel's argument, or something reached from it. It is shared by
// all lanes until From, or At with a Value, gives each lane its own.
type Place struct {
	k    *Kernel
	kind reflect.Type
	base *node
	// path leads from base to the place in Go: it holds text, nodes and a wayOffset.
	path []any
	// The address is base + offset + scale·index + 4·gather. In a row, each lane is one element after the last.
	offset, scale int
	index, gather *node
	row           bool
	mask          *node
}

// A wayOffset in a path stands for the distance of a way from the start of its row.
type wayOffset struct{}

func (p Place) nodes() []*node {
	nodes := []*node{p.base, p.mask}
	if p.k.target != portable {
		return append(nodes, p.index, p.gather)
	}
	for _, piece := range p.path {
		if n, ok := piece.(*node); ok {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (p Place) then(kind reflect.Type, pieces ...any) Place {
	p.kind, p.path = kind, slices.Concat(p.path, pieces)
	return p
}

func (p Place) shared() bool { return !p.row && p.gather == nil }

// rebase moves a shared place's address, or the pointer in it, into a register.
func (p Place) rebase(op op, kind reflect.Type) Place {
	if !p.shared() {
		panic("lane: lanes cannot follow pointers of their own")
	}
	base := p.k.node(pointer)
	base.uniform = true
	p.k.add(statement{op: op, result: base, places: []Place{p}})
	return Place{k: p.k, kind: kind, base: base}
}

// Field returns a field of a struct. If that is a pointer or a slice, it returns what that refers to now.
func (p Place) Field(name string) Place {
	field, ok := p.kind.FieldByName(name)
	if !ok || p.row {
		panic(fmt.Sprintf("lane: cannot reach field %s of %v", name, p.kind))
	}
	for i := range field.Index {
		p.offset += int(p.kind.FieldByIndex(field.Index[:i+1]).Offset)
	}
	p = p.then(field.Type, "."+name)
	if p.kind.Kind() == reflect.Pointer {
		return p.rebase(opFollow, p.kind.Elem())
	}
	if p.kind.Kind() == reflect.Slice {
		return p.rebase(opFollow, p.kind)
	}
	return p
}

// At returns an element of an array or slice. The index is an int, a Scalar, or an Int32 Value, which gathers.
func (p Place) At(index any) Place {
	element := p.kind.Elem()
	size := int(element.Size())
	switch index := index.(type) {
	case int:
		p.offset += index * size
		return p.then(element, fmt.Sprintf("[%d]", index))
	case valued:
		words := index.value()
		shift := bits.TrailingZeros(uint(size / 4))
		if odd := size / 4 >> shift; odd == 3 {
			words = words.Add(words).Add(words)
		} else if odd > 1 {
			words, shift = words.Mul(size/4), 0
		}
		if shift > 0 {
			words = words.ShiftLeft(shift)
		}
		if p.gather != nil {
			words = words.Add(Value{p.k, p.gather})
		}
		p = p.unindexed()
		p.gather = words.n
		return p.then(element, "[", index.value().n, "]")
	}
	return p.indexed(index.(counted).scalar()).then(element, "[", p.k.scalar(index), "]")
}

// From returns a row of an array or slice of numbers: lane i has the element start + i.
func (p Place) From(start Scalar) Place {
	p = p.indexed(start).then(p.kind.Elem(), "[", start.n, wayOffset{}, "]")
	p.row = true
	return p
}

// unindexed adds the index to the base, to make way for another.
func (p Place) unindexed() Place {
	if p.index == nil || p.k.target == portable {
		return p
	}
	gather := p.gather
	p.gather = nil
	p = p.rebase(opAddress, p.kind)
	p.gather = gather
	return p
}

func (p Place) indexed(index Scalar) Place {
	p = p.unindexed()
	p.scale = int(p.kind.Elem().Size())
	if p.scale != 4 && p.scale != 8 {
		index, p.scale = index.Mul(p.scale), 1
	}
	if p.index = index.n; p.gather != nil {
		return p.unindexed()
	}
	return p
}

// Numbers returns the numbers that make up a place, in their order.
func (p Place) Numbers() (all []Place) {
	switch p.kind.Kind() {
	case reflect.Array:
		for i := range p.kind.Len() {
			all = append(all, p.At(i).Numbers()...)
		}
	case reflect.Struct:
		for field := range p.kind.Fields() {
			all = append(all, p.Field(field.Name).Numbers()...)
		}
	default:
		all = append(all, p)
	}
	return all
}

// Kind returns the kind of Value that the place holds.
func (p Place) Kind() Kind { return kindOf(p.kind) }

// Where keeps the other lanes from touching memory. They load 0.
func (p Place) Where(mask Value) Place {
	p.mask = mask.MaskFor(kindOf(p.kind)).n
	return p
}

// Load returns the float32, float64, int32 or uint32 in each lane's place.
func (p Place) Load() Value {
	result := p.k.node(kindOf(p.kind))
	result.uniform = p.shared()
	p.k.add(statement{op: opLoad, result: result, places: []Place{p}})
	return Value{p.k, result}
}

// Scalar returns the int, int32 or bool in a shared place.
func (p Place) Scalar() Scalar {
	result := p.k.node(scalar)
	p.k.add(statement{op: opLoad, result: result, places: []Place{p}})
	return Scalar{p.k, result}
}

// IsTrue holds if a shared bool is true.
func (p Place) IsTrue() Condition { return p.Scalar().Equal(0).Not() }

// Store writes a Value to a row, or a Scalar to a shared int.
func (p Place) Store(x any) {
	s := statement{op: opStore, places: []Place{p}}
	switch {
	case p.row:
		s.args = []*node{p.k.operand(kindOf(p.kind), x)}
	case p.shared() && p.kind.Kind() == reflect.Int:
		s.args = []*node{p.k.scalar(x)}
	default:
		panic("lane: only rows and shared ints can be stored")
	}
	p.k.add(s)
}

// A Column is an array, and what to append to it.
type Column struct {
	Array Place
	Value Value
}

// Append writes the lanes of a mask to some arrays, without gaps, from index count on, and adds their number to
// count. It may overwrite Lanes elements in all, so it can compact arrays in place.
func (k *Kernel) Append(mask Value, count Counter, columns ...Column) {
	s := statement{op: opAppend, args: []*node{count.n, mask.To(mask32).n, mask.To(mask64).n}}
	if k.target == portable {
		s.args = []*node{count.n, mask.n, mask.n}
	}
	for _, c := range columns {
		place := c.Array.At(count)
		s.places = append(s.places, place)
		s.args = append(s.args, k.operand(kindOf(place.kind), c.Value))
	}
	k.add(s)
}

// LoadAll loads some places. Where lanes have places of their own, neighbours that fill 16 bytes are fetched
// together, several times faster than by a gather each.
func (k *Kernel) LoadAll(places ...Place) (values []Value) {
	for len(places) > 0 {
		count := bundleBytes / int(places[0].kind.Size())
		if k.target == portable || len(places) < count || !adjacent(places[:count]) {
			values, places = append(values, places[0].Load()), places[1:]
			continue
		}
		all := k.node(bundle)
		k.add(statement{op: opFetch, result: all, places: places[:1]})
		for i, p := range places[:count] {
			values = append(values, Value{k, k.compute(opUnbundle, p.Kind(), all, k.scalar(i))})
		}
		places = places[count:]
	}
	return values
}

const bundleBytes = 16

func adjacent(places []Place) bool {
	first := places[0]
	for i, p := range places {
		if p.gather == nil || p.gather != first.gather || p.base != first.base || p.mask != nil ||
			p.kind.Size() != first.kind.Size() || p.offset != first.offset+i*int(p.kind.Size()) {
			return false
		}
	}
	return true
}
