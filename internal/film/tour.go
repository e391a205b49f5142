package film

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/lucasb-eyer/go-colorful"
	"github.com/shopspring/decimal"

	"cardioid/internal/palette"
	"cardioid/internal/route"
	"cardioid/internal/scene"
)

// A leg is a part of a tour. It lasts some fixed seconds, or else has a length in doublings.
type leg struct {
	clip            *clip
	seconds, length float64
}

const (
	dissolveSeconds = 1
	// shortestMove is the length that a change of seed or colour counts for.
	shortestMove = 3
)

func (s *script) addTour() error {
	stops := s.Scenes
	if s.Loop {
		stops = append(slices.Clone(stops), stops[0])
	}
	var legs []*leg
	for i, stop := range stops {
		if i > 0 {
			legs = append(legs, legsBetween(stops[i-1], stop)...)
		}
		if i < len(s.Scenes) {
			legs = append(legs, &leg{clip: still(stop), seconds: s.Hold})
		}
	}
	var resting, length float64
	moves := 0
	for _, l := range legs {
		resting, length = resting+l.seconds, length+l.length
		if l.length > 0 {
			moves++
		}
	}
	moving := s.duration(length, moves)
	if s.Seconds > 0 {
		if moving = s.Seconds - resting; moving <= 0 {
			return fmt.Errorf("this tour rests and dissolves for %.6g seconds: make it longer than that, or its rests shorter", resting)
		}
	}
	var end float64
	for _, l := range legs {
		// Starting and stopping take as long as a short move.
		if l.length > 0 {
			l.seconds = moving * (l.length + shortestMove) / (length + shortestMove*float64(moves))
		}
		end += l.seconds
		if err := s.add(l.clip, end); err != nil {
			return err
		}
	}
	return nil
}

func still(s scene.Scene) *clip {
	return &clip{at: func(float64) scene.Scene { return s }, anchors: []scene.Scene{s}}
}

// legsBetween moves whatever can change gradually, and dissolves the rest where that shows best.
func legsBetween(from, to scene.Scene) []*leg {
	// The tour goes from → leave, then dissolves or moves to arrive, then → to.
	leave, arrive := from, to
	backOff := func(s scene.Scene, view scene.View) scene.Scene {
		if !s.View.Equal(view) {
			s.View, s.Period, s.Iterations = view, 0, scene.Auto
			if !suitsAnyDepth(s.Coloring) {
				s.Coloring.Range = nil
			}
		}
		return s
	}
	if from.Formula != to.Formula || from.Power != to.Power || (from.Julia == nil) != (to.Julia == nil) {
		leave, arrive = backOff(from, from.Home()), backOff(to, to.Home())
		return slices.Concat(move(from, leave, false), dissolve(leave, arrive), move(arrive, to, false))
	}
	if !from.SameFractal(to) {
		// A change of seed that is much larger than the view would be a blur.
		apart := scene.View{Center: *from.Julia, Zoom: decimal.NewFromInt(4), Stretch: 1}.Offset(*to.Julia).Len()
		deepest := max(2-math.Log2(apart), from.Home().Depth()+1)
		leave = backOff(from, from.Zoomed(mgl64.Vec2{}, min(deepest-from.Depth(), 0)))
		arrive = backOff(to, to.Zoomed(mgl64.Vec2{}, min(deepest-to.Depth(), 0)))
	}
	ready := leave
	ready.Mirror, ready.Coloring.Periods = to.Mirror, to.Coloring.Periods
	if leave.Coloring.Transfer != to.Coloring.Transfer {
		ready.Coloring = to.Coloring
		if !suitsAnyDepth(to.Coloring) {
			ready.Coloring.Range = nil
		}
	}
	return slices.Concat(move(from, leave, false), dissolve(leave, ready), move(ready, arrive, true), move(arrive, to, false))
}

func dissolve(from, to scene.Scene) []*leg {
	if from.Equal(to) {
		return nil
	}
	c := still(from)
	c.into = still(to)
	return []*leg{{clip: c, seconds: dissolveSeconds}}
}

// move returns the leg between two scenes that differ only in what can change gradually. Unless it is needed, there
// is none between equal ones.
func move(from, to scene.Scene, needed bool) []*leg {
	if !needed && from.Equal(to) {
		return nil
	}
	way := route.Between(from.View, to.View)
	l := &leg{length: max(way.Length(), shortestMove)}
	l.clip = &clip{anchors: []scene.Scene{to, from}, at: func(time float64) scene.Scene {
		switch {
		case time <= 0:
			return from
		case time >= 1:
			return to
		}
		share := eased(time, l.seconds)
		s := between(from, to, share)
		s.View = way.At(share * way.Length())
		return s
	}}
	return []*leg{l}
}

// between blends all but the views of two scenes.
func between(from, to scene.Scene, share float64) scene.Scene {
	s := from
	s.Period, s.Iterations = 0, scene.Auto
	if from.Iterations != scene.Auto && to.Iterations != scene.Auto {
		s.Iterations = int64(math.Round(mixLog(float64(from.Iterations), float64(to.Iterations), share)))
	}
	if !from.SameFractal(to) {
		part := func(a, b decimal.Decimal) decimal.Decimal {
			return a.Add(b.Sub(a).Mul(decimal.NewFromFloatWithExponent(share, -12)))
		}
		s.Julia = &scene.Point{Re: part(from.Julia.Re, to.Julia.Re), Im: part(from.Julia.Im, to.Julia.Im)}
	}

	c, d := &s.Coloring, to.Coloring
	for value, last := range map[*float64]float64{
		&c.Density: d.Density, &c.Shift: c.Shift + math.Remainder(d.Shift-c.Shift, 1),
		&c.Distance: d.Distance, &c.Relief: d.Relief, &c.Stripes: d.Stripes, &c.Traps: d.Traps,
		&c.LightAngle: c.LightAngle + math.Remainder(d.LightAngle-c.LightAngle, 360), &c.LightHeight: d.LightHeight,
	} {
		*value = mix(*value, last, share)
	}
	c.Inside, c.Palette, c.Range = mixColor(c.Inside, d.Inside, share), mixPalette(c.Palette, d.Palette, share), nil
	if suitsAnyDepth(from.Coloring) && suitsAnyDepth(d) {
		c.Range = from.Coloring.Range.Toward(d.Range, share)
	}
	return s
}

func mix(a, b, share float64) float64    { return a + share*(b-a) }
func mixLog(a, b, share float64) float64 { return a * math.Pow(b/a, share) }

func mixColor(a, b color.RGBA, share float64) color.RGBA {
	from, _ := colorful.MakeColor(a)
	to, _ := colorful.MakeColor(b)
	return palette.RGBA(from.BlendOkLab(to, share))
}

func mixPalette(a, b palette.Palette, share float64) palette.Palette {
	if a.Equal(b) {
		return a
	}
	steps := min(max(4*len(a.Stops), 4*len(b.Stops), 256), palette.TableSize)
	colors := a.Sample(steps)
	for i, c := range b.Sample(steps) {
		colors[i] = mixColor(colors[i], c, share)
	}
	return palette.Palette{Stops: palette.Even(colors)}
}
