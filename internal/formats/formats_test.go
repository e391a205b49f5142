package formats

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/text/encoding/unicode"

	"cardioid/internal/scene"
)

// examples holds a file of each format. They also seed the fuzzing.
var examples = map[string]string{
	"a.toml": "version = 1\ncenter = \"-0.75,0.1\"\nzoom = \"1e3\"\n",
	"a.kfr": "Re: -0.75\nIm: 0.1\nZoom: 1E3\nIterations: 900\nRotateAngle: 30\nColors: 0,0,255,255,0,0,\n" +
		"UseHybridFormula: 1\nHybridFormula: 0/1|1,1,0,0,3,1,0;0,0,0,0,0,0,0;0\n",
	"a.f3.toml": "program = \"fraktaler-3\"\nlocation.real = \"\"\"\\\n  -0.7\\\n  5\"\"\"\nlocation.zoom = \"1e3\"\n" +
		"[[formula]]\nopcodes = \"store sqr mul absx add\"\n",
	"a.rust.toml": "real = \"-0.75\"\nimag = \"0.1\"\nzoom = \"1E3\"\niterations = 10000000000\n",
	"a.xpf": ";A (note\n(initstate)\n(usrform \"a\\\")\")\n(formula 'mandel3)\n(palettecolors \"ff0000\" \"0000ff\")\n" +
		"(view -0.75 0.1\n 0.004 0.004)\n",
	"a.par": "; a { note\nOne { ; and } another\n  reset type=julia center-mag=-0.75/0.\\\n    1/500\n" +
		"  params=-0.8/0.156 colors=000z00<\\\n  2>00z\n}\nfrm:Code { z = 0: z = z*z, |z| < 4 }\n",
	"a.upr": "My place {\nfractal:\n  title=\"a; {b}\" width=640 height=480\nmapping:\n  center=-0.75/0.1 magn=750\nformula:\n" +
		"  maxiter=900 filename=\"Standard.ufm\" entry=\"Mandelbrot\" p_start=0/0\ngradient:\n  index=0 color=255 index=200\n  color=16711680\n}\n",
	"a.ugr": "Dusk {\ngradient:\n  smooth=yes index=-200 color=16711680 index=400 color=255\nopacity:\n  index=100 opacity=255\n}\n",
	"a.map": "255 0 0 red, 1 2 3\n  0\t0 255\n\n",
	"a.ggr": "GIMP Gradient\nName: Dusk\n2\n0 0.25 0.5 1 0 0 1 0 0 1 1 2 0\n0.5 0.75 1 0 0 1 1 1 0 0 1 0 1 0 0\n",
}

func read(t *testing.T, name, text string) scene.Scene {
	t.Helper()
	f, err := Read([]byte(text), name, "")
	if err != nil {
		t.Fatal(err)
	}
	return f.Scene
}

// expect checks settings, given as key=text with blanks between them.
func expect(t *testing.T, s scene.Scene, settings string) {
	t.Helper()
	for setting := range strings.FieldsSeq(settings) {
		if key, want, _ := strings.Cut(setting, "="); s.Text(key) != want {
			t.Errorf("%s is %s, want %s", key, s.Text(key), want)
		}
	}
}

