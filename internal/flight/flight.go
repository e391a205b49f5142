// Package flight keeps the live picture behind a window: it computes what a moving view needs next, shows the best
// that there is at any moment, and at rest refines it to the pixels of a still.
//
// One goroutine, the worker, does all iterating, in short slices. The window's thread only says what it wants, and
// between two slices puts a frame together from the layers of samples at hand.
package flight

import (
	"context"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

// Options adjust a Live.
type Options struct {
	// Wake, if not nil, is called from any goroutine when Changed becomes true, and never after Close.
	Wake func()
	// Samples is the number of samples a pixel at rest, or engine.Adaptive.
	Samples int
	// Minor marks a preview or thumbnail, which leaves most of the device's time to others.
	Minor bool
}

// A Wish says what to show, and how the view is moving.
type Wish struct {
	Scene scene.Scene
	// Size is in pixels. While it is empty, no work is done.
	Size image.Point
	// Focus is the offset that the view zooms about, or else where the user is looking.
	Focus mgl64.Vec2
	// Speed is that of the zoom in doublings a second, and negative on the way out.
	Speed float64
	// Goal is where the motion will end, if that is known.
	Goal *scene.View
}

// Progress tells how far a reference orbit has come.
type Progress struct {
	Steps int64
	// Share is an estimate, from 0 to 1.
	Share float64
}

// A Status describes a frame.
type Status struct {
	// Blank says that there was nothing to show yet, and no pixel was written.
	Blank bool
	// Sharp is the share of the pixels whose samples were computed at this frame's resolution or finer.
	Sharp float64
	// Refined is the share of the work at rest that is done. Done says that the frame shows all of it.
	Refined float64
	Done    bool
	// Kernel is the device's time on iteration since the frame before.
	Kernel time.Duration

	Number, Method string
	Device         device.Info
	// Scene is the one wished for, with the limit and colour range in use once those are known.
	Scene scene.Scene
	// Reference is nil unless the picture is waiting for one.
	Reference *Progress
	// Err says why the picture cannot be made. Work goes on with the next wish.
	Err error
}

// A Live is a picture that follows a moving scene. Its methods belong to one goroutine.
type Live struct {
	engine  *engine.Engine
	options Options

	course atomic.Pointer[course]
	news   atomic.Pointer[news]
	// changed says that a Draw would show something new.
	changed atomic.Bool
	// poke wakes the worker, and faults hands it the errors of the window's thread.
	poke   signal
	faults chan fault
	// answered is the serial of the last course for which waiting will bring no better frame, and answers says
	// that it has risen.
	answered atomic.Uint64
	answers  signal
	// framing is when the worker began to wait for a plan's frame, and nil while it does not.
	framing atomic.Pointer[time.Time]

	// gate guards stage. Unlike a mutex, it goes to the one who waits, however soon the other asks again.
	gate  chan struct{}
	stage stage

	painter painter

	stop    context.CancelFunc
	running sync.WaitGroup
}

// news is what the worker has to tell besides samples.
type news struct {
	reference *Progress
	err       error
}

// A fault is a device's error.
type fault struct {
	device device.Device
	err    error
}

// A signal wakes a goroutine without ever blocking the sender.
type signal chan struct{}

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// New returns a picture that waits for its first Wish.
func New(e *engine.Engine, options Options) *Live {
	w := newWorker(e, options)
	w.running.Go(w.run)
	return w.Live
}

// newWorker returns the worker of a new Live, which is not running yet.
func newWorker(e *engine.Engine, options Options) *worker {
	ctx, stop := context.WithCancel(context.Background())
	l := &Live{
		engine: e, options: options, stop: stop,
		poke: make(signal, 1), answers: make(signal, 1), faults: make(chan fault, 1), gate: make(chan struct{}, 1),
	}
	l.course.Store(&course{})
	l.news.Store(&news{})
	l.painter.status.Blank = true
	return &worker{Live: l, ctx: ctx}
}

// Want says what the next frames are to show. It returns at once.
func (l *Live) Want(w Wish) {
	last := l.course.Load()
	next := last.then(w, l.engine.Device(), time.Now())
	l.course.Store(next)
	if next.serial != last.serial {
		l.changed.Store(true)
	} else if next.Speed == last.Speed && sameGoal(next.Goal, last.Goal) {
		return
	}
	l.poke.send()
}

// Changed reports whether Draw or Status has anything new since the last Draw.
func (l *Live) Changed() bool { return l.changed.Load() }

// Status returns that of the last Draw, with the latest on references and errors.
func (l *Live) Status() Status {
	status, news := l.painter.status, l.news.Load()
	status.Reference, status.Err = news.reference, news.err
	return status
}

// Close stops all work, and frees what the picture holds on its device.
func (l *Live) Close() {
	l.stop()
	l.running.Wait()
	l.painter.frame.free()
	l.painter.grid.free()
}

// announce says that there is something new to draw.
func (l *Live) announce() {
	if !l.changed.Swap(true) && l.options.Wake != nil {
		l.options.Wake()
	}
}

// exclusively runs do while no one else uses the stage.
func (l *Live) exclusively(do func()) {
	l.gate <- struct{}{}
	defer func() { <-l.gate }()
	do()
}

// A stage is what the worker has ready for the window's thread. Only the worker changes it, so it reads it freely.
type stage struct {
	device device.Device
	// layers show the fractal of subject, and were begun in epoch.
	layers  []*layer
	subject scene.Scene
	epoch   uint64
	outlook outlook
	still   still
	// busy is the device's time on iteration so far.
	busy time.Duration
}
