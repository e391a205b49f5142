package lab

import (
	"context"
	"image"
	"image/color"
	"io"
	"time"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/export"
	"cardioid/internal/picture"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// A Still is a picture by the plain kernel, with one sample a pixel. Its scene has passed CheckScene, its shape has
// passed Check, and its format needs RGBA or Counts alone.
type Still struct {
	export.Still
	Shape Shape
	Look  Look
}

// resolve fixes a scene's limit and colour range as for any other picture.
func resolve(ctx context.Context, e *engine.Engine, s scene.Scene, size image.Point) (scene.Scene, error) {
	s.Coloring = plainColoring(s.Coloring)
	s, _, err := e.Resolve(ctx, plan.Request{Scene: s, Size: size}, nil)
	return s, err
}

// Write draws the picture, in bands, and encodes it to w.
func (s Still) Write(ctx context.Context, e *engine.Engine, w io.Writer) (report export.Report, err error) {
	report.Survey, err = timed(func() (err error) {
		report.Scene, err = resolve(ctx, e, s.Scene, s.Size)
		return err
	})
	if err != nil {
		return report, err
	}
	encoder, err := s.Format.NewEncoder(w, s.Size, report.Scene)
	if err != nil {
		return report, err
	}
	j := newJob(newFractal(report.Scene, s.Size), s.Shape, s.Look)
	if s.Progress != nil {
		j.progress = func(part image.Rectangle) { s.Progress(j.share(part)) }
	}
	rows := min(bandRows(s.Size.X, s.Shape.Block.Y), s.Size.Y)
	counts, pixels := make([]int32, rows*s.Size.X), make([]color.RGBA, rows*s.Size.X)
	for j.top = 0; j.top < s.Size.Y; j.top += rows {
		j.bottom = min(j.top+rows, s.Size.Y)
		j.counts = counts[:(j.bottom-j.top)*s.Size.X]
		var took time.Duration
		err := onEngine(e, func(card *cuda.Device) (err error) {
			took, err = j.run(ctx, card)
			return err
		})
		if report.Pixels += took; err != nil {
			return report, err
		}
		took, err = timed(func() error { return s.encode(encoder, e.Host(), &j, report.Scene.Coloring, pixels) })
		if report.Write += took; err != nil {
			return report, err
		}
	}
	report.Device, report.Program = e.Device().Info(), &device.Program{Number: j.numberOn(Card(e))}
	return report, encoder.Close()
}

// numberOn returns the number type that f is iterated in.
func (f *fractal) numberOn(card *cuda.Device) device.Number {
	if card == nil {
		return device.Float64
	}
	return f.number
}

func (s Still) encode(encoder picture.Encoder, host device.Device, j *job, coloring scene.Coloring, pixels []color.RGBA) error {
	if s.Format.Needs == picture.RGBA {
		if err := j.paint(host, coloring, pixels); err != nil {
			return err
		}
		return encoder.Write(picture.Band{Rows: j.bottom - j.top, RGBA: device.Bytes(pixels)})
	}
	values := make([]float64, len(j.counts))
	for i, count := range j.counts {
		values[i] = j.value(int(count))
	}
	return encoder.Write(picture.Band{Rows: j.bottom - j.top, Counts: values})
}
