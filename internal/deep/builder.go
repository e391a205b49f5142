package deep

import (
	"context"
	"math"
	"time"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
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
	// tolerance is the square of the spec's. mostSpread is how much a drift may bend the series.
	tolerance, mostSpread float64

	n         int64
	z, factor wide
	// bent is where the next series is made.
	series, bent *series
	// drift has yet to be applied to the series.
	drift drift
	// The units of u and v are 2^scaleU and 2^scaleV. The series holds within radiusU and radiusV of those units.
	scaleU, scaleV   int
	radiusU, radiusV float64
	// algebra has the terms that matter to the samples that the spec names.
	algebra *algebra

	// A jump is due when a radius falls below these. keptAt is the step of the last one, and bends counts the
	// steps since that did more than scale the series. peakSpread is the highest spread since then.
	bends, peakSpread int
	dueU, dueV        float64
	keptAt            int64
	jumps             []Jump[float64]
	// radiiT and radiiC hold log₂ of the jumps' radii, and closest log₂ of the smallest |Z| that one lands at.
	radiiT, radiiC []float64
	closest        float64
	// hiding is nil unless a channel needs it.
	hiding *hiding

	contraction contraction
	// echoes is set while the reference is recorded for an echo, and echoing once that is to take over.
	echoes, echoing bool
	// cut is set if the reference ended at the iteration limit, and not by itself. effort counts all the bends.
	cut    bool
	effort int64
	spent  time.Duration
}

// negligible is log₂ of the relative size of terms that are left out. It is far below what float32 sees, because a
// slow passage adds up the error of thousands of jumps.
const negligible = -34

