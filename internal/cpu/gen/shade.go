package main

import (
	"cardioid/internal/cpu/layout"
	"cardioid/internal/device"
	"cardioid/internal/lane"
	"cardioid/internal/palette"
)

// shadeKernels do what cuda/kernels/shade.cu does.
var shadeKernels = []lane.Definition{
	lane.Define[layout.Painting]("Paint", "colours samples in linear light.", paint),
	lane.Define[layout.Encoding]("Encode", "turns sums of light into sRGB.", encode),
	lane.Define[layout.Gauging]("Gauge", "finds the values by which roughness is judged.", gauge),
	lane.Define[layout.Roughing]("Rough", "finds the roughness of pixels.", rough),
}

// someSamples are those of a layout.Samples that the lanes hold.
type someSamples struct {
	lane.Place
	at      lane.Scalar
	present lane.Value
}

func eachSample(k *lane.Kernel, args lane.Place, body func(someSamples)) {
	samples := args.Field("Samples")
	k.Each(samples.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) { body(someSamples{samples, at, present}) })
}

// row returns the lanes' places in an array with an element for each sample.
func (s someSamples) row(array lane.Place) lane.Place { return array.From(s.at).Where(s.present) }

// with runs body on the two values of a channel, if there is that channel.
func (s someSamples) with(channel string, body func(x, y lane.Value)) {
	k := s.present.Kernel()
	k.If(s.Field("Has"+channel).IsTrue(), func() {
		pair := s.Field(channel).At(s.present.Select(k.LaneNumber().Add(s.at), 0))
		body(pair.At(0).Load(), pair.At(1).Load())
	})
}

func clamped(v lane.Value) lane.Value { return v.Max(0).Min(1) }

// rankedCycles is cyclesOf for a layout.Ranking.
func rankedCycles(ranking lane.Place, count lane.Value, reduced bool) lane.Value {
	k, curve, quantiles := count.Kernel(), ranking.Field("Curve"), ranking.Field("Quantiles")
	cycles := k.Var(k.Const(lane.Float32, 0))
	k.IfElse(ranking.Field("Histogram").IsTrue(), func() {
		x := count.Sub(curve.Field("Low").Load()).Mul(curve.Field("PerUnit").Load()).Max(0).Min(1e30).To(lane.Float32)
		rank := k.Const(lane.Int32, 0)
		for step := device.Ranks / 2; step > 0; step /= 2 {
			further := rank.Add(step)
			rank = quantiles.At(further).Load().LessEqual(x).Select(further, rank)
		}
		below, above := quantiles.At(rank).Load(), quantiles.At(rank.Add(1)).Load()
		place := rank.To(lane.Float32).Add(clamped(x.Sub(below).Div(above.Sub(below).Max(1e-30))))
		cycles.Set(place.Mul(curve.Field("Density").Load().To(lane.Float32)).Mul(1.0 / (device.Ranks - 1)))
	}, func() { cycles.Set(cyclesOf(curve, count, reduced)) })
	return cycles.Value
}

const steepest = 1e12

// steepness returns a slope's length. One that overflowed is very steep.
func steepness(x, y lane.Value) lane.Value { return x.MulAdd(x, y.Mul(y)).Sqrt().Min(steepest) }

// A dressing says how a sample's colour comes from the palette.
type dressing struct{ cycles, gain, white lane.Var }

