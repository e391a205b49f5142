package scene

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"cardioid/internal/palette"
)

// Further limits of a scene.
const (
	// MaxStretch bounds the stretch factor and its inverse.
	MaxStretch = 1e6
	// MaxQuantiles bounds the length of a Range's Quantiles.
	MaxQuantiles = 4096
	maxBoost     = 100
	// MaxNameLength bounds a palette's name, in bytes.
	MaxNameLength = 200

	maxDegrees = 1e9
	maxCycles  = 1e15
)

// automatic is the text of Auto, and of a Range that follows the view.
const automatic = "auto"

// Transfers holds the name of each Transfer.
var Transfers = []string{Linear: "linear", Root: "root", CubeRoot: "cube-root", Log: "log", Histogram: "histogram"}

// Keys lists every setting of a scene, in the order of the native file.
var Keys = []Key{
	{"formula", "NAME", "the fractal: " + strings.Join(FormulaNames(), ", "), formulaField},
	{"power", "N", fmt.Sprintf("the power of z, from %d to %d", MinPower, MaxPower), powerField},
	{"julia", "RE,IM", "draw the Julia set of this seed (none: the set of all seeds)", juliaField},
	{"center", "RE,IM", "the point in the middle of the picture, with as many digits as the zoom needs", centerField},
	{"zoom", "Z", "the picture is 4/Z high; for example 1e300", zoomField},
	{"rotate", "DEGREES", "turn the view anticlockwise, and so the fractal clockwise",
		numbers(part{func(s *Scene) *float64 { return &s.Rotate }, -maxDegrees, maxDegrees})},
	{"mirror", "", "let the imaginary axis point down", toggle(func(s *Scene) *bool { return &s.Mirror })},
	{"stretch", "FACTOR,DEGREES", "scale the view along a direction, and by the inverse across it", numbers(
		part{func(s *Scene) *float64 { return &s.Stretch }, 1 / MaxStretch, MaxStretch},
		part{func(s *Scene) *float64 { return &s.StretchAngle }, -maxDegrees, maxDegrees})},
	{"iterations", "N|auto", "the iteration limit", count(automatic, func(s *Scene) *int64 { return &s.Iterations })},
	{"period", "N", "the period of the minibrot at the centre, if known", count("", func(s *Scene) *int64 { return &s.Period })},

	{"transfer", "NAME", "the curve from counts to colours: " + strings.Join(Transfers, ", "), transferField},
	{"density", "X", "how quickly the palette repeats; a negative one runs it backwards",
		numbers(part{func(s *Scene) *float64 { return &s.Coloring.Density }, -maxCycles, maxCycles})},
	{"shift", "X", "where the palette starts, in cycles",
		numbers(part{func(s *Scene) *float64 { return &s.Coloring.Shift }, -maxCycles, maxCycles})},
	{"range", "LOW,UNIT|auto", "the count at which the palette starts, and the counts in one step of the transfer", rangeField},
	{"distance", "X", "the strength of filaments, from 0 to 1", strength(func(s *Scene) *float64 { return &s.Coloring.Distance })},
	{"relief", "X", "the strength of the lighting, from 0 to 1", strength(func(s *Scene) *float64 { return &s.Coloring.Relief })},
	{"light", "ANGLE,HEIGHT", "where the light is, in degrees anticlockwise from the right and above the picture", numbers(
		part{func(s *Scene) *float64 { return &s.Coloring.LightAngle }, -maxDegrees, maxDegrees},
		part{func(s *Scene) *float64 { return &s.Coloring.LightHeight }, 0, 90})},
	{"stripes", "X", "the strength of stripes, from 0 to 1", strength(func(s *Scene) *float64 { return &s.Coloring.Stripes })},
	{"traps", "X", "the strength of orbit traps, from 0 to 1", strength(func(s *Scene) *float64 { return &s.Coloring.Traps })},
	{"inside", "#RRGGBB", "the colour of the set itself", insideField},
	{"periods", "", "colour the set itself by the length of its cycles", toggle(func(s *Scene) *bool { return &s.Coloring.Periods })},
	{"palette", "NAME|FILE", "a built-in palette, or a file with one", paletteField},
	{"colors", "LIST", `the palette's own colours, such as "#001, #f80, #fff" or "0 #001, 0.3 #f80"`, colorsField},
}

// FormulaNames returns the names of Formulas.
func FormulaNames() []string {
	names := make([]string, len(Formulas))
	for i, f := range Formulas {
		names[i] = f.Name
	}
	return names
}

// choose returns the place of text among names, whatever its letter case and whatever stands between its words.
func choose(names []string, text string) (int, error) {
	i := slices.Index(names, strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(text)))
	if i < 0 {
		return 0, fmt.Errorf("want one of %s", strings.Join(names, ", "))
	}
	return i, nil
}

var formulaField = field{
	get: func(s *Scene) string { return s.Formula.Name },
	set: func(s *Scene, text string) error {
		i, err := choose(FormulaNames(), text)
		s.Formula = Formulas[i]
		return err
	},
	check: func(s *Scene) error { return want(slices.Contains(Formulas, s.Formula), "a known formula") },
}

var powerField = field{
	get: func(s *Scene) string { return strconv.Itoa(s.Power) },
	set: func(s *Scene, text string) error {
		n, err := ParseInt(text)
		s.Power = int(n)
		return err
	},
	check: func(s *Scene) error {
		return want(s.Power >= MinPower && s.Power <= MaxPower, "a power from %d to %d", MinPower, MaxPower)
	},
}

