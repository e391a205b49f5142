package scene

import (
	"errors"
	"flag"
	"image"
	"image/color"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/pelletier/go-toml/v2"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"cardioid/internal/palette"
)

func anyPoint(t *rapid.T) Point {
	part := rapid.StringMatching(`-?[0-9]\.[0-9]{1,400}(e-[0-9]{1,3})?`)
	return Point{decimal.RequireFromString(part.Draw(t, "re")), decimal.RequireFromString(part.Draw(t, "im"))}
}

func anyScene(t *rapid.T) Scene {
	number := func(low, high float64) float64 { return rapid.Float64Range(low, high).Draw(t, "number") }
	whole := func(low, high int64) int64 { return rapid.Int64Range(low, high).Draw(t, "whole") }
	coin := func() bool { return whole(0, 1) == 1 }
	anyColor := func() color.RGBA {
		return color.RGBA{byte(whole(0, 255)), byte(whole(0, 255)), byte(whole(0, 255)), 255}
	}
	s := Scene{
		Formula: rapid.SampledFrom(Formulas).Draw(t, "formula"), Power: int(whole(MinPower, MaxPower)),
		View: View{
			Center: anyPoint(t), Zoom: decimal.NewFromFloat(number(1, 10)).Shift(int32(whole(-2, 99_999))),
			Rotate: number(-720, 720), Mirror: coin(), Stretch: number(0.001, 1000), StretchAngle: number(-90, 90),
		},
		Iterations: whole(0, MaxIterations), Period: whole(0, 1e6),
		Coloring: Coloring{
			Palette:  palette.Palette{Name: rapid.StringMatching(`(ember|1|true|[^\p{C}]{0,20})`).Draw(t, "name")},
			Transfer: Transfer(whole(0, int64(Histogram))), Density: number(-5, 5), Shift: number(-5, 5),
			Distance: number(0, 1), Relief: number(0, 1), LightAngle: number(0, 360), LightHeight: number(0, 90),
			Stripes: number(0, 1), Traps: number(0, 1), Inside: anyColor(), Periods: coin(),
		},
	}
	for range whole(1, 12) {
		s.Coloring.Palette.Stops = palette.Sorted(append(s.Coloring.Palette.Stops, palette.Stop{At: number(0, 0.999), Color: anyColor()}))
	}
	if coin() {
		s.Julia = new(anyPoint(t))
	}
	if coin() {
		s.Coloring.Range = &Range{Low: number(-10, 1e12), Unit: number(1e-3, 1e9), Boost: number(0, 2)}
		for range whole(0, 4) {
			s.Coloring.Range.Quantiles = append(s.Coloring.Range.Quantiles, number(0, 100))
		}
		slices.Sort(s.Coloring.Range.Quantiles)
	}
	return s
}

func TestScenesSurviveTOML(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		s := anyScene(t)
		file := s.TOML()
		if err := toml.Unmarshal(file, new(map[string]any)); err != nil {
			t.Fatalf("%s\nis not TOML: %v", file, err)
		}
		if back, err := Parse(file); err != nil || !back.Equal(s) {
			t.Fatalf("%s\nbecame\n%s\n%v", file, back.TOML(), err)
		}
	})
}

