package formats

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cardioid/internal/flattoml"
	"cardioid/internal/scene"
)

// Readable lists the formats that Load reads.
const Readable = "toml, kfr, kfp, f3.toml, xpf, par, upr, map, ugr, gradient, ggr, and png, jpg, exr or tiff with a scene inside"

// A parser reads one format.
type parser func(source) (File, error)

// byExtension returns the parser that a file's name asks for, or nil.
func byExtension(name string) parser {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".toml":
		return readTOML
	case ".kfr", ".kfp":
		return readKalles
	case ".xpf":
		return readXaoS
	case ".par":
		return readFractint
	case ".map":
		return readMap
	case ".upr", ".ugr", ".gradient":
		return readUltra
	case ".ggr":
		return readGIMP
	}
	return nil
}

// recognize returns the parser for the first sign of a format that a text shows, or nil.
func recognize(text string) parser {
	const enough = 64 << 10
	for _, sign := range []struct {
		pattern string
		parse   parser
	}{
		{`\A\s*GIMP Gradient`, readGIMP},
		{`\A(\s|#.*\n)*(\[|[\w.]+\s*=)`, readTOML},
		{`(?m)^\s*(Re|Im|Zoom|Colors|FractalType):`, readKalles},
		{`(?m)^\s*\((initstate|view|formula)\b`, readXaoS},
		{`(?m)^\s*(gradient|fractal):`, readUltra},
		{`(?is)\{.*\b(reset|type=|corners=|center-mag=)`, readFractint},
		{`\A\s*\d+[ \t]+\d+[ \t]+\d+`, readMap},
	} {
		if regexp.MustCompile(sign.pattern).MatchString(text[:min(len(text), enough)]) {
			return sign.parse
		}
	}
	return nil
}

// readTOML tells the three formats that are TOML apart by their keys.
func readTOML(src source) (File, error) {
	settings, err := flattoml.Read([]byte(src.text))
	has := func(names ...string) bool {
		return slices.ContainsFunc(settings, func(s flattoml.Setting) bool {
			first, _, dotted := strings.Cut(s.Key, ".")
			return slices.Contains(names, s.Key) || dotted && slices.Contains(names, first+".")
		})
	}
	var read func(*reading)
	switch {
	case has("center", "julia", "palette", "colors"):
	case has("program", "location.", "bailout.", "transform.", "formula.", "image.", "render."):
		read = readFraktaler
	case has("real", "imag") && !has("version"):
		read = readRustFractal
	}
	if read == nil {
		s, err := scene.Parse([]byte(src.text))
		return File{Scene: s}, err
	}
	if err != nil {
		return File{}, err
	}
	r := newReading(src)
	for _, s := range settings {
		r.values[s.Key] = s.Text
	}
	if src.colorsOnly {
		return File{}, errNoColors
	}
	read(r)
	return r.File, r.err
}
