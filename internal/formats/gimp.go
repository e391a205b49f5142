package formats

import (
	"errors"
	"fmt"
	"math"
	"sort"
	"strconv"
	"strings"

	"github.com/lucasb-eyer/go-colorful"

	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// A segment is one piece of a GIMP gradient.
type segment struct {
	left, middle, right float64
	from, to            colorful.Color
	blend, space        int
}

// The ways in which a segment blends its colours.
const (
	blendLinear = iota
	blendCurved
	blendSine
	blendRising
	blendFalling
	blendStep
)

// The spaces in which it does so.
const (
	spaceRGB = iota
	spaceHueRising
	spaceHueFalling
)

// readGIMP reads a .ggr. Such a gradient is no cycle, so it has a hard edge where its ends differ.
func readGIMP(src source) (File, error) {
	name, segments, err := parseGIMP(src.text)
	if err != nil {
		return File{}, err
	}
	var stops []palette.Stop
	add := func(at float64, c colorful.Color) {
		if stop := (palette.Stop{At: at, Color: palette.RGBA(c)}); at < 1 && (stops == nil || stops[len(stops)-1] != stop) {
			stops = append(stops, stop)
		}
	}
	add(0, segments[len(segments)-1].at(1))
	for _, s := range segments {
		add(s.left, s.at(s.left))
		if s.blend == blendStep {
			add(s.middle, s.from)
			add(s.middle, s.to)
		}
		add(s.right, s.at(s.right))
	}
	r := newReading(src)
	r.PaletteOnly = true
	r.setPalette(name, palette.Fit(palette.Sorted(stops), func(position float64) colorful.Color {
		return segments[sort.Search(len(segments)-1, func(i int) bool { return segments[i].right > position })].at(position)
	}))
	return r.File, nil
}

func parseGIMP(text string) (name string, segments []segment, err error) {
	const mostSegments = 1024
	next := func() (line string) {
		line, text, _ = strings.Cut(strings.TrimSpace(text), "\n")
		return strings.TrimSpace(line)
	}
	if next() != "GIMP Gradient" {
		return "", nil, errors.New(`a .ggr starts with the line "GIMP Gradient"`)
	}
	line := next()
	if title, ok := strings.CutPrefix(line, "Name:"); ok {
		name, line = title, next()
	}
	count, err := strconv.Atoi(line)
	if err != nil || count < 1 || count > mostSegments {
		return "", nil, fmt.Errorf("%s: want the number of segments, from 1 to %d", scene.Quote(line), mostSegments)
	}
	for i := range count {
		s, err := parseSegment(next())
		if err != nil && text == "" {
			err = fmt.Errorf("the file is cut off or wrong here: %w", err)
		}
		if err != nil {
			return "", nil, fmt.Errorf("segment %d of %d: %w", i+1, count, err)
		}
		segments = append(segments, s)
	}
	return name, segments, nil
}

func parseSegment(line string) (segment, error) {
	var n [13]float64
	words := strings.Fields(line)
	if len(words) < len(n) {
		return segment{}, errors.New("want 13 or 15 numbers")
	}
	for i := range n {
		var err error
		if n[i], err = scene.ParseFloat(words[i]); err != nil {
			return segment{}, fmt.Errorf("%s: %w", scene.Quote(words[i]), err)
		}
	}
	s := segment{
		left: n[0], middle: n[1], right: n[2], blend: int(n[11]), space: int(n[12]),
		from: colorful.Color{R: n[3], G: n[4], B: n[5]}.Clamped(), to: colorful.Color{R: n[7], G: n[8], B: n[9]}.Clamped(),
	}
	const rounding = 1e-5
	if s.left < 0 || s.middle < s.left-rounding || s.right < s.middle-rounding || s.right > 1+rounding {
		return s, errors.New("want three positions that rise from 0 to 1")
	}
	if s.blend < 0 || s.blend > blendStep || s.space < 0 || s.space > spaceHueFalling {
		return s, errors.New("want a blend from 0 to 5, and a colour space from 0 to 2")
	}
	s.right = max(s.right, s.left)
	s.middle = min(max(s.middle, s.left), s.right)
	return s, nil
}

func (s segment) at(position float64) colorful.Color {
	weight := s.weight(position)
	if s.space == spaceRGB {
		return s.from.BlendRgb(s.to, weight)
	}
	fromHue, fromSaturation, fromValue := s.from.Hsv()
	toHue, toSaturation, toValue := s.to.Hsv()
	if s.space == spaceHueRising && toHue <= fromHue {
		toHue += 360
	} else if s.space == spaceHueFalling && toHue >= fromHue {
		fromHue += 360
	}
	mix := func(from, to float64) float64 { return from + weight*(to-from) }
	return colorful.Hsv(math.Mod(mix(fromHue, toHue), 360), mix(fromSaturation, toSaturation), mix(fromValue, toValue))
}

// weight returns the share of the right-hand colour.
func (s segment) weight(position float64) float64 {
	if position <= s.left {
		return 0
	}
	if position >= s.right {
		return 1
	}
	const margin = 1e-9
	t := (position - s.left) / (s.right - s.left)
	middle := min(max((s.middle-s.left)/(s.right-s.left), margin), 1-margin)
	linear := t / (2 * middle)
	if t > middle {
		linear = 0.5 + (t-middle)/(2*(1-middle))
	}
	switch s.blend {
	case blendCurved:
		return math.Pow(t, math.Log(0.5)/math.Log(middle))
	case blendSine:
		return halfCosine(linear)
	case blendRising:
		return math.Sqrt(1 - (linear-1)*(linear-1))
	case blendFalling:
		return 1 - math.Sqrt(1-linear*linear)
	case blendStep:
		return math.Round(linear)
	}
	return linear
}
