package deep

import (
	"context"
	"math"
	"time"

	"cardioid/internal/orbit"
)

// variables says what a builder's series is a function of.
type variables int

const (
	// bothVariables: u is t = z₀^p and v is δc, for the set of all seeds.
	bothVariables variables = iota
	// startOnly: u is δz₀, for the centre of a Julia set.
	startOnly
	// criticalOnly: u is t, for the critical orbit of a Julia set.
	criticalOnly
)

// A builder runs a series along a reference orbit, and keeps a copy as a jump whenever it has to shrink its radii.
// After n steps a neighbour of the reference is at z + factor·series(u, v).
type builder struct {
	spec      Spec
	variables variables
	tolerance float64

	n         int64
	z, factor wide
	series    series
	// The units of u and v are 2^scaleU and 2^scaleV. The series holds within radiusU and radiusV of those units.
	scaleU, scaleV   int
	radiusU, radiusV float64
	// terms is how many of the series' terms matter to the samples that the spec names.
	terms int

	// A jump is due when a radius falls below these. keptAt is the step of the last one, and bends counts the
	// steps since that did more than scale the series.
	bends, keptSpread int
	dueU, dueV        float64
	keptAt            int64
	jumps             []Jump[float64]
	// radiiT and radiiC hold log₂ of the jumps' radii, and closest log₂ of the smallest |Z| that one lands at.
	radiiT, radiiC []float64
	closest        float64

	contraction contraction
	// cut is set if the reference ended at the iteration limit, and not by itself.
	cut   bool
	spent time.Duration
}

// negligible is log₂ of the relative size of terms that are left out. It is far below what float32 sees, because a
// slow passage adds up the error of thousands of jumps.
const negligible = -34

func newBuilder(spec Spec, v variables) *builder {
	const firstScale = TopSize / 2
	b := &builder{
		spec: spec, variables: v, tolerance: math.Exp2(spec.Tolerance), n: 1, factor: wide{1, firstScale},
		scaleU: firstScale, scaleV: firstScale, radiusU: 1, radiusV: 1, terms: linearV, dueU: 0.5, dueV: 0.5, keptAt: -1,
	}
	b.series[linearU] = 1
	switch v {
	case bothVariables:
		b.series[linearV] = 1
		b.chooseTerms()
	case startOnly:
		b.n = 0
	}
	return b
}

func (b *builder) logRadiusU() float64 { return math.Log2(b.radiusU) + float64(b.scaleU) }
func (b *builder) logRadiusV() float64 { return math.Log2(b.radiusV) + float64(b.scaleV) }

// follow builds jumps until done, which it asks after each one and now and then between, or until the orbit escapes, settles or is cut.
func (b *builder) follow(ctx context.Context, spec orbit.Spec, done func() bool) error {
	reference := newReference(spec)
	defer func() { reference.close(); b.spent = reference.spent }()
	b.z = start(spec).normal()
	b.keep()
	if done() {
		return nil
	}
	// The orbit's first value is z₁, at which the other series start.
	skip := int(b.n)
	for b.z.e < 8 && norm(b.z.m)*two(2*b.z.e) <= orbit.Escape*orbit.Escape {
		chunk, err := reference.next(ctx)
		if err != nil {
			return err
		}
		if b.run(chunk.values[skip:], done) {
			return nil
		}
		skip = 0
		if b.spec.Progress != nil {
			b.spec.Progress(b.n, b.share())
		}
	}
	b.keep()
	return nil
}

func (b *builder) share() float64 {
	radius := b.logRadiusU()
	if b.variables == bothVariables {
		radius = b.logRadiusV()
	}
	return min(max(radius/(b.spec.Pixel+centerPixels), 0), 1)
}

// run steps to each of the values in turn, and reports whether the table is finished.
func (b *builder) run(values []orbit.Value, done func() bool) bool {
	for len(values) > 0 {
		last := b.spec.lastStep(patience + 16*b.keptAt)
		if b.n >= last {
			b.keep()
			b.cut = true
			return true
		}
		taken := b.glide(values[:min(int64(len(values)), last-b.n)])
		if taken == 0 {
			if b.z.m == 0 {
				b.keep()
				return true
			}
			b.step(wideOf(values[0]))
			taken = 1
			if b.bends++; (b.keptAt == b.n-1 || b.bends%64 == 0) && done() {
				return true
			}
		}
		if b.settled() {
			return true
		}
		values = values[taken:]
	}
	return false
}

