package engine

import "cardioid/internal/device"

// A store is device memory that is used again for as long as it is large enough.
type store struct{ buffer device.Buffer }

// take returns some bytes with any contents. What it returned before is void.
func (s *store) take(d device.Device, bytes int) (device.Buffer, error) {
	if s.buffer == nil || s.buffer.Len() < bytes {
		s.free()
		buffer, err := d.Allocate(bytes)
		if err != nil {
			return nil, err
		}
		s.buffer = buffer
	}
	return s.buffer.Slice(0, bytes), nil
}

func (s *store) free() {
	if s.buffer != nil {
		s.buffer.Free()
		s.buffer = nil
	}
}

// A fieldStore is a store for a Field.
type fieldStore struct {
	field    device.Field
	samples  int
	channels device.Channels
}

// take returns a field for some samples. If it must grow, it makes room for at least room of them.
func (s *fieldStore) take(d device.Device, samples, room int, channels device.Channels) (device.Field, error) {
	if s.samples < samples || s.channels != channels {
		s.free()
		field, err := device.NewField(d, max(samples, room), channels)
		if err != nil {
			return device.Field{}, err
		}
		*s = fieldStore{field, max(samples, room), channels}
	}
	return s.field.Slice(0, samples), nil
}

func (s *fieldStore) free() {
	s.field.Free()
	*s = fieldStore{}
}
