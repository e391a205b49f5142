package cuda

import (
	"cmp"
	"runtime"
	"time"

	"cardioid/cuda/driver"
	"cardioid/internal/device"
)

// spin is how long a wait polls before it sleeps. Waking takes longer than a whole frame of a simple view.
const spin = 4 * time.Millisecond

// A Stream queues the steps of one Do, which run in order. After a step fails the others are skipped, and Do returns
// the error.
type Stream struct {
	queue             driver.Stream
	start, stop, wake driver.Event

	pinner        runtime.Pinner
	timed, timing bool
	err           error
}

// Do lets work queue some steps, and waits for them. It returns the card's time from the start of the first launch,
// or other timed step, to the end of the last. Calls from several goroutines overlap on the card.
func (d *Device) Do(work func(*Stream)) (busy time.Duration, err error) {
	err = d.Use(func(driver.Context) error {
		s, err := d.takeStream()
		if err != nil {
			return err
		}
		defer d.returnStream(s)
		work(s)
		// Even after a failure, earlier steps may still be using the caller's memory.
		if err = cmp.Or(s.err, s.wait()); err == nil && s.timed {
			busy, err = s.stop.Since(s.start)
		}
		return err
	})
	return busy, err
}

func (d *Device) takeStream() (s *Stream, err error) {
	d.mutex.Lock()
	if last := len(d.idle) - 1; last >= 0 {
		s, d.idle = d.idle[last], d.idle[:last]
	}
	d.mutex.Unlock()
	if s != nil {
		return s, nil
	}
	s = new(Stream)
	if s.queue, err = d.context.NewStream(); err != nil {
		return nil, err
	}
	d.atClose(s.queue.Destroy)
	for event, kind := range map[*driver.Event]driver.EventKind{&s.start: driver.Timing, &s.stop: driver.Timing, &s.wake: driver.Waking} {
		if *event, err = d.context.NewEvent(kind); err != nil {
			return nil, err
		}
		d.atClose(event.Destroy)
	}
	return s, nil
}

func (d *Device) returnStream(s *Stream) {
	s.pinner.Unpin()
	s.timed, s.timing, s.err = false, false, nil
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.idle = append(d.idle, s)
}

func (s *Stream) wait() error {
	for began := time.Now(); time.Since(began) < spin; {
		if idle, err := s.queue.Idle(); idle || err != nil {
			return err
		}
	}
	if err := s.queue.Record(s.wake); err != nil {
		return err
	}
	return s.wake.Wait()
}

// Step queues a step with the driver's own calls.
func (s *Stream) Step(step func(driver.Stream) error) {
	if s.err == nil {
		s.err = step(s.queue)
	}
}

// Time counts the steps that work queues into the time that Do returns.
func (s *Stream) Time(work func()) {
	if s.timing {
		work()
		return
	}
	if !s.timed {
		s.Step(func(q driver.Stream) error { return q.Record(s.start) })
	}
	s.timed, s.timing = true, true
	work()
	s.timing = false
	s.Step(func(q driver.Stream) error { return q.Record(s.stop) })
}

// Read fills dst from the start of src. The bytes are there when Do returns.
func (s *Stream) Read(dst []byte, src device.Buffer) {
	s.transfer(dst, func(q driver.Stream) error { return q.Download(dst, span(src, len(dst))) })
}

// Write copies src, which must not change until Do returns, to the start of dst.
func (s *Stream) Write(dst device.Buffer, src []byte) {
	s.transfer(src, func(q driver.Stream) error { return q.Upload(span(dst, len(src)), src) })
}

// ReadRows is like Read for rows of width bytes, which start pitch bytes apart in src and have no gaps in dst.
func (s *Stream) ReadRows(dst []byte, src device.Buffer, width, pitch int) {
	s.transfer(dst, func(q driver.Stream) error {
		rows := len(dst) / width
		return q.CopyRows(driver.HostPlane(dst, width), driver.DevicePlane(span(src, (rows-1)*pitch+width), pitch), width, rows)
	})
}

// WriteRows is the inverse of ReadRows.
func (s *Stream) WriteRows(dst device.Buffer, src []byte, width, pitch int) {
	s.transfer(src, func(q driver.Stream) error {
		rows := len(src) / width
		return q.CopyRows(driver.DevicePlane(span(dst, (rows-1)*pitch+width), pitch), driver.HostPlane(src, width), width, rows)
	})
}

// transfer queues a step that uses host memory.
func (s *Stream) transfer(host []byte, step func(driver.Stream) error) {
	if len(host) > 0 {
		s.pinner.Pin(&host[0])
		s.Step(step)
	}
}

// Copy copies src to the start of dst.
func (s *Stream) Copy(dst, src device.Buffer) {
	if bytes := src.Len(); bytes > 0 {
		s.Step(func(q driver.Stream) error { return q.Copy(span(dst, bytes), span(src, bytes), bytes) })
	}
}

// Fill sets every 32-bit word of dst.
func (s *Stream) Fill(dst device.Buffer, word uint32) {
	if words := dst.Len() / 4; words > 0 {
		s.Step(func(q driver.Stream) error { return q.Fill(span(dst, 4*words), word, words) })
	}
}
