package scene

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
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
	settings, err := readSettings(bytes.TrimPrefix(data, []byte("\uFEFF")))
	// A newer file may well have keys and tables that are unknown here.
	for _, set := range settings {
		if set.key == "version" && set.text != strconv.Itoa(Version) {
			return Scene{}, versionError(set)
		}
	}
	if err != nil {
		return Scene{}, err
	}
	if len(settings) == 0 {
		return Scene{}, errors.New("the scene is empty")
	}
	values, lines := map[string]string{}, map[string]int{}
	for _, set := range settings {
		if first, ok := lines[set.key]; ok {
			return Scene{}, fmt.Errorf("line %d: %s was already set on line %d", set.line, set.key, first)
		}
		if lines[set.key] = set.line; set.key == "version" {
			continue
		}
		if _, err := findKey(set.key); err != nil {
			return Scene{}, fmt.Errorf("line %d: %w", set.line, err)
		}
		values[set.key] = set.text
	}
	s, err := Default().WithAll(values)
	if bad, ok := errors.AsType[*KeyError](err); ok {
		return Scene{}, fmt.Errorf("line %d: %w", lines[bad.Key], err)
	}
	return s, err
}

func versionError(set setting) error {
	if n, err := strconv.Atoi(set.text); err == nil && n > Version {
		return fmt.Errorf("line %d: version %d is from a newer Cardioid; this one reads version %d", set.line, n, Version)
	}
	return fmt.Errorf("line %d: version %s: want %d", set.line, Quote(set.text), Version)
}

// A setting is a key of a file with its value as text, in which commas join the items of a list.
type setting struct {
	key, text string
	line      int
}

// readSettings returns the settings up to the first error. It takes them from the syntax tree, where they still have
// their lines, and numbers still have all their digits.
func readSettings(data []byte) ([]setting, error) {
	const most = 200
	var settings []setting
	var p unstable.Parser
	for p.Reset(data); len(settings) < most && p.NextExpression(); {
		expression := p.Expression()
		var set setting
		var names []string
		for key := expression.Key(); key.Next(); {
			if names = append(names, string(key.Node().Data)); set.line == 0 {
				set.line = p.Shape(key.Node().Raw).Start.Line
			}
		}
		set.key = strings.Join(names, ".")
		if expression.Kind != unstable.KeyValue {
			return settings, fmt.Errorf("line %d: unknown table %s; a scene has only top-level keys", set.line, Quote(set.key))
		}
		items := []string{string(expression.Value().Data)}
		if expression.Value().Kind == unstable.Array {
			items = nil
			for item := expression.Value().Children(); item.Next(); {
				items = append(items, string(item.Node().Data))
			}
		} else if expression.Value().Kind == unstable.InlineTable {
			return settings, fmt.Errorf("line %d: %s cannot be a table", set.line, Quote(set.key))
		}
		set.text = strings.Join(items, ",")
		settings = append(settings, set)
	}
	if bad, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		return settings, fmt.Errorf("line %d: %s", p.Shape(p.Range(bad.Highlight)).Start.Line, bad.Message)
	}
	return settings, p.Error()
}
