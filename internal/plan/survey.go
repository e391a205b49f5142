package plan

import (
	"context"
	"image"

	"cardioid/internal/deep"
	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// Rough returns a frame without channels that is right enough for a survey of a view that the plan serves. It is in
// float64 and needs no trial. It is nil if the scene's limit needs a longer reference.
func (p *Plan) Rough(ctx context.Context, s scene.Scene, size image.Point) (*device.Frame, error) {
	program, pixel := p.program(s), measure(s.View, size, 0).pixel
	if plain := s.Julia == nil && pixel >= plainFloor && (s.Formula.Folds != 0 || p.Cut()); !plain && !triesDirect(s, pixel) {
		l, err := p.tables(ctx)
		if err != nil || s.Iterations > l.Limit {
			return nil, err
		}
		program = l.wide
		program.Near = boldNear(s.Power)
	}
	program.Number, program.Channels = device.Float64, 0
	frame := p.frame(program, s, size)
	return &frame, nil
}

// NoneEscape reports whether it can show that nothing in a view, or within a picture's height of it, escapes under the
// scene's limit. It takes about as long as a reference of that length, but no memory.
func (p *Plan) NoneEscape(ctx context.Context, s scene.Scene, size image.Point) (bool, error) {
	at := measure(s.View, size, 1)
	return deep.NoneEscape(ctx, deep.Spec{
		Power: s.Power, Folds: s.Formula.Folds, Julia: s.Julia, Center: s.Center,
		Pixel: at.pixel, Radius: at.radius, Limit: s.Iterations, Progress: p.request.Progress,
	})
}
