package formats

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"cardioid/internal/scene"
)

// Writable lists the formats that Write writes.
const Writable = "toml, kfr, kfp, f3.toml, map"

// A Target is a format to write.
type Target struct {
	// NeedsLimit is set for another program's places. They have no automatic iteration limit, and no Julia sets.
	NeedsLimit bool
	name       string
	encode     func(scene.Scene) []byte
}

// TargetFor returns the format that a path's extension names. A path with none, such as "-", gets the native one.
func TargetFor(path string) (Target, error) {
	if path = strings.ToLower(path); strings.HasSuffix(path, ".f3.toml") {
		return TargetNamed("f3.toml")
	}
	if extension := filepath.Ext(path); extension != "" {
		return TargetNamed(extension[1:])
	}
	return TargetNamed("toml")
}

// TargetNamed returns the format with one of the Writable names.
func TargetNamed(name string) (Target, error) {
	switch strings.ToLower(name) {
	case "toml":
		return Target{false, ourName, scene.Scene.TOML}, nil
	case "kfr", "kfp":
		return Target{true, "Kalles Fraktaler", writeKalles}, nil
	case "f3.toml", "f3":
		return Target{true, "Fraktaler 3", writeFraktaler}, nil
	case "map":
		return Target{false, "Fractint", writeMap}, nil
	}
	return Target{}, fmt.Errorf("cannot write a scene as %s; the formats are %s (render makes pictures)", scene.Quote(name), Writable)
}

// Check returns an error if the format has no way to show the scene's fractal.
func (t Target) Check(s scene.Scene) error {
	if t.NeedsLimit && s.Julia != nil {
		return fmt.Errorf("%s has no Julia sets, so this scene cannot be written for it", t.name)
	}
	return nil
}

// Write writes a valid scene.
func (t Target) Write(w io.Writer, s scene.Scene) error {
	if err := t.Check(s); err != nil {
		return err
	}
	if t.NeedsLimit && s.Iterations == scene.Auto {
		return errors.New(t.name + " needs an iteration limit; give one with --iterations")
	}
	_, err := w.Write(t.encode(s))
	return err
}
