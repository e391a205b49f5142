package route

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// longestRamp is the time in seconds that a trip takes to reach its speed, and to stop.
const longestRamp = 0.6

// A Trip is a Route flown at a steady speed, with a soft start and stop. Its times are in seconds from the start.
type Trip struct {
	route       Route
	speed, ramp float64
}

// Timed returns the trip along r at a positive speed, in doublings a second.
func (r Route) Timed(speed float64) Trip {
	return Trip{route: r, speed: speed, ramp: min(longestRamp, r.length/speed)}
}

// Duration is the time at which the trip arrives.
func (t Trip) Duration() float64 { return t.route.length/t.speed + t.ramp }

// At returns the view at a time. From Duration on, it is exactly the destination.
func (t Trip) At(seconds float64) scene.View {
	distance, _ := t.progress(seconds)
	return t.route.At(distance)
}

// Heading returns the offset that stays in its place at a time, and the speed of the zoom about it in doublings a
// second, which is negative on the way out.
func (t Trip) Heading(seconds float64) (focus mgl64.Vec2, speed float64) {
	distance, pace := t.progress(seconds)
	focus, rate := t.route.Heading(distance)
	return focus, rate * pace
}

// progress returns the distance flown at a time, and its derivative.
func (t Trip) progress(seconds float64) (distance, pace float64) {
	left := t.Duration() - seconds
	switch {
	case left <= 0:
		return t.route.length, 0
	case seconds <= 0:
		return 0, 0
	case left < seconds:
		distance, pace = t.setOff(left)
		return t.route.length - distance, pace
	}
	return t.setOff(seconds)
}

// setOff is progress without the stop. The pace rises along half a cosine wave.
func (t Trip) setOff(seconds float64) (distance, pace float64) {
	if seconds >= t.ramp {
		return t.speed * (seconds - t.ramp/2), t.speed
	}
	sin, cos := math.Sincos(math.Pi * seconds / t.ramp)
	return t.speed * (seconds - sin*t.ramp/math.Pi) / 2, t.speed * (1 - cos) / 2
}
