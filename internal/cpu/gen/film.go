package main

import (
	"math"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/device"
	"cardioid/internal/lane"
)

var unrollKernel = lane.Define[layout.Unrolling]("Unroll", "draws a row from an exponential map.", func(k *lane.Kernel, args lane.Place) {
	k.Each(args.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) {
		x, y := at.Spread().Add(k.LaneNumber()).To(lane.Float32).Add(args.Field("X").Load()), args.Field("Y").Load()
		radius := x.MulAdd(x, y.Mul(y)).Sqrt().Max(args.Field("Least").Load()).Copy()
		place := polar{radius, radius.Log2().Mul(math.Ln2).Copy(), angleOf(x, y).Add(args.Field("Turn").Load()).Copy()}

		ring, passed := k.Var(k.Const(lane.Int32, 0)), k.Counter(0)
		k.Loop(func() {
			within := radius.Less(args.Field("Inner").At(passed.Scalar).Load())
			k.BreakIf(within.None())
			ring.SetWhere(within, ring.Add(1))
			passed.Set(passed.Add(1))
		})
		// The lanes that fade come round again for the next ring.
		weight := k.Var(radius.Div(args.Field("Inner").At(ring.Value).Load()).Sub(1).Mul(1 / (device.RingFade - 1)).Min(1))
		left := k.Var(k.Const(lane.Float32, 1))
		light := lightVars(k)
		k.Loop(func() {
			addTent(light, args, ring.Value, place, weight.Value)
			left.Set(left.Sub(weight))
			k.BreakIf(left.Greater(0).None())
			weight.Set(left)
			ring.Set(ring.Add(1))
		})
		pixel := k.Const(lane.Int32, -1<<24)
		for channel, sum := range light {
			pixel = pixel.Or(levelOf(sum.Value).Add(0.5).To(lane.Int32).ShiftLeft(8 * channel))
		}
		args.Field("Pixels").From(at).Where(present).Store(pixel)
	})
})

// A polar is a pixel's place from the focus.
type polar struct{ radius, logRadius, angle lane.Value }

// angleOf returns the direction of (x, y), from −π to π, to within a few roundings.
func angleOf(x, y lane.Value) lane.Value {
	near, far := x.Abs().Min(y.Abs()), x.Abs().Max(y.Abs()).Max(1e-20)
	// Halving the angle twice leaves one for which Taylor's series is short.
	for range 2 {
		far = far.Add(far.MulAdd(far, near.Mul(near)).Sqrt())
	}
	t := near.Div(far)
	angle := t.Mul(t).Polynomial(4, -4.0/3, 4.0/5, -4.0/7, 4.0/9).Mul(t)
	angle = x.Abs().Less(y.Abs()).Select(angle.Neg().Add(math.Pi/2), angle)
	angle = x.Less(0).Select(angle.Neg().Add(math.Pi), angle)
	return y.Less(0).Select(angle.Neg(), angle)
}

func lightVars(k *lane.Kernel) (light [3]lane.Var) {
	for i := range light {
		light[i] = k.Var(k.Const(lane.Float32, 0))
	}
	return light
}

