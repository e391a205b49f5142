package engine

import (
	"context"
	"image"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A Spec says what a Picture shows.
type Spec struct {
	// Frame is that of the scene at Size. Its Program has the channels of Coloring, and may have more.
	Frame device.Frame
	Size  image.Point
	// Top and Bottom bound the rows to draw; both 0 means all. A pixel is the same whichever rows are drawn with it.
	Top, Bottom int
	// Coloring has a Range.
	Coloring scene.Coloring
	// Samples is the number of samples a pixel, or Adaptive.
	Samples int
	Output  device.Output
	// FieldOnly asks for one sample a pixel and no colours.
	FieldOnly bool
	// Keep is for a picture on show: it has Pixels as soon as it is Sharp, and keeps its samples for Recolor.
	Keep bool
	// Thrift halves the memory for anti-aliasing so many times. It does not change the pixels.
	Thrift int
}

// A Picture is the job of drawing some rows of a picture: first one sample for every pixel, then, strip by strip,
// the further samples of anti-aliasing. It belongs to one goroutine at a time. After an error, only Reset and Close
// may be called.
type Picture struct {
	device   device.Device
	spec     Spec
	sampling sampling

	// grid covers the rows, and their neighbours above and below if anti-aliasing looks at them. The buffers are
	// indexed like it, and from..to are the pixels of the rows themselves.
	grid                   device.Source
	from, to               int
	first                  device.Field
	pixels, spans, offsets device.Buffer

	// task iterates the first samples until sharp, and then those of strips[next], into more.
	task device.Task
	more device.Field
	// toned says that the first samples colour their own pixels.
	sharp, toned bool
	strips       []strip
	next         int
	keptSamples  int

	memory struct {
		first, more                    fieldStore
		pixels, spans, offsets, points store
	}
}

// NewPicture returns a picture on which nothing is drawn yet.
func NewPicture(d device.Device, spec Spec) (*Picture, error) {
	p := &Picture{device: d}
	if err := p.Reset(spec); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Reset starts on another picture, in the same memory as far as that reaches.
func (p *Picture) Reset(spec Spec) error {
	p.endTask()
	p.dropStrips()
	if spec.Bottom == 0 {
		spec.Bottom = spec.Size.Y
	}
	if spec.FieldOnly {
		spec.Samples = 1
	}
	p.spec, p.sampling, p.sharp = spec, newSampling(spec.Samples), false

	top, bottom := spec.Top, spec.Bottom
	if spec.Samples == Adaptive {
		top, bottom = max(top-1, 0), min(bottom+1, spec.Size.Y)
	}
	p.grid = device.Part(spec.Size, image.Rect(0, top, spec.Size.X, bottom))
	p.grid.X += p.sampling.first[0]
	p.grid.Y += p.sampling.first[1]
	p.from, p.to = (spec.Top-top)*spec.Size.X, (spec.Bottom-top)*spec.Size.X
	if err := p.allocate(); err != nil {
		return err
	}
	p.cutStrips()
	if spec.Keep {
		if err := p.first.Counts.Fill(device.MissingWord); err != nil {
			return err
		}
	}

	batch := device.Batch{Frame: spec.Frame, Source: p.grid, Field: p.first}
	if p.showsFirst() && spec.Output == device.SRGB && spec.Frame.Program.Channels == 0 {
		if batch.Tone = device.ToneOf(spec.Coloring); batch.Tone != nil {
			batch.Pixels = p.pixels
		}
	}
	p.toned = batch.Tone != nil
	return p.startTask(batch)
}

func (p *Picture) allocate() (err error) {
	// There is room for both neighbouring rows even at the picture's top, so that the next band fits too.
	count, room := p.grid.Columns*p.grid.Rows, p.to-p.from+2*p.grid.Columns
	if p.first, err = p.memory.first.take(p.device, count, room, p.spec.Frame.Program.Channels); err != nil || p.spec.FieldOnly {
		return err
	}
	if p.pixels, err = p.memory.pixels.take(p.device, room*p.spec.Output.Bytes()); err != nil || p.spec.Samples == 1 {
		return err
	}
	if p.spans, err = p.memory.spans.take(p.device, room*device.SpanBytes); err != nil {
		return err
	}
	offsets := device.Bytes(p.sampling.offsets)
	if p.offsets, err = p.memory.offsets.take(p.device, len(offsets)); err != nil {
		return err
	}
	return p.offsets.Write(offsets)
}

// showsFirst reports whether anyone sees the colours of the first samples alone.
func (p *Picture) showsFirst() bool {
	return !p.spec.FieldOnly && (p.spec.Keep || p.spec.Samples == 1)
}

// Run works for about the given time at most.
func (p *Picture) Run(budget time.Duration) (device.Progress, error) {
	deadline := time.Now().Add(budget)
	var last device.Progress
	var busy time.Duration
	for !p.done() {
		var err error
		if last, err = p.step(max(time.Until(deadline), 0)); err != nil {
			return device.Progress{}, err
		}
		busy += last.Busy
		if !time.Now().Before(deadline) {
			break
		}
	}
	if last.Done {
		last.Share = 0
	}
	return device.Progress{Done: p.done(), Share: p.share(last.Share), Busy: busy}, nil
}

// Finish runs the picture to its end. It tells report, if not nil, the share done.
func (p *Picture) Finish(ctx context.Context, report func(share float64)) error {
	const slice = 20 * time.Millisecond
	for ctx.Err() == nil {
		progress, err := p.Run(slice)
		if err != nil || progress.Done {
			return err
		}
		if report != nil {
			report(progress.Share)
		}
	}
	return ctx.Err()
}

// step advances the task under way, or starts the next.
func (p *Picture) step(budget time.Duration) (device.Progress, error) {
	if p.task == nil {
		return device.Progress{}, p.startStrip()
	}
	progress, err := p.task.Run(budget)
	if err != nil || !progress.Done {
		return progress, err
	}
	p.endTask()
	if p.sharp {
		return progress, p.finishStrip()
	}
	p.sharp = true
	if p.showsFirst() && !p.toned {
		err = p.shade(p.from, p.to, device.Field{})
	}
	return progress, err
}

func (p *Picture) done() bool { return p.sharp && p.next == len(p.strips) }

// share estimates the part of the whole job that is done, given that of the task under way.
func (p *Picture) share(ofTask float64) float64 {
	const usualSamples = 6
	ofFirst := 1.0 / usualSamples
	if p.spec.Samples != Adaptive {
		ofFirst = 1 / float64(p.spec.Samples)
	}
	switch {
	case p.done():
		return 1
	case !p.sharp:
		return ofFirst * ofTask
	}
	s := p.strips[p.next]
	return ofFirst + (1-ofFirst)*(float64(s.from-p.from)+ofTask*float64(s.to-s.from))/float64(p.to-p.from)
}

// shade colours the pixels from..to, with their further samples if more has any.
func (p *Picture) shade(from, to int, more device.Field) error {
	size := p.spec.Output.Bytes()
	shading := device.Shading{
		Coloring: p.spec.Coloring, Field: p.first.Slice(from, to), Columns: to - from, Rows: 1,
		Unit: 1 / float64(p.spec.Size.Y), Output: p.spec.Output, Pixels: p.pixels.Slice(from*size, to*size),
	}
	if more.Counts != nil {
		shading.Spans, shading.More = p.spans.Slice(from*device.SpanBytes, to*device.SpanBytes), more
	}
	return p.device.Shade(shading)
}

// Sharp reports whether every pixel has its first sample.
func (p *Picture) Sharp() bool { return p.sharp }

// Pixels returns the rows' pixels, top-down. They are final once Run reports Done.
func (p *Picture) Pixels() device.Buffer {
	return p.pixels.Slice(p.from*p.spec.Output.Bytes(), p.to*p.spec.Output.Bytes())
}

// Field returns each pixel's first sample, which is at its centre, or near it if the number of samples is even.
// Until the picture is Sharp some are missing; with Keep their counts are NaN.
func (p *Picture) Field() device.Field { return p.first.Slice(p.from, p.to) }

// Recolor changes the colouring of a picture made with Keep, and shades its samples again at once. It returns false,
// and changes nothing, if they lack a channel. Run may have more to do afterwards, and ends with the pixels of a
// fresh picture.
func (p *Picture) Recolor(c scene.Coloring) (bool, error) {
	if device.ChannelsOf(c)&^p.spec.Frame.Program.Channels != 0 {
		return false, nil
	}
	rechoose := p.spec.Samples == Adaptive && !sameRoughness(c, p.spec.Coloring)
	p.spec.Coloring, p.toned = c, false
	switch {
	case !p.sharp:
		return true, nil
	case len(p.strips) == 0:
		return true, p.shade(p.from, p.to, device.Field{})
	}
	return true, p.reshadeStrips(rechoose)
}

func (p *Picture) startTask(batch device.Batch) error {
	task, err := p.device.Start(batch)
	if err == nil {
		p.task = task
	}
	return err
}

func (p *Picture) endTask() {
	if p.task != nil {
		p.task.Close()
		p.task = nil
	}
}

// Close frees the picture's memory.
func (p *Picture) Close() {
	p.endTask()
	p.dropStrips()
	p.memory.first.free()
	p.memory.more.free()
	for _, s := range [...]*store{&p.memory.pixels, &p.memory.spans, &p.memory.offsets, &p.memory.points} {
		s.free()
	}
}
