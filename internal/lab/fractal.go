package lab

import (
	"context"
	"fmt"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A fractal is a scene at a size, as the plain loop takes it.
type fractal struct {
	size   image.Point
	plane  plane[float64]
	folds  scene.Folds
	power  int
	julia  bool
	limit  int
	number device.Number
}

// A plane puts pixel (x, y) at Corner + x·Right + y·Down. The kernel has the same layout.
type plane[T float32 | float64] struct{ Corner, Right, Down, Seed [2]T }

// Below these sizes of a pixel, as powers of two, a number type no longer tells neighbours well apart.
const float32Pixel, float64Pixel = -20, -50

func pixelExponent(s scene.Scene, size image.Point) float64 {
	return 2 - s.Depth() - math.Log2(float64(size.Y))
}

// CheckScene returns the reason, if any, for which the plain kernel cannot draw a scene.
func CheckScene(s scene.Scene, size image.Point) error {
	if spare := pixelExponent(s, size) - float64Pixel; spare < 0 {
		return fmt.Errorf("the plain kernel has only float64, which at this size ends at zoom %.0e", math.Exp2(2-float64Pixel)/float64(size.Y))
	}
	if s.Iterations > math.MaxInt32 {
		return fmt.Errorf("the plain kernel counts to %d at most, not to %d", math.MaxInt32, s.Iterations)
	}
	return nil
}

// newFractal takes a scene with a fixed limit, and chooses float32 if that will do.
func newFractal(s scene.Scene, size image.Point) fractal {
	exponent := pixelExponent(s, size)
	lens, center := s.Matrix().Mul(math.Exp2(exponent)), s.Center.Complex()
	corner := lens.Mul2x1(mgl64.Vec2{float64(1-size.X) / 2, float64(size.Y-1) / 2}).Add(mgl64.Vec2{real(center), imag(center)})
	f := fractal{
		size: size, plane: plane[float64]{Corner: corner, Right: lens.Col(0), Down: lens.Col(1).Mul(-1)},
		folds: s.Formula.Folds, power: s.Power, julia: s.Julia != nil, limit: int(min(s.Iterations, math.MaxInt32)),
	}
	if f.julia {
		seed := s.Julia.Complex()
		f.plane.Seed = [2]float64{real(seed), imag(seed)}
	}
	if exponent < float32Pixel {
		f.number = device.Float64
	}
	return f
}

func narrowed(p plane[float64]) plane[float32] {
	narrow := func(v [2]float64) [2]float32 { return [2]float32{float32(v[0]), float32(v[1])} }
	return plane[float32]{narrow(p.Corner), narrow(p.Right), narrow(p.Down), narrow(p.Seed)}
}

// countRow is the plain kernel in scalar float64 Go. It leaves the row unfinished once ctx is done.
func (f *fractal) countRow(ctx context.Context, y int, counts []int32) {
	const stepsPerLook = 1 << 20
	p, sinceLook := &f.plane, stepsPerLook
	for x := range counts {
		var z complex128
		c := complex(p.Corner[0]+float64(x)*p.Right[0]+float64(y)*p.Down[0], p.Corner[1]+float64(x)*p.Right[1]+float64(y)*p.Down[1])
		if f.julia {
			z, c = c, complex(p.Seed[0], p.Seed[1])
		}
		n := 0
		for escaped := false; !escaped && n < f.limit; {
			if sinceLook >= stepsPerLook {
				if sinceLook = 0; ctx.Err() != nil {
					return
				}
			}
			most := min(stepsPerLook, f.limit-n)
			last, taken := f.iterate(z, c, most)
			z, n, sinceLook, escaped = last, n+taken, sinceLook+taken, taken < most
		}
		counts[x] = int32(n)
	}
}

// iterate takes up to some steps, while z stays within radius 2.
func (f *fractal) iterate(z, c complex128, steps int) (last complex128, n int) {
	re, im := real(z), imag(z)
	if f.power == 2 && f.folds == 0 {
		for ; re*re+im*im < 4 && n < steps; n++ {
			re, im = re*re-im*im+real(c), 2*re*im+imag(c)
		}
		return complex(re, im), n
	}
	fold := func(bit scene.Folds, part float64) float64 {
		if f.folds&bit != 0 {
			return math.Abs(part)
		}
		return part
	}
	for ; re*re+im*im < 4 && n < steps; n++ {
		if re, im = fold(scene.AbsRe, re), fold(scene.AbsIm, im); f.folds&scene.NegateIm != 0 {
			im = -im
		}
		raised := complex(re, im)
		for range f.power - 1 {
			raised *= complex(re, im)
		}
		re, im = fold(scene.AbsReAfter, real(raised))+real(c), fold(scene.AbsImAfter, imag(raised))+imag(c)
	}
	return complex(re, im), n
}