// A field that is added to a scene needs a key, and a value in anyScene.
func TestEveryFieldIsTried(t *testing.T) {
	scenes := rapid.Custom(anyScene)
	for _, of := range []func(Scene) any{
		func(s Scene) any { return s }, func(s Scene) any { return s.View }, func(s Scene) any { return s.Coloring },
	} {
		for field := range reflect.TypeOf(of(Scene{})).Fields() {
			tried := false
			for seed := 0; seed < 30 && !tried; seed++ {
				tried = !reflect.ValueOf(of(scenes.Example(seed))).FieldByIndex(field.Index).IsZero()
			}
			if !tried {
				t.Errorf("anyScene never sets %s", field.Name)
			}
		}
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	long := "-0." + strings.Repeat("1234567", 9000)
	for _, c := range [][3]string{
		{"zoom", "1.00E014", "1e14"}, {"zoom", " +1500 ", "1.5e3"}, {"zoom", "0.97e2130", "9.7e2129"}, {"zoom", "2.", "2"},
		{"zoom", "1e100000", "1e100000"}, {"zoom", ".01", "1e-2"},
		{"center", "−0.75, 1.76951e-007", "-0.75,0.000000176951"}, {"center", long + ",-0", long + ",0"},
		{"center", "0e999999999999,0", "0,0"},
		{"julia", "None", ""}, {"formula", "Burning Ship", "burning-ship"}, {"palette", "EMBER", "ember"},
		{"iterations", "1e10", "10000000000"}, {"iterations", "50_000", "50000"}, {"iterations", "AUTO", "auto"},
		{"stretch", "2", "2,0"}, {"inside", "F80", "#ff8800"}, {"colors", "#000,#fff", "0 #000000, 0.5 #ffffff"},
	} {
		if s, err := Default().With(c[0], c[1]); err != nil || s.Text(c[0]) != c[2] {
			t.Errorf("%s %.40q became %.40q: %v", c[0], c[1], s.Text(c[0]), err)
		}
	}
}

func TestWrongValuesKeepTheScene(t *testing.T) {
	for key, texts := range map[string][]string{
		"zoom": {
			"", "-", "1e", "0,5", "NaN", "Inf", "0", "-1", "1e6.12", "1e6e2", "0x10", "1e100001", "0.009",
			"1e999999999", "1e-999999999", "1e99999999999999999999", strings.Repeat("7", 5_000_000),
		},
		"center":     {"1", "1,", "0,5,0,5", "NaN,0", "101,0", "0,1e-250001", "1e250000,0", "1 2,3", "--1,0"},
		"julia":      {"0.3", "0,1000"},
		"power":      {"1", "9", "2.5", "18446744073709551618"},
		"iterations": {"0", "-1", "1.5", "1000000000001", "1,000", "1e400"},
		"rotate":     {"NaN", "1e400", "4,5"},
		"stretch":    {"0,0", "-2,0", "1e7,0", "1,2,3"},
		"formula":    {"newton"}, "mirror": {"maybe"}, "relief": {"1.1", "-0.1"}, "light": {"0,91"}, "transfer": {"cubic"},
		"range": {"5", "0,0", "0,1,-1", "0,1,0,3,2"}, "inside": {"red", "#12345"}, "palette": {"none such"},
		"colors": {"", "0.5 #000, 0.2 #fff", "1 #000", "NaN #000", "#000, 0.5 #fff"},
	} {
		for _, text := range texts {
			s, err := Default().With(key, text)
			if !errors.As(err, new(*KeyError)) || !strings.HasPrefix(err.Error(), key) || len(err.Error()) > 400 || !s.Equal(Default()) {
				t.Errorf("%s %.40q: %v", key, text, err)
			}
		}
	}
}

func TestZoomingToTheLimitsStaysValid(t *testing.T) {
	for _, doublings := range []float64{-1e9, 1e9} {
		s := Default()
		s.View = s.Zoomed(mgl64.Vec2{}, doublings)
		if _, err := Parse(s.TOML()); err != nil {
			t.Error(err)
		}
	}
}

func TestTheViewFollowsHome(t *testing.T) {
	away, _ := Default().With("zoom", "1e5")
	for _, c := range []struct {
		from         Scene
		values       map[string]string
		center, zoom string
	}{
		{Default(), map[string]string{"julia": "0,1"}, "0,0", "1.35"},
		{Default(), map[string]string{"julia": "0,1", "zoom": "3"}, "0,0", "3"},
		{Default(), map[string]string{"power": "3", "center": "1,1"}, "1,1", "1.25"},
		{away, map[string]string{"power": "3"}, away.Text("center"), "1e5"},
	} {
		if s, err := c.from.WithAll(c.values); err != nil || s.Text("center") != c.center || s.Text("zoom") != c.zoom {
			t.Errorf("%v gave %s at %s: %v", c.values, s.Text("center"), s.Text("zoom"), err)
		}
	}
}

func TestAPeriodBelongsToItsCentre(t *testing.T) {
	s, _ := Parse([]byte("period = 3\ncenter = '-1.75,0'"))
	zoomed, _ := s.With("zoom", "50")
	moved, _ := s.With("center", "0,0")
	if zoomed.Period != 3 || moved.Period != 0 {
		t.Errorf("the period is %d after zooming and %d after moving", zoomed.Period, moved.Period)
	}
}

func TestTheLargestSceneSurvivesTOML(t *testing.T) {
	digits := "0." + strings.Repeat("7", MaxDigits)
	s, err := Default().WithAll(map[string]string{
		"center": digits + ",-" + digits, "julia": digits + ",-" + digits, "zoom": digits,
		"range":  "1,1,0" + strings.Repeat(",-1.2345678901234567e-100", MaxQuantiles),
		"colors": strings.Repeat("1.2345678901234567e-100 #123456,", palette.MaxStops-1) + "0.5 #000",
	})
	if back, errBack := Parse(s.TOML()); errors.Join(err, errBack) != nil || !back.Equal(s) {
		t.Error(err, errBack)
	}
}

func TestHandwrittenFiles(t *testing.T) {
	s, err := Parse([]byte("# a note\r\ncenter = [-0.12345678901234567890123, 1]\r\nzoom = 1e500 # deep\r\niterations = 1_000\r\npalette = 'ember'"))
	ember, _ := palette.Named("ember")
	if err != nil || s.Text("center") != "-0.12345678901234567890123,1" || s.Text("zoom") != "1e500" || s.Iterations != 1000 ||
		!s.Coloring.Palette.Equal(ember) {
		t.Errorf("%s%v", s.TOML(), err)
	}
}

func TestBadFilesNameTheLine(t *testing.T) {
	for file, want := range map[string]string{
		"version = 1\n\nzoon = '2'":       `line 3: unknown key "zoon"`,
		"zoom = '2'\nzoom = '3'":          `line 2: "zoom" was already set on line 1`,
		"\npower = 20":                    `line 2: power "20"`,
		"power = 2\ncenter = \"-0.7":      "line 2",
		"[view]\nzoom = '2'":              `line 2: unknown key "view.zoom"`,
		"novel = 1\nversion = 2\n[future": "version 2 is from a newer Cardioid",
		"# nothing":                       "no settings",
	} {
		if _, err := Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", file, err, want)
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]image.Point{
		"1920x1080": {1920, 1080}, "1 × 100000": {1, 100000}, "64X36": {64, 36},
		"0x1": {}, "1000000000x1": {}, "134816x93537": {}, "640": {}, "-1x5": {}, "1.5x2": {}, "1x2x3": {},
	} {
		if got, err := ParseSize(text); got != want || (err == nil) != (want.X > 0) {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Default().TOML())
	f.Add([]byte("julia = [1, 2]\nrange = '1,2,3'\na = {b = [{c = 1}]}\n[[d]]"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if s, err := Parse(file); err == nil {
			if back, err := Parse(s.TOML()); err != nil || !back.Equal(s) {
				t.Errorf("%s did not survive: %v", s.TOML(), err)
			}
		}
	})
}
