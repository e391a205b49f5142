package plan_test

import (
	"image"
	"math"
	"math/big"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// plainCount iterates the point at a position in fixed point with math/big, with no short cut of any kind.
func plainCount(s scene.Scene, size image.Point, position [2]float32) float64 {
	bits := uint(max(s.Depth(), 0))*uint(min(s.Power, 3)) + 160
	fixed := func(d decimal.Decimal) *big.Int {
		return d.Mul(decimal.NewFromBigInt(new(big.Int).Lsh(big.NewInt(1), bits), 0)).BigInt()
	}
	point := s.At(mgl64.Vec2{float64(position[0]), float64(position[1])}.Mul(1 / float64(size.Y)))
	x, y, cx, cy := new(big.Int), new(big.Int), fixed(point.Re), fixed(point.Im)
	if s.Julia != nil {
		x, y, cx, cy = cx, cy, fixed(s.Julia.Re), fixed(s.Julia.Im)
	}
	fold := func(fold scene.Folds, change func(z, x *big.Int) *big.Int, part *big.Int) {
		if s.Formula.Folds&fold != 0 {
			change(part, part)
		}
	}
	var re, im, a, b, c big.Int
	for n := range s.Iterations + deep.Overrun {
		if max(x.BitLen(), y.BitLen()) > int(bits)+7 {
			fx, _ := a.Rsh(x, bits-40).Float64()
			fy, _ := a.Rsh(y, bits-40).Float64()
			count := float64(n) + 1 - math.Log(math.Log(math.Hypot(fx, fy)*0x1p-40))/math.Log(float64(s.Power))
			if count < float64(s.Iterations) {
				return count
			}
			break
		}
		fold(scene.AbsRe, (*big.Int).Abs, x)
		fold(scene.AbsIm, (*big.Int).Abs, y)
		fold(scene.NegateIm, (*big.Int).Neg, y)
		re.Set(x)
		im.Set(y)
		for range s.Power - 1 {
			c.Sub(a.Mul(&re, x), b.Mul(&im, y))
			im.Rsh(a.Add(a.Mul(&re, y), b.Mul(&im, x)), bits)
			re.Rsh(&c, bits)
		}
		fold(scene.AbsReAfter, (*big.Int).Abs, &re)
		fold(scene.AbsImAfter, (*big.Int).Abs, &im)
		x.Add(&re, cx)
		y.Add(&im, cy)
	}
	return math.Inf(1)
}

// perturbed returns a frame like the planned one that iterates by perturbation in float64, with a tight tolerance.
func perturbed(t testing.TB, s scene.Scene, size image.Point) device.Frame {
	t.Helper()
	frame := frameOf(t, plan.Request{Scene: s, Size: size})
	pixel, skew := float64(frame.Lens.Exponent), math.Abs(math.Log2(s.Stretch))
	program := *frame.Program
	program.Number, program.Jumps, frame.Program = device.Float64, nil, &program
	program.Skips = must(deep.NewSkips(t.Context(), deep.Spec{
		Power: s.Power, Folds: s.Formula.Folds, Julia: s.Julia, Center: s.Center, Limit: s.Iterations,
		Pixel: pixel - skew - 8, Radius: pixel + skew + math.Log2(float64(size.X+size.Y)) + 1, Tolerance: -32,
	}))
	program.Near = program.Skips.CarefulNear
	return frame
}

// nudge is the shift in pixels whose effect on a count is tolerated, as in the truth files.
const nudge = 1.0 / 20

// truthOf returns what a frame gives at some positions, with the tolerances of the truth files. A pixel that is drawn
// as inside has the limit for its count. Where orbits are chaotic, reaching the limit is luck, and so is the order of
// the counts; it is judged only if a nudge keeps it.
func truthOf(t testing.TB, d device.Device, frame device.Frame, positions [][2]float32) truth {
	t.Helper()
	countsAt := func(dx, dy float64) []float64 {
		nudged := frame
		nudged.Lens.Offset = frame.Lens.Offset.Add(frame.Lens.Matrix.Mul2x1(mgl64.Vec2{dx, dy}))
		return must(device.Counts(t.Context(), d, nudged, positions))
	}
	v := truth{limit: float64(frame.Limit), positions: positions, counts: countsAt(0, 0), tolerances: make([]float64, len(positions))}
	var nudged []float64
	for _, shift := range [...][2]float64{{nudge, 0}, {-nudge, 0}, {0, nudge}, {0, -nudge}} {
		nudged = countsAt(shift[0], shift[1])
		for i, count := range nudged {
			if count != v.counts[i] {
				v.tolerances[i] = max(v.tolerances[i], math.Abs(count-v.counts[i]))
			}
		}
	}
	var rough, roughNudged []float64
	for i, change := range v.tolerances {
		undecided := v.counts[i] == device.Undecided
		v.counts[i], v.tolerances[i] = min(v.counts[i], v.limit), 0.01+change
		if change > 0.1 || undecided {
			if v.tolerances[i] = math.NaN(); !v.atLimit(i) {
				rough, roughNudged = append(rough, v.counts[i]), append(roughNudged, min(nudged[i], v.limit))
			}
		}
	}
	v.chaotic = !(rankCorrelation(rough, roughNudged) >= 0.95)
	return v
}
