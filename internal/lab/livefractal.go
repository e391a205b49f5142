package lab

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/flight"
	"cardioid/internal/scene"
)

// grace is how long a picture that is no longer wanted may go on, so that quick shapes show whole frames in motion.
// It is also how often a slow shape shows its progress.
const grace = 60 * time.Millisecond

// A LiveFractal shows the plain kernel in the window. Launches run on a goroutine of its own, so the window answers
// however slow the shape. Its methods belong to one goroutine.
type LiveFractal struct {
	engine *engine.Engine
	wake   func()

	controls
	look, untinted Look
	wanted         order
	// orders holds the next order at most, and abandon cancels the last one sent.
	orders  chan order
	abandon context.CancelFunc
	ctx     context.Context
	stop    context.CancelFunc
	working sync.WaitGroup

	changed atomic.Bool
	mutex   sync.Mutex
	shown   canvas
}

// An order is a picture to draw.
type order struct {
	scene  scene.Scene
	size   image.Point
	shape  Shape
	look   Look
	device device.Device
	// wanted is done once there is a newer order.
	wanted context.Context
}

// A canvas is what the worker has drawn.
type canvas struct {
	order                       order
	pixels                      []color.RGBA
	status                      flight.Status
	occupancy, busyLanes, frame string
}

// NewLiveFractal returns a picture that waits for its first Want. It calls wake when Changed becomes true.
func NewLiveFractal(e *engine.Engine, shape Shape, look Look, wake func()) *LiveFractal {
	l := &LiveFractal{engine: e, wake: wake, controls: controls{shape: shape}, look: look, orders: make(chan order, 1), abandon: func() {}}
	if look != Tint {
		l.untinted = look
	}
	l.ctx, l.stop = context.WithCancel(context.Background())
	l.working.Go(func() {
		// The next Want moves the work to a card that has finished loading.
		select {
		case <-e.Loaded():
			wake()
		case <-l.ctx.Done():
		}
	})
	l.working.Go(func() {
		var w worker
		for o := range l.orders {
			w.fill(l, o)
		}
	})
	return l
}

// Want says what to show. It returns at once.
func (l *LiveFractal) Want(w flight.Wish) {
	last, next := l.wanted, order{scene: w.Scene, size: w.Size, shape: l.shape, look: l.look, device: l.engine.Device()}
	if next.size == last.size && next.shape == last.shape && next.look == last.look && next.device == last.device && next.scene.Equal(last.scene) {
		return
	}
	l.abandon()
	next.wanted, l.abandon = context.WithCancel(l.ctx)
	l.wanted = next
	select {
	case <-l.orders:
	default:
	}
	if area(next.size) > 0 {
		l.orders <- next
	}
}

// Changed reports whether Draw has anything new.
func (l *LiveFractal) Changed() bool { return l.changed.Load() }

// Draw copies the latest picture into a buffer of the size last wanted.
func (l *LiveFractal) Draw(_ device.Device, pixels device.Buffer) flight.Status {
	l.changed.Store(false)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	status := l.status()
	if !status.Blank {
		// The screen notices a device that has failed.
		status.Blank = pixels.Write(device.Bytes(l.shown.pixels)) != nil
	}
	return status
}

// Status describes the latest picture.
func (l *LiveFractal) Status() flight.Status {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.status()
}

func (l *LiveFractal) status() flight.Status {
	status := l.shown.status
	status.Blank = len(l.shown.pixels) == 0 || l.shown.order.size != l.wanted.size
	if l.shown.order.wanted != l.wanted.wanted {
		status.Done, status.Sharp, status.Refined = false, 0, 0
		status.Scene = l.wanted.scene
	}
	status.Done = status.Done && !l.changed.Load()
	return status
}

// Close stops the work.
func (l *LiveFractal) Close() {
	l.stop()
	close(l.orders)
	l.working.Wait()
}

// Key acts on a typed character, if it is one of Keys.
func (l *LiveFractal) Key(letter rune) bool {
	if letter != 't' && letter != 'T' {
		return l.key(letter, Card(l.engine), l.wanted.size)
	}
	if l.look == Tint {
		l.look = l.untinted
	} else {
		l.look = Tint
	}
	return true
}

// Keys lists the keys with their meanings.
func (l *LiveFractal) Keys() [][2]string {
	return slices.Concat(blockKeys, gridKeys, [][2]string{{"t", "Tint blocks, darken idle warps"}})
}

