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

// cheapest goes through the programs from the fastest to the most careful, and returns the first that is right.
func (p *Plan) cheapest(ctx context.Context, s scene.Scene, size image.Point, at extent) (device.Program, error) {
	direct := p.program(s)
	plain := direct
	plain.Number = device.Float64
	t := trial{plan: p, scene: s, size: size, sure: plain}
	if triesDirect(s, at.pixel) {
		if enough, err := t.passes(ctx, direct, needsNoTables(s, at)); enough || err != nil {
			return direct, err
		}
	}
	if needsNoTables(s, at) {
		return p.widened(plain, at), nil
	}
	if p.alwaysPlain(s, at.pixel) {
		return plain, nil
	}
	l, err := p.tables(ctx)
	if err != nil || s.Iterations > l.Limit {
		return p.widened(plain, at), err
	}
	if !triesDirect(s, at.pixel) {
		t.sure = l.wide
	}

	programs, beaten := p.leapingPrograms(l, s, at), int64(0)
	last := len(programs) - 1
	for i, program := range programs {
		// Plain steps in float64 take their place in the order by what the view's counts cost.
		if steps := leapSteps(program); steps > beaten && at.pixel >= plainFloor && !p.request.SlowFloat64 {
			if wins, err := t.plainWins(ctx, plain, steps); wins || err != nil {
				return plain, err
			}
			beaten = steps
		}
		if i == last {
			break
		}
		// Only a program that loses few bits at a close pass, or has many, gets the benefit of a doubt.
		if enough, err := t.passes(ctx, program, program.Near == l.CarefulNear || program.Number == device.Float64); enough || err != nil {
			return program, err
		}
	}
	// Pairs are so slow that all of float32's ways come first.
	if foldsPlainly(s, at.pixel, pairFloor) && programs[last].Number == device.Pair {
		return p.widened(plain, at), nil
	}
	return programs[last], nil
}

// leapingPrograms lists the programs with tables, fastest first. The last is right without a trial.
func (p *Plan) leapingPrograms(l *leaping, s scene.Scene, at extent) (programs []device.Program) {
	add := func(program device.Program, near float64) {
		program.Near = near
		programs = append(programs, program)
	}
	// Where float32 almost tells pixels apart by c alone, a close pass loses little, and the opening jump may be enough.
	if l.narrow.Jumps != nil && s.Julia == nil && at.pixel >= directFloor {
		add(l.narrow, 0)
	}
	add(l.narrow, l.Near)
	// With care, perturbation follows the reference for so long that fast float64 is done sooner.
	wide := p.widened(l.wide, at)
	if l.narrow.Jumps != nil || wide.Number != device.Float64 {
		add(l.narrow, l.CarefulNear)
	}
	if wide.Number == device.Float64 {
		add(wide, boldNear(s.Power))
	}
	return slices.Compact(append(programs, wide))
}

// boldNear returns the Near that leaves to plain steps the closer passes by 0, for which float64 has bits to spare.
func boldNear(power int) float64 {
	const spareBits = 20
	return math.Exp2(-spareBits / float64(power))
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
