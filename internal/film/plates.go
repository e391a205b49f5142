package film

import (
	"context"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A diveCamera draws a dive from its exponential map. Colouring and filtering the map is most of a CPU's work, so
// where little changes between frames it does that only for some: it draws plates, a little larger and finer than a
// frame, and makes each frame by moving and blending the plates before and after it. So does any device for a
// stretched view, whose frames each have a stretch of their own.
type diveCamera struct {
	*expMap
	// stride is the frames from one plate to the next, or 0 if there are no plates.
	stride int
	plates [2]plate
	pixels device.Buffer
}

// A plate is the picture of one frame, with a margin for its neighbours.
type plate struct {
	frame  int
	at     placing
	pixels device.Buffer
}

const (
	plateScale = 1.5
	// The most that may change between plates.
	plateSeconds, plateDoublings, plateDegrees, plateCycles = 0.125, 0.2, 3, 0.02
	// leastStride is that from which plates save time.
	leastStride = 3
)

func newDiveCamera(ctx context.Context, t *track) *diveCamera {
	d := t.clip.dive
	c := &diveCamera{expMap: newExpMap(ctx, t, d.mapStretch(d.top))}
	// Everything moves fastest half-way.
	middle := t.frames / 2
	next := min(middle+1, t.frames-1)
	spin, cycles := t.behind(middle)
	nextSpin, nextCycles := t.behind(next)
	stride := min(plateSeconds*t.FPS, plateDoublings/(c.placing(next).depth-c.placing(middle).depth),
		plateDegrees/math.Abs(nextSpin-spin), plateCycles/math.Abs(nextCycles-cycles))
	if stride >= leastStride && !t.device.Info().GPU || d.target.Stretch != 1 {
		c.stride = max(int(stride), 1)
	}
	return c
}

func (c *diveCamera) close() {
	c.expMap.close()
	c.track.close()
	free(&c.pixels, &c.plates[0].pixels, &c.plates[1].pixels)
}

func (c *diveCamera) placing(frame int) placing {
	d := c.clip.dive
	depth := d.depth(c.clip.time(frame))
	offset := d.offset(depth).Mul(float64(c.Size.Y))
	spin, _ := c.behind(frame)
	at := placing{
		size: c.Size, depth: depth, scale: 1, turn: mgl64.DegToRad(-spin),
		stretch: d.stretch(depth), axis: mgl64.DegToRad(d.target.StretchAngle),
	}
	if d.target.Mirror {
		at.turn, at.axis = -at.turn, -at.axis
	}
	// The view spins about its own middle.
	offset = mgl64.Rotate2D(-at.turn).Mul2x1(offset)
	at.focus = mgl64.Vec2{float64(c.Size.X)/2 + offset[0], float64(c.Size.Y)/2 - offset[1]}
	return at
}

// into returns the placing of p's picture within another.
func (p placing) into(other placing) (matrix mgl64.Mat2, origin mgl64.Vec2) {
	// Rows go down, which reverses the sense of a turn.
	strain := mgl64.Diag2(mgl64.Vec2{p.stretch / other.stretch, other.stretch / p.stretch})
	matrix = mgl64.Rotate2D(other.turn - p.axis).Mul2(strain).Mul2(mgl64.Rotate2D(p.axis - p.turn))
	matrix = matrix.Mul(math.Exp2(other.depth-p.depth) * other.scale / p.scale)
	return matrix, other.focus.Sub(matrix.Mul2x1(p.focus))
}

func (c *diveCamera) sceneOf(frame int) (scene.Scene, error) {
	s, err := c.scene(c.clip.time(frame))
	return c.turned(s, frame), err
}

func (c *diveCamera) shoot(ctx context.Context, frame int) (device.Buffer, scene.Scene, error) {
	s, err := c.sceneOf(frame)
	if err == nil {
		err = c.grow(&c.pixels, 4*c.Size.X*c.Size.Y)
	}
	if err != nil {
		return nil, s, err
	}
	at := c.placing(frame)
	if c.stride == 0 {
		return c.pixels, s, c.draw(c.pixels, at, s.Coloring)
	}

	before := min(frame, c.frames-2) / c.stride * c.stride
	after := min(before+c.stride, c.frames-1)
	if c.plates[1].frame == before {
		c.plates[0], c.plates[1] = c.plates[1], c.plates[0]
	}
	var slides [2]device.Slide
	for i, wanted := range [...]int{before, after} {
		p := &c.plates[i]
		if p.pixels == nil || p.frame != wanted {
			if err := c.expose(ctx, p, wanted); err != nil {
				return nil, s, err
			}
		}
		slides[i] = device.Slide{Pixels: p.pixels, Size: p.at.size}
		slides[i].Matrix, slides[i].Origin = at.into(p.at)
	}
	share := float64(frame-before) / float64(after-before)
	return c.pixels, s, c.device.Dissolve(device.Dissolving{Pixels: c.pixels, Size: c.Size, From: slides[0], To: slides[1], Share: share})
}

// expose draws the plate of a frame, just large enough for all the frames that use it.
func (c *diveCamera) expose(ctx context.Context, p *plate, frame int) error {
	at := c.placing(frame)
	at.scale, at.focus, at.stretch = plateScale, mgl64.Vec2{}, c.clip.dive.mapStretch(at.depth)
	if at.stretch != c.stretch {
		c.expMap.close()
		c.expMap = newExpMap(ctx, c.track, at.stretch)
	}
	var bounds image.Rectangle
	for user := max(frame-c.stride, 0); user <= min(frame+c.stride, c.frames-1); user++ {
		from := c.placing(user)
		matrix, origin := from.into(at)
		for _, corner := range from.corners() {
			place := matrix.Mul2x1(corner).Add(origin)
			x, y := int(place[0]), int(place[1])
			bounds = bounds.Union(image.Rect(x-1, y-1, x+1, y+1))
		}
	}
	at.size, at.focus = bounds.Size(), mgl64.Vec2{-float64(bounds.Min.X), -float64(bounds.Min.Y)}
	p.frame, p.at = frame, at
	s, err := c.sceneOf(frame)
	if err == nil {
		err = c.grow(&p.pixels, 4*at.size.X*at.size.Y)
	}
	if err != nil {
		return err
	}
	return c.draw(p.pixels, at, s.Coloring)
}