// addTent adds some weight of the mean light under the tents at a place in some rings.
func addTent(light [3]lane.Var, args lane.Place, ring lane.Value, at polar, weight lane.Value) {
	k := ring.Kernel()
	field := func(name string) lane.Value { return args.Field(name).At(ring).Load().Copy() }
	first, columns, lastRow := field("First"), field("Columns"), field("Rows").Sub(1)
	density := columns.To(lane.Float32).Mul(1 / (2 * math.Pi))
	reach := weight.Greater(0).Select(density.Mul(device.TentRadius).Div(at.radius).Max(1), 1).Copy()
	x, y := at.angle.Mul(density), field("Top").Sub(at.logRadius).Mul(density)
	left, top := x.Sub(reach).Floor().Add(1), y.Sub(reach).Floor().Add(1)
	firstAcross, firstColumn := left.Sub(x).Copy(), left.To(lane.Int32)
	for range 2 {
		firstColumn = firstColumn.Less(0).Select(firstColumn.Add(columns), firstColumn)
	}
	firstColumn = firstColumn.Copy()
	row, down := k.Var(top.To(lane.Int32)), k.Var(top.Sub(y))

	// Each lane takes as many steps as the widest tent, the last ones with no weight.
	sums, total := lightVars(k), k.Var(k.Const(lane.Float32, 0))
	k.Loop(func() {
		start, height := row.Max(0).Min(lastRow).Mul(columns).Add(first).Copy(), reach.Sub(down.Abs()).Max(0).Copy()
		column, across := k.Var(firstColumn), k.Var(firstAcross)
		k.Loop(func() {
			column.Set(column.Less(columns).Select(column, column.Sub(columns)))
			color, share := args.Field("Colors").At(start.Add(column)).Load(), reach.Sub(across.Abs()).Max(0).Mul(height)
			for channel, sum := range sums {
				level := color.ShiftRight(8 * channel).And(255).To(lane.Float32)
				sum.Set(level.Polynomial(lightCurve[:]...).MulAdd(level.Mul(share), sum))
			}
			total.Set(total.Add(share))
			column.Set(column.Add(1))
			across.Set(across.Add(1))
			k.BreakIf(across.Less(reach).None())
		})
		row.Set(row.Add(1))
		down.Set(down.Add(1))
		k.BreakIf(down.Less(reach).None())
	})
	scale := weight.Div(total.Max(1e-20))
	for channel, sum := range sums {
		light[channel].Set(sum.MulAdd(scale, light[channel]))
	}
}

// lightCurve, times the level of a byte, bends as the curve of sRGB does. Since levelOf undoes just this curve, a mean
// taken through it is within a level of the true one.
var lightCurve = [...]float64{0.05 / 255, 0.54 / (255 * 255), 0.41 / (255 * 255 * 255)}

func levelOf(light lane.Value) lane.Value {
	// Newton's method starts from the root of a parabola.
	linear, square := lightCurve[0], lightCurve[1]+200*lightCurve[2]
	level := light.MulAdd(4*square, linear*linear).Sqrt().Sub(linear).Mul(1 / (2 * square))
	for range 2 {
		excess := level.Polynomial(lightCurve[:]...).MulSub(level, light)
		level = level.Sub(excess.Div(level.Polynomial(lightCurve[0], 2*lightCurve[1], 3*lightCurve[2])))
	}
	return level
}

var dissolveKernel = lane.Define[layout.Dissolving]("Dissolve", "blends a row from two pictures.", func(k *lane.Kernel, args lane.Place) {
	k.Each(args.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) {
		column, slides := at.Spread().Add(k.LaneNumber()).To(lane.Float32), args.Field("Slides")
		c := readSlide(slides.At(0), column).towards(readSlide(slides.At(1), column), args.Field("Weight").Load())
		args.Field("Pixels").From(at).Where(present).Store(c.redBlue.Or(c.green.ShiftLeft(8)).Or(-1 << 24))
	})
})

// A spread is a pixel with room above each byte, so that one product weighs two of them.
type spread struct{ redBlue, green lane.Value }

// towards blends in a weight, out of 256, of another pixel.
func (s spread) towards(other spread, weight lane.Value) spread {
	blend := func(a, b lane.Value, ones int) lane.Value {
		return b.Sub(a).Mul(weight).Add(a.ShiftLeft(8)).Add(128 * ones).ShiftRight(8).And(255 * ones)
	}
	return spread{blend(s.redBlue, other.redBlue, 0x10001), blend(s.green, other.green, 1)}
}

func readSlide(slide lane.Place, column lane.Value) spread {
	columns := slide.Field("Columns").Load()
	place := func(axis int, side lane.Value) (whole, fraction lane.Value) {
		at := column.MulAdd(slide.Field("Across").At(axis).Load(), slide.Field("Start").At(axis).Load()).To(lane.Int32)
		at = at.Max(0).Min(side.Sub(1).ShiftLeft(8))
		return at.ShiftRight(8), at.And(255)
	}
	x, across := place(0, columns)
	y, down := place(1, slide.Field("Rows").Load())
	read := func(index lane.Value) spread {
		pixel := slide.Field("Pixels").At(index).Load()
		return spread{pixel.And(0xff00ff), pixel.ShiftRight(8).And(255)}
	}
	// A neighbour with no weight may lie beyond the edge.
	row := func(index lane.Value) spread { return read(index).towards(read(index.Add(across.Min(1))), across) }
	upper := y.Mul(columns).Add(x)
	return row(upper).towards(row(upper.Add(down.Equal(0).Select(0, columns))), down)
}
