package formats

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// mapLength is the number of colours in a palette of Fractint.
const mapLength = 256

// fractintColors carries over an entry's colouring, and reports whether it has colours.
func (r *reading) fractintColors(title string) bool {
	var colors []color.RGBA
	if name, isFile := strings.CutPrefix(r.values["colors"], "@"); isFile {
		title, colors = strings.TrimSuffix(name, filepath.Ext(name)), r.mapBeside(name)
	} else {
		colors = value(r, "colors", nil, parseInlineColors)
	}
	if colors == nil {
		return false
	}
	if r.setPalette(title, palette.Even(colors)); r.colorsOnly {
		return true
	}
	if r.values["inside"] == "maxiter" {
		r.values["inside"] = strconv.FormatInt((r.Scene.Iterations-1)%(mapLength-1)+1, 10)
	}
	if inside, err := strconv.Atoi(r.values["inside"]); !r.has("inside") {
		r.Scene.Coloring.Inside = colors[1%len(colors)]
	} else if err == nil && inside >= 0 {
		r.Scene.Coloring.Inside = colors[inside%len(colors)]
		delete(r.values, "inside")
	}
	if r.values["outside"] == "iter" {
		delete(r.values, "outside")
	}
	r.ignore("inside", "outside", "decomp", "potential", "distest", "biomorph", "ranges")
	if len(colors) > 1 {
		r.fractintCycle(title, colors[1:])
	}
	return true
}

// fractintCycle spreads colours over the counts as Fractint does: it starts at colour 1, and returns there after the last.
func (r *reading) fractintCycle(title string, colors []color.RGBA) {
	r.setPalette(title, palette.Even(colors))
	// A colour is purest in the middle of its band. The Mandelbrot set's first step, from 0 to c, is not counted.
	first := countOffset(r.Scene.Power, math.Sqrt(r.float("bailout", 4))) + 1.5
	if r.Scene.Julia == nil {
		first++
	}
	r.setCycle(scene.Linear, first, float64(len(colors)))

	mode := r.values["logmap"]
	low, err := strconv.ParseFloat(mode, 64)
	switch limit := float64(r.Scene.Iterations); {
	case mode == "" || mode[0] == 'n' || err == nil && low == 0:
	case low < -1 && limit > -low:
		r.setCycle(scene.Root, first-low, math.Sqrt(limit+low))
	case limit > low+2:
		r.setCycle(scene.Log, first+max(low-1, 0), math.Log(limit-max(low, 0)+1))
	}
}

// mapBeside returns the colours of the .map of that name in the file's own folder, in any letter case.
func (r *reading) mapBeside(name string) []color.RGBA {
	if filepath.Ext(name) == "" {
		name += ".map"
	}
	neighbours, _ := os.ReadDir(r.folder)
	i := slices.IndexFunc(neighbours, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), name) && e.Type().IsRegular() })
	if i < 0 || !strings.EqualFold(filepath.Ext(name), ".map") {
		r.notef("the colours are in %s, which is not beside the file; give it with --palette", scene.Quote(name))
		return nil
	}
	path := filepath.Join(r.folder, neighbours[i].Name())
	f, err := source{name: path, parse: readMap}.open()
	if err != nil {
		r.failf("%w", err)
		return nil
	}
	return f.Scene.Coloring.Palette.Sample(len(f.Scene.Coloring.Palette.Stops))
}

var errInlineColors = fmt.Errorf("want up to %d colours, each three letters or #rrggbb, with any <n> between two of them", mapLength)

// parseInlineColors reads colours of three 6-bit digits or of #rrggbb, where <n> stands for n more between two.
func parseInlineColors(text string) ([]color.RGBA, error) {
	const digits, filler = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_`abcdefghijklmnopqrstuvwxyz", 40
	var levels [][3]int
	wide, between := strings.HasPrefix(text, "#"), 0
	for text != "" && len(levels) <= mapLength {
		var next [3]int
		switch {
		case text[0] == '<':
			count, rest, closed := strings.Cut(text[1:], ">")
			n, err := strconv.ParseUint(count, 10, 8)
			if !closed || err != nil || len(levels) == 0 || between > 0 || rest == "" {
				return nil, errInlineColors
			}
			between, text = int(n), rest
			continue
		case wide && len(text) >= 7 && text[0] == '#':
			c, err := palette.ParseColor(text[:7])
			if err != nil {
				return nil, err
			}
			next, text = [3]int{int(c.R), int(c.G), int(c.B)}, text[7:]
		case !wide && len(text) >= 3 && strings.Trim(text[:3], digits) == "":
			for i := range next {
				next[i] = strings.IndexByte(digits, text[i])
			}
			text = text[3:]
		default:
			return nil, errInlineColors
		}
		for step, last := 1, len(levels)-1; step <= between; step++ {
			var mixed [3]int
			for i := range mixed {
				mixed[i] = (step*next[i] + (between+1-step)*levels[last][i] + (between+1)/2) / (between + 1)
			}
			levels = append(levels, mixed)
		}
		levels, between = append(levels, next), 0
	}
	if len(levels) > mapLength {
		return nil, errInlineColors
	}
	levels = append(levels, slices.Repeat([][3]int{{filler, filler, filler}}, mapLength-len(levels))...)
	colors := make([]color.RGBA, mapLength)
	for i, c := range levels {
		if !wide {
			c = [3]int{c[0]<<2 | c[0]>>4, c[1]<<2 | c[1]>>4, c[2]<<2 | c[2]>>4}
		}
		colors[i] = color.RGBA{R: uint8(c[0]), G: uint8(c[1]), B: uint8(c[2]), A: 255}
	}
	return colors, nil
}

// readMap reads a .map: red, green and blue on each line. Comments may lie anywhere, and any text at either end.
func readMap(src source) (File, error) {
	// A title may come first, but not a whole book.
	const mostLines = 8 * mapLength
	var colors []color.RGBA
	var number, stray int
	for line := range strings.Lines(src.text) {
		if number++; len(colors) == mapLength || number > mostLines {
			break
		}
		var red, green, blue int
		line = strings.TrimSpace(line)
		switch n, _ := fmt.Sscanf(strings.ReplaceAll(line, ",", " "), "%d %d %d", &red, &green, &blue); {
		case n == 3 && stray > 0:
			return File{}, fmt.Errorf("line %d lies among the colours, but is not three numbers; mend it, or start it with ;", stray)
		case n == 3:
			colors = append(colors, color.RGBA{R: uint8(red), G: uint8(green), B: uint8(blue), A: 255})
		case n > 0 && strings.Trim(line, "0123456789 \t") == "":
			return File{}, fmt.Errorf("the file is cut off in colour %d", len(colors)+1)
		case colors != nil && stray == 0 && line != "" && line[0] != ';' && line[0] != '#':
			stray = number
		}
	}
	if colors == nil {
		return File{}, errors.New("no colours: a .map has red, green and blue, from 0 to 255, on each line")
	}
	r := newReading(src)
	r.setPalette("", palette.Even(colors))
	r.PaletteOnly = true
	return r.File, nil
}

func writeMap(s scene.Scene) (file []byte) {
	for _, c := range s.Coloring.Palette.Sample(mapLength) {
		file = fmt.Appendf(file, "%3d %3d %3d\n", c.R, c.G, c.B)
	}
	return file
}