func TestPlaces(t *testing.T) {
	const upr = "A {\nfractal:\n width=300 height=600\nmapping:\n center=1/-1 magn=8 angle=20\nformula:\n"
	for _, c := range [][3]string{
		{"a.kfr", examples["a.kfr"], "center=-0.75,0.1 zoom=1e3 iterations=900 mirror=true rotate=30 formula=burning-ship power=3"},
		{"a.kfr", "Zoom: 2\nZoom: 3\nreal: 1\nFractalType: 7\nPower: 4\nPeriod: 5\n", "zoom=2 center=0,0 formula=perpendicular-ship power=2 period=5"},
		{"a.kfr", "FractalType: 2\nVersion: 2150500\n", "formula=buffalo iterations=auto"},
		{"a.kfp", "Colors: 1,2,3,\nInteriorColor: 1,2,3,\nIterDiv: 0.25\nColorOffset: 256\nColorMethod: 1\nSlopes: 1\nSlopeRatio: 40\n",
			"inside=#030201 density=0.00390625 shift=0.25 transfer=root relief=0.4"},
		{"a.f3.toml", examples["a.f3.toml"], "center=-0.75,0 zoom=1e3 iterations=1024 mirror=false formula=celtic power=3"},
		{"b.toml", "[location]\nreal = -0.12345678901234567890123\n[[formula]]\nneg_x = true\n[[formula]]\nneg_y = true",
			"center=-0.12345678901234567890123,0 zoom=1 formula=tricorn"},
		{"b.toml", "formula = [{abs_x = true, neg_y = true, power = 5}]", "formula=perpendicular-mandelbrot power=5"},
		{"b.toml", examples["a.rust.toml"] + "rotate = -38.0", "center=-0.75,0.1 mirror=true rotate=-38 iterations=10000000000"},
		{"a.xpf", examples["a.xpf"], "center=-0.75,0.1 zoom=1e3 power=3 iterations=170 mirror=true"},
		{"a.xpf", "(view 1 1 1 1)(julia #t)(angle 5)(formula 'mandel)(juliaseed 1 0)", "center=-0.75,0 zoom=1.6 julia= rotate=0"},
		{"a.xpf", "(formula 'mbar)(juliaseed 0 1)(julia #t)(angle 5)(view 0 0 16 1)", "formula=tricorn julia=0,1 rotate=-5 zoom=4.4444444444444e-1"},
		{"a.xpf", `(formula 'user)(usrform "(ABS(RE(Z))+I*ABS(IM(Z)))^2+C")`, "formula=burning-ship power=2"},
		{"a.par", examples["a.par"], "center=-0.75,0.1 zoom=1e3 julia=-0.8,0.156 iterations=150 mirror=false inside=#ff0000 palette=One"},
		{"a.par", "A { TYPE=Mandel4 MAXITER=99 }", "power=4 center=0,0 zoom=1.3333333333333 iterations=99 stretch=1,0"},
		{"a.par", "A { type=julzpower params=0/1/5 center-mag=0/0/1e900/1/30/3.9e-16 }", "power=5 julia=0,1 zoom=2e900 rotate=-30 stretch=1,0"},
		{"a.par", "A { type=burning-ship params=0/0/3 center-mag=-1/0.5/2/1/10 }", "formula=burning-ship power=3 center=-1,-0.5 mirror=true rotate=10"},
		{"a.par", "A { corners=1/1.0000000000000000000000000000402/0/3e-29 }", "center=1.0000000000000000000000000000201,0.000000000000000000000000000015 stretch=1,0"},
		{"a.upr", examples["a.upr"], "center=-0.75,0.1 zoom=1e3 iterations=900 mirror=false"},
		{"a.upr", upr + ` entry="Julia" p_seed=0.3/0.5 p_power=4/0 }`, "center=1,-1 zoom=4 rotate=20 julia=0.3,0.5 power=4"},
	} {
		t.Run(c[0], func(t *testing.T) { expect(t, read(t, c[0], c[1]), c[2]) })
	}
}

// stretch scales z by a factor along a direction, and by the inverse across it.
func stretch(z complex128, degrees, factor float64) complex128 {
	z = turn(z, -degrees)
	return turn(complex(real(z)*factor, imag(z)/factor), degrees)
}

func turn(z complex128, degrees float64) complex128 { return z * cmplx.Rect(1, degrees*math.Pi/180) }

