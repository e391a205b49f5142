package bench

import (
	"context"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

const (
	randomGroup = "random"
	randomViews = 30
)

// randomCases returns the cases of the random group, which have yet to dive for their scenes.
func randomCases() []Case {
	cases := make([]Case, randomViews)
	for i := range cases {
		cases[i] = Case{
			Group: randomGroup, Name: fmt.Sprintf("%s-%d", randomGroup, i+1), Dive: i + 1,
			Size: image.Pt(3840, 2160), CPUSize: image.Pt(640, 360),
		}
	}
	return cases
}

// colorings are the changes to the default colouring that cost something.
var colorings = []struct {
	name  string
	apply func(*scene.Coloring)
}{
	{"relief", func(c *scene.Coloring) { c.Relief = 0.5 }},
	{"distance", func(c *scene.Coloring) { c.Distance = 0.5 }},
	{"stripes", func(c *scene.Coloring) { c.Stripes = 0.5 }},
	{"traps", func(c *scene.Coloring) { c.Traps = 0.5 }},
	{"periods", func(c *scene.Coloring) { c.Periods = true }},
	{"histogram", func(c *scene.Coloring) { c.Transfer = scene.Histogram }},
}

// A diver zooms in on the edge of a set.
type diver struct {
	host   device.Device
	random *rand.Rand
	scene  scene.Scene
}

// Dive returns one of a seed's random views, from 1 to 30, with automatic iterations, and some words that describe it.
// Their zooms rise from 1e1 to 1e100, unless a dive ends early.
func Dive(ctx context.Context, host device.Device, seed uint64, number int) (scene.Scene, string, error) {
	d := diver{host, rand.New(rand.NewPCG(seed, uint64(number))), scene.Default()} //nolint:gosec // The views are no secret.
	s := &d.scene
	if d.random.IntN(2) == 0 {
		s.Formula = scene.Formulas[1+d.random.IntN(len(scene.Formulas)-1)]
	}
	if d.random.IntN(3) == 0 {
		s.Power = 3 + d.random.IntN(scene.MaxPower-2)
	}
	s.View, s.Iterations = s.Home(), leastDiveLimit
	words := []string{s.Formula.Name, fmt.Sprint("power ", s.Power)}
	if d.random.IntN(3) == 0 {
		if err := d.descend(ctx, 4+8*d.random.Float64()); err != nil {
			return *s, "", err
		}
		seed := s.Center
		s.Julia, words = &seed, append(words, "Julia")
		s.View = s.Home()
	}
	decades := math.Pow(100, float64(number-1)/(randomViews-1))
	err := d.descend(ctx, decades*math.Log2(10))
	s.Iterations, words = scene.Auto, append(words, fmt.Sprintf("1e%.0f", s.Depth()/math.Log2(10)))
	if i := d.random.IntN(2 * len(colorings)); i < len(colorings) {
		colorings[i].apply(&s.Coloring)
		words = append(words, colorings[i].name)
	}
	return *s, strings.Join(words, ", "), err
}

// The limit follows the counts that a dive meets, within these bounds.
const leastDiveLimit, mostDiveLimit = 1000, 50_000

// descend zooms to a depth, a few doublings at a time. Each time it turns to a high count, which lies near the set.
// If it loses the edge it goes back and tries again, and if that happens often it ends early.
func (d *diver) descend(ctx context.Context, depth float64) error {
	const stride, samples, mostSetbacks = 2.5, 128, 16
	s, size := &d.scene, image.Pt(256, 256)
	// The views that led here, each of which had an edge in it.
	var trail []scene.Scene
	for setbacks := 0; ; {
		positions := make([][2]float32, samples)
		for i := range positions {
			positions[i] = [2]float32{(d.random.Float32() - 0.5) * float32(size.X), (d.random.Float32() - 0.5) * float32(size.Y)}
		}
		counts, err := countsAt(ctx, d.host, *s, size, positions)
		if err != nil {
			return err
		}
		outside := slices.DeleteFunc(slices.Sorted(slices.Values(counts)), func(count float64) bool { return count >= device.Undecided })
		if lost := len(outside) == 0 || outside[len(outside)-1]-outside[0] < 8; lost && len(trail) > 0 {
			setbacks++
			back := max(len(trail)-1-setbacks/4, 0)
			if *s, trail = trail[back], trail[:back]; setbacks == mostSetbacks {
				return nil
			}
			continue
		}
		left := depth - s.Depth()
		if left < 1e-9 || len(outside) == 0 {
			return nil
		}
		trail = append(trail, *s)
		// The highest lead to where counts grow without end, so the dive is less greedy as they grow.
		rank := d.random.IntN(4) + int(min(outside[len(outside)/2]/200, samples/4))
		count := outside[max(len(outside)-1-max(rank, 0), 0)]
		at := positions[slices.Index(counts, count)]
		s.View = s.Moved(mgl64.Vec2{float64(at[0]), float64(at[1])}.Mul(1/float64(size.Y))).Zoomed(mgl64.Vec2{}, min(left, stride))
		s.Iterations = min(max(int64(4*count), leastDiveLimit), mostDiveLimit)
	}
}

func countsAt(ctx context.Context, host device.Device, s scene.Scene, size image.Point, positions [][2]float32) ([]float64, error) {
	p, err := plan.New(ctx, plan.Request{Scene: s, Size: size, Host: host})
	if err != nil {
		return nil, err
	}
	frame, err := p.Frame(ctx, s, size)
	if err != nil {
		return nil, err
	}
	return device.Counts(ctx, host, frame, positions)
}