func (b *builder) settled() bool {
	derivative := float64(b.factor.e - b.scaleU)
	if b.variables == startOnly {
		return b.contraction.settles(derivative, float64(b.z.e), b.spec.Power)
	}
	return derivative < settled
}

// glide takes steps for as long as the neighbours are so close to the reference that a step only scales them, and
// returns how many. Most steps of a long orbit are of this kind.
func (b *builder) glide(values []orbit.Value) int {
	const headroom = 0x1p100
	if b.z.e < -40 {
		return 0
	}
	z, factor, sum := scale(b.z.m, two(b.z.e)), b.factor.m, b.series[linearV]
	reach := two(2 * (b.factor.e - negligible))
	reachU, reachV := reach*b.radiusU*b.radiusU, reach*b.radiusV*b.radiusV
	injection := b.injection()
	n := 0
	for ; n < len(values); n++ {
		size := norm(factor)
		if size*(reachU+reachV*norm(sum)) >= norm(z) || size > headroom || size < 1/headroom ||
			values[n].ExponentX|values[n].ExponentY != 0 {
			break
		}
		next := complex(values[n].X, values[n].Y)
		if norm(next) < 0x1p-80 {
			break
		}
		factor *= slope(z, b.spec.Power)
		if injection > 0 {
			sum += scale(inverse(factor), injection)
		}
		z = next
	}
	if n > 0 {
		b.n += int64(n)
		b.z, b.factor, b.series[linearV] = wide{m: z}.normal(), wide{factor, b.factor.e}.normal(), sum
	}
	return n
}

// injection returns the unit of v, which each step adds, in units of the factor's power of two.
func (b *builder) injection() float64 {
	const invisible = -300
	if b.variables != bothVariables || b.scaleV-b.factor.e < invisible {
		return 0
	}
	return two(b.scaleV - b.factor.e)
}

// step takes the series one step on, where the reference arrives at next.
func (b *builder) step(next wide) {
	power := b.spec.Power
	linear := math.Sqrt(norm(b.series[linearV]))
	spread := min(exponent(max(b.radiusU, linear*b.radiusV))+b.factor.e-b.z.e, 0)

	// No step may start where a neighbour's offset nears the size of z itself: it would land too close to the reference.
	room := wide{scale(b.z.m*inverse(b.factor.m), 1/float64(power)), b.z.e - b.factor.e}.normal()
	roomU := math.Sqrt(norm(room.m))
	b.keepIfDue(spread, roomU*two(room.e), roomU/linear*two(room.e))
	b.setRadii(roomU, roomU/linear, room.e)

	// The first term that a jump leaves out must stay within the tolerance.
	w := scale(b.factor.m*inverse(b.z.m), two(b.factor.e-b.z.e))
	var bend series
	bend.bend(&b.series, w, power, b.terms)
	highU, highV := b.series[highestU]+bend[highestU], b.series[highestV]+bend[highestV]
	limitU := eighthRoot(b.tolerance / math.Sqrt(norm(highU)))
	limitV := eighthRoot(b.tolerance * math.Sqrt(norm(b.series[linearV])/norm(highV)))
	b.keepIfDue(spread, limitU, limitV)
	for t := range bend[:b.terms] {
		b.series[t] += bend[t]
	}

	b.factor = b.factor.mul(wide{slope(b.z.m, power), b.z.e * (power - 1)})
	b.series[linearV] += scale(inverse(b.factor.m), b.injection())
	b.setRadii(limitU, limitV, 0)
	if b.keptAt == b.n {
		b.dueU, b.dueV = b.radiusU/2, b.radiusV/2
	}
	b.n, b.z = b.n+1, next.normal()
}

// keepIfDue keeps a jump if the radii are about to fall to limits below those that make one due. It waits while the
// spread, log₂ of the largest offset over |z|, is far below that of the last jump, as it is just after a close pass:
// rounding would wipe out what tells the samples apart. The further the radii fall, the less choosy it is.
func (b *builder) keepIfDue(spread int, limitU, limitV float64) {
	fallen := min(limitU, b.radiusU) / b.dueU
	if b.variables == bothVariables {
		fallen = min(fallen, min(limitV, b.radiusV)/b.dueV)
	}
	const leeway = 3
	if fallen < 1 && spread >= b.keptSpread-leeway+2*exponent(fallen) {
		b.keep()
		b.keptSpread = spread
	}
}

