package cpu

import (
	"math"
	"slices"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/device"
	"cardioid/internal/scene"
)

func rulesOf[T layout.Real](f device.Frame) layout.Rules[T] {
	p, unit := f.Program, math.Ldexp(1, int(f.Lens.Exponent))
	r := layout.Rules[T]{
		Formula: formulaOf[T](p.Power, p.Folds), Julia: p.Julia, Bulbs: p.Power == 2 && p.Folds == 0 && !p.Julia,
		Texture: p.Channels&device.Texture != 0, Periodic: p.Channels&device.Period != 0,
		Shift: [2]T{T(f.Lens.Offset[0]), T(f.Lens.Offset[1])}, Exponent: f.Lens.Exponent,
		Start: affineOf[T](p.Origin, unit), C: affineOf[T](p.Seed, 0),
		NearNorm: T(p.Near * p.Near), Tolerance: T(f.CycleTolerance()),
		LastStep: float64(f.LastStep()), Limit: float64(f.Limit), PerLog2Power: float32(1 / math.Log2(float64(p.Power))),
	}
	for i, x := range f.Lens.Matrix {
		r.Matrix[i] = T(x)
	}
	form := layout.Form{Shape: r.Formula.Shape, Derivatives: 1 + int(min(p.Folds, 1))}
	r.Form, r.Sprints = int32(slices.Index(layout.Forms, form)), p.Near == 0
	if r.Texture {
		r.MarksKept, r.MarksLeft = 2, 2
	} else if r.Periodic {
		r.MarksLeft = 1
	}
	if !p.Julia {
		r.C, r.FirstStep = r.Start, 1
	}
	return r
}

func affineOf[T layout.Real](origin complex128, unit float64) layout.Affine[T] {
	x, y := T(real(origin)), T(imag(origin))
	return layout.Affine[T]{High: [2]T{x, y}, Low: [2]T{T(real(origin) - float64(x)), T(imag(origin) - float64(y))}, Unit: T(unit)}
}

func stagesTo(power int) [4]bool {
	return [4]bool{power == 3 || power == 6 || power == 7, power >= 4, power == 5 || power == 7, power == 8}
}

func formulaOf[T layout.Real](power int, folds scene.Folds) layout.Formula[T] {
	const after = scene.AbsReAfter | scene.AbsImAfter
	sign := func(fold scene.Folds) T { return T(math.Copysign(0, 0.5-float64(folds&fold))) }
	f := layout.Formula[T]{
		Power:  int32(power),
		Stages: stagesTo(power), LowerStages: stagesTo(power - 1),
		AbsRe: sign(scene.AbsRe), AbsIm: sign(scene.AbsIm), NegateIm: sign(scene.NegateIm),
		AbsReAfter: sign(scene.AbsReAfter), AbsImAfter: sign(scene.AbsImAfter),
		Folded: folds != 0, FoldedBefore: folds&^after != 0, FoldedAfter: folds&after != 0,
	}
	f.Has.AbsRe, f.Has.AbsIm, f.Has.NegateIm = folds&scene.AbsRe != 0, folds&scene.AbsIm != 0, folds&scene.NegateIm != 0
	f.Has.AbsReAfter, f.Has.AbsImAfter = folds&scene.AbsReAfter != 0, folds&scene.AbsImAfter != 0
	switch {
	case power > 2 || f.FoldedBefore && f.FoldedAfter:
		f.Shape = layout.AnyShape
	case f.FoldedBefore:
		f.Shape = layout.FoldedBeforeSquare
	case f.FoldedAfter:
		f.Shape = layout.FoldedAfterSquare
	}
	return f
}
