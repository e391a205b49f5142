package minibrot

import (
	"context"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

// A walk follows the orbit of 0 with its derivatives.
type walk struct {
	orbit *orbit.Orbit
	power int
	folds scene.Folds
	// values and powers hold what the orbit has computed ahead, from index at. The orbit ends at limit.
	values, powers []orbit.Value
	at             int
	steps, limit   int64

	z orbit.Value
	// The derivatives of z along the real and the imaginary part of c are 2^exponent·(alongX, alongY).
	alongX, alongY complex128
	exponent       int
	// The derivative of z by z₁ has the size growth·2^growthExponent, in every direction.
	growth         float64
	growthExponent int
}

func newWalk(s scene.Scene, c scene.Point, resolution int, limit int64) *walk {
	// A batch takes some milliseconds at most.
	limbs := int64(1 - resolution/64)
	batch := max(min(limit, 1024, 1<<22/(limbs*limbs)), 1)
	w := &walk{
		orbit: orbit.New(orbit.Spec{C: c, Power: s.Power, Folds: s.Formula.Folds, Resolution: resolution}),
		power: s.Power, folds: s.Formula.Folds, values: make([]orbit.Value, 0, batch), limit: limit, growth: 1,
	}
	if w.folds&(scene.AbsReAfter|scene.AbsImAfter) != 0 {
		w.powers = make([]orbit.Value, batch)
	}
	return w
}

// refill computes the next values in place of the present ones, and reports whether there are any.
func (w *walk) refill(ctx context.Context) bool {
	if ctx.Err() != nil {
		return false
	}
	w.at, w.values = 0, w.values[:min(int64(cap(w.values)), w.limit-w.steps)]
	w.values = w.values[:w.orbit.Fill(w.values, w.powers)]
	return len(w.values) > 0
}

// skip goes to the end without the derivatives.
func (w *walk) skip(ctx context.Context) {
	for w.refill(ctx) {
		w.steps += int64(len(w.values))
		w.z = w.values[len(w.values)-1]
	}
}

// arrived reports whether the walk has reached its limit without escaping.
func (w *walk) arrived() bool {
	z := w.z.Complex()
	return w.steps == w.limit && math.Hypot(real(z), imag(z)) < orbit.Escape
}

// step moves to the next value, and reports whether there is one.
func (w *walk) step(ctx context.Context) bool {
	if w.at == len(w.values) && !w.refill(ctx) {
		return false
	}
	before := complex(w.sign(scene.AbsRe, w.z.X), w.sign(scene.AbsIm, w.z.Y)*w.sign(scene.NegateIm, -1))
	after := 1 + 1i
	if w.powers != nil {
		after = complex(w.sign(scene.AbsReAfter, w.powers[w.at].X), w.sign(scene.AbsImAfter, w.powers[w.at].Y))
	}
	z, exponent := normalised(w.z)
	z = scaleParts(z, before)
	factor := complex(float64(w.power), 0)
	for range w.power - 1 {
		factor *= z
	}
	exponent *= w.power - 1
	if w.steps > 0 {
		var more int
		w.growth, more = math.Frexp(w.growth * length(factor))
		w.growthExponent += exponent + more
	}

	x := scaleParts(factor*scaleParts(w.alongX, before), after)
	y := scaleParts(factor*scaleParts(w.alongY, before), after)
	exponent += w.exponent
	_, size := math.Frexp(largestPart(x) + largestPart(y))
	w.exponent = max(exponent+size, 0)
	if factor == 0 {
		w.exponent, exponent = 0, 0
	}
	scale, one := complex(math.Ldexp(1, exponent-w.exponent), 0), math.Ldexp(1, -w.exponent)
	w.alongX, w.alongY = x*scale+complex(one, 0), y*scale+complex(0, one)

	w.z = w.values[w.at]
	w.at++
	w.steps++
	return true
}

// sign returns the derivative of a fold at x, which is 1 if the formula lacks that fold.
func (w *walk) sign(fold scene.Folds, x float64) float64 {
	if w.folds&fold != 0 && x < 0 {
		return -1
	}
	return 1
}

// jacobian returns the derivative of z by c, over 2^exponent.
func (w *walk) jacobian() mgl64.Mat2 {
	return mgl64.Mat2{real(w.alongX), imag(w.alongX), real(w.alongY), imag(w.alongY)}
}

func (w *walk) log2Growth() float64 { return math.Log2(w.growth) + float64(w.growthExponent) }

// log2Size estimates the size of the minibrot whose period is the steps so far. Near its nucleus a period takes z to
// L·z^p + J·δc, which is the whole set's step once z is scaled by L^(1/(p−1)).
func (w *walk) log2Size() float64 {
	return -math.Log2(math.Abs(w.jacobian().Det()))/2 - float64(w.exponent) - w.log2Growth()/float64(w.power-1)
}

// excess returns how far c is from making z 0, by a linear estimate, as mantissa·2^exponent.
func (w *walk) excess() (mantissa mgl64.Vec2, exponent int) {
	z, exponent := normalised(w.z)
	// The matrix's own inverse gives up on small determinants.
	j := w.jacobian()
	return mgl64.Mat2{j[3], -j[1], -j[2], j[0]}.Mul2x1(mgl64.Vec2{real(z), imag(z)}).Mul(1 / j.Det()), exponent - w.exponent
}

// log2Reach returns log₂ of the length of the excess, after multiplying it by a matrix.
func (w *walk) log2Reach(measure mgl64.Mat2) float64 {
	mantissa, exponent := w.excess()
	return math.Log2(measure.Mul2x1(mantissa).LenSqr())/2 + float64(exponent)
}

// normalised returns v as a mantissa, which can be raised to any power of a formula, and an exponent.
func normalised(v orbit.Value) (complex128, int) {
	z, exponent := v.Scaled()
	if size := largestPart(z); size < 0x1p-30 {
		_, more := math.Frexp(size)
		return z * complex(math.Ldexp(1, -more), 0), exponent + more
	}
	return z, exponent
}

func scaleParts(z, by complex128) complex128 { return complex(real(z)*real(by), imag(z)*imag(by)) }
func largestPart(z complex128) float64       { return max(math.Abs(real(z)), math.Abs(imag(z))) }
func length(z complex128) float64            { return math.Sqrt(real(z)*real(z) + imag(z)*imag(z)) }

// A scan lists the steps at which the image of a disc round c covers 0: the periods that the disc may hold.
type scan struct {
	*walk
	toOffset mgl64.Mat2
	radius   float64
	progress func(period int64, share float64)
	// closest is the step at which z was least so far.
	closest int64
	least   float64
}

// newScan starts on a disc whose radius is in picture heights.
func (s Search) newScan(c scene.Point, radius float64, limit int64) *scan {
	radius = s.log2Length(radius)
	resolution := radius - math.Abs(math.Log2(s.Scene.Stretch)) - 48
	return &scan{
		walk: newWalk(s.Scene, c, int(resolution), limit), toOffset: s.Scene.Matrix().Inv(), radius: radius,
		progress: s.Progress, least: math.Inf(1),
	}
}

// attracted reports whether the orbit has fallen into a cycle.
func (s *scan) attracted() bool { return s.growth == 0 || s.growthExponent < -64 }

// next returns the next period, or 0 if there are no more.
func (s *scan) next(ctx context.Context) (int64, error) {
	for !s.attracted() && s.step(ctx) {
		if s.at == len(s.values) {
			s.progress(0, 0)
		}
		if size := length(s.z.Complex()); size < s.least {
			s.closest, s.least = s.steps, size
		}
		if s.log2Reach(s.toOffset) < s.radius {
			return s.steps, nil
		}
	}
	return 0, ctx.Err()
}
