package route

import (
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// Lengths of the pilot's habits, in doublings flown.
const (
	// lookEvery is how often it chooses its target again.
	lookEvery = 0.25
	// whimLasts is how long it keeps its taste and the side that it leans to.
	whimLasts = 6
	// turnTakes is the time constant of its steering, and brakeTakes that of its changes of speed.
	turnTakes, brakeTakes = 0.35, 0.3
	// leastRetreat is how far it backs out after the last sight of nothing.
	leastRetreat = 1.5
)

// A Pilot steers a zoom towards detail for ever. It slows down while the samples ahead are too coarse to steer by,
// and backs out of a view that has no detail.
type Pilot struct {
	random *rand.Rand
	target *scene.Point
	whim   whim

	focus mgl64.Vec2
	// throttle is the share of the speed asked for that it flies at, and aim the share that it is changing to.
	throttle, aim, speed float64
	// flown is the pilot's clock, and the others are times on it.
	flown, nextLook, nextWhim, retreatEnds float64
	// retreat grows while it keeps running into dead ends.
	retreat float64
}

// NewPilot returns a pilot whose choices follow from a seed and from what it sees.
func NewPilot(seed uint64) *Pilot {
	return &Pilot{random: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // The choices are a matter of taste.
}

// Step returns the view some seconds later, at up to a speed in doublings a second. The survey may be of a slightly
// earlier view, or empty.
func (p *Pilot) Step(view scene.View, survey Survey, speed, seconds float64) scene.View {
	// After a stall, a step of the full length would fly blind.
	step := min(speed*seconds, 2*lookEvery)
	p.flown += step
	if p.flown >= p.nextLook {
		p.look(view, survey)
	}
	var focus mgl64.Vec2
	if p.target != nil && p.throttle > 0 {
		// A zoom about a point beyond the target brings the target to the middle.
		focus = view.Offset(*p.target).Mul(2)
		focus = focus.Mul(min(1, 0.7/focus.Len()))
	}
	p.focus = p.focus.Add(focus.Sub(p.focus).Mul(-math.Expm1(-step / turnTakes)))
	p.throttle += (p.aim - p.throttle) * -math.Expm1(-step/brakeTakes)
	p.speed = p.throttle * speed
	return view.Zoomed(p.focus, p.throttle*step)
}

// Focus returns the offset that the last Step zoomed about.
func (p *Pilot) Focus() mgl64.Vec2 { return p.focus }

// Speed returns the speed of the last Step in doublings a second, which is negative while the pilot backs out.
func (p *Pilot) Speed() float64 { return p.speed }

func (p *Pilot) look(view scene.View, survey Survey) {
	p.nextLook = p.flown + lookEvery
	if p.flown >= p.nextWhim {
		p.nextWhim = p.flown + whimLasts
		sin, cos := math.Sincos(2 * math.Pi * p.random.Float64())
		p.whim = whim{lean: mgl64.Vec2{cos, sin}.Mul(0.1 * p.random.Float64()), rank: 0.5 + 0.45*p.random.Float64()}
	}
	if !survey.shows(view) {
		p.aim = 0
		return
	}
	near := p.whim.lean
	if p.target != nil {
		if last := survey.View.Offset(*p.target); last.Len() < 1 {
			near = near.Mul(0.25).Add(last.Mul(0.75))
		}
	}
	best, found := survey.best(near, p.whim.rank)
	switch {
	case !found:
		if p.flown > p.retreatEnds+2*p.retreat+whimLasts {
			p.retreat = 0
		}
		if p.aim >= 0 {
			p.retreat = max(2*p.retreat, leastRetreat)
		}
		p.target, p.aim, p.nextWhim, p.retreatEnds = nil, -1, 0, p.flown+p.retreat
	case p.flown >= p.retreatEnds || view.Depth() < 1:
		target := survey.View.At(best)
		p.target, p.aim = &target, 1
	}
}

// A whim keeps the flight from settling on one self-similar spot.
type whim struct {
	// lean is the offset near which targets are preferred.
	lean mgl64.Vec2
	// rank is the place, among the counts of all detailed spots, of the count that is preferred. The highest lie
	// round minibrots and cusps, where counts grow fast; the lowest at the bare tips of filaments.
	rank float64
}
