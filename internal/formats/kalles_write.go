package formats

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"cardioid/internal/scene"
)

// writeKalles writes a .kfr of version 2.15.5, with the CRLF that Kalles Fraktaler insists on.
func writeKalles(s scene.Scene) []byte {
	var file []byte
	put := func(key string, value any) {
		if x, ok := value.(float64); ok {
			value = strconv.FormatFloat(x, 'f', -1, 64)
		}
		file = fmt.Appendf(file, "%s: %v\r\n", key, value)
	}
	put("Re", s.Center.Re)
	put("Im", s.Center.Im)
	put("Zoom", strings.ToUpper(scene.Scientific(s.Zoom)))
	put("Iterations", s.Iterations)
	put("Period", s.Period)

	rotate, stretchAngle := s.Rotate, s.StretchAngle+s.Rotate
	if !s.Mirror {
		rotate, stretchAngle = negated(rotate), negated(stretchAngle)
	}
	put("ImagPointsUp", bit(!s.Mirror))
	put("RotateAngle", rotate)
	put("StretchAngle", stretchAngle)
	put("StretchAmount", math.Log2(s.Stretch))

	number, power, hybrid := int64(0), 2, true
	for n, kind := range kallesTypes {
		if kind.formula == s.Formula.Name && s.Power <= kind.maxPower {
			number, power, hybrid = n, s.Power, false
		}
	}
	put("FractalType", number)
	put("Power", power)
	put("UseHybridFormula", bit(hybrid))
	put("HybridFormula", formatHybrid(s))
	for _, line := range strings.Split("SeedR 0,SeedI 0,real 1,imag 1,SmoothMethod 0,SmoothingMethod 0,BailoutRadiusPreset 0,"+
		"BailoutNormPreset 1,Smooth 1,Flat 0,MultiColor 0,SlopePower 50,Version 2150500", ",") {
		key, value, _ := strings.Cut(line, " ")
		put(key, value)
	}

	c := s.Coloring
	method, density, shift := kallesTransfer(s)
	colors := c.Palette.Sample(kallesCycle)
	if density < 0 {
		slices.Reverse(colors[1:])
		density, shift = -density, -shift
	}
	const slowest = 1e-15
	put("ColorMethod", method)
	put("IterDiv", 1/(kallesCycle*max(density, slowest)))
	put("ColorOffset", int(math.Round((shift-math.Floor(shift))*kallesCycle))%kallesCycle)
	put("Slopes", bit(c.Relief > 0))
	put("SlopeRatio", math.Round(100*c.Relief))
	put("SlopeAngle", math.Round(180-c.LightAngle))
	put("InteriorColor", formatBGR(c.Inside))
	put("Colors", formatBGR(colors...))
	return file
}

// kallesTransfer returns the ColorMethod that comes nearest to a scene's, with its cycles a unit and at 0.
func kallesTransfer(s scene.Scene) (method int, density, shift float64) {
	const linear, root, cubeRoot, logarithm = 0, 1, 2, 3
	c := s.Coloring
	if c.Range == nil || c.Transfer == scene.Histogram {
		// A root gives a fair picture at any depth without knowing its counts.
		return root, 0.1, c.Shift
	}
	c.Density = c.BoostedDensity()
	low, unit := c.Range.Low-1-countOffset(s.Power, kallesRadius), c.Range.Unit
	// Its curves all start at the count 0, so they serve only where ours does so too, or nearly.
	near := func(start float64) bool { return math.Abs(low-start) <= max(unit, 4) }
	switch {
	case c.Transfer == scene.Root && near(0):
		return root, c.Density / math.Sqrt(unit), c.Shift
	case c.Transfer == scene.CubeRoot && near(0):
		return cubeRoot, c.Density / math.Cbrt(unit), c.Shift
	case c.Transfer == scene.Log && near(unit):
		return logarithm, c.Density, c.Shift - c.Density*math.Log(unit)
	}
	// Otherwise, the straight line that meets our curve at 0 and at one unit.
	density = c.Density / unit
	if c.Transfer == scene.Log {
		density *= math.Ln2
	}
	return linear, density, c.Shift - density*low
}

func formatBGR(colors ...color.RGBA) string {
	var text []byte
	for _, c := range colors {
		text = fmt.Appendf(text, "%d,%d,%d,", c.B, c.G, c.R)
	}
	return string(text)
}
