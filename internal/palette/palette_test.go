package palette

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lucasb-eyer/go-colorful"
	"github.com/pelletier/go-toml/v2"

	"cardioid/assets"
)

func parsed(t *testing.T, text string) Palette {
	t.Helper()
	stops, err := ParseStops(text)
	if err != nil {
		t.Fatal(err)
	}
	return Palette{Stops: stops}
}

func lab(c colorful.Color) colorful.Color {
	l, a, b := c.OkLab()
	return colorful.Color{R: l, G: a, B: b}
}

func TestStopsKeepTheirColours(t *testing.T) {
	var colors []color.RGBA
	for i := range 4096 {
		colors = append(colors, color.RGBA{uint8(17 * (i & 15)), uint8(17 * (i >> 4 & 15)), uint8(17 * (i >> 8)), 255})
	}
	if !slices.Equal(Palette{Stops: Even(colors)}.Sample(len(colors)), colors) {
		t.Error("a colour changed on its way through Oklab")
	}
}

func TestBlendsAreInOklab(t *testing.T) {
	// Half of Oklab's lightness is an eighth of the light.
	table := parsed(t, "#000, #fff").Table()
	if light := table.Linear[TableSize/4][1]; math.Abs(float64(light)-0.125) > 0.001 || table.SRGB[TableSize/4].G != 99 {
		t.Errorf("half way from black to white is %g, or %v", light, table.SRGB[TableSize/4])
	}
}

func TestHardEdgesAndSingleColours(t *testing.T) {
	red, blue := color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}
	for i, got := range parsed(t, "0 #00f, 0 #f00, 0.5 #f00, 0.5 #00f").Table().SRGB {
		if want := []color.RGBA{red, blue}[2*i/TableSize]; got != want {
			t.Fatalf("entry %d is %v, want %v", i, got, want)
		}
	}
	if got := slices.Compact(parsed(t, "0.7 #f00").Sample(50)); len(got) != 1 || got[0] != red {
		t.Errorf("one stop gives %v", got)
	}
}

func TestEqualPalettesShareATable(t *testing.T) {
	if a, b := parsed(t, "#123, #456"), parsed(t, "#123, #456"); a.Table() != b.Table() || a.Table() == Default().Table() {
		t.Error("tables are not kept by their stops")
	}
}

func TestFitFollowsAnotherBlend(t *testing.T) {
	p := Palette{Stops: FitRGB(parsed(t, "0.25 #f00, 0.75 #0f0").Stops, func(t float64) float64 { return t })}
	for i, got := range p.Sample(100) {
		green := 1 - math.Abs(math.Mod(float64(i)/100+0.75, 1)-0.5)*2
		if floats(got).DistanceRgb(colorful.Color{R: 1 - green, G: green}) > 4.0/255 {
			t.Errorf("colour %d is %v, want %.0f of green", i, got, 255*green)
		}
	}
	if p.Validate() != nil || len(p.Stops) > 64 {
		t.Errorf("%d stops: %v", len(p.Stops), p.Validate())
	}
}

func TestBuiltinPalettesAreSmoothAndDeep(t *testing.T) {
	if len(Builtin()) < 20 {
		t.Errorf("only %d palettes", len(Builtin()))
	}
	for _, p := range Builtin() {
		if named, err := Named(strings.ToUpper(p.Name)); err != nil || !named.Equal(p) {
			t.Errorf("%s is not found by its name: %v", p.Name, err)
		}
		colors, darkest, lightest := p.Sample(512), 1.0, 0.0
		for i, c := range colors {
			here := lab(floats(c))
			darkest, lightest = min(darkest, here.R), max(lightest, here.R)
			if step := here.DistanceRgb(lab(floats(colors[(i+1)%len(colors)]))); step > 0.035 {
				t.Errorf("%s jumps by %.3f at %d", p.Name, step, i)
			}
		}
		if darkest > 0.22 || lightest < 0.9 {
			t.Errorf("%s spans only the lightness %.2f to %.2f", p.Name, darkest, lightest)
		}
	}
}

func TestColorBlindPalettesKeepTheirContrast(t *testing.T) {
	var file struct {
		Palette []struct {
			Name       string
			ColorBlind bool `toml:"color-blind"`
		}
	}
	if err := toml.Unmarshal(assets.Palettes, &file); err != nil {
		t.Fatal(err)
	}
	// Protanopia and deuteranopia after Viénot, Brettel and Mollon (1999): the share of red in what red and green
	// both become, and how much of their difference goes into blue.
	seen := func(c color.RGBA, red, blue float64) colorful.Color {
		r, g, b := floats(c).LinearRgb()
		yellow := red*r + (1-red)*g
		return lab(colorful.LinearRgb(yellow, yellow, b+blue*(r-g)).Clamped())
	}
	marked := 0
	for _, entry := range file.Palette {
		if !entry.ColorBlind {
			continue
		}
		marked++
		p, _ := Named(entry.Name)
		colors := p.Sample(16)
		for i, c := range colors {
			next := colors[(i+1)%len(colors)]
			full := lab(floats(c)).DistanceRgb(lab(floats(next)))
			for _, eye := range [][2]float64{{0.1124, 0.004}, {0.2928, -0.0223}} {
				if left := seen(c, eye[0], eye[1]).DistanceRgb(seen(next, eye[0], eye[1])); left < 0.7*full {
					t.Errorf("%s keeps %.2f of its contrast at %d/16", p.Name, left/full, i)
				}
			}
		}
	}
	if marked < 3 {
		t.Errorf("only %d palettes suit colour-blind people", marked)
	}
}
