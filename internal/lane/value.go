package lane

import (
	"fmt"
	"math"
	"reflect"
)

// A Kind is the type of a Value's lanes.
type Kind int

// The kinds. A mask has the width of the numbers that were compared, and changes width where it has to.
const (
	Float32 Kind = iota
	Float64
	Int32
	mask32
	mask64
	scalar
	pointer
	// A bundle is the four registers that hold 16 bytes for each lane.
	bundle
)

func kindOf(t reflect.Type) Kind {
	kind, ok := map[reflect.Kind]Kind{reflect.Float32: Float32, reflect.Float64: Float64, reflect.Int32: Int32, reflect.Uint32: Int32}[t.Kind()]
	if !ok {
		panic(fmt.Sprintf("lane: a lane cannot hold %v", t))
	}
	return kind
}

func (k Kind) wide() bool   { return k == Float64 || k == mask64 }
func (k Kind) isMask() bool { return k == mask32 || k == mask64 }

func (k Kind) mask() Kind {
	if k.wide() {
		return mask64
	}
	return mask32
}

// A Value is a number, or a truth, in each lane. An operand of its methods may be a Value or Var of the same Kind,
// an int or float64 constant, or (beside an Int32) a Scalar.
type Value struct {
	k *Kernel
	n *node
}

// A Var is a Value that can be changed. Only a Var carries a result out of a loop or a branch.
type Var struct{ Value }

// Var returns a new variable.
func (k *Kernel) Var(initial Value) Var {
	v := k.compute(opCopy, initial.n.kind, initial.n)
	v.uniform = false
	return Var{Value{k, v}}
}

// Unset returns a new variable, which must be set before it is read.
func (k *Kernel) Unset(kind Kind) Var {
	v := k.compute(opDeclare, kind)
	v.uniform = false
	return Var{Value{k, v}}
}

// Set changes the variable.
func (v Var) Set(to any) {
	if n := v.k.operand(v.n.kind, to); n != v.n {
		v.k.add(statement{op: opSet, result: v.n, args: []*node{n}})
	}
}

// SetWhere changes the variable in the lanes of a mask.
func (v Var) SetWhere(mask Value, to any) { v.Set(mask.Select(to, v)) }

// Const returns a number in every lane.
func (k *Kernel) Const(kind Kind, number float64) Value {
	n := k.node(kind)
	n.uniform, n.constant = true, true
	switch kind {
	case Float32:
		n.bits = uint64(math.Float32bits(float32(number)))
	case Float64:
		n.bits = math.Float64bits(number)
	case Int32:
		n.bits = uint64(uint32(int64(number)))
	default:
		panic("lane: a mask cannot be a constant")
	}
	return Value{k, n}
}

// LaneNumber returns the Int32 0, 1, 2 and so on.
func (k *Kernel) LaneNumber() Value {
	n := k.compute(opLaneNumber, Int32)
	n.uniform = false
	return Value{k, n}
}

func (v Value) value() Value { return v }

type valued interface{ value() Value }

func (k *Kernel) operand(kind Kind, x any) *node {
	switch x := x.(type) {
	case int:
		return k.Const(kind, float64(x)).n
	case float64:
		return k.Const(kind, x).n
	case counted:
		return k.operand(kind, x.scalar().Spread())
	case valued:
		v := x.value()
		if v.n.kind == kind || v.n.kind.isMask() && kind.isMask() {
			return v.To(kind).n
		}
	}
	panic(fmt.Sprintf("lane: this %T cannot be an operand of kind %d", x, kind))
}

// Kernel returns the kernel that v belongs to.
func (v Value) Kernel() *Kernel { return v.k }

// Kind returns the type of v's lanes.
func (v Value) Kind() Kind { return v.n.kind }

func (v Value) apply(op op, result Kind, operands ...any) Value {
	args := []*node{v.n}
	for _, x := range operands {
		args = append(args, v.k.operand(v.n.kind, x))
	}
	return Value{v.k, v.k.compute(op, result, args...)}
}

func (v Value) alike(op op, operands ...any) Value { return v.apply(op, v.n.kind, operands...) }

// Copy returns what v holds now, whatever is set later.
func (v Value) Copy() Value { return v.alike(opCopy) }

// Add returns v + w.
func (v Value) Add(w any) Value { return v.alike(opAdd, w) }

// Sub returns v − w.
func (v Value) Sub(w any) Value { return v.alike(opSub, w) }

// Mul returns v·w.
func (v Value) Mul(w any) Value { return v.alike(opMul, w) }

// Div returns v/w, for floats.
func (v Value) Div(w any) Value { return v.alike(opDiv, w) }

