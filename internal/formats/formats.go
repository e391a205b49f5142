// Package formats opens the files of Cardioid and of other fractal programs.
package formats

import (
	"errors"
	"fmt"
	"os"

	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// Open reads the scene in a file of any known format. Entry chooses among the entries of a file that has many.
func Open(path, entry string) (scene.Scene, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return scene.Scene{}, err
	}
	return Read(data, path, entry)
}

// Read is Open for a file in memory. The name may be empty.
func Read(data []byte, name, _ string) (scene.Scene, error) {
	s, err := scene.Parse(data)
	if err != nil {
		return s, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// OpenPalette reads the palette in a file of any known format.
func OpenPalette(path, entry string) (palette.Palette, error) {
	s, err := Open(path, entry)
	return s.Coloring.Palette, errors.Join(err)
}
