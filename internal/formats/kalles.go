package formats

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

const (
	// kallesCycle is the length of Kalles Fraktaler's colour table, and so the most key colours it has.
	kallesCycle = 1024
	// kallesRadius is its usual escape radius.
	kallesRadius = 10000
)

// kallesTypes are the values of FractalType that we have, each with the highest power that it has there.
var kallesTypes = map[int64]struct {
	formula  string
	maxPower int
}{
	0: {"mandelbrot", 10}, 1: {"burning-ship", 5}, 2: {"buffalo", 5}, 3: {"celtic", 5}, 4: {"tricorn", 5},
	6: {"perpendicular-mandelbrot", 2}, 7: {"perpendicular-ship", 2},
}

// readKalles reads Kalles Fraktaler's .kfr and .kfp, which are the same text.
func readKalles(src source) (File, error) {
	r := newReading(src)
	for line := range strings.Lines(src.text) {
		key, text, _ := strings.Cut(line, ":")
		key, text = strings.TrimSpace(key), strings.TrimSpace(text)
		// Any value may be empty, but there is no guessing a place.
		if (text != "" || key == "Re" || key == "Im" || key == "Zoom") && !r.has(key) {
			r.put(key, text)
		}
	}
	switch {
	case src.colorsOnly && !r.has("Colors"):
		return File{}, errNoColors
	case src.colorsOnly:
	case !r.has("Re") && !r.has("Im") && !r.has("Zoom") && !r.has("Colors") && !r.has("FractalType") && !r.has("Power"):
		return File{}, errors.New("no Re, Im, Zoom, Colors or FractalType: not a file of Kalles Fraktaler")
	case r.has("Re") && (!r.has("Im") || !r.has("Zoom")) && !strings.HasSuffix(src.text, "\n"):
		return File{}, errors.New("the file is cut off before its Zoom")
	default:
		r.kallesFormula()
		r.kallesView()
		r.setLimit("Iterations", scene.Auto)
		r.Scene.Period = r.integer("Period", 0)
	}
	if r.has("Colors") {
		r.kallesColors()
	}
	return r.File, r.err
}

func (r *reading) kallesFormula() {
	const firstTrueBuffalo = 2150100
	number := r.integer("FractalType", 0)
	kind, known := kallesTypes[number]
	switch {
	case r.integer("UseHybridFormula", 0) != 0:
		steps, err := parseHybrid(r.values["HybridFormula"])
		r.check("HybridFormula", err)
		r.setSteps("HybridFormula", steps)
	case !known:
		r.lack("FractalType", fmt.Sprintf("formula type %d of Kalles Fraktaler, only types 0 to 4, 6 and 7", number))
	default:
		if r.Scene.Formula = formulaNamed(kind.formula); kind.maxPower > 2 {
			r.setPower("Power", r.float("Power", 2))
		}
		old := r.has("Ratio") && !r.has("Version") || r.integer("Version", firstTrueBuffalo) < firstTrueBuffalo
		if old && kind.formula == "buffalo" && r.Scene.Power == 2 {
			r.lack("FractalType", "Buffalo formula as Kalles Fraktaler had it before 2.15.1")
		}
	}
	for _, key := range []string{"SeedR", "SeedI"} {
		if r.float(key, 0) != 0 {
			r.lack(key, "start value of z other than 0")
		}
	}
	r.checkRadius("BailoutRadiusCustom", r.kallesEscapeRadius())
}

func (r *reading) kallesEscapeRadius() float64 {
	switch r.integer("BailoutRadiusPreset", r.integer("SmoothMethod", 0)) {
	case 1:
		return 2
	case 2:
		return smallestRadius(r.Scene.Power)
	case 3:
		return r.float("BailoutRadiusCustom", 2)
	}
	return kallesRadius
}

func (r *reading) kallesView() {
	const firstWithStretch = 2150000
	v := r.Scene.Home()
	if r.has("Re") || r.has("Im") || r.has("Zoom") {
		v.Center, v.Zoom = scene.Point{Re: r.decimal("Re", 0), Im: r.decimal("Im", 0)}, r.decimal("Zoom", 1)
	}
	v.Mirror = r.integer("ImagPointsUp", 0) == 0
	if r.has("RotateAngle") || r.has("StretchAmount") || !v.Mirror || r.integer("Version", 0) >= firstWithStretch {
		// The file stretches after it rotates, and we before.
		v.Rotate, v.Stretch = r.float("RotateAngle", 0), math.Exp2(r.float("StretchAmount", 0))
		if v.Stretch != 1 {
			v.StretchAngle = r.float("StretchAngle", 0) - v.Rotate
		}
		if !v.Mirror {
			v.Rotate, v.StretchAngle = negated(v.Rotate), negated(v.StretchAngle)
		}
	} else {
		ratio := r.float("Ratio", 360)
		if ratio == 0 {
			r.check("Ratio", errors.New("want a number other than 0"))
		}
		v = shape(v, mgl64.Rotate2D(-r.float("Rotate", 0)).Mul2(mgl64.Diag2(mgl64.Vec2{360 / ratio, -1})))
	}
	r.Scene.View = v
}

func (r *reading) kallesColors() {
	keys := value(r, "Colors", nil, parseBGR)
	if keys == nil {
		return
	}
	r.setPalette("", palette.FitRGB(palette.Even(keys), halfCosine))
	if r.colorsOnly {
		return
	}
	c := &r.Scene.Coloring
	c.Inside = value(r, "InteriorColor", []color.RGBA{{A: 255}}, parseBGR)[0]
	divisor := r.float("IterDiv", 1)
	if divisor <= 0 {
		divisor = 1
	}
	// Its counts are one lower than ours.
	start, length := 1+countOffset(r.Scene.Power, r.kallesEscapeRadius()), kallesCycle*divisor
	switch method := r.integer("ColorMethod", 0); method {
	case 0, 1, 2:
		r.setCycle([]scene.Transfer{scene.Linear, scene.Root, scene.CubeRoot}[method], start, length)
	case 3:
		r.setCycle(scene.Log, start+1, length)
	case 4:
		r.setCycle(scene.Histogram, 0, divisor)
		c.Range = nil
		r.notef("ColorMethod 4 is drawn with the histogram transfer")
	default:
		r.notef("ColorMethod %d is replaced by the default colouring, with the file's palette", method)
	}
	c.Shift = r.float("ColorOffset", 0) / kallesCycle
	if r.integer("Slopes", 0) != 0 {
		c.Relief, c.LightAngle = mgl64.Clamp(r.float("SlopeRatio", 20)/100, 0, 1), 180-r.float("SlopeAngle", 45)
	}
	r.ignore("MultiColor", "Flat", "ColorPhaseStrength", "TextureEnabled", "UseOpenGL")
}

// parseBGR reads colours as blue, green and red, with a comma after each number.
func parseBGR(text string) ([]color.RGBA, error) {
	var numbers []byte
	for word := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(word), 10, 8)
		if numbers = append(numbers, byte(n)); err != nil || len(numbers) > 3*kallesCycle {
			return nil, fmt.Errorf("want up to %d colours, each three numbers from 0 to 255", kallesCycle)
		}
	}
	if len(numbers)%3 != 0 {
		return nil, errors.New("the last colour is cut off")
	}
	var colors []color.RGBA
	for ; len(numbers) > 0; numbers = numbers[3:] {
		colors = append(colors, color.RGBA{R: numbers[2], G: numbers[1], B: numbers[0], A: 255})
	}
	return colors, nil
}