// Each case gives the point at an offset in picture heights, in the terms of the file's own program.
func TestViewsShowTheSamePoints(t *testing.T) {
	const kalles = "Re: 0\nIm: 0\nZoom: 4\n"
	const skewed = kalles + "RotateAngle: 25\nStretchAngle: 70\nStretchAmount: 1\n"
	const fraktaler = "location.zoom = '4'\n[transform]\nrotate = 25\nstretch_angle = 70\nstretch_amount = 200\n"
	for text, at := range map[string]func(p complex128) complex128{
		skewed:                       func(p complex128) complex128 { return stretch(turn(cmplx.Conj(p), 25), 70, 2) },
		skewed + "ImagPointsUp: 1\n": func(p complex128) complex128 { return stretch(turn(p, -25), -70, 2) },
		kalles + "Rotate: 0.5\nRatio: 720\n": func(p complex128) complex128 {
			return complex(real(p)/2, -imag(p)) * cmplx.Rect(1, -0.5)
		},
		fraktaler:                    func(p complex128) complex128 { return turn(stretch(p, 70, 4), 25) },
		fraktaler + "reflect = true": func(p complex128) complex128 { return turn(stretch(cmplx.Conj(p), 70, 4), -25) },
		"A { center-mag=0/0/2/-3/25/45 }": func(p complex128) complex128 {
			return turn(complex(real(p)/-3+imag(p), imag(p)), -25)
		},
		"A { corners=0/1/1/2/-1/0.5 }": func(p complex128) complex128 {
			return 0.5 + 1.5i + (2+0.5i)*complex(real(p)*3/4, 0) + (1+1.5i)*complex(imag(p), 0)
		},
	} {
		s := read(t, "", text)
		for _, p := range []complex128{0, 0.5, 0.5i} {
			if got := s.At(mgl64.Vec2{real(p), imag(p)}).Complex(); cmplx.Abs(got-at(p)) > 1e-9 {
				t.Errorf("%s\nshows %v at %v, want %v", text, got, p, at(p))
			}
		}
	}
}

