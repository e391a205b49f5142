package deep

import (
	"math"

	"cardioid/internal/deep/layout"
)

//go:generate go run ./generate -out products_amd64.s -stubs products_amd64.go -pkg deep

// Order is the degree of a jump's polynomial. A series has one more, to measure what is left out.
const Order = layout.Degree - 1

// A series is a layout.Series, in the form that the assembly is declared with.
type series = [len(layout.Series{})][2]complex128

// The slots of the linear and the highest terms, and the places of u and v in them.
const (
	linear, highest = layout.Degree + 1, layout.Degree * (layout.Degree + 1)
	inU, inV        = 0, 1
)

// An algebra multiplies series, of which it sees only some terms.
type algebra struct {
	// mixed is the one of layout.Mixed that names the terms.
	mixed int
	terms []layout.Term
	// These set to to a + r·a·b, where to may be b but not a. For a square, b must be a.
	square, product func(to, a, b *series, r complex128)
}

// algebras see more and more of the terms that have both u and v.
var algebras = func() (all [len(layout.Mixed)]*algebra) {
	for i, mixed := range layout.Mixed {
		all[i] = portable(mixed)
	}
	return all
}()

func portable(mixed int) *algebra {
	terms := layout.Terms(mixed)
	multiply := func(to, a, b *series, r complex128) {
		for _, t := range terms {
			slot, factors, weight := layout.Slot(t.I, t.J), t.Factors, r
			var u, v complex128
			if a == b {
				if factors, weight = factors[:len(factors)/2], r+r; len(t.Factors)%2 == 1 {
					root := &a[slot/2]
					u, v = scale(root[inU]*root[inU], 0.5), scale(root[inV]*root[inV], 0.5)
				}
			}
			for _, k := range factors {
				x, y := &a[k], &b[slot-int(k)]
				u, v = u+x[inU]*y[inU], v+x[inV]*y[inV]
			}
			setTerm(to, t.I, t.J, a[slot][inU]+weight*u, a[slot][inV]+weight*v)
		}
	}
	return &algebra{mixed, terms, multiply, multiply}
}

// setTerm sets the coefficients of uⁱ·vʲ and of uʲ·vⁱ.
func setTerm(s *series, i, j int, a, mirrored complex128) {
	s[layout.Slot(i, j)], s[layout.Slot(j, i)] = [2]complex128{a, mirrored}, [2]complex128{mirrored, a}
}

// bend sets to to ((1 + w·a)^power − 1)/(power·w): what a step does to a series beyond scaling it.
func (g *algebra) bend(to, a *series, w complex128, power int) {
	g.square(to, a, a, scale(w, 1/float64(power)))
	for k := power - 1; k > 1; k-- {
		g.product(to, a, to, scale(w, float64(power-k+1)/float64(k)))
	}
}

// rescale divides u by 2^du and v by 2^dv, and multiplies the whole by 2^du, which keeps the term in u as it is.
func (g *algebra) rescale(s *series, du, dv int) {
	scaled := func(a complex128, e int) complex128 {
		// Products of smaller terms would be denormal numbers, which are slow.
		const least = -400
		if exponent(math.Abs(real(a))+math.Abs(imag(a)))+e < least {
			return 0
		}
		return scale(a, two(e))
	}
	for _, t := range g.terms {
		both := &s[layout.Slot(t.I, t.J)]
		setTerm(s, t.I, t.J, scaled(both[inU], du-t.I*du-t.J*dv), scaled(both[inV], du-t.J*du-t.I*dv))
	}
}

// reach returns the radius at which a highest term is a share of the linear one, given the norms of the term and of
// that share, or +Inf if that is beyond the present radius.
func reach(term, allowed, radius float64) float64 {
	r2 := radius * radius
	r8 := r2 * r2 * r2 * r2
	if !(term*r8*r8 > allowed) {
		return math.Inf(1)
	}
	return math.Sqrt(math.Sqrt(math.Sqrt(math.Sqrt(allowed / term))))
}
