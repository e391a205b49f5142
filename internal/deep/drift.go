package deep

import (
	"math"

	"cardioid/internal/deep/layout"
	"cardioid/internal/orbit"
)

// A drift is what some steps that hardly bend a series do to it, beyond scaling it. They take a series A to
//
//	A + shift·v + Σ square[k]·A²⁻ᵏ·vᵏ + Σ cube[k]·A³⁻ᵏ·vᵏ
//
// which costs far less to keep up than the series does.
type drift struct {
	shift  complex128
	square [3]complex128
	cube   [4]complex128
	// bends counts the steps that did more than shift, and spread is the sum of how much each bent the series.
	bends  int
	spread float64
}

// bend adds a step that takes a series S to S + a·S² + share·a²·S³.
func (d *drift) bend(a complex128, share float64) {
	b := a * d.shift
	c := b * d.shift
	q := &d.square
	m0, m1, m2 := q[0]+q[0], q[1]+q[1], q[2]+q[2]
	if share != 0 {
		m0, m1, m2 = m0+scale(a, share), m1+scale(b, 2*share), m2+scale(c, share)
	}
	q[0], q[1], q[2] = q[0]+a, q[1]+b+b, q[2]+c
	d.cube[0] += a * m0
	d.cube[1] += a*m1 + b*m0
	d.cube[2] += a*m2 + b*m1
	d.cube[3] += b * m2
	d.bends++
}

// glide takes steps for as long as the neighbours are so close to the reference that a drift can stand for them, and
// returns how many. Most steps of a long orbit are of this kind, and most of those only scale the series. Where the
// values are cut makes no difference.
func (b *builder) glide(values []orbit.Value) int {
	const headroom, small = 0x1p100, -40
	if b.z.e < small-1 || exponent(b.radiusU)+b.factor.e-b.z.e > exponent(b.mostSpread)+3 {
		return 0
	}
	// A contraction must see each pass that is closer than all before.
	least := two(2 * small)
	if b.variables == startOnly {
		least = max(least, two(2*int(b.contraction.closest)))
	}
	power, injection := b.spec.Power, b.injection()
	curve, share := float64(power-1)/2*two(b.factor.e), float64(2*(power-2))/float64(3*(power-1))
	z, factor, rate, d := scale(b.z.m, two(b.z.e)), b.factor.m, b.series[linear][inV], &b.drift

	// The series reaches extent. A step only scales it while the norms of factor and z are within the ratio calm, and
	// adds nothing to it that float64 can see while that of factor is above faint.
	var extent, calm, faint float64
	measure := func() {
		length := taxicab(rate + d.shift)
		extent = b.radiusU + length*b.radiusV
		calm, faint = curve*extent*two(-negligible), injection*0x1p54/length
		calm, faint = calm*calm, faint*faint
	}
	measure()
	n := 0
	for size := norm(factor); n < len(values) && size < headroom && size > 1/headroom; n++ {
		v := &values[n]
		next, normZ := complex(v.X, v.Y), norm(z)
		if v.ExponentX|v.ExponentY != 0 || norm(next) < least {
			break
		}
		if size*calm >= normZ {
			a := scale(factor*complex(real(z), -imag(z)), curve/normZ)
			// Applying a drift takes as long as some bends, so none is begun without room for as many.
			const fewest = 4
			spread := taxicab(a) * extent
			if d.spread+spread > b.mostSpread || d.bends == 0 && fewest*spread > b.mostSpread {
				break
			}
			d.spread += spread
			d.bend(a, share)
		}
		factor *= slope(z, power)
		if z, size = next, norm(factor); size < faint {
			d.shift += scale(complex(real(factor), -imag(factor)), injection/size)
			measure()
		}
	}
	if n > 0 {
		b.n, b.z, b.factor = b.n+int64(n), wide{m: z}.normal(), wide{factor, b.factor.e}.normal()
	}
	return n
}

// catchUp applies the drift to the series, by Horner's rule.
func (b *builder) catchUp() {
	d := &b.drift
	if d.bends > 0 {
		// A product has no room for a leading coefficient of 0, but one so small does as well.
		leading := func(a complex128) complex128 {
			if norm(a) < 0x1p-600 {
				return 0x1p-300
			}
			return a
		}
		square, cube, to := leading(d.square[0]), leading(d.cube[0]), b.bent
		perSquare := inverse(square)
		if *to = *b.series; d.cube != [4]complex128{} {
			addInV(to, 1, d.cube[1]*inverse(cube))
			b.algebra.product(to, b.series, to, cube*perSquare)
		}
		addInV(to, 1, d.square[1]*perSquare)
		addInV(to, 2, d.cube[2]*perSquare)
		b.algebra.product(to, b.series, to, square)
		addInV(to, 2, d.square[2])
		addInV(to, 3, d.cube[3])
		b.series, b.bent = to, b.series
		b.bends, b.effort = b.bends+d.bends, b.effort+int64(d.bends)
	} else if d.shift == 0 {
		return
	}
	addInV(b.series, 1, d.shift)
	*d = drift{}
}

// addInV adds to the coefficient of a power of v.
func addInV(s *series, power int, a complex128) {
	both := &s[layout.Slot(power, 0)]
	both[inV] += a
	s[layout.Slot(0, power)][inU] = both[inV]
}

// taxicab returns a length that is from 1 to 1.42 times |z|.
func taxicab(z complex128) float64 { return math.Abs(real(z)) + math.Abs(imag(z)) }
