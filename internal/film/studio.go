package film

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// A studio draws the frames of a script. It is fastest when they come in order.
type studio struct {
	*script
	engine    *engine.Engine
	reference func(steps int64, share float64)
	// video asks for planes of Y′CbCr in place of RGBA.
	video bool
	// thrift counts the times that the device ran short of memory.
	thrift int
	kept   []keptPlan

	// The rest is what the clip in hand holds on a device.
	device device.Device
	clip   *clip
	camera camera
	planes device.Buffer
}

type keptPlan struct {
	request plan.Request
	plan    *plan.Plan
}

func frameBytes(size image.Point, video bool) int {
	if video {
		return size.X * size.Y * 3 / 2
	}
	return size.X * size.Y * 4
}

// draw puts a frame into memory and returns its scene. If the device fails it tries less memory, then the CPU.
func (s *studio) draw(ctx context.Context, frame int, memory []byte) (scene.Scene, error) {
	const mostThrift = 4
	for {
		shown, err := s.try(ctx, frame, memory)
		if err == nil {
			return shown, nil
		}
		s.close()
		if errors.Is(err, device.ErrMemory) && s.thrift < mostThrift {
			s.thrift++
		} else if err := s.engine.Recover(s.device, err); err != nil {
			return shown, err
		} else {
			s.thrift = 0
		}
	}
}

func (s *studio) try(ctx context.Context, frame int, memory []byte) (scene.Scene, error) {
	if err := ctx.Err(); err != nil {
		return scene.Scene{}, err
	}
	if c := s.locate(frame); c != s.clip {
		if err := s.setUp(ctx, c); err != nil {
			return scene.Scene{}, err
		}
	}
	pixels, shown, err := s.camera.shoot(ctx, frame)
	if err == nil && s.video {
		pixels, err = s.planes, s.device.ToVideo(s.planes, pixels, s.Size)
	}
	if err != nil {
		return shown, err
	}
	return shown, pixels.Read(memory)
}

func (s *studio) setUp(ctx context.Context, c *clip) (err error) {
	s.close()
	s.device = s.engine.Device()
	if s.video {
		if err := s.grow(&s.planes, frameBytes(s.Size, true)); err != nil {
			return err
		}
	}
	t, err := s.newTrack(ctx, c)
	if err != nil {
		return err
	}
	s.clip, s.camera = c, &frameCamera{track: t}
	switch {
	case c.into != nil:
		into, err := s.newTrack(ctx, c.into)
		if err != nil {
			return err
		}
		s.camera = &dissolveCamera{from: frameCamera{track: t}, to: frameCamera{track: into}}
	case s.mapPays(c):
		s.camera = newDiveCamera(ctx, t)
	}
	return nil
}

// close frees all that is on the device. The studio can still draw.
func (s *studio) close() {
	if s.camera != nil {
		s.camera.close()
	}
	free(&s.planes)
	s.clip, s.camera = nil, nil
}

// grow makes a buffer, which may be nil, at least some bytes long. Its contents may be lost.
func (s *studio) grow(buffer *device.Buffer, bytes int) error {
	if *buffer != nil && (*buffer).Len() >= bytes {
		return nil
	}
	free(buffer)
	// Rings and plates vary in size from frame to frame.
	fresh, err := s.device.Allocate(bytes + bytes/8)
	if err == nil {
		*buffer = fresh
	}
	return err
}

func free(buffers ...*device.Buffer) {
	for _, b := range buffers {
		if *b != nil {
			(*b).Free()
			*b = nil
		}
	}
}

// channels returns those that some frame of a clip needs.
func (c *clip) channels() device.Channels {
	return device.ChannelsOf(c.at(0).Coloring) | device.ChannelsOf(c.at(1).Coloring)
}

func (s *studio) request(shown scene.Scene, c *clip) plan.Request {
	return plan.Request{Scene: shown, Size: s.Size, Channels: c.channels(), Repeatable: true}
}

// plansFor returns the plans of a clip's anchors, each of which serves all the way out from it.
func (s *studio) plansFor(ctx context.Context, c *clip) ([]*plan.Plan, error) {
	// The two ends of one leg, and those of the next.
	const keptPlans = 3
	var plans []*plan.Plan
	for _, anchor := range c.anchors {
		r := s.request(anchor, c)
		r.Wider, r.Deeper, r.Progress = math.Inf(1), 1, s.reference
		for _, other := range c.anchors {
			if r.Scene.Iterations != scene.Auto && (other.Iterations == scene.Auto || other.Iterations > r.Scene.Iterations) {
				r.Scene.Iterations = other.Iterations
			}
		}
		i := slices.IndexFunc(s.kept, func(k keptPlan) bool { return k.request.Scene.Equal(r.Scene) && k.request.Channels == r.Channels })
		if i < 0 {
			p, err := s.engine.Plan(ctx, r)
			if err != nil {
				return nil, err
			}
			i, s.kept = 0, slices.Insert(s.kept[:min(len(s.kept), keptPlans-1)], 0, keptPlan{r, p})
		}
		plans = append(plans, s.kept[i].plan)
	}
	return plans, nil
}
