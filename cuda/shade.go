package cuda

import "cardioid/internal/device"

const shadeBlock = 256

// samplesArgs is the kernels' Samples.
type samplesArgs struct{ counts, slopes, textures, periods uint64 }

func samplesOf(f device.Field, channels device.Channels) samplesArgs {
	f = f.Only(channels)
	return samplesArgs{Address(f.Counts), Address(f.Slopes), Address(f.Textures), Address(f.Periods)}
}

// curveArgs is the kernels' Curve.
type curveArgs struct {
	tone      toneArgs
	quantiles uint64
}

// withCurve calls use with the curve of a look and an entry of the shading module.
func (d *Device) withCurve(look *device.Look, entry string, use func(*Kernel, curveArgs) error) error {
	kernel, err := d.Kernel("shade", entry)
	if err != nil {
		return err
	}
	tone, release, err := d.tone(&look.Tone)
	if err != nil {
		return err
	}
	defer release()
	var quantiles device.Buffer
	if look.Quantiles != nil {
		if quantiles, _, err = d.uploadAll([][]byte{device.Bytes(look.Quantiles)}); err != nil {
			return err
		}
		defer quantiles.Free()
	}
	return use(kernel, curveArgs{tone, Address(quantiles)})
}

// Shade implements device.Shader.
func (d *Device) Shade(s device.Shading) error {
	look := device.NewLook(s.Coloring)
	args := struct {
		curve                curveArgs
		first, more          samplesArgs
		spans, pixels        uint64
		count                uint32
		perUnit              float32
		linear, plain, blend int32
		effects              device.Effects
	}{
		first: samplesOf(s.Field, look.Channels), more: samplesOf(s.More, look.Channels),
		spans: Address(s.Spans), pixels: Address(s.Pixels), count: uint32(s.Columns * s.Rows),
		perUnit: float32(1 / s.Unit), linear: int32(s.Output), effects: look.Effects,
	}
	if look.Plain() && s.Output == device.SRGB {
		args.plain = 1
	}
	if look.Blend || s.Output == device.Linear {
		args.blend = 1
	}
	return d.withCurve(&look, "shade", func(kernel *Kernel, curve curveArgs) error {
		args.curve = curve
		_, err := d.Launch(kernel, Line(s.Columns*s.Rows, shadeBlock), &args)
		return err
	})
}

// Refine implements device.Shader.
func (d *Device) Refine(r device.Refinement) (int, error) {
	counter, err := d.Allocate(4)
	if err != nil {
		return 0, err
	}
	defer counter.Free()
	look := device.NewLook(r.Coloring)
	args := struct {
		curve                         curveArgs
		samples                       samplesArgs
		offsets, spans, points, total uint64
		columns, rows                 int32
		from, to, room                uint32
		x, y                          float32
		gauge                         device.Gauge
		patterns                      [device.Patterns]device.Pattern
	}{
		samples: samplesOf(r.Field, look.Channels),
		offsets: Address(r.Offsets), spans: Address(r.Spans), points: Address(r.Points), total: Address(counter),
		columns: int32(r.Grid.Columns), rows: int32(r.Grid.Rows), from: uint32(r.From), to: uint32(r.To), room: uint32(r.Points.Len() / 8),
		x: r.Grid.X, y: r.Grid.Y, gauge: device.GaugeOf(r.Coloring), patterns: r.Patterns,
	}
	total := make([]uint32, 1)
	err = d.withCurve(&look, "refine", func(kernel *Kernel, curve curveArgs) error {
		args.curve = curve
		_, err := d.Do(func(s *Stream) {
			s.Fill(counter, 0)
			s.Launch(kernel, Line(r.To-r.From, shadeBlock), &args)
			s.Read(device.Bytes(total), counter)
		})
		return err
	})
	return int(total[0]), err
}
