package explorer

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
	"cardioid/internal/minibrot"
	"cardioid/internal/route"
	"cardioid/internal/scene"
)

// Speeds of flight, in doublings a second.
const (
	usualSpeed = 2
	// MinSpeed is the least Options.Fly or Options.Autopilot.
	MinSpeed = 0.001
	// MaxSpeed is the greatest.
	MaxSpeed = 1000
)

var arrowSteps = map[input.Key]mgl64.Vec2{input.Left: {-1, 0}, input.Right: {1, 0}, input.Up: {0, 1}, input.Down: {0, -1}}

// nudge pans by one step, after which holdArrows takes over: the system's key repeat would stutter.
func (e *Explorer) nudge(key input.Key) {
	const step = 0.1
	e.move("arrows")
	e.camera.Pan(arrowSteps[key].Mul(step))
	e.arrows[key] = e.now
}

func (e *Explorer) holdArrows(seconds float64) {
	const delay, heightsASecond = 150 * time.Millisecond, 0.9
	for key, since := range e.arrows {
		if e.now.Sub(since) > delay {
			e.move("arrows")
			e.camera.Pan(arrowSteps[key].Mul(heightsASecond * seconds))
		}
	}
}

// holdFlight feeds the camera a steady zoom, whose easing gives the flight its soft start and stop.
func (e *Explorer) holdFlight(seconds float64) {
	if e.drag.kind != flying {
		return
	}
	if e.mods.Has(input.Shift) {
		seconds = -seconds
	}
	e.camera.Zoom(e.cursor, e.speed*seconds)
}

func (e *Explorer) changeSpeed(notches float64) {
	e.speed = mgl64.Clamp(e.speed*math.Exp2(notches/3), 0.125, 64)
	e.say(fmt.Sprintf("Flying at %.2g doublings a second", e.speed))
}

func (e *Explorer) zoom(doublings float64) {
	e.move("zoom")
	e.camera.Zoom(mgl64.Vec2{}, doublings)
}

func (e *Explorer) turn(degrees float64) {
	e.move("turn")
	e.camera.Turn(degrees)
}

func (e *Explorer) straighten() {
	to := e.camera.Goal()
	to.Rotate, to.Stretch, to.StretchAngle = 0, 1, 0
	e.move(once)
	e.travel(to, 0.35)
}

// travel flies to a view in about a time.
func (e *Explorer) travel(to scene.View, seconds float64) {
	e.camera.Travel(to, max(e.camera.Distance(to)/seconds, 1))
}

// goHome flies out where that is quick enough to follow, and otherwise cuts.
func (e *Explorer) goHome() {
	const farthest = 24
	home := e.place.Home()
	e.move(once)
	if e.camera.Distance(home) > farthest {
		e.camera.Jump(home)
	} else {
		e.travel(home, 0.5)
	}
}

func (e *Explorer) flyFromHome(speed float64) {
	to := e.camera.Goal()
	e.camera.Jump(e.place.Home())
	e.camera.Travel(to, speed)
}

// replay shows the way down to the present view, in half a minute at most.
func (e *Explorer) replay() {
	e.pilot = nil
	e.flyFromHome(max(e.speed, e.camera.Goal().Depth()/30))
}

func (e *Explorer) toggleAutopilot() {
	if e.pilot != nil {
		e.pilot = nil
		return
	}
	e.move(once)
	e.pilot = route.NewPilot(uint64(e.now.UnixNano()))
	e.say("Autopilot. The wheel sets its speed, and o or any move stops it.")
}

// A surveyor is a Source that the autopilot can see by.
type surveyor interface{ Survey() route.Survey }

func (e *Explorer) steer(seconds float64) {
	source, ok := e.options.Source.(surveyor)
	if !ok {
		e.pilot = nil
	}
	if e.pilot != nil && !e.camera.Moving() {
		e.place.Period = 0
		e.place.release()
		e.camera.Jump(e.pilot.Step(e.camera.View(), source.Survey(), e.speed, seconds))
	}
}

// findMinibrot searches within some picture heights of an offset, and flies to what it finds.
func (e *Explorer) findMinibrot(near mgl64.Vec2, radius float64) {
	from := e.present().Scene
	e.jobs.cancel(searching)
	e.start(searching, "Looking for a minibrot", func(ctx context.Context, progress func(float64)) (func(), error) {
		found, err := minibrot.Find(ctx, minibrot.Search{
			Scene: from, Near: near, Radius: radius, Progress: func(_ int64, share float64) { progress(share) },
		})
		return func() {
			e.move(once)
			e.place.Period, e.place.Iterations = found.Period, found.Iterations
			e.travel(found.View, mgl64.Clamp(e.camera.Distance(found.View)/(3*e.speed), 1, 8))
			e.say(fmt.Sprintf("A minibrot of period %d", found.Period))
		}, err
	})
}
