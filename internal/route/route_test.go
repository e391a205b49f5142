package route

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// dive returns a view some doublings below another, off to one side.
func dive(random *rand.Rand, from scene.View, doublings float64) scene.View {
	for left := doublings; left > 0; left -= 30 {
		from = from.Zoomed(mgl64.Vec2{random.Float64() - 0.5, random.Float64() - 0.5}, min(left, 30))
	}
	return from
}

func pairs() map[string][2]scene.View {
	random := rand.New(rand.NewPCG(1, 2))
	home := scene.Default().View
	deep := dive(random, home, 1500)
	turned := dive(random, deep, 20)
	turned.Rotate, turned.Stretch, turned.StretchAngle = 350, 3, 40
	spun := home
	spun.Rotate = 90
	return map[string][2]scene.View{
		"in":           {home, deep},
		"out":          {deep, home},
		"across":       {deep, dive(random, home, 1200)},
		"neighbours":   {dive(random, deep, 9), dive(random, deep, 14)},
		"pan":          {deep, deep.Moved(mgl64.Vec2{0.3, 0})},
		"straight in":  {deep, deep.Zoomed(mgl64.Vec2{}, 1100)},
		"straight out": {deep, deep.Zoomed(mgl64.Vec2{}, -5)},
		"turning":      {deep, turned},
		"on the spot":  {home, spun},
	}
}

func TestRoutesHaveNoJumps(t *testing.T) {
	const step = 1.0 / 64
	for name, ends := range pairs() {
		r := Between(ends[0], ends[1])
		if !r.At(0).Equal(ends[0]) || !r.At(r.Length()).Equal(ends[1]) {
			t.Errorf("%s: the route misses an end", name)
		}
		top := -r.start / (r.end - r.start) * r.Length()
		distances := []float64{0, r.Length() - step, mgl64.Clamp(top-step/2, 0, r.Length()-step)}
		for i := 1; i < 40; i++ {
			distances = append(distances, (r.Length()-step)*float64(i)/40)
		}
		for _, distance := range distances {
			here, next := r.At(distance), r.At(distance+step)
			corner := mgl64.Vec2{0.5, 0.5}
			if moved := next.Offset(here.At(corner)).Sub(corner).Len(); !(moved < 1.5*step) {
				t.Errorf("%s: a corner moves by %g heights at %g of %g", name, moved, distance, r.Length())
			}
		}
	}
}

func TestHeadingPredictsTheRoute(t *testing.T) {
	const step = 1.0 / 64
	for name, ends := range pairs() {
		r := Between(ends[0], ends[1])
		for i := range 16 {
			distance := (r.Length() - step) * float64(i) / 16
			focus, rate := r.Heading(distance)
			guess, next := r.At(distance).Zoomed(focus, rate*step), r.At(distance+step)
			if miss := next.Offset(guess.Center).Len() + math.Abs(next.Depth()-guess.Depth()); !(miss < step/20) {
				t.Errorf("%s: the heading at %g misses by %g", name, distance, miss)
			}
		}
	}
}

func TestLengthOfAZoomIsItsDoublings(t *testing.T) {
	home := scene.Default().View
	for _, doublings := range []float64{0, 0.01, 3, -2, 5000} {
		if got := Between(home, home.Zoomed(mgl64.Vec2{}, doublings)).Length(); !(math.Abs(got-math.Abs(doublings)) < 1e-6) {
			t.Errorf("a zoom by %g doublings has length %g", doublings, got)
		}
	}
}

func TestTripStartsAndStopsSoftly(t *testing.T) {
	home := scene.Default().View
	for _, doublings := range []float64{0.5, 40} {
		goal := home.Zoomed(mgl64.Vec2{}, doublings)
		trip := Between(home, goal).Timed(4)
		const tick = 1.0 / 240
		last := 0.0
		for now := 0.0; now < trip.Duration()+2*tick; now += tick {
			speed := (trip.At(now+tick).Depth() - trip.At(now).Depth()) / tick
			_, told := trip.Heading(now + tick/2)
			if speed < 0 || speed > 4.001 || math.Abs(speed-last) > 0.25 || math.Abs(speed-told) > 0.01 {
				t.Fatalf("%g doublings: speed %g (heading %g) follows %g at %g s", doublings, speed, told, last, now)
			}
			last = speed
		}
		if !trip.At(trip.Duration()).Equal(goal) {
			t.Errorf("%g doublings: the trip does not arrive", doublings)
		}
	}
}
