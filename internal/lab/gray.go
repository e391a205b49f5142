package lab

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/engine"
)

// Gray is the experiment that turns a Photo into grey.
type Gray struct {
	Block image.Point
	// Span is the number of pixels that a thread takes: 1, 4 or 16.
	Span int
	// Streams is the number of bands whose copies and kernels overlap in a second trial, if it is above 1.
	Streams int
}

// A GrayReport is the outcome of Gray. Times that the device has no part in are 0.
type GrayReport struct {
	Gray
	Picture *image.Gray
	Device  device.Info

	Upload, Kernel, Download time.Duration
	// CopyRate is the bytes read and written in a second by a copy within the card.
	CopyRate float64
	// Serial and Overlapped are the whole trip's times, with the bands one after another and overlapping.
	Serial, Overlapped time.Duration
}

// Threads returns how many threads have work in a picture.
func (g Gray) Threads(size image.Point) image.Point { return image.Pt(ceilDiv(size.X, g.Span), size.Y) }

// Run converts a photo, whose Threads have passed Check. It fails if any pixel of a card differs from the CPU's.
func (g Gray) Run(ctx context.Context, e *engine.Engine, photo Photo) (report GrayReport, err error) {
	want := image.NewGray(image.Rectangle{Max: photo.Size})
	onCPU, _ := timed(func() error {
		eachRow(0, photo.Size.Y, func(y int) {
			for i := y * photo.Size.X; i < (y+1)*photo.Size.X; i++ {
				c := photo.RGB[3*i : 3*i+3]
				want.Pix[i] = byte((77*int(c[0]) + 150*int(c[1]) + 29*int(c[2])) >> 8)
			}
		})
		return nil
	})
	err = onEngine(e, func(card *cuda.Device) error {
		report = GrayReport{Gray: g, Picture: want, Device: e.Device().Info()}
		if card == nil {
			report.Kernel = onCPU
		}
		if card == nil || len(want.Pix) == 0 {
			return nil
		}
		return report.measure(ctx, card, photo)
	})
	return report, err
}

// A grayTrip takes a photo to the card and its grey back, between pinned and pitched memory.
type grayTrip struct {
	Gray
	card                  *cuda.Device
	kernel                *cuda.Kernel
	width                 int
	rgb, result           []byte
	color, gray           device.Buffer
	colorPitch, grayPitch int
}

func (t *grayTrip) upload(s *cuda.Stream, top, bottom int) {
	s.WriteRows(t.color.Slice(top*t.colorPitch, t.color.Len()), t.rgb[3*t.width*top:3*t.width*bottom], 3*t.width, t.colorPitch)
}

// convert makes one launch, unless the blocks are so small and many that it would be long.
func (t *grayTrip) convert(s *cuda.Stream, top, bottom int) {
	rows := mostBlocks / ceilDiv(t.width, t.Span*t.Block.X) * t.Block.Y
	for ; top < bottom; top += rows {
		t.launch(s, top, min(top+rows, bottom))
	}
}

func (t *grayTrip) launch(s *cuda.Stream, top, bottom int) {
	s.Launch(t.kernel, cuda.Cover(t.Threads(image.Pt(t.width, bottom-top)), t.Block), &struct {
		color, gray                          uint64
		colorPitch, grayPitch, width, height int32
	}{
		cuda.Address(t.color) + uint64(top*t.colorPitch), cuda.Address(t.gray) + uint64(top*t.grayPitch),
		int32(t.colorPitch), int32(t.grayPitch), int32(t.width), int32(bottom - top),
	})
}

func (t *grayTrip) download(s *cuda.Stream, top, bottom int) {
	s.ReadRows(t.result[t.width*top:t.width*bottom], t.gray.Slice(top*t.grayPitch, t.gray.Len()), t.width, t.grayPitch)
}

// inBands makes the whole trip band by band. With overlap, a band's kernel and download go on a stream of their own,
// beside the next upload. Uploads always take turns: sharing the bus, they would all end late together.
func (t *grayTrip) inBands(overlap bool) error {
	var group errgroup.Group
	height := len(t.result) / t.width
	for band := range t.Streams {
		top, bottom := band*height/t.Streams, (band+1)*height/t.Streams
		_, err := t.card.Do(func(s *cuda.Stream) { t.upload(s, top, bottom) })
		finish := func() error {
			_, err := t.card.Do(func(s *cuda.Stream) {
				t.convert(s, top, bottom)
				t.download(s, top, bottom)
			})
			return err
		}
		if err == nil && overlap {
			group.Go(finish)
		} else if err == nil {
			err = finish()
		}
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
	}
	return group.Wait()
}

