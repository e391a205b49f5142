package minibrot

import (
	"context"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
)

// A nucleus is a c whose orbit returns to 0.
type nucleus struct {
	period int64
	c      scene.Point
	// size is log₂ of the size of its minibrot.
	size float64
}

const (
	// settledBits of a minibrot's size are what Newton's last step may be. Its result is better still.
	settledBits = 48
	// spareBits cover rounding, and the distortion of folded formulas.
	spareBits   = 128
	newtonSteps = 100
	// patience is how many steps may be no shorter than the shortest. Folds often catch Newton's method in a cycle.
	patience = 12
	// An orbit that escapes takes at least creep steps inwards to last one step longer.
	creep = 5
	// strayRadii is how much further than the nucleus Newton's method may wander.
	strayRadii = 8
)

// settle finds a candidate's nucleus by Newton's method, or returns ErrNone. It must lie within reach, in radii.
func (s Search) settle(ctx context.Context, from candidate, reach float64) (nucleus, error) {
	n := nucleus{period: from.period, c: from.start, size: math.Inf(-1)}
	radius := s.log2Length(s.Radius)
	// known estimates the bits of c that are right, beyond the disc's. Each step works with twice as many.
	var known float64
	shortest, idle := math.Inf(1), 0
	for left := int64(newtonSteps); left > 0; left-- {
		resolution := max(radius-2*known, min(n.size, radius)-settledBits) - spareBits
		step, err := s.newtonStep(ctx, n, (radius+resolution)/2, resolution)
		if err != nil {
			return n, err
		}
		n.c, n.size = step.to, step.size
		if step.early == 0 {
			if idle++; step.length < shortest {
				shortest, idle = step.length, 0
			}
		}
		if idle >= patience || creep*step.early > left || s.distance(n.c) > reach+strayRadii {
			break
		}
		goal := min(n.size, radius) - settledBits
		known = max(min(2*(radius-step.length), 2*known+64), 0)
		s.Progress(n.period, min(math.Log2(1+known)/math.Log2(2*(radius-goal)), 1))
		if max(step.length, resolution+spareBits/2) > goal {
			continue
		}
		if step.divisor > 0 {
			return s.settle(ctx, candidate{step.divisor, n.c}, reach)
		}
		if s.distance(n.c) > reach {
			break
		}
		return n, nil
	}
	return n, ErrNone
}

// A move is the outcome of one step of Newton's method.
type move struct {
	to scene.Point
	// length is log₂ of the step's, and size that of the minibrot as seen from the step's start.
	length, size float64
	// divisor is a lower period whose nucleus is about as near, or 0.
	divisor int64
	// early is how many steps before the period's end the orbit escaped, or 0.
	early int64
}

// newtonStep takes one step. The derivative comes from neighbours 2^apart
// away, each on a core of its own, so it has as many digits as the step can use.
func (s Search) newtonStep(ctx context.Context, n nucleus, apart, resolution float64) (move, error) {
	apartPlaces, places := decimalPlaces(apart), decimalPlaces(resolution)
	h := decimal.New(1, -apartPlaces)
	starts := []scene.Point{n.c, {Re: n.c.Re.Add(h), Im: n.c.Im}}
	if s.Scene.Formula.Folds != 0 {
		starts = append(starts, scene.Point{Re: n.c.Re, Im: n.c.Im.Add(h)})
	}
	walks := make([]*walk, len(starts))
	var neighbours sync.WaitGroup
	for i, c := range starts {
		if walks[i] = newWalk(s.Scene, c, int(resolution), n.period); i > 0 {
			neighbours.Go(func() { walks[i].skip(ctx) })
		}
	}
	var m move
	own, nearest := walks[0], math.Inf(1)
	for own.step(ctx) {
		if own.steps < n.period && n.period%own.steps == 0 {
			if reach := own.log2Reach(mgl64.Ident2()); reach < nearest {
				m.divisor, nearest = own.steps, reach
			}
		}
	}
	neighbours.Wait()
	if err := ctx.Err(); err != nil {
		return m, err
	}
	x, y := inwards(own, apartPlaces)
	m.size, m.early = math.Inf(-1), n.period-own.steps
	if !slices.ContainsFunc(walks, func(w *walk) bool { return !w.arrived() }) {
		x, y = solve(walks)
		m.size = own.log2Size()
	}
	if x == nil {
		return m, ErrNone
	}
	m.length = max(max(log2Abs(x), log2Abs(y))-float64(apartPlaces)*log2Ten, resolution)
	if nearest > m.length+16 {
		m.divisor = 0
	}
	less := func(from decimal.Decimal, by *big.Float) decimal.Decimal {
		scale := new(big.Float).SetInt(decimal.New(1, places-apartPlaces).BigInt())
		digits, _ := by.Mul(by, scale).Int(nil)
		return from.Sub(decimal.NewFromBigInt(digits, -places))
	}
	m.to = scene.Point{Re: less(n.c.Re, x), Im: less(n.c.Im, y)}
	return m, nil
}

// inwards returns a short step, in units of 10^−places, that makes an escaped z smaller, or nil. Newton's method
// would creep along the same way.
func inwards(w *walk, places int32) (x, y *big.Float) {
	const share = 0.3
	mantissa, exponent := w.excess()
	whole, fraction := math.Modf(float64(exponent) + float64(places)*log2Ten)
	step := mantissa.Mul(share * math.Exp2(fraction))
	if !(step.Len() < math.Inf(1)) {
		return nil, nil
	}
	x, y = big.NewFloat(step[0]), big.NewFloat(step[1])
	return x.SetMantExp(x, int(whole)), y.SetMantExp(y, int(whole))
}

// solve returns how far the first walk's c is from the root, in units of its distance from the others, or nil.
func solve(walks []*walk) (x, y *big.Float) {
	zx, zy := walks[0].orbit.Exact()
	precision := max(zx.Prec(), zy.Prec())
	column := func(w *walk) (x, y *big.Float) {
		x, y = w.orbit.Exact()
		precision = max(precision, x.Prec(), y.Prec())
		return new(big.Float).SetPrec(precision).Sub(x, zx), new(big.Float).SetPrec(precision).Sub(y, zy)
	}
	ax, ay := column(walks[1])
	bx, by := new(big.Float).Neg(ay), ax
	if len(walks) > 2 {
		bx, by = column(walks[2])
	}
	cross := func(ax, ay, bx, by *big.Float) *big.Float {
		z := new(big.Float).SetPrec(precision).Mul(ax, by)
		return z.Sub(z, new(big.Float).SetPrec(precision).Mul(ay, bx))
	}
	determinant := cross(ax, ay, bx, by)
	if determinant.Sign() == 0 {
		return nil, nil
	}
	x, y = cross(zx, zy, bx, by), cross(ax, ay, zx, zy)
	return x.Quo(x, determinant), y.Quo(y, determinant)
}

const log2Ten = math.Ln10 / math.Ln2

// decimalPlaces returns how many it takes to show 2^log2.
func decimalPlaces(log2 float64) int32 { return int32(math.Ceil(-log2 / log2Ten)) }

func log2Abs(x *big.Float) float64 {
	if x.Sign() == 0 {
		return math.Inf(-1)
	}
	return float64(x.MantExp(nil))
}
