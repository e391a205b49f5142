package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cardioid/internal/formats"
	"cardioid/internal/interrupt"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// sceneFlags are the flags that say what to draw: one for each of scene.Keys, and the choice among a file's entries.
type sceneFlags struct {
	cmd                 *cobra.Command
	keys                []string
	entry, paletteEntry string
}

func addSceneFlags(cmd *cobra.Command) *sceneFlags {
	f := &sceneFlags{cmd: cmd}
	flags := cmd.Flags()
	heading := placeHeading
	for _, key := range scene.Keys {
		switch {
		case key.Name == "period":
			// It is a note in a file, and changes no picture. The keys of the colouring follow it.
			heading = colorHeading
			continue
		case key.Form == "":
			flags.Bool(key.Name, false, key.Help)
		default:
			flags.Var(&textValue{form: key.Form}, key.Name, key.Help)
		}
		f.keys = append(f.keys, key.Name)
		listUnder(cmd, heading, key.Name)
	}
	flags.StringVar(&f.entry, "entry", "", "the `NAME` or number of the entry to open, where FILE has many")
	flags.StringVar(&f.paletteEntry, "palette-entry", "", "the `NAME` or number of the gradient, where the palette's file has many")
	listUnder(cmd, colorHeading, "palette-entry")
	suggest(cmd, "formula", scene.FormulaNames()...)
	suggest(cmd, "transfer", scene.Transfers...)
	suggest(cmd, "palette", palette.Names()...)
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
		if flag := f.cmd.Flag(key); flag.Changed {
			values[key] = flag.Value.String()
		}
	}
	var paletteFile string
	if isPaletteFile(values["palette"]) {
		paletteFile = values["palette"]
		delete(values, "palette")
	}
	switch {
	case f.paletteEntry != "" && paletteFile == "":
		return s, usagef("--palette-entry needs --palette with a file")
	case f.entry != "" && paletteFile == "" && len(args) == 0:
		return s, usagef("--entry needs a FILE to choose from")
	}

	file := formats.File{Scene: scene.Default()}
	if len(args) > 0 {
		if file, err = f.load(args[0]); err != nil {
			return s, choiceError(err, "--entry")
		}
	}
	if s = file.Scene; paletteFile != "" {
		s.Coloring.Palette, err = interrupt.Call(f.cmd.Context(), func() (palette.Palette, error) { return f.openPalette(paletteFile) })
		if err != nil {
			return s, err
		}
	}
	if s, err = s.WithAll(values); err != nil {
		return s, usagef("--%w", err)
	}
	for _, note := range file.Notes {
		fmt.Fprintf(f.cmd.ErrOrStderr(), "cardioid: %s: %s\n", args[0], note)
	}
	return s, nil
}

func (f *sceneFlags) load(path string) (formats.File, error) {
	return interrupt.Call(f.cmd.Context(), func() (formats.File, error) { return formats.Load(path, f.entry) })
}

// isPaletteFile tells a path, which has an extension or a folder, from the name of a palette.
func isPaletteFile(text string) bool { return strings.ContainsAny(text, `./\`) }

// openPalette lets --entry choose the gradient too, where nothing else does.
func (f *sceneFlags) openPalette(path string) (palette.Palette, error) {
	p, err := formats.OpenPalette(path, f.paletteEntry)
	if errors.As(err, new(*formats.EntryError)) && f.paletteEntry == "" && f.entry != "" {
		p, err = formats.OpenPalette(path, f.entry)
	}
	return p, choiceError(err, "--palette-entry")
}

// choiceError names the flag that a file with many entries needs.
func choiceError(err error, flag string) error {
	if errors.As(err, new(*formats.EntryError)) {
		return usagef("%w (use %s)", err, flag)
	}
	return err
}
