package scene

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cardioid/internal/flattoml"
)

// Version is that of the native files that this program writes, and the newest that it reads.
const Version = 1

// TOML returns the native file of a valid scene. It names every setting, so it does not depend on the defaults.
func (s Scene) TOML() []byte {
	file := fmt.Appendf(nil, "version = %d\n", Version)
	for _, k := range Keys {
		if text := k.get(&s); text != "" || k.Name == "palette" {
			file = fmt.Appendf(file, "%s = %s\n", k.Name, tomlValue(k, text))
		}
	}
	return file
}

func tomlValue(k Key, text string) string {
	_, err := strconv.ParseFloat(text, 64)
	switch {
	case k.Name == "colors":
		const perLine = 5
		var list strings.Builder
		for line := range slices.Chunk(strings.Split(text, ", "), perLine) {
			list.WriteString(`  "` + strings.Join(line, `", "`) + "\",\n")
		}
		return "[\n" + list.String() + "]"
	case k.Form == "", err == nil && k.Name != "zoom" && k.Name != "palette":
		return text
	}
	// Without control characters, which Validate refuses, Go's quoting is TOML's.
	return strconv.Quote(text)
}

// Parse reads a native file in UTF-8. What the file leaves out is as in Default, at the home of the file's fractal.
func Parse(data []byte) (Scene, error) {
	settings, err := flattoml.Read(data)
	// A newer file may well have keys and tables that are unknown here.
	for _, set := range settings {
		if set.Key == "version" && set.Text != strconv.Itoa(Version) {
			return Scene{}, versionError(set)
		}
	}
	if err != nil {
		return Scene{}, err
	}
	if len(settings) == 0 {
		return Scene{}, errors.New("the scene has no settings")
	}
	values, lines := map[string]string{}, map[string]int{}
	for _, set := range settings {
		if set.Key == "version" {
			continue
		}
		if _, err := findKey(set.Key); err != nil {
			return Scene{}, fmt.Errorf("line %d: %w", set.Line, err)
		}
		values[set.Key], lines[set.Key] = set.Text, set.Line
	}
	s, err := Default().WithAll(values)
	if bad, ok := errors.AsType[*KeyError](err); ok {
		return Scene{}, fmt.Errorf("line %d: %w", lines[bad.Key], err)
	}
	return s, err
}

func versionError(set flattoml.Setting) error {
	if n, err := strconv.Atoi(set.Text); err == nil && n > Version {
		return fmt.Errorf("line %d: version %d is from a newer Cardioid; this one reads version %d", set.Line, n, Version)
	}
	return fmt.Errorf("line %d: version %s: want %d", set.Line, Quote(set.Text), Version)
}
