package lab

import (
	"context"
	"image"
	"time"

	"cardioid/cuda"
	"cardioid/internal/device"
)

// promptLaunch bounds a launch, by cautious figures, where someone may be waiting to interrupt it.
const promptLaunch = 100 * time.Millisecond

// A job is one run of the plain kernel over whole rows of a fractal.
type job struct {
	fractal
	// shape has a grid.
	shape       Shape
	look        Look
	top, bottom int
	// longest bounds each launch.
	longest time.Duration
	// counts, if not nil, receives the rows' counts, and progress, if not nil, is told each part that has arrived.
	counts   []int32
	progress func(part image.Rectangle)
}

func newJob(f fractal, shape Shape, look Look) job {
	// Grey shows a count that is off by one, so it takes the precision that the CPU has.
	if look == Classic {
		f.number = device.Float64
	}
	return job{fractal: f, shape: shape.on(f.size), bottom: f.size.Y, look: look, longest: promptLaunch}
}

// run returns the time spent computing, by the device's clock.
func (j *job) run(ctx context.Context, card *cuda.Device) (time.Duration, error) {
	region := image.Rect(0, j.top, j.size.X, j.bottom)
	if card != nil {
		return j.runOnCard(ctx, card, region)
	}
	const rowsAtOnce = 64
	var busy time.Duration
	for part := range (cut{piece: image.Pt(j.size.X, rowsAtOnce)}).pieces(region) {
		took, err := timed(func() error {
			eachRow(part.Min.Y, part.Max.Y, func(y int) { j.countRow(ctx, y, j.counts[(y-j.top)*j.size.X:][:j.size.X]) })
			return ctx.Err()
		})
		if busy += took; err != nil {
			return 0, err
		}
		j.arrived(part)
	}
	return busy, nil
}

// share returns how much of the picture is done once a part has arrived.
func (j *job) share(part image.Rectangle) float64 {
	return float64(part.Min.Y*j.size.X+part.Max.X*part.Dy()) / float64(area(j.size))
}

func (j *job) occupancy(card *cuda.Device) (float64, error) {
	kernel, err := j.kernel(card, false)
	if err != nil {
		return 0, err
	}
	return occupancy(card, kernel, j.shape)
}

func (j *job) arrived(part image.Rectangle) {
	if j.progress != nil {
		j.progress(part)
	}
}

// pieceArgs is the kernel's Piece.
type pieceArgs struct {
	wide                       plane[float64]
	narrow                     plane[float32]
	counts, paused, unfinished uint64
	width, firstRow            int32
	left, top, right, bottom   int32
	from, until                int32
}

func (f *fractal) kernel(card *cuda.Device, pausing bool) (*cuda.Kernel, error) {
	bit := map[bool]int{true: 1}
	entry := map[device.Number]string{device.Float32: "plain32", device.Float64: "plain64"}[f.number]
	return card.Kernel("textbook", entry,
		cuda.Constant{Name: "folds", Value: int(f.folds)}, cuda.Constant{Name: "power", Value: f.power},
		cuda.Constant{Name: "julia", Value: bit[f.julia]}, cuda.Constant{Name: "pausing", Value: bit[pausing]})
}

func (j *job) runOnCard(ctx context.Context, card *cuda.Device, region image.Rectangle) (busy time.Duration, err error) {
	c := cutFor(card.Properties, j.fractal, j.shape, region.Size(), j.longest)
	pausing := c.steps < j.limit
	kernel, err := j.kernel(card, pausing)
	if err != nil {
		return 0, err
	}
	// One buffer holds the paused pixels, the flag that says there are any, and the counts.
	flagAt := 0
	if pausing {
		flagAt = 16 * area(c.piece)
	}
	countsAt := ceilDiv(flagAt+4, card.Properties.RowAlignment) * card.Properties.RowAlignment
	memory, err := card.Allocate(countsAt + 4*area(region.Size()))
	if err != nil {
		return 0, err
	}
	defer memory.Free()
	flag, counts := memory.Slice(flagAt, flagAt+4), memory.Slice(countsAt, memory.Len())
	args := pieceArgs{
		wide: j.plane, narrow: narrowed(j.plane), width: int32(j.size.X), firstRow: int32(j.top),
		counts: cuda.Address(counts), paused: cuda.Address(memory), unfinished: cuda.Address(flag),
	}

	for piece := range c.pieces(region) {
		args.left, args.top, args.right, args.bottom = int32(piece.Min.X), int32(piece.Min.Y), int32(piece.Max.X), int32(piece.Max.Y)
		unfinished := []int32{1}
		for from := 0; from < j.limit && unfinished[0] != 0; from += c.steps {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			args.from, args.until = int32(from), int32(min(from+c.steps, j.limit))
			took, err := card.Do(func(s *cuda.Stream) {
				if pausing {
					s.Fill(flag, 0)
					defer s.Read(device.Bytes(unfinished), flag)
				}
				s.Launch(kernel, launchFor(j.shape, piece, region), &args)
			})
			if busy += took; err != nil {
				return 0, err
			}
		}
		if err := j.fetch(card, counts, piece); err != nil {
			return 0, err
		}
	}
	return busy, nil
}

// fetch copies a finished piece from the card.
func (j *job) fetch(card *cuda.Device, counts device.Buffer, piece image.Rectangle) error {
	if j.counts == nil {
		return nil
	}
	_, err := card.Do(func(s *cuda.Stream) {
		read := func(y, length int) {
			at := (y-j.top)*j.size.X + piece.Min.X
			s.Read(device.Bytes(j.counts[at:at+length]), counts.Slice(4*at, counts.Len()))
		}
		if piece.Dx() == j.size.X {
			read(piece.Min.Y, area(piece.Size()))
			return
		}
		for y := piece.Min.Y; y < piece.Max.Y; y++ {
			read(y, piece.Dx())
		}
	})
	if err == nil {
		j.arrived(piece)
	}
	return err
}
