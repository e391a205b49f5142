package main

import (
	"math"

	"cardioid/internal/cpu/layout"
	"cardioid/internal/device"
	"cardioid/internal/lane"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

var toneKernel = lane.Define[layout.Toning]("Tone", "colours counts.", func(k *lane.Kernel, args lane.Place) {
	k.Interleave(2)
	counts, pixels, colors := args.Field("Counts"), args.Field("Pixels"), args.Field("Colors")
	k.Each(args.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) {
		count := counts.From(at).Where(present).Load()
		cycles := cyclesOf(args.Field("Curve"), count, true).Add(args.Field("Shift").Load())
		entry := cycles.Mul(palette.TableSize).Floor().To(lane.Int32).And(palette.TableSize - 1)
		other := count.IsNumber().Select(args.Field("Inside").Load(), 0)
		pixels.From(at).Where(present).Store(count.Less(device.Undecided).Select(colors.At(entry).Load(), other))
	})
})

// cyclesOf returns, as a Float32, the cycles of the palette that a layout.Curve gives up to a count; or, if reduced,
// some number with the same fraction.
func cyclesOf(curve lane.Place, count lane.Value, reduced bool) lane.Value {
	k := count.Kernel()
	transfer, density := curve.Field("Transfer").Scalar(), curve.Field("Density").Load()
	x := k.Var(count.Sub(curve.Field("Low").Load()).Mul(curve.Field("PerUnit").Load()).Max(0).Min(1e30))
	cycles := k.Var(k.Const(lane.Float32, 0))
	k.IfElse(transfer.Equal(int(scene.Log)), func() {
		cycles.Set(x.To(lane.Float32).Add(1).Log2().Mul(density.Mul(math.Ln2).To(lane.Float32)))
	}, func() {
		k.If(transfer.Equal(int(scene.Root)), func() { x.Set(x.Sqrt()) })
		k.If(transfer.Equal(int(scene.CubeRoot)), func() {
			// A step of Newton's method doubles the digits of the float32 root.
			root := x.To(lane.Float32).Max(1e-30).Log2().Mul(1.0 / 3).Exp2().To(lane.Float64)
			x.Set(root.MulAdd(2, x.Div(root.Mul(root))).Mul(1.0 / 3))
		})
		whole := x.Mul(density)
		if reduced {
			whole = whole.Sub(whole.Floor())
		}
		cycles.Set(whole.To(lane.Float32))
	})
	return cycles.Value
}
