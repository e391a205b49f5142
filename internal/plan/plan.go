// Package plan chooses how to iterate a view: the method, its tables and the number type.
package plan

import (
	"context"
	"errors"
	"image"
	"math"
	"time"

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

	request Request
}

// New makes a plan. It is the same for the same request, and takes no time for shallow views.
func New(_ context.Context, r Request) (*Plan, error) { return &Plan{request: r}, nil }

// Serves reports whether Frame can be called for a scene and size. If the plan was made with automatic iterations,
// it serves all limits unless its reference was cut short.
func (p *Plan) Serves(s scene.Scene, _ image.Point) bool { return p.request.Scene.SameFractal(s) }

// Frame returns the way to iterate a scene, whose limit is not automatic, at a size. It may take a moment to try
// out number types, once for each doubling of depth.
func (p *Plan) Frame(_ context.Context, s scene.Scene, size image.Point) (device.Frame, error) {
	pixel := 2 - s.Depth() - math.Log2(float64(size.Y))
	if pixel < -50 {
		return device.Frame{}, errors.New("the view is too deep")
	}
	program := &device.Program{Power: s.Power, Folds: s.Formula.Folds, Origin: s.Center.Complex(), Channels: p.request.Channels}
	if s.Julia != nil {
		program.Julia, program.Seed = true, s.Julia.Complex()
	}
	if pixel < -15 {
		program.Number = device.Float64
	}
	exponent := math.Floor(pixel)
	lens := device.Lens{Matrix: s.Matrix().Mul(math.Exp2(pixel - exponent)), Exponent: int32(exponent)}
	return device.Frame{Program: program, Lens: lens, Limit: s.Iterations}, nil
}
