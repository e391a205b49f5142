package minibrot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

func sceneOf(t *testing.T, settings string) scene.Scene {
	t.Helper()
	values := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		key, text, _ := strings.Cut(setting, "=")
		values[key] = text
	}
	s, err := scene.Default().WithAll(values)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func truthScene(t *testing.T, name string) scene.Scene {
	data, err := os.ReadFile("../../testdata/truth/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	var view struct {
		Formula, Center, Zoom string
		Power                 int
	}
	if err := json.Unmarshal(data, &view); err != nil {
		t.Fatal(err)
	}
	return sceneOf(t, fmt.Sprintf("formula=%s power=%d center=%s zoom=%s", view.Formula, view.Power, view.Center, view.Zoom))
}

func mustFind(t *testing.T, s scene.Scene) scene.Scene {
	t.Helper()
	found, err := Find(t.Context(), Search{Scene: s, Radius: 0.5})
	if err != nil {
		t.Fatalf("%s, power %d, at %v, zoom %v: %v", s.Formula.Name, s.Power, s.Center, s.Zoom, err)
	}
	return found
}

func TestKnownMinibrots(t *testing.T) {
	for _, known := range []struct {
		view   string
		period int64
		zoom   string
	}{
		{"generic-1e5", 37, "1.10e7"}, {"generic-1e14", 195, "1.17e25"}, {"generic-1e36", 368, "4.41e70"},
		{"seahorse-1e12", 1018, "6.90e27"}, {"deep-1e43", 1289, "2.02e87"}, {"generic-1e305", 3363, "6.83e608"},
	} {
		found, want := mustFind(t, truthScene(t, known.view)), sceneOf(t, "zoom="+known.zoom)
		if found.Period != known.period || math.Abs(found.Depth()-want.Depth()) > 0.007 {
			t.Errorf("%s: period %d at zoom %s, want %d at %s", known.view, found.Period, found.Text("zoom"), known.period, known.zoom)
		}
		checkNucleus(t, found)
		if again := mustFind(t, found); !again.Equal(found) {
			t.Errorf("%s: the minibrot's own scene leads to another", known.view)
		}
	}
}

// checkNucleus holds a scene to the meaning of its period, centre and size: within the view, one period takes 0 to a
// point that is proportional to the offset, and the same in all directions.
func checkNucleus(t *testing.T, s scene.Scene) {
	t.Helper()
	after := func(offset mgl64.Vec2) float64 {
		z := make([]orbit.Value, s.Period)
		orbit.New(orbit.Spec{C: s.At(offset), Power: s.Power, Folds: s.Formula.Folds, Resolution: -int(s.Depth()) - 128}).Fill(z, nil)
		mantissa, exponent := z[len(z)-1].Scaled()
		return math.Log2(length(mantissa)) + float64(exponent)
	}
	const near = 1e-6
	best := math.Inf(1)
	for _, side := range []float64{near, -near} {
		right, up, between := after(mgl64.Vec2{side, 0}), after(mgl64.Vec2{0, side}), after(mgl64.Vec2{0.6 * side, 0.8 * side})
		if centre := after(mgl64.Vec2{}); centre > right-20 {
			t.Errorf("%s, power %d: the centre returns to 2^%.1f, and a neighbour to 2^%.1f", s.Formula.Name, s.Power, centre, right)
		}
		best = min(best, math.Abs(up-right)+math.Abs(between-right))
	}
	// On a fold, each side has a distortion of its own.
	if best > 0.02 && !s.Center.Im.IsZero() && !s.Center.Re.IsZero() {
		t.Errorf("%s, power %d, at %v: the view is distorted by %.3f bits", s.Formula.Name, s.Power, s.Center, best)
	}
}

func TestDeepViewsOfOtherFormulas(t *testing.T) {
	for _, name := range []string{
		"cubic-1e120", "quintic-1e25", "ship-1e50", "tricorn-1e60", "celtic-1e40",
		"perpendicular-1e45", "perpendicular-ship-1e25", "needle-1e20",
	} {
		s := truthScene(t, name)
		found := mustFind(t, s)
		if s.Offset(found.Center).Len() > 0.5*centreReach {
			t.Errorf("%s: the minibrot is far out of view", name)
		}
		checkNucleus(t, found)
	}
}

