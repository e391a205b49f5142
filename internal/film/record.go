package film

import (
	"context"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

// A shot is a frame on its way to the output.
type shot struct {
	frame  int
	memory []byte
	shown  scene.Scene
}

// shotsInFlight lets one frame be drawn while another waits and a third is written.
const shotsInFlight = 3

// record draws some segments, and at the same time writes each to a reel.
func (j *Job) record(ctx context.Context, e *engine.Engine, segments []int, start func(context.Context, int) (reel, error)) error {
	if !e.Device().Info().GPU {
		// A zoom's map lies in the heap, which by default may grow to twice its size between collections.
		defer debug.SetGCPercent(debug.SetGCPercent(15))
	}
	s := &studio{script: j.script, engine: e, reference: j.Reference, video: j.format.video}
	bytes := frameBytes(s.Size, s.video)
	spare, shots := make(chan []byte, shotsInFlight), make(chan shot, shotsInFlight)
	for range shotsInFlight {
		memory, release, err := e.Device().Staging(bytes)
		if err != nil {
			// Ordinary memory is only slower.
			memory, release = make([]byte, bytes), func() {}
		}
		defer release()
		spare <- memory
	}

	// A failure stops the drawing, but lets a segment that has all its frames be finished.
	work, working := errgroup.WithContext(ctx)
	work.Go(func() error {
		defer close(shots)
		defer s.close()
		for _, segment := range segments {
			for frame, end := j.segmentFrames(segment); frame < end; frame++ {
				next := shot{frame: frame}
				var err error
				select {
				case next.memory = <-spare:
				case <-working.Done():
					return working.Err()
				}
				if next.shown, err = s.draw(working, frame, next.memory); err != nil {
					return err
				}
				shots <- next
			}
		}
		return nil
	})
	work.Go(func() error { return j.write(ctx, work, shots, spare, j.framesIn(segments), start) })
	return work.Wait()
}

// write hands the shots to their reels. One reel may still be ending, as part of work, while the next is filled.
func (j *Job) write(ctx context.Context, work *errgroup.Group, shots <-chan shot, spare chan<- []byte, total int, start func(context.Context, int) (reel, error)) error {
	var current reel
	defer func() {
		if current != nil {
			_ = current.end(false)
		}
	}()
	ending, done := make(chan struct{}, 1), 0
	for s := range shots {
		segment := s.frame / j.length
		if current == nil {
			r, err := start(ctx, segment)
			if err != nil {
				return err
			}
			current = r
		}
		if err := current.add(s.frame, s.memory, s.shown); err != nil {
			return err
		}
		spare <- s.memory
		if done++; j.Progress != nil {
			j.Progress(done, total)
		}
		if _, end := j.segmentFrames(segment); s.frame == end-1 {
			whole := current
			current = nil
			ending <- struct{}{}
			work.Go(func() error {
				defer func() { <-ending }()
				return whole.end(true)
			})
		}
	}
	return nil
}
