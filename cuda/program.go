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
	entries, tree, powers, byT, byC, textures uint64
	lastT, lastC, criticalEnd, referenceEnd   int32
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
		if p.Jumps != nil {
			return [][]byte{jumpsIn(p.Jumps, p.Number), device.Bytes(p.Jumps.ByT), device.Bytes(p.Jumps.ByC)}
		}
		return append(skipsIn(p.Skips, p.Number), device.Bytes(p.Skips.Textures))
	})
	switch {
	case err != nil:
	case p.Jumps != nil:
		args = tablesArgs{entries: at[0], byT: at[1], byC: at[2], lastT: int32(len(p.Jumps.ByT) - 1), lastC: int32(len(p.Jumps.ByC) - 1)}
	default:
		args = tablesArgs{
			entries: at[0], tree: at[1], powers: at[2], textures: at[3],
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

func skipsIn(skips *deep.Skips, number device.Number) [][]byte {
	switch number {
	case device.Float32:
		return skipArrays(skips.Narrow())
	case device.Pair:
		return skipArrays(deep.ConvertSkips(skips.SkipTables, pair))
	default:
		return skipArrays(skips.SkipTables)
	}
}

func skipArrays[T any](t deep.SkipTables[T]) [][]byte {
	return [][]byte{device.Bytes(t.Orbit), device.Bytes(t.Tree), device.Bytes(t.Powers)}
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