// edgePoint bisects between 0 and a point outside the set.
func edgePoint(s scene.Scene, angle float64) scene.Point {
	sin, cos := math.Sincos(angle)
	inside, outside := 0.0, 2.5
	z := make([]orbit.Value, 60)
	for range 30 {
		middle := (inside + outside) / 2
		spec := orbit.Spec{C: scene.NewPoint(complex(middle*cos, middle*sin)), Power: s.Power, Folds: s.Formula.Folds}
		if orbit.New(spec).Fill(z, nil) == len(z) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return scene.NewPoint(complex(inside*cos, inside*sin))
}

func TestEveryFormulaAndPower(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, formula := range scene.Formulas {
		for power := scene.MinPower; power <= scene.MaxPower; power++ {
			s := sceneOf(t, fmt.Sprintf("formula=%s power=%d zoom=20 rotate=%d mirror=%t", formula.Name, power, r.IntN(360), power%2 == 0))
			// Folded sets have stretches of edge with no minibrots. The buffalo has none where a part of c is positive.
			const places = 4
			wanted, hits := places, 0
			if formula.Folds != 0 {
				wanted = places / 4
			}
			for range places {
				s.Center = edgePoint(s, math.Pi*(1+r.Float64()/2))
				if found, err := Find(t.Context(), Search{Scene: s, Radius: 0.5}); err == nil {
					checkNucleus(t, found)
					hits++
				}
			}
			if hits < wanted {
				t.Errorf("%s, power %d: minibrots at only %d of %d places", formula.Name, power, hits, places)
			}
		}
	}
}

func TestShallowViews(t *testing.T) {
	for _, c := range []struct {
		settings, centre string
		period           int64
	}{
		{"", "0,0", 1},
		{"center=-1,0 zoom=10", "-1,0", 2},
		{"center=-1.76,0.001 zoom=50", "-1.7548776662", 3},
		{"center=-1.76,-0.01 zoom=50 formula=burning-ship", "-1.7548776662", 3},
		{"center=-1.76,0 zoom=50 formula=burning-ship", "-1.7548776662", 3},
		// Inside, with no nucleus in view.
		{"center=-0.2,0.1 zoom=1e30", "0,0", 1},
		{"center=-1.76,0 zoom=1e9", "-1.7548776662", 3},
		// On the edge, where the centre's orbit never settles.
		{"center=0.25,0 zoom=1e4 iterations=100000", "0,0", 1},
	} {
		found := mustFind(t, sceneOf(t, c.settings))
		if found.Period != c.period || !strings.HasPrefix(found.Center.String(), c.centre) || !found.Center.Im.IsZero() || found.Stretch > 1.1 {
			t.Errorf("%s: period %d at %v, stretched by %v", c.settings, found.Period, found.Center, found.Stretch)
		}
	}
}

func TestFindsWhatIsNearTheCursor(t *testing.T) {
	s := scene.Default()
	found, err := Find(t.Context(), Search{Scene: s, Near: s.Offset(scene.NewPoint(-0.16 + 1.04i)), Radius: 0.01})
	if err != nil || found.Period != 4 {
		t.Errorf("period %d, %v", found.Period, err)
	}
}

func TestFindsNothing(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx      context.Context
		settings string
		want     error
	}{
		{t.Context(), "julia=-0.8,0.156", ErrJulia},
		{t.Context(), "center=1,1 zoom=100", ErrNone},
		{t.Context(), "center=90,90 power=8", ErrNone},
		// No folded cube points the way of −c, so no orbit returns to 0.
		{t.Context(), "formula=burning-ship power=3 center=-0.012315931321094684,1.199589723093760925 zoom=1e9", ErrBarren},
		{t.Context(), "formula=buffalo center=-1.6204662296942688,0.0101979154375799 zoom=1e9", ErrBarren},
		{cancelled, "center=0.25,0 zoom=1e40", context.Canceled},
	} {
		if _, err := Find(c.ctx, Search{Scene: sceneOf(t, c.settings), Radius: 0.5}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.settings, err, c.want)
		}
	}
}
