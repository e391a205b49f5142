package plan

import (
	"context"
	"image"
	"math"
	"math/bits"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A choice names the views that share a method and number type: those of about the same depth and limit.
type choice struct{ pixel, limit, height int }

// choose returns the cheapest program that draws a view rightly.
func (p *Plan) choose(ctx context.Context, s scene.Scene, size image.Point) (device.Program, error) {
	at := measure(s.View, size, 0)
	shallow := needsNoTables(s, at)
	// Rounding c moves a pixel of the set of all seeds by just that rounding. A Julia set may hang on its seed's last bit.
	if shallow && s.Julia == nil {
		return p.program(s), nil
	}
	if p.request.Repeatable {
		return p.try(ctx, s, size, at)
	}
	key := choice{int(math.Floor(at.pixel)), bits.Len64(uint64(s.Iterations)), bits.Len(uint(size.Y))}
	p.mutex.Lock()
	program, known := p.chosen[key]
	p.mutex.Unlock()
	if known {
		return program, nil
	}
	program, err := p.try(ctx, s, size, at)
	if err == nil {
		p.mutex.Lock()
		p.chosen[key] = program
		p.mutex.Unlock()
	}
	return program, err
}

func (p *Plan) try(ctx context.Context, s scene.Scene, size image.Point, at extent) (device.Program, error) {
	direct := candidatesOf(p.program(s))
	if at.pixel >= directFloor && !losesPasses(s) {
		if enough, err := p.float32Suffices(ctx, direct, s, size); enough || err != nil {
			return direct.narrow, err
		}
	}
	if needsNoTables(s, at) {
		return p.widened(direct.wide, at), nil
	}
	leaping, err := p.tables(ctx)
	if err != nil || s.Iterations > leaping.Limit {
		return p.widened(direct.wide, at), err
	}
	if enough, err := p.float32Suffices(ctx, leaping.candidates, s, size); enough || err != nil {
		return leaping.narrow, err
	}
	return p.widened(leaping.wide, at), nil
}

// candidates holds one method in float32 and in float64.
type candidates struct{ narrow, wide device.Program }

func candidatesOf(program device.Program) candidates {
	c := candidates{program, program}
	c.wide.Number = device.Float64
	if program.Jumps != nil {
		c.wide.Jumps = program.Jumps.Strict()
	}
	return c
}

// widened returns a float64 program in the fastest type that has more precision than float32.
func (p *Plan) widened(program device.Program, at extent) device.Program {
	// A pair has 46 bits, of which a pixel must keep several.
	const pairBits = 38
	if p.request.SlowFloat64 && (program.Jumps == nil || program.Jumps.Bits(at.radius, at.pixel) <= pairBits) {
		program.Number = device.Pair
	}
	return program
}