var juliaField = field{
	get: func(s *Scene) string {
		if s.Julia == nil {
			return ""
		}
		return s.Julia.String()
	},
	set: func(s *Scene, text string) error {
		if s.Julia = nil; text == "" || strings.EqualFold(text, "none") {
			return nil
		}
		seed, err := ParsePoint(text)
		s.Julia = &seed
		return err
	},
	check: func(s *Scene) error {
		if s.Julia == nil {
			return nil
		}
		return checkPoint(*s.Julia)
	},
}

var centerField = field{
	get:   func(s *Scene) string { return s.Center.String() },
	set:   func(s *Scene, text string) (err error) { s.Center, err = ParsePoint(text); return err },
	check: func(s *Scene) error { return checkPoint(s.Center) },
}

func checkPoint(p Point) error {
	z := p.Complex()
	return want(max(math.Abs(real(z)), math.Abs(imag(z))) <= MaxCoordinate && min(p.Re.Exponent(), p.Im.Exponent()) >= -MaxDigits,
		"coordinates from -%d to %[1]d, with at most %d decimal places", MaxCoordinate, MaxDigits)
}

var zoomField = field{
	get: func(s *Scene) string { return Scientific(s.Zoom) },
	set: func(s *Scene, text string) (err error) { s.Zoom, err = ParseDecimal(text); return err },
	check: func(s *Scene) error {
		// Zoomed stops at the limits only to within rounding.
		const slack = 1e-9
		tens := s.Depth() / log2Ten
		return want(s.Zoom.IsPositive() && tens > MinZoomExponent-slack && tens < MaxZoomExponent+slack,
			"a zoom from 1e%d to 1e%d", MinZoomExponent, MaxZoomExponent)
	},
}

var transferField = field{
	get: func(s *Scene) string {
		if t := s.Coloring.Transfer; t >= 0 && int(t) < len(Transfers) {
			return Transfers[t]
		}
		return ""
	},
	set: func(s *Scene, text string) error {
		i, err := choose(Transfers, text)
		s.Coloring.Transfer = Transfer(i)
		return err
	},
	check: func(s *Scene) error {
		return want(s.Coloring.Transfer >= 0 && int(s.Coloring.Transfer) < len(Transfers), "a known transfer")
	},
}

var rangeField = field{
	get: func(s *Scene) string {
		switch r := s.Coloring.Range; {
		case r == nil:
			return automatic
		case r.Boost == 0 && len(r.Quantiles) == 0:
			return formatFloats(r.Low, r.Unit)
		default:
			return formatFloats(append([]float64{r.Low, r.Unit, r.Boost}, r.Quantiles...)...)
		}
	},
	set: func(s *Scene, text string) error {
		if s.Coloring.Range = nil; strings.EqualFold(text, automatic) {
			return nil
		}
		values, err := parseFloats(text)
		if err != nil || len(values) < 2 {
			return errors.New("want auto, or two numbers such as 100,50")
		}
		if s.Coloring.Range = (&Range{Low: values[0], Unit: values[1]}); len(values) > 2 {
			s.Coloring.Range.Boost, s.Coloring.Range.Quantiles = values[2], append([]float64(nil), values[3:]...)
		}
		return nil
	},
	check: func(s *Scene) error {
		r := s.Coloring.Range
		if r == nil {
			return nil
		}
		if !(math.Abs(r.Low) <= maxCycles && r.Unit >= 1/maxCycles && r.Unit <= maxCycles) {
			return fmt.Errorf("want a low count within ±%g, and a unit from %g to %[1]g", maxCycles, 1/maxCycles)
		}
		if !(r.Boost >= 0 && r.Boost <= maxBoost) {
			return fmt.Errorf("want a boost, the third number, from 0 to %d", maxBoost)
		}
		return want(len(r.Quantiles) <= MaxQuantiles && slices.IsSorted(r.Quantiles), "at most %d quantiles, in rising order", MaxQuantiles)
	},
}

var insideField = field{
	get: func(s *Scene) string { return palette.FormatColor(s.Coloring.Inside) },
	set: func(s *Scene, text string) (err error) { s.Coloring.Inside, err = palette.ParseColor(text); return err },
}

var paletteField = field{
	get: func(s *Scene) string { return s.Coloring.Palette.Name },
	set: func(s *Scene, text string) error {
		p, err := palette.Named(text)
		if err == nil {
			s.Coloring.Palette = p
		} else if text != s.Coloring.Palette.Name {
			return err
		}
		return nil
	},
	check: func(s *Scene) error {
		name := s.Coloring.Palette.Name
		return want(len(name) <= MaxNameLength && utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl),
			"a name of one line and at most %d bytes", MaxNameLength)
	},
}

var colorsField = field{
	get: func(s *Scene) string { return palette.FormatStops(s.Coloring.Palette.Stops) },
	set: func(s *Scene, text string) error {
		stops, err := palette.ParseStops(text)
		if !slices.Equal(stops, s.Coloring.Palette.Stops) {
			s.Coloring.Palette = palette.Palette{Name: "custom", Stops: stops}
		}
		return err
	},
	check: func(s *Scene) error { return s.Coloring.Palette.Validate() },
}
