package cuda

import (
	"math"

	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// iterateKernel returns the kernel for a batch.
func (d *Device) iterateKernel(b device.Batch) (*Kernel, error) {
	p, method := b.Program, "direct"
	switch {
	case p.Jumps != nil:
		method = "jumps"
	case p.Skips != nil:
		method = "skips"
	}
	module := "iterate_" + method + "_" + [...]string{"float32", "pair", "float64"}[p.Number]
	if p.Channels != 0 {
		module += "_detail"
	}
	ordinary := b.Source.Kind == device.Grid && !isThin(b.Source) && !b.OnlyMissing && b.Field.Counts != nil && b.Tone != nil && b.Tone.Transfer == scene.Log
	return d.Kernel(module, "iterate", Constant{"power", p.Power}, Constant{"folds", int(p.Folds)},
		Constant{"julia", flag(p.Julia)}, Constant{"channels", int(p.Channels)}, Constant{"ordinary", flag(ordinary)},
		Constant{"sprints", flag(p.Near == 0)})
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// tablesArgs is the part of the kernels' Batch that points to the tables.
type tablesArgs struct {
	entries, tree, powers, glides, textures, byT, byC, watchful uint64
	lastT, lastC, lastWatchful, criticalEnd, referenceEnd       int32
}

// tables returns a program's tables as the kernels take them. They stay on the card at least until release is called.
func (d *Device) tables(p *device.Program) (args tablesArgs, release func(), err error) {
	type key struct {
		jumps  *deep.Jumps
		skips  *deep.Skips
		number device.Number
	}
	if p.Jumps == nil && p.Skips == nil {
		return args, func() {}, nil
	}
	at, release, err := d.residents.borrow(d, key{p.Jumps, p.Skips, p.Number}, func() [][]byte {
		if j := p.Jumps; j != nil {
			return [][]byte{jumpsIn(j, p.Number), device.Bytes(j.Backsteps), device.Bytes(j.ByT), device.Bytes(j.ByC), device.Bytes(j.Watchful)}
		}
		return append(skipsIn(p.Skips, p.Number), device.Bytes(p.Skips.Textures))
	})
	switch {
	case err != nil:
	case p.Jumps != nil:
		args = tablesArgs{
			entries: at[0], textures: at[1], byT: at[2], byC: at[3], watchful: at[4],
			lastT: int32(len(p.Jumps.ByT) - 1), lastC: int32(len(p.Jumps.ByC) - 1), lastWatchful: int32(len(p.Jumps.Watchful) - 1),
		}
	default:
		args = tablesArgs{
			entries: at[0], tree: at[1], powers: at[2], glides: at[3], textures: at[4],
			criticalEnd: p.Skips.CriticalEnd, referenceEnd: int32(len(p.Skips.Orbit) - 1),
		}
	}
	return args, release, err
}

func jumpsIn(jumps *deep.Jumps, number device.Number) []byte {
	switch number {
	case device.Float32:
		return device.Bytes(jumps.Narrow())
	case device.Pair:
		return device.Bytes(deep.ConvertJumps(jumps.List, pair))
	default:
		return device.Bytes(jumps.List)
	}
}

// glideFloor is the kernels' GLIDE_FLOOR.
const glideFloor = -40

func skipsIn(skips *deep.Skips, number device.Number) [][]byte {
	switch number {
	case device.Float32:
		return skipArrays(skips.Narrow(), deep.Glides(skips, glideFloor, func(x float64) float32 { return float32(x) }))
	case device.Pair:
		return skipArrays(deep.ConvertSkips(skips.SkipTables, pair), deep.Glides(skips, glideFloor, pair))
	default:
		return skipArrays(skips.SkipTables, deep.Glides(skips, glideFloor, func(x float64) float64 { return x }))
	}
}

func skipArrays[T any](t deep.SkipTables[T], glides []deep.Glide[T]) [][]byte {
	return [][]byte{device.Bytes(t.Orbit), device.Bytes(t.Tree), device.Bytes(t.Powers), device.Bytes(glides)}
}

// pair returns x as the kernels' Pair.
func pair(x float64) uint64 {
	high := float32(x)
	return uint64(math.Float32bits(high)) | uint64(math.Float32bits(float32(x-float64(high))))<<32
}

// lensArgs is the start of the kernels' Batch: twelve numbers of the kernel's type, and room to spare.
type lensArgs [14]uint64

func lensOf(f device.Frame) (args lensArgs) {
	p, m := f.Program, f.Lens.Matrix
	var rest complex128
	if p.Number == device.Float32 {
		rest = p.Origin - complex128(complex64(p.Origin))
	}
	narrow := device.Values[float32](device.Bytes(args[:]))
	for i, x := range [...]float64{
		m[0], m[1], m[2], m[3], f.Lens.Offset[0], f.Lens.Offset[1],
		real(p.Origin), imag(p.Origin), real(rest), imag(rest), real(p.Seed), imag(p.Seed),
	} {
		switch p.Number {
		case device.Float32:
			narrow[i] = float32(x)
		case device.Pair:
			args[i] = pair(x)
		default:
			args[i] = math.Float64bits(x)
		}
	}
	return args
}