func TestRefusalsNameTheirReason(t *testing.T) {
	const upr = "A {\nformula:\n entry=Mandelbrot "
	const operator = ",1,0;0,0,0,0,0,0,0;0"
	for name, cases := range map[string]map[string]string{
		"a.kfr": {
			"FractalType: 45\n": "formula type 45", "Power: 9\n": "power 9", "Zoom: 1\nSeedR: 0.1\n": "SeedR",
			"FractalType: 2\nRatio: 360\n": "Buffalo", "Zoom: 1e6.12\n": "Zoom", "Zoom: 0\n": "zoom", "Re: 0,5\n": "Re", "Re:\nIm: 1\n": "Re",
			"Re: 0.12": "cut off", "Colors: 1,2,3,4": "cut off", "Zoom: 1\nIterations: 0\n": "Iterations", "hello": "not a file of Kalles",
			"Zoom: 1\nBailoutRadiusPreset: 3\nBailoutRadiusCustom: 1\n":                                          "escape radius",
			"Power: 2\nUseHybridFormula: 1\nHybridFormula: 0/1|0,0,0,0,2" + operator + "/1|1,1,0,0,2" + operator: "hybrid",
			"Power: 2\nUseHybridFormula: 1\nHybridFormula: 0/1|1,0,0,0,2" + operator:                             "no such formula",
		},
		"a.toml": {
			"": "empty", "zoon = 1": `line 1: unknown key "zoon"`, "real = '1'\nimag = '0'": "zoom is missing",
			"center = '0,0'\n[location]\nzoom = 1": `unknown key "location.zoom"`, "location.real = \"0.": "line 1",
			"transform.exponential_map = true": "exponential map", "location.imag = ''": "location.imag", "[[formula]]\npower = 12": "power 12",
			"[[formula]]\n[[formula]]\nabs_x = true": "hybrid", "[[formula]]\nopcodes = 'sqr rot{30} add'": "rot{30}",
		},
		"a.xpf": {
			"(formula 'newton)": "newton", "(formula 'mandel9)": "power 9", "(plane 1)": "plane", "(perturbation 0 0.1)": "perturbation",
			"(bailout 1)": "bailout", "(view 0 0 1": "cut off", "(view 0 0 0 0)": "view", "(view 0 0 1)": "view",
			`(formula 'user)(usrform "sin(z)+c")`: "sin(z)+c", "(morphview 0 0 1 1)": "animation", "hello": "no commands",
		},
		"a.par": {
			"A { type=lambda }": "lambda", "A { type=formula formulaname=Mine }": "mine", "A { params=0.1/0 }": "params",
			"A { type=manzpower params=0/0/2.5 }": "power 2.5", "A { type=manzpower params=0/0/2/1 }": "complex",
			"A { invert=1/0/0 }": "invert", "A { initorbit=1/1 }": "initorbit", "A { 3d=yes }": "3d", "A { symmetry=yaxis }": "symmetry",
			"A { corners=1/1/2/2 }": "no area", "A { center-mag=0/0/0 }": "zoom", "A { colors=<2>000 }": "colors", "A { colors=00 }": "colors",
			"A { type=mandel": "cut off", "A { maxiter=5\nB { maxiter=6 }": "cut off", "A { }": "empty", "hello": "no entry",
		},
		"a.upr": {
			"A {\n::eJxLzs8t\n}": "compressed", "A {\nformula:\n entry=Newton }": "Newton", upr + "filename=my.ufm }": "my.ufm",
			upr + "p_start=1/0 }": "p_start", upr + "mapping: transforms=1 }": "transforms", upr + "mapping: skew=5 }": "skew",
			upr + "mapping: magn=1 mapping: magn=2 }": "layers", "A {\ngradient:\n}": "no colours",
		},
		"a.map": {"hello": "no colours", "1 2 3\n4 5": "cut off", "1 2 3\n4 O 6\n7 8 9": "line 2"},
		"a.ggr": {"hello": "GIMP Gradient", "GIMP Gradient\n999999999": "segments", "GIMP Gradient\n1\n0 0.5 1 0": "cut off"},
		"a.bin": {"\x00\x01\x02": "not a scene", "\x89PNG\r\n\x1a\n\x00": "cut off", strings.Repeat("1 2 3\n", MaxSize/5): "too large"},
	} {
		for text, want := range cases {
			_, err := Read([]byte(text), name, "")
			if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), name) || strings.Contains(err.Error(), "\n") {
				t.Errorf("%.80q: got %v, want %s", text, err, want)
			}
		}
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	for name, text := range examples {
		want := read(t, name, text)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for how, variant := range map[string]string{
			"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"), "UTF-16": wide,
			"byte-order mark": "\uFEFF" + text, "no last line end": strings.TrimSpace(text), "Ctrl-Z": text + "\x1a",
			"from a forum": "```\n" + strings.ReplaceAll(text, " ", "\u00a0") + "```\n",
			"blanks":       "\n" + strings.ReplaceAll(text, "\n", " \t\n"),
		} {
			// The palette may be named after the file.
			for _, name := range []string{name, name[:1] + strings.ToUpper(name[1:]), "a.txt"} {
				if got, err := Read([]byte(variant), name, ""); err != nil || !got.Scene.Equal(want) {
					t.Errorf("%s with %s: %v", name, how, err)
				}
			}
		}
	}
}

func TestRedStaysRed(t *testing.T) {
	red, blue := color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}
	for _, name := range []string{"a.kfr", "a.xpf", "a.upr", "a.ugr", "a.map", "a.ggr"} {
		if got := read(t, name, examples[name]).Coloring.Palette.Sample(2); got[0] != red || got[1] != blue {
			t.Errorf("%s has %v", name, got)
		}
	}
}

