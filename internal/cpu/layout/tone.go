package layout

// A Curve leads from counts to cycles of the palette, as a device.Tone does.
type Curve struct {
	Transfer              int32
	Low, PerUnit, Density float64
}

// A Toning colours counts. A count that is missing gets 0.
type Toning struct {
	Counts []float64
	Pixels []uint32
	Count  int

	Curve Curve
	// Shift lies from 0 to 1.
	Shift  float32
	Colors []uint32
	Inside uint32
}
