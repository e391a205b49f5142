package explorer

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/camera"
	"cardioid/internal/scene"
	"cardioid/internal/seedpath"
)

// julia returns the whole Julia set of the point at an offset.
func (p place) julia(offset mgl64.Vec2) place {
	seed, seeds := camera.Bounded(p.At(offset)), p.View
	p.Julia, p.seeds, p.Period = &seed, &seeds, 0
	p.View = p.Home()
	p.release()
	return p
}

// allSeeds returns the set in which a Julia set's seed lies.
func (p place) allSeeds() place {
	p.Julia, p.Period = nil, 0
	if p.View = p.Home(); p.seeds != nil {
		p.View, p.seeds = *p.seeds, nil
	}
	p.release()
	return p
}

func (e *Explorer) enterJulia(offset mgl64.Vec2) {
	e.remember(once)
	e.restore(e.present().julia(offset))
}

func (e *Explorer) toggleJulia(offset mgl64.Vec2) {
	if e.place.Julia == nil {
		e.enterJulia(offset)
		return
	}
	e.remember(once)
	e.restore(e.place.allSeeds())
}

// dragSeed moves the seed in the direction of the cursor, by a part of the way, since a little changes much.
func (e *Explorer) dragSeed(by mgl64.Vec2) {
	const gearing = 0.25
	if e.place.Julia != nil {
		around := e.camera.View()
		around.Center = *e.place.Julia
		e.animation.running = false
		e.setSeed(around.At(by.Mul(gearing)))
	}
}

func (e *Explorer) setSeed(seed scene.Point) {
	seed = camera.Bounded(seed)
	e.place.Julia, e.place.Period = &seed, 0
	e.place.release()
}

const (
	usualNotch = 5
	maxNotch   = 16
	// closeUp is the depth from which only the small orbit is slow enough to watch.
	closeUp = 4
)

// An animation moves the seed along a path.
type animation struct {
	running bool
	// path indexes seedpath.Paths, and chosen says that the user picked it.
	path   int
	chosen bool
	// notch sets the pace, and its sign the direction.
	notch float64
	start scene.Scene
	phase float64
}

func (a *animation) restart(from scene.Scene) { a.start, a.phase = from, 0 }

func (a *animation) seed() scene.Point { return seedpath.Paths[a.path].Seed(a.start, a.phase) }

// rounds returns the rounds of the path in a second. It grows by a fixed factor a notch, but passes through 0.
func (a *animation) rounds() float64 {
	const usualSeconds, growth = 30, 0.3
	return math.Sinh(growth*a.notch) / math.Sinh(growth*usualNotch) / usualSeconds
}

func (e *Explorer) toggleAnimation() {
	a := &e.animation
	if a.running {
		a.running = false
		return
	}
	if e.place.Julia == nil {
		e.enterJulia(e.cursor)
	} else {
		e.remember(once)
	}
	here, path := e.present().Scene, a.path
	if !a.chosen {
		if path = 0; here.Depth() > closeUp {
			path = slices.Index(seedpath.Names(), "orbit")
		}
	}
	if path != a.path || a.start.Julia == nil || !a.seed().Equal(*here.Julia) {
		a.restart(here)
	}
	if a.notch == 0 {
		a.notch = usualNotch
	}
	a.path, a.running = path, true
}

func (e *Explorer) choosePath(path int) {
	a := &e.animation
	a.path, a.chosen = path%len(seedpath.Paths), true
	a.restart(e.present().Scene)
	e.say("Seed path: " + seedpath.Paths[a.path].Title)
}

func (e *Explorer) changePace(notches float64) {
	a := &e.animation
	a.notch = mgl64.Clamp(a.notch+notches, -maxNotch, maxNotch)
	e.say("Seed animation: " + a.pace())
}

func (a *animation) pace() string {
	switch rounds := a.rounds(); {
	case rounds > 0:
		return fmt.Sprintf("a round in %.3g s", 1/rounds)
	case rounds < 0:
		return fmt.Sprintf("a round in %.3g s, backwards", -1/rounds)
	}
	return "held"
}

func (e *Explorer) animate(seconds float64) {
	a := &e.animation
	if !a.running {
		return
	}
	// The orbit has the size of the view in which it began, so it begins anew as that changes.
	if seedpath.Paths[a.path].Name == "orbit" && math.Abs(e.camera.View().Depth()-a.start.Depth()) > 1 {
		a.restart(e.present().Scene)
	}
	a.phase += a.rounds() * seconds
	e.setSeed(a.seed())
}
