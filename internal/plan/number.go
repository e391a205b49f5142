package plan

import (
	"context"
	"image"
	"math"
	"math/bits"
	"slices"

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
		return p.cheapest(ctx, s, size, at)
	}
	key := choice{int(math.Floor(at.pixel)), bits.Len64(uint64(s.Iterations)), bits.Len(uint(size.Y))}
	p.mutex.Lock()
	program, known := p.chosen[key]
	p.mutex.Unlock()
	if known {
		return program, nil
	}
	program, err := p.cheapest(ctx, s, size, at)
	if err == nil {
		p.mutex.Lock()
		p.chosen[key] = program
		p.mutex.Unlock()
	}
	return program, err
}

// try goes through the float32 programs from the fastest to the most careful. Only the last gets the benefit of a doubt.
func (p *Plan) try(ctx context.Context, s scene.Scene, size image.Point, at extent) (device.Program, error) {
	direct := p.program(s)
	wide := direct
	wide.Number = device.Float64
	t := trial{plan: p, scene: s, size: size, sure: wide}
	if triesDirect(s, at.pixel) {
		if enough, err := t.passes(ctx, direct, needsNoTables(s, at)); enough || err != nil {
			return direct, err
		}
	}
	if needsNoTables(s, at) {
		return p.widened(wide, at), nil
	}
	l, err := p.tables(ctx)
	if err != nil || s.Iterations > l.Limit {
		return p.widened(wide, at), err
	}
	if t.quick == nil {
		t.sure = l.wide
	}
	nears := slices.Compact([]float64{l.Near, l.CarefulNear})
	// Where float32 almost tells pixels apart by c alone, a close pass loses little, and the opening jump may be enough.
	if l.narrow.Jumps != nil && s.Julia == nil && at.pixel >= directFloor {
		nears = slices.Compact(slices.Insert(nears, 0, 0))
	}
	narrow := l.narrow
	for i, near := range nears {
		narrow.Near = near
		if enough, err := t.passes(ctx, narrow, i == len(nears)-1); enough || err != nil {
			return narrow, err
		}
	}
	return t.bolder(ctx, p.widened(l.wide, at))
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
