package minibrot

import (
	"context"
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
)

// limitPeriods is the iteration limit, in periods, at which a minibrot's edge is crisp.
const limitPeriods = 1000

// frame returns the scene that shows a minibrot. It keeps the rotation and the mirror of the one searched.
func (s Search) frame(ctx context.Context, n nucleus) (scene.Scene, error) {
	found := s.Scene
	found.Period, found.Stretch, found.StretchAngle = n.period, 1, 0
	if found.Formula.Folds != 0 {
		w, err := s.largerSide(ctx, n)
		if err != nil {
			return scene.Scene{}, err
		}
		n.size = w.log2Size()
		if stretch, angle := distortion(w.jacobian()); stretch > 1 {
			found.Stretch, found.StretchAngle = stretch, math.Remainder(angle-found.Rotate, 180)
		}
	}
	tens := math.Floor(-n.size / log2Ten)
	if !(tens < scene.MaxZoomExponent) {
		return scene.Scene{}, ErrTooDeep
	}
	found.Zoom = decimal.NewFromFloat(math.Exp2(-n.size - tens*log2Ten)).Round(5).Shift(int32(tens))
	places := decimalPlaces(n.size - math.Log2(found.Stretch) - settledBits)
	found.Center = scene.Point{Re: n.c.Re.Round(places), Im: n.c.Im.Round(places)}

	if found.Iterations != scene.Auto {
		found.Iterations = min(max(found.Iterations, limitPeriods*n.period), scene.MaxIterations)
	}
	// Only linear colours cycle as fast down here as they did above.
	if found.Coloring.Transfer != scene.Linear {
		found.Coloring.Range = nil
	}
	return found, found.Validate()
}

// largerSide walks a period from just above or below a nucleus. They differ if it lies on a fold.
func (s Search) largerSide(ctx context.Context, n nucleus) (*walk, error) {
	var best *walk
	for _, side := range []int64{-1, 1} {
		c := scene.Point{Re: n.c.Re, Im: n.c.Im.Add(decimal.New(side, -decimalPlaces(n.size-settledBits/2)))}
		w := newWalk(s.Scene, c, int(n.size-spareBits), n.period)
		for w.step(ctx) {
			continue
		}
		if best == nil || w.arrived() && w.log2Size() > best.log2Size() {
			best = w
		}
	}
	return best, ctx.Err()
}

// distortion returns the stretch, and its direction in degrees, that makes a derivative the same in all directions.
func distortion(j mgl64.Mat2) (stretch, angle float64) {
	// The axes are those of JᵀJ, and the one to stretch is that which J magnifies least.
	square := j.Transpose().Mul2(j)
	across, along := square[0]-square[3], 2*square[1]
	greatest := (square.Trace() + math.Hypot(across, along)) / 2
	stretch = math.Sqrt(greatest / math.Abs(j.Det()))
	if stretch < 1.001 {
		return 1, 0
	}
	return stretch, mgl64.RadToDeg(math.Atan2(along, across))/2 + 90
}
