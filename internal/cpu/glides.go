package cpu

import (
	"math"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/deep"
)

func skipsOf[T layout.Real](d *Device, s *deep.Skips, power int) layout.Skips[T] {
	return arranged(s, func() layout.Skips[T] {
		tables, ok := any(s.SkipTables).(deep.SkipTables[T])
		if !ok {
			tables = any(s.Narrow()).(deep.SkipTables[T])
		}
		return layout.Skips[T]{
			SkipTables: tables, Textures: s.Textures, CriticalEnd: s.CriticalEnd, End: int32(len(s.Orbit) - 1),
			Glides: glidesOf[T](d, s, power),
		}
	})
}

func glidesOf[T layout.Real](d *Device, s *deep.Skips, power int) []layout.Glide[T] {
	all, least := make([]layout.Glide[T], len(s.Orbit)), layout.LeastExponent(layout.Bits[T]())
	plain := func(z deep.Step[float64]) (x, y T) {
		return T(math.Ldexp(z.X, int(z.ExponentX))), T(math.Ldexp(z.Y, int(z.ExponentY)))
	}
	const grain = 8192
	d.parallel(len(s.Orbit), grain, func(first, end int) {
		for m := first; m < end; m++ {
			z, glide := s.Orbit[m], &all[m]
			e, low := int(max(z.ExponentX, z.ExponentY)), least+1
			if m%deep.SkipLength == 0 {
				low = max(low, (int(s.Tree[deep.SkipIndex(m, 0)].SizeZ)+1)/2)
			}
			if e*(power-1) <= least {
				low = math.MaxInt16
			}
			glide.X, glide.Y = plain(z)
			glide.Low = T(math.Ldexp(1, low))
			if m != int(s.CriticalEnd) && m != len(s.Orbit)-1 {
				glide.High = T(math.Ldexp(1, e-layout.ReleaseBits))
			}
			if s.Powers != nil {
				glide.PowerX, glide.PowerY = plain(s.Powers[m])
			}
		}
	})
	return all
}