func paint(k *lane.Kernel, args lane.Place) {
	effect := func(name string) lane.Value { return args.Field("Effects").Field(name).Load() }
	eachSample(k, args, func(s someSamples) {
		count := s.row(s.Field("Counts")).Load()
		outside, known := count.Less(device.Undecided).MaskFor(lane.Float32), count.IsNumber().MaskFor(lane.Float32)
		f := dressing{k.Var(rankedCycles(args.Field("Ranking"), count, true)), k.Var(k.Const(lane.Float32, 1)), k.Var(k.Const(lane.Float32, 0))}
		s.with("Textures", func(stripe, trap lane.Value) {
			stripe, trap = stripe.MulSub(2, 1), trap.Sub(0.2)
			f.cycles.Set(stripe.MulAdd(effect("StripeShift"), trap.MulAdd(effect("TrapShift"), f.cycles)))
			f.gain.Set(stripe.MulAdd(effect("StripeShade"), 1).Mul(trap.MulAdd(effect("TrapGlow"), 1)))
		})
		s.with("Slopes", func(x, y lane.Value) { f.light(args, x, y) })
		fromPalette := k.Var(outside)
		k.If(s.Field("HasPeriods").IsTrue(), func() {
			period := s.row(s.Field("Periods")).Load()
			cyclic := known.AndNot(outside).AndNot(period.Equal(0))
			f.cycles.SetWhere(cyclic, period.Mul(effect("PeriodStep")).ShiftRight(8).To(lane.Float32).Mul(1.0/(1<<24)))
			f.gain.SetWhere(cyclic, effect("PeriodLight"))
			f.white.SetWhere(cyclic, 0)
			fromPalette.Set(outside.Or(cyclic))
		})

		colors := args.Field("Colors")
		for i, v := range paletteAt(args, f.cycles.Value) {
			// Shadows deepen a colour, and each sample is clipped by itself.
			lit := clamped(v.Mul(f.gain).MulAdd(f.gain.NegMulAdd(v, v).Add(f.gain), f.white))
			inside := known.Select(args.Field("Effects").Field("Inside").At(i).Load(), 0)
			s.row(colors.Field("Channels").At(i)).Store(fromPalette.Select(lit, inside))
		}
		s.row(colors.Field("Weights")).Store(known.Select(k.Const(lane.Float32, 1), 0))
	})
}

// light adds the relief and the filaments of a slope.
func (f dressing) light(args lane.Place, x, y lane.Value) {
	effects, perUnit := args.Field("Effects"), args.Field("PerUnit").Load()
	effect := func(name string) lane.Value { return effects.Field(name).Load() }
	length := steepness(x, y)
	steep, finite := length.Mul(perUnit), length.Less(steepest)
	// The normal leans away from the set, and more so nearer to it.
	lean := effect("Tilt").Mul(perUnit).Div(steep.Add(effect("TiltSlope")))
	x, y = finite.Select(x.Mul(lean), 0), finite.Select(y.Mul(lean), 0)
	one := x.Kernel().Const(lane.Float32, 1)
	z := one.Div(x.MulAdd(x, y.MulAdd(y, 1)).Sqrt())
	facing := func(name string) lane.Value {
		to := effects.Field(name)
		return x.MulAdd(to.At(0).Load(), y.MulAdd(to.At(1).Load(), to.At(2).Load())).Mul(z).Max(0)
	}
	// The floor is too faint to see, and keeps the power clear of denormal numbers.
	shine := facing("Halfway").Max(0.4)
	for range 6 {
		shine = shine.Mul(shine)
	}
	near, slant := steep.Div(effect("InkSlope")).Min(1e6), one.Sub(z)
	left := one.Sub(effect("Ink")).Add(effect("Ink").Div(near.MulAdd(near, 1)))
	f.gain.Set(f.gain.Mul(facing("Light").MulAdd(effect("Diffuse"), effect("Ambient"))).Mul(left))
	f.white.Set(shine.Mul(effect("Gloss")).Mul(slant).Mul(slant).Mul(left))
}

