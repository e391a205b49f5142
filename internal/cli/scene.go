package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cardioid/internal/formats"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// sceneFlags are the flags that say what to draw: one for each of scene.Keys, and the choice among a file's entries.
type sceneFlags struct {
	flags               *pflag.FlagSet
	keys                []string
	entry, paletteEntry string
}

func addSceneFlags(cmd *cobra.Command) *sceneFlags {
	f := &sceneFlags{flags: cmd.Flags()}
	for _, key := range scene.Keys {
		switch {
		case key.Name == "period":
			// It is a note in a file, and changes no picture.
			continue
		case key.Form == "":
			f.flags.Bool(key.Name, false, key.Help)
		default:
			f.flags.Var(&textValue{form: key.Form}, key.Name, key.Help)
		}
		f.keys = append(f.keys, key.Name)
	}
	f.flags.StringVar(&f.entry, "entry", "", "the `NAME` or number of the entry to open, where FILE has many")
	f.flags.StringVar(&f.paletteEntry, "palette-entry", "", "the `NAME` or number of the gradient, where the palette's file has many")
	return f
}

// textValue is a flag's text, with the form that the help shows for it.
type textValue struct{ text, form string }

func (v *textValue) String() string        { return v.text }
func (v *textValue) Type() string          { return v.form }
func (v *textValue) Set(text string) error { v.text = text; return nil }

// scene returns the scene of the file in args, or else the default one, changed as the flags say.
func (f *sceneFlags) scene(args []string) (s scene.Scene, err error) {
	values := map[string]string{}
	for _, key := range f.keys {
		if f.flags.Changed(key) {
			values[key] = f.flags.Lookup(key).Value.String()
		}
	}
	paletteFile, paletteEntry := values["palette"], f.paletteEntry
	if _, err := palette.Named(paletteFile); err != nil && (filepath.Ext(paletteFile) != "" || strings.ContainsAny(paletteFile, `/\`)) {
		delete(values, "palette")
	} else {
		paletteFile = ""
	}

	s = scene.Default()
	switch {
	case paletteEntry != "" && paletteFile == "":
		return s, usagef("--palette-entry needs --palette with a file")
	case len(args) > 0:
		if s, err = formats.Open(args[0], f.entry); err != nil {
			return s, err
		}
	case f.entry != "" && (paletteFile == "" || paletteEntry != ""):
		return s, usagef("--entry needs a FILE to choose from")
	case f.entry != "":
		paletteEntry = f.entry
	}
	if paletteFile != "" {
		if s.Coloring.Palette, err = formats.OpenPalette(paletteFile, paletteEntry); err != nil {
			return s, err
		}
	}
	if s, err = s.WithAll(values); err != nil {
		return s, usagef("--%w", err)
	}
	return s, nil
}