// MulAdd returns v·w + c, for floats.
func (v Value) MulAdd(w, c any) Value { return v.alike(opMulAdd, w, c) }

// MulSub returns v·w − c, for floats.
func (v Value) MulSub(w, c any) Value { return v.alike(opMulSub, w, c) }

// NegMulAdd returns c − v·w, for floats.
func (v Value) NegMulAdd(w, c any) Value { return v.alike(opNegMulAdd, w, c) }

// Min returns the lesser of v and w, or w if either is NaN.
func (v Value) Min(w any) Value { return v.alike(opMin, w) }

// Max returns the greater of v and w, or w if either is NaN.
func (v Value) Max(w any) Value { return v.alike(opMax, w) }

// Abs returns |v|, for floats.
func (v Value) Abs() Value { return v.alike(opAbs) }

// Neg returns −v, for floats.
func (v Value) Neg() Value { return v.alike(opNeg) }

// Sqrt returns √v.
func (v Value) Sqrt() Value { return v.alike(opSqrt) }

// Floor rounds a float down.
func (v Value) Floor() Value { return v.alike(opFloor) }

// And works on masks, and on the bits of numbers.
func (v Value) And(w any) Value { return v.alike(opAnd, w) }

// AndNot returns v and not w.
func (v Value) AndNot(w any) Value { return v.alike(opAndNot, w) }

// Or works on masks, and on the bits of numbers.
func (v Value) Or(w any) Value { return v.alike(opOr, w) }

// Xor works on masks, and on the bits of numbers.
func (v Value) Xor(w any) Value { return v.alike(opXor, w) }

// Not inverts a mask.
func (v Value) Not() Value { return v.alike(opNot) }

// ShiftLeft shifts an Int32.
func (v Value) ShiftLeft(bits int) Value { return v.alike(opShiftLeft, bits) }

// ShiftRight shifts an Int32, keeping its sign.
func (v Value) ShiftRight(bits int) Value { return v.alike(opShiftRight, bits) }

// Less returns the mask of v < w. Like all comparisons, it is false for NaN.
func (v Value) Less(w any) Value { return v.apply(opLess, v.n.kind.mask(), w) }

// LessEqual returns the mask of v ≤ w.
func (v Value) LessEqual(w any) Value {
	if v.n.kind == Int32 {
		return v.Greater(w).Not()
	}
	return v.apply(opLessEqual, v.n.kind.mask(), w)
}

// Greater returns the mask of v > w.
func (v Value) Greater(w any) Value { return Value{v.k, v.k.operand(v.n.kind, w)}.Less(v) }

// Equal returns the mask of v = w.
func (v Value) Equal(w any) Value { return v.apply(opEqual, v.n.kind.mask(), w) }

// IsNumber returns the mask of the lanes that are not NaN.
func (v Value) IsNumber() Value { return v.apply(opEqual, v.n.kind.mask(), v) }

// Select returns yes in the lanes of the mask v, and no in the others. One of the two must be a Value.
func (v Value) Select(yes, no any) Value {
	model, ok := no.(valued)
	if !ok {
		model = yes.(valued)
	}
	kind := model.value().n.kind
	if kind.isMask() {
		return model.value().AndNot(v).Or(v.And(yes))
	}
	return Value{v.k, v.k.compute(opSelect, kind, v.To(kind.mask()).n, v.k.operand(kind, yes), v.k.operand(kind, no))}
}

// To converts numbers. A float becomes an Int32 by dropping its fraction, and must be in range.
func (v Value) To(kind Kind) Value {
	if v.n.kind == kind {
		return v
	}
	return v.apply(opConvert, kind)
}

// MaskFor returns the mask v in the width of a kind of number, which saves converting it at each use.
func (v Value) MaskFor(kind Kind) Value { return v.To(kind.mask()) }

// HighBits returns the top 32 bits of a float, as an Int32.
func (v Value) HighBits() Value { return v.apply(opHighBits, Int32) }

// FromHighBits returns the float whose top 32 bits are the Int32 v, and whose other bits are 0.
func (v Value) FromHighBits(kind Kind) Value { return v.apply(opFromHighBits, kind) }

// Any holds if the mask v is true in some lane.
func (v Value) Any() Condition { return Scalar{v.k, v.apply(opAny, scalar).n}.Equal(0).Not() }

// None holds if the mask v is false in every lane.
func (v Value) None() Condition { return v.Any().Not() }

// Count returns the number of lanes in which the mask v is true.
func (v Value) Count() Scalar { return Scalar{v.k, v.apply(opCount, scalar).n} }

// First returns the first lane of an Int32.
func (v Value) First() Scalar { return Scalar{v.k, v.apply(opFirst, scalar).n} }