// paletteAt returns the colour that lies some cycles past the shift.
func paletteAt(args lane.Place, cycles lane.Value) (rgb [3]lane.Var) {
	k := cycles.Kernel()
	entry := func(place lane.Value) []lane.Value {
		return k.LoadAll(args.Field("Palette").At(place.To(lane.Int32).And(palette.TableSize - 1)).Numbers()...)
	}
	blend, place := args.Field("Blend").IsTrue(), k.Var(cycles.Add(args.Field("Shift").Load()).Mul(palette.TableSize))
	k.If(blend, func() { place.Set(place.Sub(0.5)) })
	below := place.Floor()
	for i, v := range entry(below)[:3] {
		rgb[i] = k.Var(v)
	}
	k.If(args.Field("Blend").IsTrue(), func() {
		for i, above := range entry(below.Add(1))[:3] {
			rgb[i].Set(above.Sub(rgb[i]).MulAdd(place.Sub(below), rgb[i]))
		}
	})
	return rgb
}

func encode(k *lane.Kernel, args lane.Place) {
	sums := args.Field("Sums")
	k.Each(args.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) {
		weight := sums.Field("Weights").From(at).Where(present).Load()
		wanted := args.Field("Least").Load().LessEqual(weight).And(present)
		k.If(wanted.Any(), func() {
			share := k.Const(lane.Float32, 1).Div(weight.Max(1))
			word := weight.Min(1).Mul(255).To(lane.Int32)
			for i := 2; i >= 0; i-- {
				light := clamped(sums.Field("Channels").At(i).From(at).Where(present).Load().Mul(share))
				curved := light.Max(0.003).Log2().Mul(1/2.4).Exp2().MulSub(1.055, 0.055)
				word = word.ShiftLeft(8).Or(light.Greater(0.0031308).Select(curved, light.Mul(12.92)).MulAdd(255, 0.5).To(lane.Int32))
			}
			args.Field("Pixels").From(at).Where(wanted).Store(word)
		})
	})
}

func gauge(k *lane.Kernel, args lane.Place) {
	eachSample(k, args, func(s someSamples) {
		count := s.row(s.Field("Counts")).Load()
		outside := count.Less(device.Undecided).MaskFor(lane.Float32)
		put := func(i int, value lane.Value, inside any) {
			args.Field("Row").At(i).From(s.at.Add(args.Field("Skip").Scalar())).Where(s.present).Store(outside.Select(value, inside))
		}
		inside := k.Var(k.Const(lane.Float32, -4096))
		k.If(s.Field("HasPeriods").IsTrue(), func() {
			inside.Set(inside.Sub(s.row(s.Field("Periods")).Load().And(0xffff).To(lane.Float32)))
		})
		put(0, rankedCycles(args.Field("Ranking"), count, false), inside)
		s.with("Textures", func(stripe, trap lane.Value) {
			put(1, stripe, 0)
			put(2, trap, 0)
		})
	})
}

func rough(k *lane.Kernel, args lane.Place) {
	weight := func(name string) lane.Value { return args.Field("Gauge").Field(name).Load() }
	eachSample(k, args, func(s someSamples) {
		// unevenness is the largest second difference across a pixel, plus some of the first.
		unevenness := func(which int) lane.Value {
			near := func(i int) lane.Value {
				return args.Field("Patch").At(i / 3).At(which).From(s.at.Add(i % 3)).Where(s.present).Load()
			}
			most, centre := k.Const(lane.Float32, 0), near(4)
			for i := range 4 {
				a, b := near(i), near(8-i)
				most = a.Sub(b).Abs().MulAdd(weight("Rise"), centre.NegMulAdd(2, a.Add(b)).Abs()).Max(most)
			}
			return most
		}
		roughness := k.Var(unevenness(0).Mul(weight("Cycles")))
		k.If(s.Field("HasTextures").IsTrue(), func() {
			roughness.Set(unevenness(1).MulAdd(weight("Stripes"), unevenness(2).MulAdd(weight("Traps"), roughness)))
		})
		s.with("Slopes", func(x, y lane.Value) {
			steep := steepness(x, y).Min(1)
			roughness.Set(steep.Mul(steep).MulAdd(weight("Slope"), roughness))
		})
		s.row(args.Field("Roughness")).Store(roughness)
	})
}
