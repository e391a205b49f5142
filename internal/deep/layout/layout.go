// Package layout describes the memory of a series, for package deep and for the command that writes its assembly.
package layout

// Degree is the highest of a series' terms.
const Degree = 9

// A Series is a polynomial in u and v without a constant term. Slot(i, j) holds the coefficient of uⁱ·vʲ and then that
// of uʲ·vⁱ. The two are sums of the same pattern, so one vector computes both.
type Series [(Degree + 1) * (Degree + 1)][2]complex128

// Slot returns the index of a term. That of a product of terms is the sum of theirs.
func Slot(i, j int) int { return i*(Degree+1) + j }

// A Term is the coefficient of uⁱ·vʲ in a product.
type Term struct {
	I, J int
	// Factors lists in rising order the slots of the terms that divide it, so that they pair off from both ends.
	Factors []uint8
}

// Mixed lists the sets of terms that have products of their own, by the highest degree in a term's lesser variable.
// The first has no term in both, and the last has all.
var Mixed = [...]int{0, 1, Degree / 2}

// Terms lists those of a set that have i ≥ j, each before its factors.
func Terms(mixed int) (terms []Term) {
	for i := Degree; i > 0; i-- {
		for j := min(i, Degree-i, mixed); j >= 0; j-- {
			var factors []uint8
			for k := range i + 1 {
				for l := range j + 1 {
					factors = append(factors, uint8(Slot(k, l)))
				}
			}
			terms = append(terms, Term{i, j, factors[1 : len(factors)-1]})
		}
	}
	return terms
}