// Lines lists labels with values for the overlay.
func (l *LiveFractal) Lines() [][2]string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return append(l.lines(l.wanted.size, l.shown.occupancy), [2]string{"busy lanes", l.shown.busyLanes}, [2]string{"launches", l.shown.frame})
}

// ShowsScene is true: the controls for moving and colouring apply.
func (l *LiveFractal) ShowsScene() bool { return true }

// publish lets change alter the canvas, which then belongs to an order.
func (l *LiveFractal) publish(o order, change func(*canvas)) {
	l.mutex.Lock()
	if o.size != l.shown.order.size {
		l.shown.pixels = slices.Repeat([]color.RGBA{{A: 255}}, area(o.size))
	}
	l.shown.order = o
	change(&l.shown)
	l.changed.Store(true)
	l.mutex.Unlock()
	l.wake()
}

// A worker keeps its memory from one order to the next.
type worker struct {
	counts []int32
	pixels []color.RGBA
}

func (w *worker) fill(l *LiveFractal, o order) {
	ctx, cancel := context.WithCancel(l.ctx)
	defer cancel()
	defer time.AfterFunc(grace, func() { context.AfterFunc(o.wanted, cancel) }).Stop()
	err := CheckScene(o.scene, o.size)
	if err == nil {
		err = onEngine(l.engine, func(card *cuda.Device) error { return w.draw(ctx, l, o, card) })
	}
	if err != nil && ctx.Err() == nil {
		l.publish(o, func(c *canvas) {
			c.status = flight.Status{Scene: o.scene, Device: o.device.Info(), Done: true, Err: err}
		})
	}
}

func (w *worker) draw(ctx context.Context, l *LiveFractal, o order, card *cuda.Device) error {
	s, err := resolve(ctx, l.engine, o.scene, o.size)
	if err != nil {
		return err
	}
	if len(w.counts) != area(o.size) {
		w.counts, w.pixels = make([]int32, area(o.size)), make([]color.RGBA, area(o.size))
	}
	clear(w.counts)
	j := newJob(newFractal(s, o.size), o.shape, o.look)
	j.counts = w.counts
	next := canvas{
		status:    flight.Status{Number: j.numberOn(card).String(), Method: "plain", Device: o.device.Info(), Scene: s},
		occupancy: noOccupancy, busyLanes: "…",
	}
	if card != nil {
		share, err := j.occupancy(card)
		if err != nil {
			return err
		}
		next.occupancy = percent(share)
	}

	// Where even the first pixel takes long, the overlay must not go on describing the picture before.
	begun, told := next, make(chan struct{})
	tell := time.AfterFunc(grace, func() {
		defer close(told)
		l.publish(o, func(c *canvas) {
			c.status, c.occupancy, c.busyLanes, c.frame = begun.status, begun.occupancy, "…", "under way"
		})
	})
	stopTelling := sync.OnceFunc(func() {
		if !tell.Stop() {
			<-told
		}
	})
	defer stopTelling()

	top, lastShown := 0, time.Now()
	show := func(bottom int) error {
		stopTelling()
		rows := j
		rows.top, rows.bottom, rows.counts = top, bottom, w.counts[top*o.size.X:bottom*o.size.X]
		err := rows.paint(l.engine.Host(), s.Coloring, w.pixels)
		l.publish(o, func(c *canvas) {
			copy(c.pixels[top*o.size.X:], w.pixels[:len(rows.counts)])
			next.order, next.pixels = o, c.pixels
			*c = next
		})
		lastShown = time.Now()
		return err
	}
	j.progress = func(part image.Rectangle) {
		if share := j.share(part); time.Since(lastShown) > grace && share < 1 {
			next.status.Sharp, next.status.Refined, next.frame = share, share, percent(share)+" drawn"
			// The last call meets any error again.
			_ = show(part.Max.Y)
			top = part.Min.Y - part.Min.Y%o.shape.Block.Y
		}
	}
	if next.status.Kernel, err = j.run(ctx, card); err != nil {
		return err
	}
	next.status.Sharp, next.status.Refined, next.status.Done = 1, 1, true
	next.busyLanes, next.frame = percent(j.busyLanes()), fmt.Sprintf("%.3f ms in all", milliseconds(next.status.Kernel))
	return show(o.size.Y)
}
