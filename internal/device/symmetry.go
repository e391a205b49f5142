package device

import (
	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// A Symmetry says how the lower half of a batch repeats its upper half. The kernels use the same values.
type Symmetry int32

// The symmetries. Each holds to the last bit, since rounding treats x and −x alike.
const (
	Asymmetric Symmetry = iota
	// Reflected: sample (column, row) equals (column, Rows − 1 − row), as in a view centred on the real axis.
	Reflected
	// Turned: it equals (Columns − 1 − column, Rows − 1 − row), as in a quadratic Julia set centred on 0.
	Turned
)

// Symmetry returns a symmetry by which a device may iterate only the first (Rows + 1)/2 rows. Seed animations and
// most whole sets have one.
func (b Batch) Symmetry() Symmetry {
	p, s := b.Program, b.Source
	if p.Jumps != nil || p.Skips != nil || p.Channels != 0 || b.OnlyMissing || b.Lens.Offset != (mgl64.Vec2{}) ||
		s.Kind != Grid || 2*s.Y != float32(s.Rows-1) || imag(p.Origin) != 0 {
		return Asymmetric
	}
	absRe, absIm := p.Folds&scene.AbsRe != 0, p.Folds&scene.AbsIm != 0
	switch {
	case p.Julia && p.Power == 2 && absRe == absIm && p.Origin == 0 && 2*s.X == float32(1-s.Columns):
		return Turned
	case !absIm && p.Folds&scene.AbsImAfter == 0 && imag(p.Seed) == 0 && b.Lens.Matrix[1] == 0 && b.Lens.Matrix[2] == 0:
		return Reflected
	}
	return Asymmetric
}

// Halved returns the part of b that must be iterated, given its symmetry.
func (b Batch) Halved(symmetry Symmetry) Batch {
	if symmetry != Asymmetric {
		b.Source.Rows = (b.Source.Rows + 1) / 2
	}
	return b
}
