package lane

// A Scalar is an int that all lanes share. An operand of its methods may be a Scalar, a Counter or an int.
type Scalar struct {
	k *Kernel
	n *node
}

// A Counter is a Scalar that can be changed.
type Counter struct{ Scalar }

func (s Scalar) scalar() Scalar { return s }

type counted interface{ scalar() Scalar }

func (k *Kernel) scalar(x any) *node {
	if number, ok := x.(int); ok {
		n := k.node(scalar)
		n.constant, n.bits = true, uint64(number)
		return n
	}
	return x.(counted).scalar().n
}

// Counter returns a new counter.
func (k *Kernel) Counter(initial any) Counter {
	return Counter{Scalar{k, k.compute(opCopy, scalar, k.scalar(initial))}}
}

// Set changes the counter.
func (c Counter) Set(to any) {
	c.k.add(statement{op: opSet, result: c.n, args: []*node{c.k.scalar(to)}})
}

func (s Scalar) apply(op op, t any) Scalar {
	return Scalar{s.k, s.k.compute(op, scalar, s.n, s.k.scalar(t))}
}

// Add returns s + t.
func (s Scalar) Add(t any) Scalar { return s.apply(opAdd, t) }

// Sub returns s − t.
func (s Scalar) Sub(t any) Scalar { return s.apply(opSub, t) }

// Mul returns s·t.
func (s Scalar) Mul(t any) Scalar { return s.apply(opMul, t) }

// Spread returns s in every lane of an Int32.
func (s Scalar) Spread() Value { return Value{s.k, s.k.compute(opSpread, Int32, s.n)} }

// A Condition compares two scalars, to steer all lanes together.
type Condition struct {
	a, b     *node
	relation relation
}

// A relation and its opposite differ in their lowest bit.
type relation int

const (
	less relation = iota
	notLess
	equal
	notEqual
)

// Less holds if s < t.
func (s Scalar) Less(t any) Condition { return Condition{s.n, s.k.scalar(t), less} }

// Equal holds if s = t.
func (s Scalar) Equal(t any) Condition { return Condition{s.n, s.k.scalar(t), equal} }

// Not holds if c does not.
func (c Condition) Not() Condition {
	c.relation ^= 1
	return c
}

func (c Condition) statement(op op) statement {
	return statement{op: op, args: []*node{c.a, c.b}, relation: c.relation}
}
