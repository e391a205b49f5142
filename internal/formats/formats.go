// Package formats opens the places and palettes of Cardioid and of other fractal programs, and writes some of them.
package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cardioid/internal/palette"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

// MaxSize bounds a file that is not a picture, in bytes.
const MaxSize = picture.MaxText

// Stdin is the path that means standard input.
const Stdin = "-"

// A File is what a file of any format holds.
type File struct {
	Scene scene.Scene
	// PaletteOnly is set if the file has no place, so that Scene is the default one with the file's palette.
	PaletteOnly bool
	// Notes name what could not be carried over. They concern colours alone: the shape is right, or it is an error.
	Notes []string
}

// Load reads a file of any known format. Entry is the name or number of an entry, in a file that has many.
func Load(path, entry string) (File, error) { return source{name: path, entry: entry}.open() }

// Open returns the scene of Load.
func Open(path, entry string) (scene.Scene, error) {
	f, err := Load(path, entry)
	return f.Scene, err
}

// Read is Load for a file in memory, such as the clipboard's text. The name may be empty.
func Read(data []byte, name, entry string) (File, error) {
	return source{name: name, entry: entry}.read(bytes.NewReader(data), int64(len(data)))
}

// OpenPalette returns the palette in a file of any known format, whatever place the file shows.
func OpenPalette(path, entry string) (palette.Palette, error) {
	f, err := source{name: path, entry: entry, colorsOnly: true}.open()
	return f.Scene.Coloring.Palette, err
}

// A source is a file to read, and what is wanted of it.
type source struct {
	name, entry string
	// folder is where the file lies, and empty if it is only in memory.
	folder string
	// colorsOnly leaves the place out, so that a formula that we lack does not matter.
	colorsOnly bool
	// parse reads the file. If it is nil, the file's name or else its contents choose one.
	parse parser
	// text is UTF-8, with \n for every line end.
	text string
}

func (src source) open() (File, error) {
	file := os.Stdin
	if src.name != Stdin {
		var err error
		if file, err = os.Open(src.name); err != nil {
			return File{}, src.explain(err)
		}
		defer func() { _ = file.Close() }()
		src.folder = filepath.Dir(src.name)
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return src.read(file, info.Size())
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err == nil && len(data) > MaxSize {
		err = errTooLarge
	}
	if err != nil {
		return File{}, src.explain(err)
	}
	return src.read(bytes.NewReader(data), int64(len(data)))
}

var errTooLarge = fmt.Errorf("too large: a scene or palette has at most %d MB", MaxSize>>20)

// explain puts the file's name before an error.
func (src source) explain(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err == nil || src.name == "" {
		return err
	}
	if src.name == Stdin {
		return fmt.Errorf("standard input: %w", err)
	}
	return fmt.Errorf("%s: %w", src.name, err)
}

func (src source) read(file io.ReaderAt, size int64) (f File, err error) {
	defer func() { err = src.explain(err) }()
	data, err := picture.Text(file, size)
	inPicture := err == nil
	if errors.Is(err, picture.ErrNotPicture) {
		if size > MaxSize {
			return f, errTooLarge
		}
		data, err = io.ReadAll(io.NewSectionReader(file, 0, size))
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return f, err
	}
	src.text = plainText.Replace(string(data))

	parse := src.parse
	if parse == nil && !inPicture {
		parse = byExtension(src.name)
	}
	if parse == nil {
		parse = recognize(src.text)
	}
	switch {
	case parse == nil && inPicture:
		return f, errors.New("the picture holds no scene")
	case strings.TrimSpace(src.text) == "":
		return f, errors.New("the file is empty")
	case parse == nil:
		return f, fmt.Errorf("not a scene or palette; the formats are %s", Readable)
	}
	if f, err = parse(src); err != nil {
		return File{}, err
	}
	if err := f.Scene.Validate(); err != nil {
		return File{}, err
	}
	return f, nil
}

// plainText evens out line ends, and drops the Ctrl-Z of DOS and what comes with text copied from a forum or a chat.
var plainText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x1a", "", "\u00a0", " ", "```toml", "", "```", "")