func newBuilder(spec Spec, v variables) *builder {
	const firstScale = TopSize / 2
	b := &builder{
		spec: spec, variables: v, tolerance: math.Exp2(2 * spec.Tolerance), n: 1, factor: wide{1, firstScale},
		scaleU: firstScale, scaleV: firstScale, radiusU: 1, radiusV: 1, algebra: algebras[0], dueU: 0.5, dueV: 0.5, keptAt: -1,
		series: new(series), bent: new(series), hiding: newHiding(spec),
	}
	// A drift leaves out the cube of its spread, and the square of it over all that a slow passage needs.
	b.mostSpread = math.Exp2(min(negligible/3.0, spec.Tolerance/2-1))
	setTerm(b.series, 1, 0, 1, 0)
	switch v {
	case bothVariables:
		addInV(b.series, 1, 1)
		b.echoes = spec.Pixel < echoFloor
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
	defer func() { reference.close(); b.spent += reference.spent }()
	b.z = start(spec).normal()
	if b.hiding != nil {
		b.hiding.pass(b.z.value())
	}
	b.keep()
	if done() {
		return nil
	}
	// The orbit's first value is z₁, at which the other series start.
	skip := int(b.n)
	var recorded recording
	for !b.escaped() {
		chunk, err := reference.next(ctx)
		if err != nil {
			return err
		}
		if b.echoes = b.echoes && recorded.steps < mostRecorded; b.echoes {
			recorded.add(chunk.values)
		}
		if b.run(chunk.values[skip:], done) {
			return nil
		}
		if b.echoing {
			reference.close()
			return b.followEcho(ctx, newEcho(recorded, b.n, spec.Power), done)
		}
		skip = 0
		b.report()
	}
	b.keep()
	return nil
}

func (b *builder) escaped() bool {
	return b.z.e >= 8 || norm(b.z.m)*two(2*b.z.e) > orbit.Escape*orbit.Escape
}

func (b *builder) report() {
	if b.spec.Progress != nil {
		b.spec.Progress(b.n, b.share())
	}
}

func (b *builder) share() float64 {
	radius := b.logRadiusU()
	if b.variables == bothVariables {
		radius = b.logRadiusV()
	}
	return min(max(radius/(b.spec.Pixel+centerPixels), 0), 1)
}

// mostEffort returns the effort at which an automatic limit cuts the reference.
func (b *builder) mostEffort() int64 {
	if b.spec.Brief {
		return b.spec.effort(briefEffort)
	}
	return b.spec.effort(mostEffort)
}

// run steps to each of the values in turn, and reports whether the table is finished.
func (b *builder) run(values []orbit.Value, done func() bool) bool {
	for len(values) > 0 {
		last := b.spec.lastStep(patience + 16*b.keptAt)
		if b.n >= last || b.spec.Limit == scene.Auto && b.effort >= b.mostEffort() {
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
			bends := b.bends
			b.catchUp()
			if b.echoing = b.echoes && b.n >= echoSteps && b.mayEcho(); b.echoing {
				return false
			}
			b.step(wideOf(values[0]))
			taken, b.bends, b.effort = 1, b.bends+1, b.effort+1
			const askEvery = 64
			if (b.keptAt == b.n-1 || b.bends/askEvery != bends/askEvery) && done() {
				return true
			}
		}
		if b.hiding != nil {
			b.hiding.pass(values[:taken]...)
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
	power, rate := b.spec.Power, norm(b.series[linear][inV])
	w, e := b.factor.m*inverse(b.z.m), b.factor.e-b.z.e
	widest := b.radiusU * b.radiusU
	if inV := rate * b.radiusV * b.radiusV; inV > widest {
		widest = inV
	}
	spread := min(exponent(widest)>>1+e, 0)
	b.peakSpread = max(b.peakSpread, spread)

	// No step may start where a neighbour's offset nears the size of z itself: it would land too close to the reference.
	if strain := norm(w) * float64(power*power); strain*widest > two(-2*e) {
		roomU, roomV := 1/math.Sqrt(strain), 1/math.Sqrt(strain*rate)
		b.keepIfDue(spread, roomU*two(-e), roomV*two(-e))
		b.setRadii(roomU, roomV, -e)
		rate, e = norm(b.series[linear][inV]), b.factor.e-b.z.e
	}

	// The first term that a jump leaves out must stay within the tolerance.
	b.algebra.bend(b.bent, b.series, scale(w, two(e)), power)
	top := &b.bent[highest]
	limitU, limitV := reach(norm(top[inU]), b.tolerance, b.radiusU), reach(norm(top[inV]), b.tolerance*rate, b.radiusV)
	b.keepIfDue(spread, limitU, limitV)
	b.series, b.bent = b.bent, b.series

	b.factor = b.factor.mul(wide{slope(b.z.m, power), b.z.e * (power - 1)})
	if injection := b.injection(); injection > 0 {
		addInV(b.series, 1, scale(inverse(b.factor.m), injection))
	}
	if limitU < b.radiusU || limitV < b.radiusV {
		b.setRadii(limitU, limitV, 0)
	}
	if b.keptAt == b.n {
		b.dueU, b.dueV = b.radiusU/2, b.radiusV/2
	}
	b.n, b.z = b.n+1, next.normal()
}

// keepIfDue keeps a jump if the radii are about to fall to limits below those that make one due. It waits while the
// spread, log₂ of the largest offset over |z|, is far below its recent peak, as it is just after a close pass:
// rounding would wipe out what tells the samples apart. The further the radii fall, the less choosy it is.
func (b *builder) keepIfDue(spread int, limitU, limitV float64) {
	if limitU >= b.dueU && b.radiusU >= b.dueU && limitV >= b.dueV && b.radiusV >= b.dueV {
		return
	}
	fallen := min(limitU, b.radiusU) / b.dueU
	if b.variables == bothVariables {
		fallen = min(fallen, min(limitV, b.radiusV)/b.dueV)
	}
	const leeway = 3
	if fallen < 1 && spread >= b.peakSpread-leeway+2*exponent(fallen) {
		b.keep()
		b.peakSpread = spread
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
		b.algebra.rescale(b.series, du, dv)
		b.scaleU, b.scaleV, b.factor.e = b.scaleU-du, b.scaleV-dv, b.factor.e-du
		b.dueU, b.dueV = b.dueU*two(min(du, 900)), b.dueV*two(min(dv, 900))
	}
	if b.variables == bothVariables && (dv != 0 || b.radiusV != before) {
		b.chooseTerms()
	}
}

// chooseTerms brings in mixed terms, of ever higher degree in v, as the radius in v comes down to the view's.
func (b *builder) chooseTerms() {
	// At the radius, terms fall by about this many bits a degree.
	const decay = 2
	fall := float64(exponent(b.radiusV)+b.scaleV) - b.spec.Radius + decay
	for _, b.algebra = range algebras {
		if float64(b.algebra.mixed+1)*fall > -negligible {
			break
		}
	}
}
