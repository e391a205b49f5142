package formats

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"cardioid/internal/scene"
)

func written(t *testing.T, name string, s scene.Scene) string {
	t.Helper()
	var file strings.Builder
	target, err := TargetFor(name)
	if err = errors.Join(err, target.Write(&file, s)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func deepScene(t *testing.T) scene.Scene {
	return read(t, "", `center = "-1.`+strings.Repeat("25", 700)+`,1e-900"
zoom = "1.25e1300"
rotate = 25
stretch = "3,70"
iterations = 10000000000`)
}

func TestEveryFractalSurvivesOtherProgramsFiles(t *testing.T) {
	s := deepScene(t)
	for _, name := range []string{"a.kfr", "A.F3.TOML"} {
		for _, s.Formula = range scene.Formulas {
			for s.Power = scene.MinPower; s.Power <= scene.MaxPower; s.Power++ {
				s.Mirror = !s.Mirror
				back := read(t, name, written(t, name, s))
				if !back.SameFractal(s) || !back.Center.Equal(s.Center) || !back.Zoom.Equal(s.Zoom) || back.Iterations != s.Iterations ||
					!back.Matrix().ApproxEqualThreshold(s.Matrix(), 1e-12) {
					t.Errorf("%s: %s at power %d became %s at %d, with the matrix %v", name, s.Formula.Name, s.Power, back.Formula.Name, back.Power, back.Matrix())
				}
			}
		}
	}
}

func TestKallesGetsItsOwnSyntax(t *testing.T) {
	for line := range strings.Lines(written(t, "a.kfr", deepScene(t))) {
		if !strings.HasSuffix(line, "\r\n") || strings.Count(line, ": ") != 1 {
			t.Errorf("%.60q", line)
		}
	}
}

func TestFraktalerGetsItsOwnTypes(t *testing.T) {
	var file struct {
		Location, Bailout, Transform map[string]any
		Formula                      []map[string]any
	}
	if err := toml.Unmarshal([]byte(written(t, "a.f3.toml", deepScene(t))), &file); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"iterations", "maximum_reference_iterations", "maximum_perturb_iterations", "maximum_bla_steps"} {
		if file.Bailout[key] != int64(1e10) {
			t.Errorf("%s is %v", key, file.Bailout[key])
		}
	}
	if file.Location["zoom"] != "1.25e1300" || file.Transform["rotate"] != 25.0 || len(file.Formula) != 1 || file.Formula[0]["power"] != int64(2) {
		t.Errorf("got %v and %v", file.Transform, file.Formula)
	}
}

func TestKallesColoursSurvive(t *testing.T) {
	for _, method := range []string{"0", "1", "2", "3"} {
		s := read(t, "a.kfr", "Iterations: 99\nColors: 0,0,255,9,99,0,\nIterDiv: 0.3\nColorOffset: 100\nColorMethod: "+method+"\n")
		a, b := s.Coloring, read(t, "a.kfr", written(t, "a.kfr", s)).Coloring
		if a.Transfer != b.Transfer || math.Abs(a.Density/b.Density-1) > 1e-12 || a.Shift != b.Shift || a.Range.Low != b.Range.Low ||
			!slices.Equal(a.Palette.Sample(kallesCycle), b.Palette.Sample(kallesCycle)) {
			t.Errorf("method %s: the density is %g and the shift %g, want %g and %g", method, b.Density, b.Shift, a.Density, a.Shift)
		}
	}
}

func TestMapsSurvive(t *testing.T) {
	first := written(t, "a.map", scene.Default())
	if strings.Count(first, "\n") != mapLength || written(t, "a.map", read(t, "a.map", first)) != first {
		t.Error("the map changed")
	}
}

func TestWhatOtherProgramsLackIsRefused(t *testing.T) {
	julia, _ := deepScene(t).With("julia", "0,1")
	for _, name := range []string{"kfr", "f3.toml"} {
		target, _ := TargetNamed(name)
		for want, s := range map[string]scene.Scene{"Julia": julia, "iteration limit": scene.Default()} {
			if err := target.Write(new(strings.Builder), s); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", name, err, want)
			}
		}
	}
}
