package formats

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"cardioid/internal/scene"
)

// A step is what a formula does to z before it adds c.
type step func(z complex128) complex128

// folds are the mirrorings that Kalles Fraktaler and Fraktaler 3 apply to z, in this order.
type folds struct{ absX, absY, negX, negY bool }

func (f folds) apply(z complex128) complex128 {
	part := func(x float64, abs, negate bool) float64 {
		if abs {
			x = math.Abs(x)
		}
		if negate {
			x = -x
		}
		return x
	}
	return complex(part(real(z), f.absX, f.negX), part(imag(z), f.absY, f.negY))
}

// foldsOf returns a formula's folds before and after the power.
func foldsOf(f scene.Formula) (before, after folds) {
	has := func(bit scene.Folds) bool { return f.Folds&bit != 0 }
	return folds{absX: has(scene.AbsRe), absY: has(scene.AbsIm), negY: has(scene.NegateIm)},
		folds{absX: has(scene.AbsReAfter), absY: has(scene.AbsImAfter)}
}

func raise(z complex128, power int64) complex128 { return cmplx.Pow(z, complex(float64(power), 0)) }

// probes lie all round the origin, so that every fold shows in some of them at every power.
var probes = func() (points []complex128) {
	for i := range 32 {
		points = append(points, cmplx.Rect(0.7+0.02*float64(i), 0.1+2.4*float64(i)))
	}
	return points
}()

// setSteps gives the scene the formula that does what each of some steps does, which take turns in a hybrid. Steps
// are compared by their values, since a file has many ways to spell one formula.
func (r *reading) setSteps(key string, steps []step) {
	for _, formula := range scene.Formulas {
		before, after := foldsOf(formula)
		for power := scene.MinPower; power <= scene.MaxPower; power++ {
			differs := func(s step) bool {
				return slices.ContainsFunc(probes, func(z complex128) bool {
					return !(cmplx.Abs(s(z)-after.apply(raise(before.apply(z), int64(power)))) < 1e-9)
				})
			}
			if len(steps) > 0 && !slices.ContainsFunc(steps, differs) {
				r.Scene.Formula, r.Scene.Power = formula, power
				return
			}
		}
	}
	if len(steps) > 1 {
		r.lack(key, "hybrid formulas, in which several take turns")
	}
	r.lack(key, fmt.Sprintf("such formula; it has %s, at powers %d to %d", strings.Join(scene.FormulaNames(), ", "), scene.MinPower, scene.MaxPower))
}

func formulaNamed(name string) scene.Formula {
	return scene.Formulas[slices.IndexFunc(scene.Formulas, func(f scene.Formula) bool { return f.Name == name })]
}
