package engine

import (
	"math"
	"math/big"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A lattice is the set of places at which a survey looks: those points of a grid that lie near a view. The grid is
// fixed in the plane, and points gain and lose their weight gradually, at the rim and as finer ones come in with the
// zoom. So no motion of the view makes a weighted statistic jump, however rough the counts are.
type lattice struct {
	// The point of a cell lies at 2^−level·basis·(cell − centre) from the view's centre.
	level  int
	basis  mgl64.Mat2
	centre mgl64.Vec2
	probes []probe
}

// A probe is a point of a lattice, with its say in the statistics.
type probe struct {
	cell [2]float32
	// even is the same over most of the survey, and central favours its middle.
	even, central float64
}

const (
	// surveyRadius, in picture heights, reaches the corners of a 21:9 picture.
	surveyRadius = 1.3
	// surveySteps is the least number of lattice steps in a picture's height.
	surveySteps = 18
)

func latticeOf(v scene.View) lattice {
	// The level before this one has just enough points.
	depth := v.Depth() + math.Log2(surveySteps/4.0)
	l := lattice{level: int(math.Floor(depth)) + 1, basis: mgl64.Ident2()}
	age := depth - math.Floor(depth)
	step := math.Exp2(age-1) / surveySteps
	if v.Stretch != 1 {
		l.basis = v.Matrix()
	}
	// No point lies on an axis, where counts are not typical.
	inverse := l.basis.Inv()
	l.centre = mgl64.Vec2{phase(v.Center, inverse.Row(0), 3, l.level-1), phase(v.Center, inverse.Row(1), 5, l.level-1)}.Mul(2)

	reach := int(surveyRadius/step) + 3
	l.probes = make([]probe, 0, 3*reach*reach)
	for row := -reach; row <= reach; row++ {
		for column := -reach; column <= reach; column++ {
			weight := 1.0
			if (row^column)&1 == 1 {
				weight = SmoothStep(2*age - 1)
			} else if row&1 == 1 {
				weight = SmoothStep(2 * age)
			}
			if p, ok := newProbe(mgl64.Vec2{float64(column), float64(row)}.Sub(l.centre).Mul(step), weight); ok {
				p.cell = [2]float32{float32(column), float32(row)}
				l.probes = append(l.probes, p)
			}
		}
	}
	return l
}

// aim turns the frame of the lattice's view into one whose positions are cells.
// A probe then gets the very same point from view to view, as it must where the last bit decides its count.
func (l lattice) aim(f device.Frame) device.Frame {
	program := *f.Program
	middle := f.Lens.Offset.Mul(math.Ldexp(1, int(f.Lens.Exponent)+l.level))
	if program.Jumps == nil && program.Skips == nil {
		middle = middle.Add(mgl64.Vec2{real(program.Origin), imag(program.Origin)}.Mul(math.Ldexp(1, l.level)))
		program.Origin = 0
	}
	// The first cell is put on a grain that is fine beside a step, and the same for sixteen levels.
	grain := math.Ldexp(1, l.level&15-19)
	first := l.basis.Inv().Mul2x1(middle).Sub(l.centre).Mul(1 / grain)
	first = mgl64.Vec2{math.Round(first[0]), math.Round(first[1])}.Mul(grain)
	// A step is about two of the survey's pixels.
	f.Program, f.Lens = &program, device.Lens{Matrix: l.basis.Mul(2), Offset: l.basis.Mul2x1(first).Mul(2), Exponent: int32(-l.level - 1)}
	return f
}

// newProbe returns the probe at an offset, in picture heights, with a share of the full weight, and whether it has any say.
func newProbe(offset mgl64.Vec2, weight float64) (probe, bool) {
	inward := 1 - offset.LenSqr()/(surveyRadius*surveyRadius)
	return probe{even: weight * SmoothStep(3*inward), central: weight * inward * inward * inward}, weight > 0 && inward > 0
}

// SmoothStep rises from 0 to 1, starting and ending level.
func SmoothStep(x float64) float64 {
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
