// Package seedpath holds the closed curves along which a Julia seed is animated.
package seedpath

import (
	"fmt"
	"math"
	"math/cmplx"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// A Path is a closed curve of seeds.
type Path struct {
	Name string
	// Title describes the curve in a few words.
	Title string
	// Seed returns the point at a phase, with period 1, of the curve that belongs to a scene. The scene is the one
	// in which the animation began, and need not have a seed.
	Seed func(start scene.Scene, phase float64) scene.Point
}

// Paths lists every path. The first is the default.
var Paths = []Path{
	{"circle", "A circle round the origin", circle},
	{"orbit", "A small orbit round the seed", orbit},
	{"cardioid", "The edge of the main cardioid", edge},
}

// Names returns the names of Paths.
func Names() []string {
	names := make([]string, len(Paths))
	for i, p := range Paths {
		names[i] = p.Name
	}
	return names
}

// Named returns the path with a name.
func Named(name string) (Path, error) {
	for _, p := range Paths {
		if p.Name == name {
			return p, nil
		}
	}
	return Path{}, fmt.Errorf("unknown seed path %q: choose from %s", name, strings.Join(Names(), ", "))
}

// circle passes through the seed, unless that is so near to the origin or so far from it that nothing would show.
func circle(start scene.Scene, phase float64) scene.Point {
	const usualRadius = 0.7885
	radius, angle := cmplx.Polar(seed(start).Complex())
	if radius < 0.25 || radius > 2 {
		radius = usualRadius
	}
	return scene.NewPoint(cmplx.Rect(radius, angle) * turn(phase))
}

// orbit passes through the seed, and is a fixed share of the view's height wide, so it shows at any depth.
func orbit(start scene.Scene, phase float64) scene.Point {
	const radius = 0.008
	around := scene.View{Center: seed(start), Zoom: start.Zoom, Stretch: 1}
	step := (turn(phase) - 1) * radius
	return around.At(mgl64.Vec2{real(step), imag(step)})
}

// edge follows the seeds c = z − z^p whose fixed point z is only just repelling, starting from the one nearest to
// the seed. There the Julia set is full of spirals.
func edge(start scene.Scene, phase float64) scene.Point {
	const multiplier, tries = 1.02, 360
	power := float64(start.Power)
	radius := math.Pow(multiplier/power, 1/(power-1))
	at := func(phase float64) complex128 {
		z := complex(radius, 0) * turn(phase)
		return z - cmplx.Pow(z, complex(power, 0))
	}
	from, first := seed(start).Complex(), 0.0
	for i := range tries {
		if try := float64(i) / tries; cmplx.Abs(at(try)-from) < cmplx.Abs(at(first)-from) {
			first = try
		}
	}
	return scene.NewPoint(at(first + math.Mod(phase, 1)))
}

func seed(s scene.Scene) scene.Point {
	if s.Julia == nil {
		return s.Center
	}
	return *s.Julia
}

// turn returns the point of the unit circle at a phase. It is exactly 1 at whole phases.
func turn(phase float64) complex128 { return cmplx.Rect(1, 2*math.Pi*(phase-math.Floor(phase))) }