func (r *GrayReport) measure(ctx context.Context, card *cuda.Device, photo Photo) (err error) {
	if r.CopyRate, err = copyRate(ctx, card); err != nil {
		return err
	}
	t := grayTrip{Gray: r.Gray, card: card, width: photo.Size.X}
	if t.kernel, err = card.Kernel("gray", fmt.Sprint("gray", r.Span)); err != nil {
		return err
	}
	pinned, free, err := card.Staging(4 * area(photo.Size))
	if err != nil {
		return err
	}
	defer free()
	t.rgb, t.result = pinned[:copy(pinned, photo.RGB)], pinned[len(photo.RGB):]
	pitch := func(pixelBytes int) int {
		return ceilDiv(r.Threads(photo.Size).X*r.Span*pixelBytes, card.Properties.RowAlignment) * card.Properties.RowAlignment
	}
	t.colorPitch, t.grayPitch = pitch(3), pitch(1)
	memory, err := card.Allocate((t.colorPitch + t.grayPitch) * photo.Size.Y)
	if err != nil {
		return err
	}
	defer memory.Free()
	t.color, t.gray = memory.Slice(0, t.colorPitch*photo.Size.Y), memory.Slice(t.colorPitch*photo.Size.Y, memory.Len())

	// Each trial starts from wiped memory, so that it cannot pass on an earlier one's result.
	trial := func(run func() error) error {
		clear(t.result)
		if err := cmp.Or(memory.Fill(0), run()); err != nil {
			return err
		}
		return r.compare(t.result)
	}
	if err := trial(func() error { return r.timeSteps(ctx, &t, photo.Size.Y) }); err != nil || r.Streams < 2 {
		return err
	}
	timeTrip := func(took *time.Duration, overlap bool) error {
		return trial(func() (err error) {
			*took, err = median(ctx, func() (time.Duration, error) { return timed(func() error { return t.inBands(overlap) }) })
			return err
		})
	}
	return cmp.Or(timeTrip(&r.Serial, false), timeTrip(&r.Overlapped, true))
}

func (r *GrayReport) timeSteps(ctx context.Context, t *grayTrip, height int) error {
	timeStep := func(took *time.Duration, step func(*cuda.Stream, int, int)) (err error) {
		*took, err = timeOnCard(ctx, t.card, func(s *cuda.Stream) { step(s, 0, height) })
		return err
	}
	return cmp.Or(timeStep(&r.Upload, t.upload), timeStep(&r.Kernel, t.convert), timeStep(&r.Download, t.download))
}

func timeOnCard(ctx context.Context, card *cuda.Device, work func(*cuda.Stream)) (time.Duration, error) {
	return median(ctx, func() (time.Duration, error) {
		return card.Do(func(s *cuda.Stream) { s.Time(func() { work(s) }) })
	})
}

func (r *GrayReport) compare(got []byte) error {
	for i, want := range r.Picture.Pix {
		if got[i] != want {
			return fmt.Errorf("the GPU made pixel %d,%d grey %d, and the CPU %d", i%r.Picture.Stride, i/r.Picture.Stride, got[i], want)
		}
	}
	return nil
}

// copyRate copies far more than the card's cache holds.
func copyRate(ctx context.Context, card *cuda.Device) (float64, error) {
	bytes := min(card.Properties.Memory/64, 256<<20)
	memory, err := card.Allocate(2 * bytes)
	if err != nil {
		return 0, err
	}
	defer memory.Free()
	took, err := timeOnCard(ctx, card, func(s *cuda.Stream) { s.Copy(memory.Slice(bytes, 2*bytes), memory.Slice(0, bytes)) })
	return float64(2*bytes) / took.Seconds(), err
}

// Print writes the report for a person.
func (r GrayReport) Print(w io.Writer) {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(w, "%-13s %s\n", label, fmt.Sprintf(format, args...))
	}
	size := r.Picture.Rect.Size()
	threads := r.Threads(size)
	shape := Shape{Block: r.Block}.on(threads)
	line("device", "%s, %s", r.Device.ID, r.Device.Name)
	line("picture", "%s", pair(size))
	line("grid", "%v", shape)
	line("span", "%d (pixels a thread)", r.Span)
	line("idle threads", "%d of %d", shape.idleThreads(threads), area(shape.extent()))
	if area(size) == 0 {
		return
	}
	rate := func(label string, took time.Duration, pixelBytes int) float64 {
		bytesPerSecond := float64(pixelBytes*area(size)) / max(took, 1).Seconds()
		line(label, "%.3f ms, %.1f GB/s", milliseconds(took), bytesPerSecond/1e9)
		return bytesPerSecond
	}
	if !r.Device.GPU {
		rate("loop", r.Kernel, 4)
		return
	}
	rate("upload", r.Upload, 3)
	kernel := rate("kernel", r.Kernel, 4)
	rate("download", r.Download, 1)
	line("copy rate", "%.1f GB/s within the card; the kernel reaches %.0f%% of it", r.CopyRate/1e9, 100*kernel/r.CopyRate)
	if r.Streams > 1 {
		line("1 stream", "%.3f ms there and back, in %d bands", milliseconds(r.Serial), r.Streams)
		line(fmt.Sprint(r.Streams, " streams"), "%.3f ms, %.2fx as fast", milliseconds(r.Overlapped), r.Serial.Seconds()/r.Overlapped.Seconds())
	}
	line("check", "all %d pixels equal the CPU's", area(size))
}
