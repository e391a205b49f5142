package palette

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"cardioid/assets"
)

var builtin = sync.OnceValue(func() []Palette {
	var file struct {
		Palette []struct{ Name, Colors string }
	}
	if err := toml.Unmarshal(assets.Palettes, &file); err != nil {
		panic(err)
	}
	palettes := make([]Palette, len(file.Palette))
	for i, entry := range file.Palette {
		stops, err := ParseStops(entry.Colors)
		if err != nil {
			panic(err)
		}
		palettes[i] = Palette{entry.Name, stops}
	}
	return palettes
})

// Default returns the palette of a scene that names none.
func Default() Palette { return builtin()[0] }

// Builtin returns the palettes that come with the program, the default first.
func Builtin() []Palette { return slices.Clone(builtin()) }

// Names returns the names of the built-in palettes.
func Names() (names []string) {
	for _, p := range builtin() {
		names = append(names, p.Name)
	}
	return names
}

// Named returns the built-in palette of that name, in any letter case. Its error lists the names.
func Named(name string) (Palette, error) {
	for _, p := range builtin() {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
	}
	return Palette{}, fmt.Errorf("no such palette; there are %s", strings.Join(Names(), ", "))
}
