package engine

import (
	"math"
	"math/big"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
)

// A probe is a place at which a survey looks, as an offset in picture heights, with its say in the statistics.
type probe struct {
	offset mgl64.Vec2
	// even is the same over most of the survey, and central favours its middle.
	even, central float64
}

const (
	// surveyRadius, in picture heights, reaches the corners of a 21:9 picture.
	surveyRadius = 1.3
	// surveySteps is the least number of lattice steps in a picture's height.
	surveySteps = 18
)

// probes returns the places to survey for a view: those points of a lattice that lie near it. The lattice is fixed in
// the plane, and points gain and lose their weight gradually, at the rim and as finer ones come in with the zoom.
// So no motion of the view makes a weighted statistic jump, however rough the counts are.
func probes(v scene.View) []probe {
	// The lattice of a level has a step of 2^−level. The one before it has just enough points.
	depth := v.Depth() + math.Log2(surveySteps/4.0)
	level := int(math.Floor(depth)) + 1
	age := depth - math.Floor(depth)
	step := math.Exp2(age-1) / surveySteps

	// In a stretched view the lattice is stretched too.
	toLattice, toOffset := mgl64.Ident2(), v.Matrix().Inv()
	if v.Stretch != 1 {
		toLattice, toOffset = toOffset, toLattice
	}
	// No point lies on an axis, where counts are not typical.
	centre := mgl64.Vec2{phase(v.Center, toLattice.Row(0), 3, level-1), phase(v.Center, toLattice.Row(1), 5, level-1)}.Mul(2)

	reach := int(surveyRadius/step) + 3
	found := make([]probe, 0, 3*reach*reach)
	for row := -reach; row <= reach; row++ {
		for column := -reach; column <= reach; column++ {
			weight := 1.0
			if (row^column)&1 == 1 {
				weight = ease(2*age - 1)
			} else if row&1 == 1 {
				weight = ease(2 * age)
			}
			offset := toOffset.Mul2x1(mgl64.Vec2{float64(column), float64(row)}.Sub(centre)).Mul(step)
			if p, ok := newProbe(offset, weight); ok {
				found = append(found, p)
			}
		}
	}
	return found
}

// newProbe returns the probe at an offset with a share of the full weight, and whether it has any say.
func newProbe(offset mgl64.Vec2, weight float64) (probe, bool) {
	inward := 1 - offset.LenSqr()/(surveyRadius*surveyRadius)
	return probe{offset, weight * ease(3*inward), weight * inward * inward * inward}, weight > 0 && inward > 0
}

// ease rises from 0 to 1, starting and ending level.
func ease(x float64) float64 {
	x = mgl64.Clamp(x, 0, 1)
	return x * x * (3 - 2*x)
}

// phase returns the fraction of (p·along + 1/part)·2^level.
func phase(p scene.Point, along mgl64.Vec2, part int64, level int) float64 {
	sum := p.Re.Mul(decimal.NewFromFloat(along[0])).Add(p.Im.Mul(decimal.NewFromFloat(along[1])))
	sum = sum.Mul(decimal.NewFromInt(part)).Add(decimal.NewFromInt(1))
	const bits = 32
	scaled := new(big.Int).Lsh(sum.Coefficient(), uint(level+bits))
	// Having added 1, the exponent is not above 0.
	below := new(big.Int).Exp(big.NewInt(10), big.NewInt(-int64(sum.Exponent())), nil)
	scaled.Div(scaled, below.Mul(below, big.NewInt(part)))
	return float64(scaled.And(scaled, big.NewInt(1<<bits-1)).Int64()) / (1 << bits)
}
