package film

import (
	"context"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

// A camera draws the frames of one clip.
type camera interface {
	// shoot returns a frame's pixels, which are valid until the next call, and its scene.
	shoot(ctx context.Context, frame int) (device.Buffer, scene.Scene, error)
	close()
}

// A frameCamera draws each frame as a still.
type frameCamera struct {
	*track
	picture *engine.Picture
	shown   scene.Scene
}

func (c *frameCamera) shoot(ctx context.Context, frame int) (device.Buffer, scene.Scene, error) {
	s, err := c.scene(c.clip.time(frame))
	if err != nil {
		return nil, s, err
	}
	if s = c.turned(s, frame); c.picture == nil || !s.Equal(c.shown) {
		if err := c.expose(ctx, s); err != nil {
			return nil, s, err
		}
		c.shown = s
	}
	return c.picture.Pixels(), s, nil
}

func (c *frameCamera) expose(ctx context.Context, s scene.Scene) error {
	p, err := c.planFor(ctx, s)
	if err != nil {
		return err
	}
	spec := engine.Spec{Size: c.Size, Coloring: s.Coloring, Samples: c.Samples, Thrift: c.thrift}
	if spec.Frame, err = p.Frame(ctx, s, c.Size); err != nil {
		return err
	}
	if c.picture == nil {
		c.picture, err = engine.NewPicture(c.device, spec)
	} else {
		err = c.picture.Reset(spec)
	}
	if err != nil {
		return err
	}
	return c.picture.Finish(ctx, nil)
}

func (c *frameCamera) close() {
	if c.picture != nil {
		c.picture.Close()
	}
	c.track.close()
}

// A dissolveCamera fades from one clip to another.
type dissolveCamera struct {
	from, to frameCamera
	pixels   device.Buffer
}

func (c *dissolveCamera) shoot(ctx context.Context, frame int) (device.Buffer, scene.Scene, error) {
	s := c.from.studio
	var slides [2]device.Slide
	var scenes [2]scene.Scene
	for i, side := range []*frameCamera{&c.from, &c.to} {
		pixels, shown, err := side.shoot(ctx, frame)
		if err != nil {
			return nil, shown, err
		}
		slides[i], scenes[i] = device.Slide{Pixels: pixels, Size: s.Size, Matrix: mgl64.Ident2()}, shown
	}
	share := engine.SmoothStep(c.from.clip.time(frame))
	err := s.grow(&c.pixels, slides[0].Pixels.Len())
	if err == nil {
		err = s.device.Dissolve(device.Dissolving{Pixels: c.pixels, Size: s.Size, From: slides[0], To: slides[1], Share: share})
	}
	return c.pixels, scenes[int(math.Round(share))], err
}

func (c *dissolveCamera) close() {
	c.from.close()
	c.to.close()
	free(&c.pixels)
}
