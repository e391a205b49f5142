// Package minibrot finds the small copies of a set that lie within it.
package minibrot

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

// The reasons for finding nothing.
var (
	ErrJulia   = errors.New("a Julia set has no minibrots: look for them in the set of all seeds")
	ErrNone    = errors.New("no minibrot was found here: try another place on the edge of the set")
	ErrBarren  = errors.New("this formula has no minibrots in this quarter of the plane, where no step can land on 0: try another quarter")
	ErrTooDeep = errors.New("the minibrot here is beyond the greatest zoom")
)

// A Search says where to look.
type Search struct {
	Scene scene.Scene
	// Near is an offset in the scene's view, and Radius a distance from it, both in picture heights.
	Near   mgl64.Vec2
	Radius float64
	// Progress, if not nil, is told now and then the period being tried, or 0, and an estimate of the share done.
	Progress func(period int64, share float64)
}

// A candidate is a period, and the point from which to look for its nucleus.
type candidate struct {
	period int64
	start  scene.Point
}

const (
	// centreTries and spreadTries bound the candidates that are tried from the middle of the disc and from the rest.
	centreTries = 4
	spreadTries = 40
	spreadSeeds = 48
	// centreReach allows, in radii, for the error of the linear estimate that puts a nucleus in the disc.
	centreReach = 4
	// longestScan, with scanPerDoubling more for depth, ends a scan that neither escapes nor settles, as at a cusp.
	// The other seeds get less, and no more are tried once endlessSeeds have used it up.
	longestScan, scanPerDoubling = 1 << 25, 1 << 16
	longestSpread, endlessSeeds  = 1 << 21, 4
)

// Find returns the scene of the minibrot of lowest period in the disc, with its Period. What is in the disc goes by
// a linear estimate, so the nucleus may lie a little outside. If there is none and some of the
// disc is inside the set, it returns the one that holds that. A bulb counts as a minibrot. The scene is centred on
// the nucleus, its zoom is 1 over the minibrot's size, and its stretch undoes the distortion of a folded formula.
func Find(ctx context.Context, s Search) (scene.Scene, error) {
	if s.Scene.Julia != nil {
		return scene.Scene{}, ErrJulia
	}
	if s.barren() {
		return scene.Scene{}, ErrBarren
	}
	if s.Progress == nil {
		s.Progress = func(int64, float64) {}
	}
	n, err := s.find(ctx)
	if err != nil {
		return scene.Scene{}, err
	}
	return s.frame(ctx, n)
}

// barren reports whether the search lies wholly in a quarter of the plane where no folded power is −c. The folds leave
// out whole quarters, so the direction of one diagonal stands for all.
func (s Search) barren() bool {
	middle := orbit.ValueOf(s.Scene.At(s.Near))
	reach := s.log2Length(centreReach*s.Radius) + math.Abs(math.Log2(s.Scene.Stretch))
	offAxis := func(part float64, exponent int32) bool { return math.Log2(math.Abs(part))+float64(exponent) > reach }
	if !offAxis(middle.X, middle.ExponentX) || !offAxis(middle.Y, middle.ExponentY) {
		return false
	}
	// The powers of these starts point along each diagonal.
	power := s.Scene.Power
	for k := range 4 * power {
		start, z := scene.NewPoint(cmplx.Rect(1, (float64(k)+0.5)*math.Pi/2/float64(power))), make([]orbit.Value, 1)
		orbit.New(orbit.Spec{Start: start, Power: power, Folds: s.Scene.Formula.Folds}).Fill(z, nil)
		if z[0].X*middle.X < 0 && z[0].Y*middle.Y < 0 {
			return false
		}
	}
	return true
}

func (s Search) find(ctx context.Context) (nucleus, error) {
	limit := longestScan + int64(scanPerDoubling*max(s.Scene.Depth(), 0))
	if s.Scene.Iterations != scene.Auto {
		limit = s.Scene.Iterations
	}
	middle := s.Scene.At(s.Near)
	centre := s.newScan(middle, s.Radius, limit)
	for range centreTries {
		period, err := centre.next(ctx)
		if err != nil {
			return nucleus{}, err
		}
		if period == 0 {
			break
		}
		if n, err := s.settle(ctx, candidate{period, middle}, centreReach); !errors.Is(err, ErrNone) {
			return n, err
		}
	}

	// The middle may be far from the set, or the disc too large for a linear estimate.
	candidates, holder, err := s.spread(ctx, min(limit, max(longestSpread, centre.steps/spreadSeeds)))
	if err != nil {
		return nucleus{}, err
	}
	for _, c := range candidates {
		if n, err := s.settle(ctx, c, 1); !errors.Is(err, ErrNone) {
			return n, err
		}
	}
	if centre.attracted() {
		holder = candidate{centre.closest, middle}
	} else if holder.period == 0 {
		return nucleus{}, ErrNone
	}
	return s.settle(ctx, holder, math.Inf(1))
}

// spread returns the candidates of small discs that cover the whole, lowest period first, and the component that
// holds the innermost of their middles that is inside the set.
func (s Search) spread(ctx context.Context, limit int64) (candidates []candidate, holder candidate, err error) {
	for i, endless := 0, 0; i < spreadSeeds && endless < endlessSeeds; i++ {
		sin, cos := math.Sincos(2 * math.Pi * math.Phi * float64(i))
		start := s.Scene.At(s.Near.Add(mgl64.Vec2{cos, sin}.Mul(s.Radius * math.Sqrt((float64(i)+0.5)/spreadSeeds))))
		scan := s.newScan(start, 1.5*s.Radius/math.Sqrt(spreadSeeds), limit)
		for range 2 {
			period, err := scan.next(ctx)
			if err != nil {
				return nil, holder, err
			}
			if period > 0 {
				candidates = append(candidates, candidate{period, start})
			}
		}
		if scan.attracted() && holder.period == 0 {
			holder = candidate{scan.closest, start}
		} else if scan.steps >= longestSpread && scan.steps == limit {
			endless++
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.period, b.period) })
	return candidates[:min(len(candidates), spreadTries)], holder, nil
}

// distance returns that of a point from the disc's middle, in radii.
func (s Search) distance(p scene.Point) float64 {
	return s.Scene.Offset(p).Sub(s.Near).Len() / s.Radius
}

// log2Length returns log₂ of a length in picture heights, as measured in the plane.
func (s Search) log2Length(heights float64) float64 { return math.Log2(4*heights) - s.Scene.Depth() }
