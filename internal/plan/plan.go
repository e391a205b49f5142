// Package plan chooses how to iterate a view: the method, its tables and the number type.
package plan

import (
	"context"
	"image"
	"math"
	"sync"
	"time"

	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A Request names the views that a Plan must serve.
type Request struct {
	// Scene's view, drawn at Size, is the one to serve. Its colouring is not used.
	Scene    scene.Scene
	Size     image.Point
	Channels device.Channels
	// Deeper and Wider add the views that are so many doublings further in and out. Wider may be +Inf.
	Deeper, Wider float64
	// Roam adds the views whose centre is up to this many of their own heights away; a few cost nothing.
	Roam float64

	// SlowFloat64 asks for pairs of float32 where float32 alone will not do.
	SlowFloat64 bool
	// Repeatable tries out number types for each view anew, so that a Frame does not depend on those before it.
	Repeatable bool
	// Brief cuts a slow reference early if the limit is automatic, for a survey that plans again if it must.
	Brief bool
	// Host is the CPU device, on which number types are tried out.
	Host device.Device
	// Progress, if not nil, is told now and then the reference's steps so far and an estimate of the share done.
	Progress func(steps int64, share float64)
}

// A Plan holds the tables for a Request. Any goroutines may use it at once.
type Plan struct {
	// Reference and Table are the times spent on the high-precision orbit and, beyond that, on the tables.
	Reference, Table time.Duration
	// Steps is the length of the reference, which hints at the counts in view. It is 0 for shallow views.
	Steps int64
	// Ceiling is the highest automatic limit that is worth the wait for its reference.
	Ceiling int64

	request Request
	// finest, widest and spread bound the views that the tables serve.
	finest, widest, spread float64
	limit                  int64

	mutex   sync.Mutex
	leaping *leaping
	chosen  map[choice]device.Program
}

// leaping holds the programs with tables.
type leaping struct {
	deep.Summary
	narrow, wide device.Program
}

func newLeaping(program device.Program, summary deep.Summary) *leaping {
	program.Near = summary.Near
	l := &leaping{summary, program, program}
	l.wide.Number = device.Float64
	if program.Jumps != nil {
		l.wide.Jumps = program.Jumps.Strict()
	}
	return l
}

// directFloor is log₂ of the finest pixel for which float32 is tried without tables.
const directFloor = -21

// New makes a plan. It is the same for the same request, and takes no time for shallow views.
func New(ctx context.Context, r Request) (*Plan, error) {
	at := measure(r.Scene.View, r.Size, r.Roam)
	p := &Plan{
		request: r, finest: at.pixel - r.Deeper, widest: at.radius + r.Wider, spread: at.radius - at.pixel,
		Ceiling: scene.MaxIterations, limit: scene.MaxIterations, chosen: map[choice]device.Program{},
	}
	if triesDirect(r.Scene, p.finest) || p.alwaysPlain(r.Scene, p.finest) {
		return p, nil
	}
	start := time.Now()
	summary, err := p.tables(ctx)
	if err != nil {
		return nil, err
	}
	p.Steps, p.Reference, p.Table, p.limit = summary.Steps, summary.Reference, time.Since(start)-summary.Reference, summary.Limit
	p.Ceiling = summary.Ceiling
	return p, nil
}

// An extent gives log₂ of a view's finest spacing of pixels, and of its corners' distance from a point near by.
type extent struct{ pixel, radius float64 }

// measure returns a view's extent from a point that is some picture heights from its centre.
func measure(v scene.View, size image.Point, away float64) extent {
	height, skew := 2-v.Depth(), math.Abs(math.Log2(v.Stretch))
	corner := math.Hypot(float64(size.X+4), float64(size.Y+4)) / float64(2*size.Y)
	return extent{height - math.Log2(float64(size.Y)) - skew, height + math.Log2(corner+away) + skew}
}

// losesPasses reports whether plain steps would blur a patch of pixels at any zoom. In a Julia set no c draws them
// apart again after they pass 0, and at a high power the patch that rounding flattens is wide.
func losesPasses(s scene.Scene) bool { return s.Julia != nil && s.Power > 2 }

// triesDirect reports whether plain steps are tried, and trusted in float64, at pixels of size 2^pixel.
func triesDirect(s scene.Scene, pixel float64) bool { return pixel >= directFloor && !losesPasses(s) }

func needsNoTables(s scene.Scene, at extent) bool { return at.pixel >= deep.Shallow && !losesPasses(s) }

// tables builds the tables when they are first needed.
func (p *Plan) tables(ctx context.Context) (*leaping, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.leaping != nil {
		return p.leaping, nil
	}
	r := p.request
	spec := deep.Spec{
		Power: r.Scene.Power, Folds: r.Scene.Formula.Folds, Julia: r.Scene.Julia, Center: r.Scene.Center,
		// An error of 1/256 pixel, for the pixels farthest from the reference.
		Pixel: p.finest, Radius: p.widest, Tolerance: max(-8-p.spread, -34),
		Textures: r.Channels&device.Texture != 0, Periods: r.Channels&device.Period != 0, Progress: r.Progress,
	}
	// Tables for shallow views are built only when Frame needs them, so they must not narrow what Serves promised.
	if spec.Limit = r.Scene.Iterations; triesDirect(r.Scene, p.finest) {
		spec.Limit, spec.Progress = scene.Auto, nil
	}
	spec.Brief = r.Brief
	program := p.program(r.Scene)
	var err error
	if spec.Folds != 0 {
		if program.Skips, err = deep.NewSkips(ctx, spec); err == nil {
			p.leaping = newLeaping(program, program.Skips.Summary)
		}
	} else if program.Jumps, err = deep.NewJumps(ctx, spec); err == nil {
		p.leaping = newLeaping(program, program.Jumps.Summary)
	}
	return p.leaping, err
}

// program returns the direct float32 program of a scene.
func (p *Plan) program(s scene.Scene) device.Program {
	program := device.Program{Power: s.Power, Folds: s.Formula.Folds, Origin: s.Center.Complex(), Channels: p.request.Channels}
	if s.Julia != nil {
		program.Julia, program.Seed = true, s.Julia.Complex()
	}
	return program
}

// Cut reports whether the reference was cut short, so that the plan does not serve all limits.
func (p *Plan) Cut() bool { return p.limit < scene.MaxIterations }

// Serves reports whether Frame can be called for a scene and size. If the plan was made with automatic iterations,
// it serves all limits unless its reference was cut short.
func (p *Plan) Serves(s scene.Scene, size image.Point) bool {
	if !p.request.Scene.SameFractal(s) {
		return false
	}
	if needsNoTables(s, measure(s.View, size, 0)) {
		return true
	}
	const slack = 1e-6
	at := measure(s.View, size, s.Offset(p.request.Scene.Center).Len())
	return s.Iterations <= p.limit && at.pixel >= p.finest-slack && at.radius <= p.widest+slack && at.radius-at.pixel <= p.spread+slack
}

// Frame returns the way to iterate a scene, whose limit is not automatic, at a size. It may take a moment to try
// out number types, once for each doubling of depth.
func (p *Plan) Frame(ctx context.Context, s scene.Scene, size image.Point) (device.Frame, error) {
	program, err := p.choose(ctx, s, size)
	return p.frame(program, s, size), err
}

func (p *Plan) frame(program device.Program, s scene.Scene, size image.Point) device.Frame {
	pixel := 2 - s.Depth() - math.Log2(float64(size.Y))
	exponent := math.Floor(pixel)
	lens := device.Lens{Matrix: s.Matrix().Mul(math.Exp2(pixel - exponent)), Exponent: int32(exponent)}
	if program.Jumps == nil && program.Skips == nil {
		program.Origin = s.Center.Complex()
	} else {
		lens.Offset = lens.Matrix.Mul2x1(s.Offset(p.request.Scene.Center)).Mul(-float64(size.Y))
	}
	return device.Frame{Program: &program, Lens: lens, Limit: s.Iterations}
}
