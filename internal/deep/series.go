package deep

import "math"

// Order is the degree of a jump's polynomial.
const Order = 8

// A series is a polynomial in u and v without a constant term. It has one order more than a jump keeps, to measure
// what is left out. Its length is a power of two, so that masking an index replaces a bounds check.
type series [64]complex128

const (
	seriesOrder = Order + 1
	seriesTerms = (seriesOrder+1)*(seriesOrder+2)/2 - 1
)

// term returns the index of the coefficient of uⁱ·vʲ. The terms in u alone come first, then those in v alone, then
// the mixed ones by their degree in v. So no term of a product depends on a later one, and a series can be cut short.
func term(i, j int) int {
	switch {
	case j == 0:
		return i - 1
	case i == 0:
		return seriesOrder + j - 1
	}
	return 2*seriesOrder + (j-1)*(2*seriesOrder-j)/2 + i - 1
}

// The indexes of the linear terms, and of the highest ones.
const (
	linearU, highestU = 0, seriesOrder - 1
	linearV, highestV = seriesOrder, 2*seriesOrder - 1
)

// factors lists, for each term, the pairs of different terms whose product it is, each pair once, and the term whose
// square it is, if any.
var factors = func() (all [seriesTerms]struct {
	pairs [][2]uint8
	root  int
}) {
	eachTerm(seriesOrder, func(i, j int) {
		f := &all[term(i, j)]
		f.root = -1
		eachTerm(seriesOrder, func(k, l int) {
			if k > i || l > j || k+l == i+j {
				return
			}
			if a, b := term(k, l), term(i-k, j-l); a < b {
				f.pairs = append(f.pairs, [2]uint8{uint8(a), uint8(b)})
			} else if a == b {
				f.root = a
			}
		})
	})
	return all
}()

func eachTerm(order int, visit func(i, j int)) {
	for j := 0; j <= order; j++ {
		for i := 0; i+j <= order; i++ {
			if i+j > 0 {
				visit(i, j)
			}
		}
	}
}

// halfSquare sets the first terms of s to those of a²/2.
func (s *series) halfSquare(a *series, terms int) {
	for t := range factors[:terms] {
		var sum complex128
		if root := factors[t].root; root >= 0 {
			sum = scale(a[root&63]*a[root&63], 0.5)
		}
		for _, pair := range factors[t].pairs {
			sum += a[pair[0]&63] * a[pair[1]&63]
		}
		s[t] = sum
	}
}

// product sets the first terms of s to those of a·(constant + b). It may be that s is b.
func (s *series) product(a *series, constant complex128, b *series, terms int) {
	for t := terms - 1; t >= 0; t-- {
		sum := a[t] * constant
		if root := factors[t].root; root >= 0 {
			sum += a[root&63] * b[root&63]
		}
		for _, pair := range factors[t].pairs {
			sum += a[pair[0]&63]*b[pair[1]&63] + a[pair[1]&63]*b[pair[0]&63]
		}
		s[t] = sum
	}
}

// bend sets the first terms of s to those of ((1 + w·a)^power − 1)/(power·w) − a: what a step adds beyond scaling.
func (s *series) bend(a *series, w complex128, power, terms int) {
	if power == 2 {
		s.halfSquare(a, terms)
		for t := range s[:terms] {
			s[t] *= w
		}
		return
	}
	var coefficients [Order + 1]complex128
	coefficients[1] = 1
	for k := 2; k <= power; k++ {
		coefficients[k] = scale(coefficients[k-1]*w, float64(power-k+1)/float64(k))
	}
	for t := range s[:terms] {
		s[t] = a[t] * coefficients[power]
	}
	for k := power - 1; k > 1; k-- {
		s.product(a, coefficients[k], s, terms)
	}
	s.product(a, 0, s, terms)
}

// rescale divides u by 2^du and v by 2^dv, and multiplies the whole by 2^du, which keeps the term in u as it is.
func (s *series) rescale(du, dv int) {
	eachTerm(seriesOrder, func(i, j int) { s[term(i, j)] = scale(s[term(i, j)], two(du-i*du-j*dv)) })
}

// eighthRoot is the Order-th root.
func eighthRoot(x float64) float64 { return math.Sqrt(math.Sqrt(math.Sqrt(x))) }
