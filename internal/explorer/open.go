package explorer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"cardioid/internal/formats"
	"cardioid/internal/ui"
)

func (e *Explorer) open(path string) { e.openEntry(path, "") }

// openEntry reads a file in the background, since it may lie on a slow disk.
func (e *Explorer) openEntry(path, entry string) {
	e.jobs.cancel(asking)
	e.start(asking, "", func(context.Context, func(float64)) (func(), error) {
		file, err := formats.Load(path, entry)
		if many := new(formats.EntryError); entry == "" && errors.As(err, &many) {
			return func() { e.sheet, e.entries = entrySheet, entries{path, many.Names} }, nil
		}
		return func() {
			e.sheet = noSheet
			e.adopt(file, "Opened "+filepath.Base(path))
		}, err
	})
}

// adopt goes to a file's place, or takes only its colours if it has none, and says so with the file's notes.
func (e *Explorer) adopt(file formats.File, done string) {
	if file.PaletteOnly {
		e.recolor(once).Palette = file.Scene.Coloring.Palette
	} else {
		e.visit(file.Scene)
	}
	e.say(strings.Join(append([]string{done}, file.Notes...), "; "))
}

// entries are the choices in a file that holds many.
type entries struct {
	path  string
	names []string
}

func (e *Explorer) describeEntries(c *ui.Column) {
	e.describeTitle(c, "Choose from "+filepath.Base(e.entries.path))
	c.Grid(len(e.entries.names), 3, ui.RowHeight, ui.Gap, func(i int, r ui.Rect) {
		if c.Visible(r) && c.Chip(fmt.Sprint("entry ", i), r, e.entries.names[i], false) {
			e.openEntry(e.entries.path, strconv.Itoa(i+1))
		}
	})
}

func (e *Explorer) askToOpen() {
	e.ask("Open a scene or a palette", "", e.options.Dialogs.Open, e.open)
}

func (e *Explorer) copyScene() {
	e.options.Screen.Copy(string(e.goal().TOML()))
	e.say("Copied the scene")
}

// paste takes the text of a scene in any format, or the path of a file.
func (e *Explorer) paste() {
	text := e.options.Screen.Paste()
	if strings.TrimSpace(text) == "" {
		e.complain(errors.New("the clipboard holds no text"))
		return
	}
	if path := typedPath(text); filepath.IsAbs(path) && !strings.Contains(path, "\n") {
		e.open(path)
		return
	}
	file, err := formats.Read([]byte(text), "", "")
	if err != nil {
		e.complain(fmt.Errorf("cannot paste: %w", err))
		return
	}
	e.adopt(file, "Pasted from the clipboard")
}

// typedPath undoes what shells and file managers do to a path: quotes round it, and ~ for the home folder.
func typedPath(text string) string {
	path := strings.Trim(strings.TrimSpace(text), `"'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

// A prompt asks for a path where the system has no dialog.
type prompt struct {
	title, text string
	then        func(path string)
}

const pathField = "path"

// ask shows the system's dialog, or else a prompt, and calls then with the answer.
func (e *Explorer) ask(title, suggestion string, dialog func(context.Context) (string, error), then func(path string)) {
	e.jobs.cancel(asking)
	e.start(asking, "", func(ctx context.Context, _ func(float64)) (func(), error) {
		path, unavailable := dialog(ctx)
		return func() {
			switch {
			case unavailable != nil:
				e.sheet, e.prompt = promptSheet, prompt{title, suggestion, then}
				e.ui.Edit(pathField, suggestion)
			case path != "":
				then(path)
			}
		}, nil
	})
}

func (e *Explorer) describePrompt(c *ui.Column) {
	e.describeTitle(c, e.prompt.title)
	text, entered := c.Field(pathField, c.Row(ui.RowHeight+4), e.prompt.text)
	c.Text(c.Row(18), "Type the file's path and press Enter.", ui.Body, ui.Faint, ui.Start)
	if !c.Editing() {
		e.sheet = noSheet
	}
	if path := typedPath(text); entered && c.Confirmed() && path != "" {
		// A bare name typed over the suggestion stays in its folder, since a window's working folder may be any.
		if path == filepath.Base(path) {
			path = filepath.Join(filepath.Dir(e.prompt.text), path)
		}
		e.prompt.then(path)
	}
}
