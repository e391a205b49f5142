package plan

import (
	"context"
	"image"
	"math"
	"math/bits"

	"cardioid/internal/deep"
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
	direct := p.program(s)
	if at.pixel >= directFloor && !losesPasses(s) {
		if enough, err := p.float32Suffices(ctx, direct, s, size); enough || err != nil {
			return direct, err
		}
	}
	if needsNoTables(s, at) {
		return p.widened(direct, at), nil
	}
	leaping, limit, err := p.tables(ctx)
	if err != nil || s.Iterations > limit {
		return p.widened(direct, at), err
	}
	if enough, err := p.float32Suffices(ctx, leaping, s, size); enough || err != nil {
		return leaping, err
	}
	return p.widened(leaping, at), nil
}

// tables returns the program that leaps and the highest limit that it serves, and builds it if New did not.
func (p *Plan) tables(ctx context.Context) (device.Program, int64, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.leaping == nil {
		if _, err := p.build(ctx); err != nil {
			return device.Program{}, 0, err
		}
	}
	var summary deep.Summary
	if p.leaping.Jumps != nil {
		summary = p.leaping.Jumps.Summary
	} else {
		summary = p.leaping.Skips.Summary
	}
	return *p.leaping, summary.Limit, nil
}

// widened returns a program in the fastest type that has more precision than float32.
func (p *Plan) widened(program device.Program, at extent) device.Program {
	// A pair has 46 bits, of which a pixel must keep several.
	const pairBits = 38
	program.Number = device.Float64
	if p.request.SlowFloat64 && (program.Jumps == nil || program.Jumps.Bits(at.radius, at.pixel) <= pairBits) {
		program.Number = device.Pair
	}
	return program
}

const (
	trialSamples = 64
	// nudge is the shift, in pixels, that shows how steep the picture is at a sample.
	nudge = 1.0 / 20
	// rough is the change in count, over a nudge, beyond which rounding is bound to show.
	rough = 0.25
)

// float32Suffices draws a few samples in both float32 and float64. No rule of thumb does as well, since rounding errors
// add up in slow passages, of which a picture may have any kind. Float32 must put nearly all the samples in smooth
// places within a third of a nudge of their true place, and must not change the others far more than a nudge does.
func (p *Plan) float32Suffices(ctx context.Context, program device.Program, s scene.Scene, size image.Point) (bool, error) {
	points := make([][2]float32, 3*trialSamples)
	for i := range trialSamples {
		// Roberts' additive sequence spreads any number of points evenly.
		const stepX, stepY = 0.7548776662466927, 0.5698402909980532
		x := float32((math.Mod(stepX*float64(i+1), 1) - 0.5) * float64(size.X))
		y := float32((math.Mod(stepY*float64(i+1), 1) - 0.5) * float64(size.Y))
		points[i], points[trialSamples+i], points[2*trialSamples+i] = [2]float32{x, y}, [2]float32{x + nudge, y}, [2]float32{x, y + nudge}
	}
	program.Channels = 0
	narrow, err := device.Counts(ctx, p.request.Host, p.frame(program, s, size), points[:trialSamples])
	if err != nil {
		return false, err
	}
	program.Number = device.Float64
	wide, err := device.Counts(ctx, p.request.Host, p.frame(program, s, size), points)
	if err != nil {
		return false, err
	}

	apart := func(a, b float64) float64 {
		return math.Abs(min(a, float64(s.Iterations)) - min(b, float64(s.Iterations)))
	}
	smooth, misplaced, astray := 0, 0, 0
	for i, got := range narrow {
		const invisible = 0.003
		miss := apart(got, wide[i]) - invisible
		steepness := math.Hypot(apart(wide[i], wide[trialSamples+i]), apart(wide[i], wide[2*trialSamples+i]))
		if miss > 4*steepness {
			astray++
		}
		if steepness < rough && min(got, wide[i]) < device.Undecided {
			if smooth++; miss > steepness/3 {
				misplaced++
			}
		}
	}
	return misplaced <= smooth/32 && astray <= trialSamples/4, nil
}
