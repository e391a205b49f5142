package devicetest_test

import (
	"math"
	"math/cmplx"

	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// An outcome is all that iteration finds out about a sample.
type outcome struct {
	count   float64
	slope   complex128
	texture [2]float32
	period  uint32
}

func (o outcome) escaped() bool { return o.count < device.Undecided }

// textbook iterates a point with no short cuts. Its slope is along the plane's own axes.
func textbook(s scene.Scene, point complex128) (o outcome) {
	// The point and its derivatives along x and y.
	z, c, n := [3]complex128{point, 1, 1i}, [3]complex128{point, 1, 1i}, int64(1)
	if s.Julia != nil {
		c, n = [3]complex128{s.Julia.Complex()}, 0
	}
	mirror := func(re, im bool) {
		for i := range z {
			if re {
				z[i] = -cmplx.Conj(z[i])
			}
			if im {
				z[i] = cmplx.Conj(z[i])
			}
		}
	}
	has := func(fold scene.Folds) bool { return s.Formula.Folds&fold != 0 }
	orbit := make([]complex128, 0, 64)
	for ; n < s.Iterations+10; n++ {
		if size := real(z[0])*real(z[0]) + imag(z[0])*imag(z[0]); size > 1e6 {
			ln := math.Log(size) / 2
			o.count = float64(n) + 1 - math.Log(ln)/math.Log(float64(s.Power))
			o.slope = complex(real(z[1]/z[0])/ln, real(z[2]/z[0])/ln)
			for _, z := range orbit[max(len(orbit)-100, 0):] {
				o.texture = deep.Texture(o.texture, z)
			}
			if o.count < float64(s.Iterations) {
				return o
			}
			break
		}
		orbit = append(orbit, z[0])
		mirror(has(scene.AbsRe) && real(z[0]) < 0, (has(scene.AbsIm) && imag(z[0]) < 0) != has(scene.NegateIm))
		lower := z[0]
		for range s.Power - 2 {
			lower *= z[0]
		}
		power := complex(float64(s.Power), 0)
		z = [3]complex128{lower * z[0], power * lower * z[1], power * lower * z[2]}
		mirror(has(scene.AbsReAfter) && real(z[0]) < 0, has(scene.AbsImAfter) && imag(z[0]) < 0)
		z = [3]complex128{z[0] + c[0], z[1] + c[1], z[2] + c[2]}
	}
	return outcome{count: device.Undecided, period: periodOf(orbit)}
}

// periodOf returns the period of an orbit that had plainly settled a quarter of the way along, or else 0.
func periodOf(orbit []complex128) uint32 {
	early := orbit[len(orbit)/4:]
	for period := 1; period < len(early)/8; period++ {
		if miss := cmplx.Abs(early[period] - early[0]); miss < 1e-14 {
			return uint32(period)
		} else if miss < 1e-9 {
			break
		}
	}
	return 0
}

// edge returns a point that is about some distance outside a fractal, on a ray from 0.
func edge(s scene.Scene, angle, distance float64) complex128 {
	inner, outer := complex128(0), cmplx.Rect(2.5, angle)
	for range 50 {
		middle := (inner + outer) / 2
		if o := textbook(s, middle); o.escaped() && cmplx.Abs(o.slope)*distance < 1 {
			outer = middle
		} else {
			inner = middle
		}
	}
	return outer
}
