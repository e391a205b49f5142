package cpu

import (
	"image/color"
	"math"
	"math/cmplx"
	"sync/atomic"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

type task struct {
	device.Batch
	taken   atomic.Int64
	workers []worker
}

type worker struct {
	next, end    int
	n            int64
	z, c, dx, dy complex128
}

// Start prepares to iterate a batch.
func (d *Device) Start(b device.Batch) (device.Task, error) {
	return &task{Batch: b, workers: make([]worker, d.cores)}, nil
}

func (t *task) Close() {}

func (t *task) Run(budget time.Duration) (device.Progress, error) {
	start, total := time.Now(), t.Source.Columns*t.Source.Rows
	var left atomic.Int64
	together(len(t.workers), func(i int) {
		w := t.workers[i]
		for first := true; first || time.Since(start) < budget; first = false {
			if w.next == w.end {
				w.end = min(int(t.taken.Add(64)), total+64)
				w.next = min(w.end-64, total)
				if w.end = min(w.end, total); w.next == w.end {
					break
				}
			}
			for steps := 20000; steps > 0 && w.next < w.end; {
				t.advance(&w, &steps)
			}
		}
		t.workers[i] = w
		left.Add(int64(w.end - w.next))
	})
	finished := min(t.taken.Load(), int64(total)) - left.Load()
	return device.Progress{Done: finished == int64(total), Share: float64(finished) / float64(max(total, 1)), Busy: time.Since(start)}, nil
}

func (t *task) advance(w *worker, steps *int) {
	s, p := &t.Source, t.Program
	column, row := w.next%s.Columns, w.next/s.Columns
	index := row*s.Stride + column
	if w.n == 0 {
		if t.OnlyMissing && !math.IsNaN(values[float64](t.Field.Counts)[index]) {
			w.next++
			return
		}
		at := mgl64.Vec2{float64(s.X) + float64(column), float64(s.Y) - float64(row)}
		switch s.Kind {
		case device.Polar:
			z := cmplx.Rect(float64(s.X)*math.Exp(-float64(s.Y)*float64(row)), float64(s.Y)*float64(column))
			at = mgl64.Vec2{real(z), imag(z)}
		case device.List:
			point := values[[2]float32](s.Points)[index]
			at = mgl64.Vec2{float64(point[0]), float64(point[1])}
		}
		scale, m := math.Ldexp(1, int(t.Lens.Exponent)), t.Lens.Matrix
		at = m.Mul2x1(at).Add(t.Lens.Offset).Mul(scale)
		w.z = p.Origin + complex(at[0], at[1])
		w.c, w.dx, w.dy = p.Seed, complex(m[0]*scale, m[1]*scale), complex(m[2]*scale, m[3]*scale)
		if !p.Julia {
			w.c, w.n = w.z, 1
		}
	}
	var dcx, dcy complex128
	if scale, m := math.Ldexp(1, int(t.Lens.Exponent)), t.Lens.Matrix; !p.Julia {
		dcx, dcy = complex(m[0]*scale, m[1]*scale), complex(m[2]*scale, m[3]*scale)
	}
	mirror := func(re, im bool) {
		for _, v := range [...]*complex128{&w.z, &w.dx, &w.dy} {
			if re {
				*v = -cmplx.Conj(*v)
			}
			if im {
				*v = cmplx.Conj(*v)
			}
		}
	}
	count, slope := float64(device.Undecided), [2]float32{}
	for ; w.n < t.Limit+8; w.n++ {
		if size := real(w.z)*real(w.z) + imag(w.z)*imag(w.z); size > 1e4 {
			ln := math.Log(size) / 2
			if smooth := float64(w.n) + 1 - math.Log(ln)/math.Log(float64(p.Power)); smooth < float64(t.Limit) {
				count, slope = smooth, [2]float32{float32(real(w.dx/w.z) / ln), float32(real(w.dy/w.z) / ln)}
			}
			break
		}
		if *steps--; *steps < 0 && w.n > 0 {
			return
		}
		if p.Folds != 0 {
			mirror(p.Folds&scene.AbsRe != 0 && real(w.z) < 0, (p.Folds&scene.AbsIm != 0 && imag(w.z) < 0) != (p.Folds&scene.NegateIm != 0))
		}
		lower := w.z
		for range p.Power - 2 {
			lower *= w.z
		}
		w.z *= lower
		lower *= complex(float64(p.Power), 0)
		w.dx, w.dy = w.dx*lower, w.dy*lower
		if p.Folds != 0 {
			mirror(p.Folds&scene.AbsReAfter != 0 && real(w.z) < 0, p.Folds&scene.AbsImAfter != 0 && imag(w.z) < 0)
		}
		w.z, w.dx, w.dy = w.z+w.c, w.dx+dcx, w.dy+dcy
	}
	w.next, w.n = w.next+1, 0
	put(t.Field.Counts, index, count)
	put(t.Field.Slopes, index, slope)
	put(t.Field.Textures, index, [2]float32{})
	put(t.Field.Periods, index, uint32(0))
	if t.Tone != nil {
		put(t.Pixels, index, tone(t.Tone, count))
	}
}

func put[T any](b device.Buffer, index int, value T) {
	if b != nil {
		values[T](b)[index] = value
	}
}

func tone(t *device.Tone, count float64) color.RGBA {
	if count >= device.Undecided {
		return t.Inside
	}
	curve := [...]func(float64) float64{func(x float64) float64 { return x }, math.Sqrt, math.Cbrt, math.Log1p}[t.Transfer]
	at := t.Shift + t.Density*curve(max(count-t.Low, 0)/t.Unit)
	return t.Table.SRGB[int(math.Floor(at*palette.TableSize))&(palette.TableSize-1)]
}
