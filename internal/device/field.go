package device

import "math"

// Channels names the values that a Field holds beside the counts. The kernels use the same bits.
type Channels uint8

// The optional channels.
const (
	Slope Channels = 1 << iota
	Texture
	Period
)

// Undecided is the count of a sample that reached the iteration limit. A sample that is known never to escape has
// +Inf, so any count of Undecided or more is drawn as inside.
const Undecided = math.MaxFloat64

// MissingWord makes each count that is filled with it a NaN: the mark of a sample that is not computed yet.
const MissingWord = math.MaxUint32

// A Field holds what iteration found out about each sample. A channel that is not wanted is nil.
type Field struct {
	// Counts holds a float64: the smooth count n + 1 − log_p(ln|zₙ|), or Undecided if that would reach the limit.
	Counts Buffer
	// Slopes holds two float32: the gradient of ln ln|zₙ| along the Source's x and y. It points away from the set,
	// and its inverse length estimates the distance to the set in the Source's units. It may overflow to Inf or NaN
	// very near the set, and is 0 inside.
	Slopes Buffer
	// Textures holds two float32 from 0 to 1, stripes and traps: fading averages along the orbit's last steps.
	Textures Buffer
	// Periods holds a uint32: the length of the cycle that an inside sample fell into, or 0.
	Periods Buffer
}

// parts lists each buffer with its channel and its bytes a sample.
func (f *Field) parts() [4]part {
	return [...]part{{&f.Counts, 0, 8}, {&f.Slopes, Slope, 8}, {&f.Textures, Texture, 8}, {&f.Periods, Period, 4}}
}

type part struct {
	buffer  *Buffer
	channel Channels
	size    int
}

// NewField allocates the counts and the given channels for a number of samples.
func NewField(d Device, samples int, channels Channels) (Field, error) {
	var f Field
	for _, p := range f.parts() {
		if channels&p.channel != p.channel {
			continue
		}
		buffer, err := d.Allocate(samples * p.size)
		if err != nil {
			f.Free()
			return Field{}, err
		}
		*p.buffer = buffer
	}
	return f, nil
}

// Slice returns the samples from..to of the same memory.
func (f Field) Slice(from, to int) Field {
	for _, p := range f.parts() {
		if *p.buffer != nil {
			*p.buffer = (*p.buffer).Slice(from*p.size, to*p.size)
		}
	}
	return f
}

// Free frees every channel.
func (f Field) Free() {
	for _, p := range f.parts() {
		if *p.buffer != nil {
			(*p.buffer).Free()
		}
	}
}
