package cli

import (
	"errors"
	"image"
	"math"
	"math/big"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/spf13/cobra"

	"cardioid/internal/scene"
)

func addBoundsFlag(cmd *cobra.Command) {
	cmd.Flags().String("bounds", "", "the picture's edges as `LEFT,RIGHT,BOTTOM,TOP`, in place of centre, zoom, rotation and stretch")
}

// withBounds applies --bounds, if that was given.
func withBounds(cmd *cobra.Command, s scene.Scene, size image.Point) (scene.Scene, error) {
	flag := cmd.Flags().Lookup("bounds")
	if !flag.Changed {
		return s, nil
	}
	for _, other := range []string{"center", "zoom", "rotate", "stretch"} {
		if cmd.Flags().Changed(other) {
			return s, usagef("--bounds sets the whole view; leave out --%s", other)
		}
	}
	view, err := boundedView(flag.Value.String(), size)
	if err == nil {
		view.Mirror = s.Mirror && cmd.Flags().Changed("mirror")
		s.View, s.Period = view, 0
		err = s.Validate()
	}
	if err != nil {
		return s, usagef("--bounds %s: %w", scene.Quote(flag.Value.String()), err)
	}
	return s, nil
}

// boundedView returns the view with these edges. It is stretched if their shape is not the picture's.
func boundedView(text string, size image.Point) (view scene.View, err error) {
	var edges [4]decimal.Decimal
	parts := strings.Split(text, ",")
	if len(parts) != len(edges) {
		return view, errors.New("want four numbers, such as -2.5,1,-1,1")
	}
	for i, part := range parts {
		if edges[i], err = scene.ParseDecimal(strings.TrimSpace(part)); err != nil {
			return view, err
		}
	}
	width, height := edges[1].Sub(edges[0]), edges[3].Sub(edges[2])
	if !width.IsPositive() || !height.IsPositive() {
		return view, errors.New("want LEFT below RIGHT and BOTTOM below TOP, such as -2.5,1,-1,1")
	}
	aspect, _ := new(big.Rat).Quo(width.Mul(decimal.NewFromInt(int64(size.Y))).Rat(), height.Mul(decimal.NewFromInt(int64(size.X))).Rat()).Float64()
	if view.Stretch = math.Sqrt(aspect); view.Stretch > scene.MaxStretch || view.Stretch < 1/scene.MaxStretch {
		return view, errors.New("their shape is too far from the picture's")
	}
	half := decimal.New(5, -1)
	view.Center = scene.Point{Re: edges[0].Add(width.Mul(half)), Im: edges[2].Add(height.Mul(half))}
	// Division keeps a fixed number of places, so take the height's power of ten out first.
	tens := height.Exponent() + int32(height.NumDigits())
	view.Zoom = decimal.NewFromFloat(4/view.Stretch).DivRound(height.Shift(-tens), 24).Shift(-tens)
	return view, nil
}