// setRadii lowers the radii to at most limitU·2^e and limitV·2^e, and changes the units when they fall far behind.
func (b *builder) setRadii(limitU, limitV float64, e int) {
	lower := func(radius *float64, limit float64) (shift int) {
		if !(limit*two(max(e, -900)) < *radius) {
			return 0
		}
		const lag = 8
		if shift = -e - exponent(limit) - 1; shift < lag {
			shift = 0
		}
		*radius = limit * two(e+shift)
		return shift
	}
	before := b.radiusV
	du, dv := lower(&b.radiusU, limitU), 0
	if b.variables == bothVariables {
		dv = lower(&b.radiusV, limitV)
	}
	if du|dv != 0 {
		b.series.rescale(du, dv)
		b.scaleU, b.scaleV, b.factor.e = b.scaleU-du, b.scaleV-dv, b.factor.e-du
		b.dueU, b.dueV = b.dueU*two(min(du, 900)), b.dueV*two(min(dv, 900))
	}
	if b.variables == bothVariables && (dv != 0 || b.radiusV != before) {
		b.chooseTerms()
	}
}

// chooseTerms brings in the mixed terms as the radius in v comes down to the view's.
func (b *builder) chooseTerms() {
	if b.terms == seriesTerms {
		return
	}
	// At the radius, terms fall by about this many bits a degree.
	const decay = 2
	fall := float64(exponent(b.radiusV)+b.scaleV) - b.spec.Radius + decay
	columns := int(min(-negligible/max(fall, 1), Order))
	b.terms = term(1, columns+1)
}

// keep adds the series to the jumps, once for each step.
func (b *builder) keep() {
	if b.keptAt == b.n {
		return
	}
	b.keptAt, b.bends = b.n, 0
	b.radiiT, b.radiiC = append(b.radiiT, b.logRadiusU()), append(b.radiiC, b.logRadiusV())
	b.jumps = append(b.jumps, Jump[float64]{})
	j := &b.jumps[len(b.jumps)-1]
	set := func(i, k int, a complex128) { j.Terms[TermIndex(i, k)] = [2]float64{real(a), imag(a)} }
	j.Length, j.ExponentZ, j.ExponentT, j.ExponentC, j.Flat = b.n, int32(b.z.e), None, None, -None
	set(0, 0, b.z.m)

	// The units become the powers of two just above the radii, so that no term is large.
	du, dv := -exponent(b.radiusU)-1, -exponent(b.radiusV)-1
	if b.variables == startOnly {
		j.ScaleC, j.ExponentC, j.Flat = int32(b.scaleU-du), int32(b.factor.e-b.scaleU), 4*None
		b.closest = min(b.closest, max(float64(b.z.e), float64(j.ExponentC)+b.spec.Pixel))
		for k := 1; k <= Order; k++ {
			set(0, k, scale(b.factor.m*b.series[term(k, 0)], two(du-k*du)))
		}
		return
	}
	b.closest = min(b.closest, float64(b.z.e))
	linear := b.factor.mul(wide{m: b.series[linearV]})
	j.ScaleT, j.ScaleC = int32(b.scaleU-du), int32(b.scaleV-dv)
	j.ExponentT, j.ExponentC = int32(b.factor.e-b.scaleU), int32(max(linear.e-b.scaleV, None))
	flat := float64(-None)
	eachTerm(Order, func(i, k int) {
		a := b.factor.m * b.series[term(i, k)]
		if a == 0 {
			return
		}
		degree := k
		if i == 0 {
			a, degree = scale(a, two(b.factor.e-linear.e+dv-k*dv)), k-1
		} else {
			a = scale(a, two(du-i*du-k*dv))
		}
		set(i, k, a)
		if size := norm(a); degree > 0 && size > 0x1p-1000 {
			const float32Size = -2 * 24
			flat = min(flat, float64(float32Size-exponent(size))/float64(degree)+2*float64(j.ScaleC))
		}
	})
	j.Flat = int32(math.Floor(flat))
}
