package formats

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strings"

	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// ultraCycle is the length of a gradient of Ultra Fractal.
const ultraCycle = 400

// An ultraLayer is the values of one layer under keys such as mapping:center, and the points of its gradient.
type ultraLayer struct {
	values map[string]string
	points []ultraPoint
}

type ultraPoint struct {
	index int64
	color color.RGBA
}

// readUltra reads an entry of Ultra Fractal: a place of a .upr, or a gradient of a .ugr or of Apophysis.
func readUltra(src source) (File, error) {
	e, err := src.chosenEntry()
	if err != nil {
		return File{}, err
	}
	layers, err := splitLayers(e.body)
	if err != nil {
		return File{}, inEntry(e, err)
	}
	r := newReading(src)
	r.values = layers[0].values
	_, isPlace := r.values["formula:"]
	r.PaletteOnly = !isPlace && !r.has("mapping:center")
	if !r.PaletteOnly && !src.colorsOnly {
		r.ultraLayers(layers)
		r.ultraFormula()
		r.ultraView()
	}
	if len(layers[0].points) > 0 {
		r.ultraColors(e.name, layers[0].points)
	} else if r.PaletteOnly || src.colorsOnly {
		r.failf("%w", errNoColors)
	}
	return r.File, inEntry(e, r.err)
}

func splitLayers(body string) ([]ultraLayer, error) {
	const mostLayers, mostKeys, mostPoints = 1000, 10_000, 2048
	if strings.HasPrefix(strings.TrimSpace(body), "::") {
		return nil, errors.New("it is compressed; save it from Ultra Fractal without compression")
	}
	layers := []ultraLayer{{values: map[string]string{}}}
	var section string
	var index int64
	for key, text := range pairs(body) {
		layer := &layers[len(layers)-1]
		var err error
		switch {
		case len(layers) > mostLayers || len(layer.values) > mostKeys || len(layer.points) > mostPoints:
			return nil, fmt.Errorf("an entry has at most %d layers, each with %d keys and %d colours", mostLayers, mostKeys, mostPoints)
		case strings.HasSuffix(key, ":"):
			if _, again := layer.values[key]; again && key == "mapping:" {
				layers = append(layers, ultraLayer{values: map[string]string{}})
			}
			section = key
			layers[len(layers)-1].values[key] = ""
		case section == "gradient:" && key == "index":
			index, err = scene.ParseInt(text)
		case section == "gradient:" && key == "color":
			var n int64
			n, err = scene.ParseInt(text)
			layer.points = append(layer.points, ultraPoint{index, color.RGBA{R: uint8(n), G: uint8(n >> 8), B: uint8(n >> 16), A: 255}})
		default:
			layer.values[section+key] = text
		}
		if err != nil {
			return nil, &scene.KeyError{Key: key, Text: text, Err: err}
		}
	}
	return layers, nil
}

// ultraLayers accepts further layers only if they colour the same fractal in other ways.
func (r *reading) ultraLayers(layers []ultraLayer) {
	shapeOf := func(layer ultraLayer) map[string]string {
		values := maps.Clone(layer.values)
		maps.DeleteFunc(values, func(key, _ string) bool {
			return !strings.HasPrefix(key, "mapping:") && !slices.Contains(ultraShapeKeys, key)
		})
		return values
	}
	first := shapeOf(layers[0])
	for _, layer := range layers[1:] {
		if !maps.Equal(first, shapeOf(layer)) {
			r.failf("its layers show different fractals, and Cardioid draws only one")
		}
	}
	if len(layers) > 1 {
		r.notef("only the colours of the first of %d layers are used", len(layers))
	}
}

var ultraShapeKeys = []string{"formula:filename", "formula:entry", "formula:p_start", "formula:p_seed", "formula:p_power"}

func (r *reading) ultraFormula() {
	const noSuchFormula = "such formula of Ultra Fractal, only Mandelbrot and Julia from Standard.ufm"
	switch strings.TrimPrefix(strings.ToLower(r.values["formula:entry"]), "fast") {
	case "mandelbrot", "mandel":
		if start := r.decimals("formula:p_start", "/", 1, 2); !start[0].IsZero() || !start[1].IsZero() {
			r.lack("formula:p_start", "start value of z other than 0")
		}
	case "julia":
		if !r.has("formula:p_seed") {
			r.failf("formula:p_seed is missing")
		}
		seed := r.decimals("formula:p_seed", "/", 1, 2)
		r.Scene.Julia = &scene.Point{Re: seed[0], Im: seed[1]}
	default:
		r.lack("formula:entry", noSuchFormula)
	}
	if r.has("formula:filename") && !strings.EqualFold(r.values["formula:filename"], "Standard.ufm") {
		r.lack("formula:filename", noSuchFormula)
	}
	if power := r.decimals("formula:p_power", "/", 1, 2); !power[1].IsZero() {
		r.lack("formula:p_power", "complex powers")
	} else if r.has("formula:p_power") {
		r.setPower("formula:p_power", float(power[0]))
	}
	r.checkRadius("formula:p_bailout", math.Sqrt(r.float("formula:p_bailout", 128)))
	r.setLimit("formula:maxiter", scene.Auto)
}

// A guess at the axes, signs and order of Ultra Fractal's stretch and skew could show the wrong picture without a word.
var errUltraShape = errors.New("the meaning that Ultra Fractal gives it is not known; delete it from the file, and use --stretch")

func (r *reading) ultraView() {
	if r.integer("mapping:transforms", 0) != 0 {
		r.lack("mapping:transforms", "transformations of the plane")
	}
	if r.float("mapping:stretch", 1) != 1 {
		r.check("mapping:stretch", errUltraShape)
	}
	if r.float("mapping:skew", 0) != 0 {
		r.check("mapping:skew", errUltraShape)
	}
	// Magnification 1 fits a box of 4 by 3 into the picture.
	height := max(3, 4*r.float("fractal:height", 3)/r.float("fractal:width", 4))
	center, s := r.decimals("mapping:center", "/", 2, 2), &r.Scene
	s.Center, s.Zoom = scene.Point{Re: center[0], Im: center[1]}, times(r.decimal("mapping:magn", 1), 4/height)
	s.Rotate = r.float("mapping:angle", 0)
}

func (r *reading) ultraColors(name string, points []ultraPoint) {
	cycle := int64(ultraCycle)
	// Apophysis writes no opacity, and may have a longer cycle.
	const longCycle = 512
	_, hasOpacity := r.values["opacity:"]
	inOrder := slices.IsSortedFunc(points, func(a, b ultraPoint) int { return int(a.index - b.index) })
	if last := points[len(points)-1].index; !hasOpacity && inOrder && points[0].index >= 0 && last >= cycle && last < longCycle {
		cycle = longCycle
	}
	stops := make([]palette.Stop, len(points))
	for i, p := range points {
		stops[i] = palette.Stop{At: float64((p.index%cycle+cycle)%cycle) / float64(cycle), Color: p.color}
	}
	if palette.Sorted(stops); r.values["gradient:smooth"] != "yes" {
		stops = palette.FitRGB(stops, straight)
	}
	r.setPalette(name, stops)
	if !r.PaletteOnly {
		r.notef("the file's gradient is used with the default colouring, in place of Ultra Fractal's colouring formulas")
	}
}
