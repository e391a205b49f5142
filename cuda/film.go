package cuda

import (
	"image"
	"math"

	"cardioid/internal/device"
)

// filmBlock has warps of 8×4 pixels, whose samples lie close together in any direction.
var filmBlock = image.Pt(8, 16)

func (d *Device) launchFilm(entry string, threads, block image.Point, args any) error {
	kernel, err := d.Kernel("film", entry)
	if err == nil {
		_, err = d.Launch(kernel, Cover(threads, block), args)
	}
	return err
}

// Unroll implements device.Projector.
func (d *Device) Unroll(u device.Unrolling) error {
	args := struct {
		pixels, colors       uint64
		columns, rows        int32
		focusX, focusY, turn float32
		ringCount            int32
		rings                [device.MaxRings]device.Ring
	}{
		pixels: Address(u.Pixels), colors: Address(u.Colors), columns: int32(u.Size.X), rows: int32(u.Size.Y),
		focusX: float32(u.Focus[0]), focusY: float32(u.Focus[1]), turn: float32(math.Remainder(u.Turn, 2*math.Pi)),
	}
	args.ringCount = int32(copy(args.rings[:], u.Rings))
	return d.launchFilm("unroll", u.Size, filmBlock, &args)
}

// slideArgs is the kernels' Slide.
type slideArgs struct {
	pixels              uint64
	start, across, down [2]int64
	columns, rows       int32
}

func slideOf(s device.Slide) slideArgs {
	w := s.Walk()
	return slideArgs{Address(s.Pixels), w.Start, w.Across, w.Down, int32(s.Size.X), int32(s.Size.Y)}
}

// Dissolve implements device.Projector.
func (d *Device) Dissolve(s device.Dissolving) error {
	args := struct {
		pixels        uint64
		from, to      slideArgs
		columns, rows int32
		weight        uint32
	}{Address(s.Pixels), slideOf(s.From), slideOf(s.To), int32(s.Size.X), int32(s.Size.Y), uint32(s.Share*256 + 0.5)}
	return d.launchFilm("dissolve", s.Size, filmBlock, &args)
}

// ToVideo implements device.Projector.
func (d *Device) ToVideo(planes, pixels device.Buffer, size image.Point) error {
	args := struct {
		planes, pixels uint64
		columns, rows  int32
		weights        [3][3]int32
	}{Address(planes), Address(pixels), int32(size.X), int32(size.Y), device.VideoWeights}
	return d.launchFilm("toVideo", size.Div(2), image.Pt(64, 4), &args)
}
