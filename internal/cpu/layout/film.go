package layout

import "cardioid/internal/device"

// An Unrolling draws one row of a device.Unrolling.
type Unrolling struct {
	Pixels []uint32
	Count  int
	// X and Y lead from the focus to the first pixel, with y up. Turn lies from −π to π.
	X, Y, Turn float32

	Colors []uint32
	// These are the fields of the rings. The last is there twice, and Least is its inner radius.
	First, Columns, Rows [device.MaxRings + 1]int32
	Top, Inner           [device.MaxRings + 1]float32
	Least                float32
}

// A Dissolving draws one row of a device.Dissolving.
type Dissolving struct {
	Pixels []uint32
	Count  int
	Slides [2]Slide
	// Weight is that of the second slide, out of 256.
	Weight int32
}

// A Slide is a picture to read along a line. Places count from the centre of its first pixel, in 256ths of one.
type Slide struct {
	Pixels        []uint32
	Columns, Rows int32
	Start, Across [2]float32
}