func TestGapsAndCommentsInAMapLoseNoColours(t *testing.T) {
	want := read(t, "a.map", "1 2 3\n4 5 6\n7 8 9\n").Coloring.Palette
	for _, text := range []string{"1 2 3\r\r\n4 5 6\r\r\n7 8 9", "Dusk\n1 2 3\n; mid\n4 5 6\n\n# 2 more\n7 8 9\nThe end"} {
		if got := read(t, "a.map", text).Coloring.Palette; !got.Equal(want) {
			t.Errorf("%q has %v", text, got.Stops)
		}
	}
}

func TestASettingBeyondTheLimitIsNotDropped(t *testing.T) {
	for name, form := range map[string][3]string{
		"a.kfr": {"Zoom: 1\n", "k%d: 1\n", "Power: 3\n"}, "a.par": {"A { ", "k%d=1 ", "maxiter=9 }"}, "a.xpf": {"", "(k%d)", "(maxiter 9)"},
	} {
		text := []byte(form[0])
		for i := range 1000 {
			text = fmt.Appendf(text, form[1], i)
		}
		if _, err := Read(append(text, form[2]...), name, ""); err == nil || !strings.Contains(err.Error(), "at most 1000") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBlendsAreTheFilesOwn(t *testing.T) {
	const gimp = "GIMP Gradient\n1\n"
	const black, white = " 0 0 0 1", " 1 1 1 1"
	for _, c := range []struct {
		text string
		// want is the colour at so many eighths of the cycle.
		eighths int
		want    [3]float64
	}{
		{examples["a.kfr"], 1, [3]float64{218, 0, 37}},
		{examples["a.upr"], 1, [3]float64{191, 0, 64}},
		{"A {\ngradient:\n index=0 color=0 index=256 color=255 index=511 color=0 }", 4, [3]float64{255, 0, 0}},
		{gimp + "0 0.25 1" + black + white + " 0 0", 2, [3]float64{128, 128, 128}},
		{gimp + "0 0.25 1" + black + white + " 1 0", 4, [3]float64{180, 180, 180}},
		{gimp + "0 0.5 1" + black + white + " 2 0", 2, [3]float64{37, 37, 37}},
		{gimp + "0 0.5 1" + black + white + " 3 0", 4, [3]float64{221, 221, 221}},
		{gimp + "0 0.5 1" + black + white + " 4 0", 4, [3]float64{34, 34, 34}},
		{gimp + "0 0.3 1" + black + white + " 5 0", 3, [3]float64{255, 255, 255}},
		{gimp + "0 0.5 1 1 0 0 1 1 0 0 1 0 1", 2, [3]float64{128, 255, 0}},
		{gimp + "0 0.5 1 1 0 0 1 1 0 0 1 0 2", 2, [3]float64{128, 0, 255}},
	} {
		got := read(t, "", c.text).Coloring.Palette.Sample(8)[c.eighths]
		if (mgl64.Vec3{float64(got.R), float64(got.G), float64(got.B)}).Sub(c.want).Len() > 4 {
			t.Errorf("%s\nhas %v, want %v", c.text, got, c.want)
		}
	}
}

func TestInlineColors(t *testing.T) {
	for text, want := range map[string][5]uint8{
		"000<2>z00":         {0, 85, 170, 255, 162},
		"900A00_00`00a00":   {36, 40, 146, 150, 154},
		"#000000<2>#ff0000": {0, 85, 170, 255, 40},
	} {
		colors, err := parseInlineColors(text)
		if err != nil {
			t.Fatal(err)
		}
		for i, red := range want {
			if colors[i].R != red {
				t.Errorf("%s: red %d is %d, want %d", text, i, colors[i].R, red)
			}
		}
	}
}

func TestChoosingAnEntry(t *testing.T) {
	file := []byte("comment { not one }\nFirst { maxiter=10 }\nSecond one\n{ maxiter=20 }\n1 { maxiter=30 }\nFirst { maxiter=40 }")
	for entry, want := range map[string]int64{"First": 10, "second ONE": 20, "1": 30, "4": 40, "": 0, "5": 0, "0": 0, "Third": 0} {
		f, err := Read(file, "a.par", entry)
		choice, listed := errors.AsType[*EntryError](err)
		if f.Scene.Iterations != want || listed != (want == 0) || listed && strings.Join(choice.Names, ",") != "First,Second one,1,First" {
			t.Errorf("%q: limit %d, %v", entry, f.Scene.Iterations, err)
		}
	}
}

func TestFilesOnDisk(t *testing.T) {
	folder := t.TempDir()
	put := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	par := put("a.par", "A { inside=0 colors=@dusk.map }")
	if f, err := Load(par, ""); err != nil || len(f.Notes) != 1 || !strings.Contains(f.Notes[0], "dusk.map") {
		t.Errorf("without its map: %v, %v", f.Notes, err)
	}
	if f, err := Load(put("DUSK.MAP", examples["a.map"]), ""); err != nil || !f.PaletteOnly {
		t.Errorf("the map alone: %v", err)
	}
	if f, err := Load(par, ""); err != nil || f.Notes != nil || f.PaletteOnly || f.Scene.Text("inside") != "#ff0000" {
		t.Errorf("with its map: %v, %v", f.Notes, err)
	}
	if p, err := OpenPalette(put("b.kfp", "FractalType: 45\nColors: 0,0,255,\n"), ""); err != nil || p.Name != "b" || p.Stops[0].Color.R != 255 {
		t.Errorf("the palette of an unknown formula: %v, %v", p, err)
	}
	for _, path := range []string{put("c.kfr", "Zoom: 1\n"), put("d.toml", examples["a.rust.toml"]), folder, filepath.Join(folder, "none")} {
		if _, err := OpenPalette(path, ""); err == nil || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// These files were written by version 1, and must never be made again.
func TestStoredFilesKeepOpening(t *testing.T) {
	for _, name := range []string{"version-1.toml", "version-1.png"} {
		s, err := Open(filepath.Join("testdata", name), "")
		if err != nil {
			t.Fatal(err)
		}
		expect(t, s, "formula=burning-ship power=3 julia=-0.4,0.6 center=0.1000000000000000000000000000001,-0.2 zoom=2.5 rotate=30 "+
			"mirror=true stretch=1.5,20 iterations=300 period=7 transfer=root density=0.2 shift=0.1 range=1,4 distance=0.3 relief=0.4 "+
			"light=100,30 stripes=0.5 traps=0.6 inside=#102030 periods=true palette=stored")
		if got := s.Text("colors"); got != "0 #000020, 0.4 #ff8800, 0.7 #ffffff" {
			t.Errorf("%s has the colours %s", name, got)
		}
	}
}

func fuzz(f *testing.F, names ...string) {
	for _, name := range names {
		f.Add([]byte(examples[name]))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		opened, err := Read(file, names[0], "")
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("more than one line: %v", err)
			}
			return
		}
		s := opened.Scene
		if back, err := scene.Parse(s.TOML()); err != nil || !bytes.Equal(back.TOML(), s.TOML()) {
			t.Errorf("%s did not survive: %v", s.TOML(), err)
		}
		s.Coloring.Palette.Sample(64)
	})
}

func FuzzTOML(f *testing.F)     { fuzz(f, "a.f3.toml", "a.rust.toml", "a.toml") }
func FuzzKalles(f *testing.F)   { fuzz(f, "a.kfr") }
func FuzzXaoS(f *testing.F)     { fuzz(f, "a.xpf") }
func FuzzFractint(f *testing.F) { fuzz(f, "a.par") }
func FuzzUltra(f *testing.F)    { fuzz(f, "a.upr", "a.ugr") }
func FuzzMap(f *testing.F)      { fuzz(f, "a.map") }
func FuzzGIMP(f *testing.F)     { fuzz(f, "a.ggr") }
