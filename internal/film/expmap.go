package film

import (
	"context"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/sync/errgroup"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

// An expMap holds the samples of a dive by angle and logarithm of radius, so each is iterated once for many frames.
// They are kept as counts and coloured for each picture, so colours and lighting can change as they do between stills.
//
// One such grid would have far too many samples near the focus. So each level has half the columns of the one before,
// and covers a ring of the picture half as wide.
type expMap struct {
	*track
	// stretch is that of all its pictures.
	stretch float64
	levels  []*level
	// lenses holds the way to iterate at each whole number of doublings from the dive's end, which is index 0.
	lenses *ahead[device.Frame]
	colors device.Buffer
	// Strips are iterated in the background until stop is called.
	background context.Context
	stop       context.CancelFunc
}

const (
	// usualMapSamples is the samples a pixel at half the corners' radius. The corners have a quarter, and all that
	// is further in has more.
	usualMapSamples = 9
	// leastRadius, in pixels, is where the last level ends.
	leastRadius = 0.7
	// mostMapBytes bounds the memory of a map. Beyond it, frames are drawn one by one.
	mostMapBytes = 6 << 30
	// stretchStep is the factor between the stretches of one map and the next.
	stretchStep = 1.25
)

func (s *studio) cornerRadius() float64 { return math.Hypot(float64(s.Size.X), float64(s.Size.Y)) / 2 }

func (s *studio) mapSamples() float64 {
	if s.Samples == engine.Adaptive {
		return usualMapSamples
	}
	return max(float64(s.Samples), 4)
}

func (s *studio) mapColumns() float64 { return math.Pi * s.cornerRadius() * math.Sqrt(s.mapSamples()) }

// doublingSamples returns those of a map for each doubling. All levels together have 4/3 of the first's.
func (s *studio) doublingSamples() float64 {
	return s.mapColumns() * s.mapColumns() / (2 * math.Pi) * math.Ln2 * 4 / 3
}

// lead returns the doublings by which strips are begun before they are needed. Each ends by waiting for its slowest
// samples, and a GPU has room for other work meanwhile.
func (t *track) lead() float64 {
	const least, most, bytes = 0.5, 2, 256 << 20
	switch {
	case !t.device.Info().GPU:
		return 0
	case t.clip.dive.target.Stretch != 1:
		// Its maps are soon replaced.
		return least
	}
	return mgl64.Clamp(bytes/t.doublingSamples()/float64(device.SampleBytes(t.clip.channels())), least, most)
}

// mapPays reports whether a clip is best drawn from a map.
func (s *studio) mapPays(c *clip) bool {
	if c.dive == nil || s.EveryFrame || s.Samples == 1 || s.thrift > 0 {
		return false
	}
	// So many doublings of a map are held at a time.
	const held = 3
	doubling := s.doublingSamples()
	maps := 1 + math.Abs(c.dive.mapsLeft(c.dive.top))
	mapped := doubling * (c.dive.bottom - c.dive.top + held*maps)
	direct := float64(c.frames) * float64(s.Size.X*s.Size.Y) * s.mapSamples()
	return mapped < direct && held*doubling*float64(device.SampleBytes(c.channels())+4) < mostMapBytes
}

// mapsLeft returns the steps from the stretch at a depth to the target's. A stretch that grows is no mere change of
// scale, so each step needs a new map.
func (d *dive) mapsLeft(depth float64) float64 {
	return math.Round(math.Log(d.target.Stretch/d.stretch(depth)) / math.Log(stretchStep))
}

// mapStretch returns the stretch of the map for a depth.
func (d *dive) mapStretch(depth float64) float64 {
	return d.target.Stretch / math.Pow(stretchStep, d.mapsLeft(depth))
}

func newExpMap(ctx context.Context, t *track, stretch float64) *expMap {
	m := &expMap{track: t, stretch: stretch}
	m.background, m.stop = context.WithCancel(ctx)
	m.lenses = newAhead(ctx, 3, 0, m.lens)
	columns, outer, inner := t.mapColumns(), t.cornerRadius(), t.cornerRadius()/4
	// The large levels have thin strips, so that little is iterated before it is needed.
	for stripsADoubling := 6; ; stripsADoubling = max(stripsADoubling/3, 1) {
		l := &level{columns: int(math.Ceil(columns/8)) * 8, outer: outer, inner: max(inner, leastRadius), strips: map[int]strip{}}
		l.step = 2 * math.Pi / float64(l.columns)
		l.height = int(math.Ceil(math.Ln2 / l.step / float64(stripsADoubling)))
		l.lead = int(math.Ceil(t.lead() * float64(stripsADoubling)))
		if m.levels = append(m.levels, l); inner < 2*leastRadius {
			return m
		}
		columns, outer, inner = columns/2, inner*device.RingFade, inner/2
	}
}

func (m *expMap) close() {
	m.stop()
	m.lenses.close()
	for _, l := range m.levels {
		l.retire(math.MaxInt)
		for _, field := range l.spare {
			field.Free()
		}
	}
	free(&m.colors)
}

// lens returns the way to iterate the strips that leave their rings within a doubling above a depth. Their limit is
// the highest that a still would have while they are in view.
func (m *expMap) lens(ctx context.Context, index int) (device.Frame, error) {
	d := m.clip.dive
	depth := d.bottom + float64(index)
	s := d.centred(max(depth, d.top))
	s.Stretch = m.stretch
	if s.Iterations == scene.Auto {
		for above := range 4 {
			limit, err := m.limit(d.time(depth - float64(above)))
			if err != nil {
				return device.Frame{}, err
			}
			s.Iterations = max(s.Iterations, limit)
		}
	}
	p, err := m.planFor(ctx, s)
	if err != nil {
		return device.Frame{}, err
	}
	return p.Frame(ctx, s, m.Size)
}

// A placing relates a picture to a dive.
type placing struct {
	size  image.Point
	depth float64
	// scale is the picture's pixels to one of the film's.
	scale float64
	// focus is measured from the top left corner, and turn leads from directions in the picture to those in the map.
	focus mgl64.Vec2
	turn  float64
	// stretch is the view's, along the direction axis in the map.
	stretch, axis float64
}

func (p placing) corners() [4]mgl64.Vec2 {
	x, y := float64(p.size.X), float64(p.size.Y)
	return [...]mgl64.Vec2{{0, 0}, {x, 0}, {0, y}, {x, y}}
}

// draw fills pixels with a picture that has the map's stretch.
func (m *expMap) draw(pixels device.Buffer, at placing, coloring scene.Coloring) error {
	coloring.LightAngle += mgl64.RadToDeg(at.turn)
	rings, tops := make([]device.Ring, len(m.levels)), make([]int, len(m.levels))
	samples := 0
	for i, l := range m.levels {
		outer := l.outer
		if i == 0 {
			outer = l.inner
			for _, corner := range at.corners() {
				outer = max(outer, corner.Sub(at.focus).Len()/at.scale)
			}
		}
		// row returns that of a radius, and the rows that a tent reaches from it.
		row := func(radius float64) (row, reach float64) {
			return (at.depth*math.Ln2 - math.Log(radius)) / l.step, 1 + device.TentRadius/(radius*at.scale*l.step)
		}
		top, above := row(outer)
		bottom, below := row(l.inner)
		tops[i] = int(math.Floor(top - above))
		rings[i] = device.Ring{
			First: uint32(samples), Columns: int32(l.columns), Rows: int32(int(math.Ceil(bottom+below)) - tops[i]),
			Top: float32(at.depth*math.Ln2 - float64(tops[i])*l.step + math.Log(at.scale)), Inner: float32(l.inner * at.scale),
		}
		samples += l.columns * int(rings[i].Rows)
	}
	if err := m.grow(&m.colors, 4*samples); err != nil {
		return err
	}
	var work errgroup.Group
	for i, l := range m.levels {
		work.Go(func() error { return m.shade(&work, l, rings[i], tops[i], at.depth, coloring) })
	}
	if err := work.Wait(); err != nil {
		return err
	}
	return m.device.Unroll(device.Unrolling{Pixels: pixels, Size: at.size, Focus: at.focus, Turn: at.turn, Colors: m.colors, Rings: rings})
}
