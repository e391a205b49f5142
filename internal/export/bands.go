package export

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/picture"
)

// A band is some whole rows of a picture in host memory. What was not asked for is nil.
type band struct{ pixels, counts, slopes []byte }

func (b band) typed(rows int, output device.Output) picture.Band {
	typed := picture.Band{Rows: rows, Counts: device.Values[float64](b.counts), Slopes: device.Values[float32](b.slopes)}
	if output == device.Linear {
		typed.Linear = device.Values[float32](b.pixels)
	} else {
		typed.RGBA = b.pixels
	}
	return typed
}

// A press draws a picture band by band. While one band is drawn, another is copied or written.
type press struct {
	engine *engine.Engine
	spec   engine.Spec
	needs  picture.Needs
	// rows is the height of a band.
	rows  int
	write func(b band, rows int) error
	// report may be nil.
	report func(share float64)
	// last is the device that drew the band last written.
	last device.Info

	mutex sync.Mutex
	// rowsDrawn counts parts of bands too.
	rowsDrawn float64
	// drawing is how long any band was being drawn, which is since drawingSince if drawers is not 0.
	drawing      time.Duration
	drawingSince time.Time
	drawers      int
}

const (
	// hands is the number of bands under way at once.
	hands = 2
	// bandBytes is about the memory for the first samples and the pixels of a band.
	bandBytes = 64 << 20
	// mostThrift is the number of times that a GPU's pieces are halved before the CPU takes over.
	mostThrift = 6
)

// bandRows returns the height of the bands of a picture.
func bandRows(spec engine.Spec) int {
	perPixel := device.SampleBytes(spec.Frame.Program.Channels) + device.SpanBytes + spec.Output.Bytes()
	return min(max(bandBytes/perPixel/spec.Size.X, 1), spec.Size.Y)
}

// run draws all bands and writes them in order.
func (p *press) run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	// The turn to write goes round the hands.
	var turns [hands]chan struct{}
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	for i := range hands {
		group.Go(func() error {
			h := hand{press: p}
			defer h.drop()
			for top := i * p.rows; top < p.spec.Size.Y; top += hands * p.rows {
				bottom := min(top+p.rows, p.spec.Size.Y)
				b, err := h.draw(ctx, top, bottom)
				if err != nil {
					return err
				}
				select {
				case <-turns[i]:
				case <-ctx.Done():
					return ctx.Err()
				}
				p.last = h.device.Info()
				if err := p.write(b, bottom-top); err != nil {
					return err
				}
				turns[(i+1)%hands] <- struct{}{}
			}
			return nil
		})
	}
	return group.Wait()
}

// advance reports that some more rows are drawn, or fewer.
func (p *press) advance(rows float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.rowsDrawn += rows
	if p.report != nil {
		p.report(p.rowsDrawn / float64(p.spec.Size.Y))
	}
}

// clock notes that a hand starts (+1) or stops (−1) drawing.
func (p *press) clock(change int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := time.Now()
	if p.drawers > 0 {
		p.drawing += now.Sub(p.drawingSince)
	}
	p.drawers, p.drawingSince = p.drawers+change, now
}

// A hand draws one band at a time, in memory that it keeps.
type hand struct {
	*press
	device  device.Device
	picture *engine.Picture
	thrift  int
	memory  []byte
	free    func()
}

// draw returns the rows top..bottom, which are valid until its next call. It outlasts a failing GPU if it may.
func (h *hand) draw(ctx context.Context, top, bottom int) (band, error) {
	for {
		if d := h.engine.Device(); d != h.device {
			h.drop()
			h.device, h.thrift = d, 0
		}
		b, err := h.attempt(ctx, top, bottom)
		if err == nil {
			return b, nil
		}
		h.drop()
		if errors.Is(err, device.ErrMemory) && h.thrift < mostThrift {
			h.thrift++
		} else if err := h.engine.Recover(h.device, err); err != nil {
			return band{}, err
		}
	}
}

// attempt draws a band on the hand's device, in as many pieces as its thrift asks.
func (h *hand) attempt(ctx context.Context, top, bottom int) (b band, err error) {
	if b, err = h.stage(bottom - top); err != nil {
		return band{}, err
	}
	var reported float64
	report := func(rows float64) {
		h.advance(rows - reported)
		reported = rows
	}
	for from, step := top, max(h.rows>>h.thrift, 1); from < bottom && err == nil; from += step {
		to := min(from+step, bottom)
		err = h.paint(ctx, from, to, func(share float64) { report(float64(from-top) + share*float64(to-from)) })
		if err == nil {
			rows := func(all []byte) []byte { return all[len(all)/(bottom-top)*(from-top) : len(all)/(bottom-top)*(to-top)] }
			err = h.fetch(band{rows(b.pixels), rows(b.counts), rows(b.slopes)})
		}
	}
	if err != nil {
		report(0)
		return band{}, err
	}
	report(float64(bottom - top))
	return b, nil
}

// stage returns host memory for some rows.
func (h *hand) stage(rows int) (b band, err error) {
	parts := [...]struct {
		memory *[]byte
		wanted bool
		size   int
	}{
		{&b.pixels, !h.spec.FieldOnly, h.spec.Output.Bytes()},
		{&b.counts, h.needs&picture.Counts != 0, 8},
		{&b.slopes, h.needs&picture.Slopes != 0, 8},
	}
	// Each part starts on a cache line.
	room := (h.rows*h.spec.Size.X + 15) &^ 15
	if h.memory == nil {
		var bytes int
		for _, part := range parts {
			if part.wanted {
				bytes += room * part.size
			}
		}
		if h.memory, h.free, err = h.device.Staging(bytes); err != nil {
			return band{}, err
		}
	}
	rest := h.memory
	for _, part := range parts {
		if part.wanted {
			*part.memory, rest = rest[:rows*h.spec.Size.X*part.size], rest[room*part.size:]
		}
	}
	return b, nil
}

// paint leaves the rows top..bottom in the hand's picture.
func (h *hand) paint(ctx context.Context, top, bottom int, report func(share float64)) (err error) {
	spec := h.spec
	// The two hands keep a device busy between them, so each does with half the memory.
	spec.Top, spec.Bottom, spec.Thrift = top, bottom, 1+h.thrift
	h.clock(+1)
	defer h.clock(-1)
	if h.picture == nil {
		h.picture, err = engine.NewPicture(h.device, spec)
	} else {
		err = h.picture.Reset(spec)
	}
	if err != nil {
		return err
	}
	return h.picture.Finish(ctx, report)
}

// fetch copies the hand's picture to the host.
func (h *hand) fetch(to band) (err error) {
	if to.pixels != nil {
		err = h.picture.Pixels().Read(to.pixels)
	}
	if to.counts != nil && err == nil {
		err = h.picture.Field().Counts.Read(to.counts)
	}
	if to.slopes != nil && err == nil {
		err = h.picture.Field().Slopes.Read(to.slopes)
	}
	return err
}

func (h *hand) drop() {
	if h.picture != nil {
		h.picture.Close()
	}
	if h.memory != nil {
		h.free()
	}
	h.picture, h.memory = nil, nil
}
