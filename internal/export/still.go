// Package export writes pictures of scenes.
package export

import (
	"context"
	"image"
	"io"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/picture"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// Streams is the most operations that a Still has under way on a device.
const Streams = hands

// A Still is a picture to write. Whatever its size, it is made in bounded memory.
type Still struct {
	Scene scene.Scene
	Size  image.Point
	// Samples is the number of samples a pixel, or engine.Adaptive.
	Samples int
	Format  picture.Format

	// Reference and Progress, if not nil, are told how far the reference orbit and then the pixels have come.
	// They are called from other goroutines.
	Reference func(steps int64, share float64)
	Progress  func(share float64)
}

// A Report tells how a Still was made.
type Report struct {
	// Scene has its iteration limit and colour range fixed.
	Scene scene.Scene
	// Device drew the last band.
	Device  device.Info
	Program *device.Program
	// Survey is the time to fix the limit, the range and the number type. Pixels and Write overlap.
	Reference, Table, Survey, Pixels, Write time.Duration
}

// Write draws the picture and encodes it to w. Other work may use the engine meanwhile.
func (s Still) Write(ctx context.Context, e *engine.Engine, w io.Writer) (Report, error) {
	if err := s.Format.Check(s.Size); err != nil {
		return Report{}, err
	}
	spec, report, err := s.prepare(ctx, e)
	if err != nil {
		return report, err
	}
	encoder, err := s.Format.NewEncoder(w, s.Size, report.Scene)
	if err != nil {
		return report, err
	}
	timed := func(write func() error) error {
		start := time.Now()
		defer func() { report.Write += time.Since(start) }()
		return write()
	}
	p := press{
		engine: e, spec: spec, needs: s.Format.Needs, rows: bandRows(spec), report: s.Progress,
		write: func(b band, rows int) error {
			return timed(func() error { return encoder.Write(b.typed(rows, spec.Output)) })
		},
	}
	if err := p.run(ctx); err != nil {
		return report, err
	}
	report.Device, report.Pixels = p.last, p.drawing
	err = timed(encoder.Close)
	return report, err
}

// prepare does all that comes before the pixels.
func (s Still) prepare(ctx context.Context, e *engine.Engine) (engine.Spec, Report, error) {
	start := time.Now()
	spec := engine.Spec{Size: s.Size, Samples: s.Samples, FieldOnly: s.Format.Needs&(picture.RGBA|picture.Linear) == 0}
	request := plan.Request{Scene: s.Scene, Size: s.Size, Channels: device.ChannelsOf(s.Scene.Coloring), Progress: s.Reference}
	if spec.FieldOnly {
		request.Scene.Coloring, request.Channels = scene.DefaultColoring(), 0
		request.Scene.Coloring.Range = &scene.Range{Unit: 1}
	}
	if s.Format.Needs&picture.Linear != 0 {
		spec.Output = device.Linear
	}
	if s.Format.Needs&picture.Slopes != 0 {
		request.Channels |= device.Slope
	}
	resolved, p, err := e.Resolve(ctx, request, nil)
	if err != nil {
		return spec, Report{}, err
	}
	spec.Coloring = resolved.Coloring
	if spec.Frame, err = p.Frame(ctx, resolved, s.Size); err != nil {
		return spec, Report{}, err
	}
	return spec, Report{
		Scene: resolved, Program: spec.Frame.Program,
		Reference: p.Reference, Table: p.Table, Survey: time.Since(start) - p.Reference - p.Table,
	}, nil
}
