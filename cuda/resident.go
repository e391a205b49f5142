package cuda

import (
	"slices"
	"sync"

	"cardioid/internal/device"
)

// residents keeps the card's copies of the palettes and tables last used.
type residents struct {
	mutex sync.Mutex
	// copies has the newest last.
	copies []*resident
}

type resident struct {
	key       any
	borrowers int
	// loaded guards the fields below it, so that a long upload holds up only those who need it.
	loaded    sync.Once
	buffer    device.Buffer
	addresses []uint64
	err       error
}

// Copies that nobody has borrowed are dropped, oldest first, while there are more than this, or while they take more
// than keptBytes beside the newest.
const (
	keptCopies = 12
	keptBytes  = 64 << 20
)

// borrow returns the addresses of some arrays, which never change and are known by key. They stay on the card at
// least until release is called.
func (r *residents) borrow(d *Device, key any, arrays func() [][]byte) (addresses []uint64, release func(), err error) {
	found := r.take(key)
	found.loaded.Do(func() { found.buffer, found.addresses, found.err = d.uploadAll(arrays()) })
	if found.err != nil {
		r.giveBack(found)
		return nil, nil, found.err
	}
	return found.addresses, func() { r.giveBack(found) }, nil
}

func (r *residents) take(key any) *resident {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	found := &resident{key: key}
	if i := slices.IndexFunc(r.copies, func(c *resident) bool { return c.key == key }); i >= 0 {
		found = r.copies[i]
		r.copies = slices.Delete(r.copies, i, i+1)
	}
	found.borrowers++
	r.copies = append(r.copies, found)
	return found
}

func (r *residents) giveBack(returned *resident) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	returned.borrowers--
	idle, bytes := 0, 0
	for i, c := range slices.Backward(r.copies) {
		if c.borrowers > 0 {
			continue
		}
		if c.err == nil {
			if idle++; idle == 1 || c == returned || idle <= keptCopies && bytes+c.buffer.Len() <= keptBytes {
				bytes += c.buffer.Len()
				continue
			}
			c.buffer.Free()
		}
		r.copies = slices.Delete(r.copies, i, i+1)
	}
}

// uploadAll copies arrays into one new buffer, and returns where each starts.
func (d *Device) uploadAll(arrays [][]byte) (device.Buffer, []uint64, error) {
	const alignment = 256
	starts, length := make([]int, len(arrays)), 0
	for i, array := range arrays {
		starts[i] = length
		length += (len(array) + alignment - 1) / alignment * alignment
	}
	buffer, err := d.Allocate(length)
	if err != nil {
		return nil, nil, err
	}
	addresses := make([]uint64, len(arrays))
	_, err = d.Do(func(s *Stream) {
		for i, array := range arrays {
			addresses[i] = Address(buffer) + uint64(starts[i])
			s.Write(buffer.Slice(starts[i], length), array)
		}
	})
	if err != nil {
		buffer.Free()
		return nil, nil, err
	}
	return buffer, addresses, nil
}
