package route

import (
	"image"
	"math"
	"slices"
	"testing"

	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// pilotLimit is far above the counts that a good pilot meets in these tests.
const pilotLimit = 4000

func surveyOf(t *testing.T, e *engine.Engine, s scene.Scene) Survey {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	s.Iterations = pilotLimit
	p, err := e.Plan(t.Context(), plan.Request{Scene: s, Size: SurveySize})
	check(err)
	frame, err := p.Frame(t.Context(), s, SurveySize)
	check(err)
	survey := Survey{View: s.View, Size: SurveySize, Counts: make([]float64, SurveySize.X*SurveySize.Y)}
	field, err := device.NewField(e.Host(), len(survey.Counts), 0)
	check(err)
	source := device.Part(SurveySize, image.Rectangle{Max: SurveySize})
	_, err = device.Iterate(t.Context(), e.Host(), device.Batch{Frame: frame, Source: source, Field: field}, nil)
	check(err)
	check(field.Counts.Read(device.Bytes(survey.Counts)))
	return survey
}

// flyPilot flies at full speed for a time that would give some doublings, and returns the last survey.
func flyPilot(t *testing.T, s scene.Scene, seed uint64, doublings float64) Survey {
	e, err := engine.Open(engine.Choice{CPU: true}, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p := NewPilot(seed)
	var survey Survey
	const step = 1.0 / 16
	for range int(doublings / step) {
		if p.flown+step >= p.nextLook {
			survey = surveyOf(t, e, s)
		}
		before := p.Focus()
		if s.View = p.Step(s.View, survey, 1, step); p.Focus().Sub(before).Len() > 0.25 {
			t.Errorf("the focus leaps from %v to %v", before, p.Focus())
		}
	}
	return survey
}

func checkDetail(t *testing.T, survey Survey) {
	t.Helper()
	// Along the edge of a filled Julia set, about half of any view is inside.
	escaped := slices.DeleteFunc(slices.Sorted(slices.Values(survey.Counts)), func(count float64) bool { return count >= device.Undecided })
	if len(escaped) < len(survey.Counts)/5 {
		t.Fatalf("the flight ends with %d samples outside the set", len(escaped))
	}
	if spots, median := len(survey.spots()), escaped[len(escaped)/2]; spots < len(survey.Counts)/50 || median > pilotLimit/8 {
		t.Errorf("the flight ends with %d spots of detail and a median count of %g", spots, median)
	}
}

func TestPilotKeepsToDetail(t *testing.T) {
	scenes := map[string]scene.Scene{}
	for _, formula := range scene.Formulas {
		s := scene.Default()
		s.Formula = formula
		scenes[formula.Name] = s
	}
	cubic, julia, seed := scene.Default(), scene.Default(), scene.NewPoint(complex(-0.123, 0.745))
	cubic.Power, julia.Julia = 3, &seed
	scenes["cubic"], scenes["julia"] = cubic, julia
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			const doublings = 32
			s.View = s.Home()
			survey := flyPilot(t, s, 1, doublings)
			if checkDetail(t, survey); survey.View.Depth() < 0.9*doublings {
				t.Errorf("the flight ends at depth %.1f", survey.View.Depth())
			}
		})
	}
}

func TestPilotBacksOutOfNothing(t *testing.T) {
	for name, view := range map[string]scene.View{"inside": scene.NewView(-0.1, 0.1, 100), "outside": scene.NewView(1, 1, 100)} {
		t.Run(name, func(t *testing.T) {
			s := scene.Default()
			s.View = view
			survey := flyPilot(t, s, 2, 24)
			if checkDetail(t, survey); survey.View.Depth() < 6 {
				t.Errorf("the flight ends at depth %.1f", survey.View.Depth())
			}
		})
	}
}

func TestPilotWaitsForSamples(t *testing.T) {
	p, view := NewPilot(1), scene.Default().View
	unknown := Survey{View: view, Size: SurveySize, Counts: slices.Repeat([]float64{math.NaN()}, SurveySize.X*SurveySize.Y)}
	for _, survey := range []Survey{{}, unknown} {
		if next := p.Step(view, survey, 4, 1); !next.Equal(view) || p.Speed() != 0 {
			t.Error("the pilot flies blind")
		}
	}
}
