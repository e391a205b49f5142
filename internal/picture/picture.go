// Package picture writes picture files from bands of rows, in bounded memory and on every core, and finds the text
// that such files carry.
package picture

import (
	"errors"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"cardioid/internal/scene"
)

// Needs names the parts of a Band that a Format reads.
type Needs uint8

// The parts of a Band.
const (
	RGBA Needs = 1 << iota
	Linear
	Counts
	Slopes
)

// A Band is some whole rows of a picture, top-down and without gaps. Alpha is ignored.
type Band struct {
	Rows int
	// RGBA holds four sRGB bytes a pixel.
	RGBA []byte
	// Linear holds four values a pixel, in linear light.
	Linear []float32
	// Counts and Slopes are those of a device.Field at the pixels' centres: one and two values a pixel.
	Counts []float64
	Slopes []float32
}

// An Encoder writes one picture. It belongs to one goroutine, and may be dropped at any time without Close.
type Encoder interface {
	// Write takes the next band, of any height, and is done with its memory when it returns. Bands of some millions
	// of pixels keep every core busy.
	Write(Band) error
	// Close ends the picture after its last row. It does not close the writer.
	Close() error
}

// Options are the choices that some formats offer. The zero value is the usual file.
type Options struct {
	// Bits is the number of bits a channel: 8, or 16 for PNG.
	Bits int
	// Quality is that of a JPEG, from 1 to 100.
	Quality int
	// Plain asks for a PPM or PGM in decimal text.
	Plain bool
}

// A Format is a kind of file with its options.
type Format struct {
	// Name is the usual extension, without its dot.
	Name  string
	Needs Needs

	maxSide int
	start   func(io.Writer, header) (Encoder, error)
}

// header is what an encoder knows from the start.
type header struct {
	Options
	size  image.Point
	scene scene.Scene
}

// text returns the scene as a file stores it, or nil for the zero Scene, which marks a picture of no fractal.
func (h header) text() []byte {
	if h.scene.Power == 0 {
		return nil
	}
	return h.scene.TOML()
}

// Names lists the formats.
const Names = "png, jpg, ppm, pgm, npy, exr"

// ForFile returns the format that a path's extension names. A path with none, such as "-" or a pipe, gets PNG.
func ForFile(path string, o Options) (Format, error) {
	if extension := filepath.Ext(path); extension != "" {
		return Named(extension[1:], o)
	}
	return Named("png", o)
}

// Named returns the format with an extension, in any letter case. Its errors are the user's mistakes.
func Named(name string, o Options) (Format, error) {
	var f Format
	switch strings.ToLower(name) {
	case "png":
		if f = (Format{"png", RGBA, scene.MaxSide, startPNG}); o.Bits == 16 {
			f.Needs = Linear
		}
	case "jpg", "jpeg":
		f = Format{"jpg", RGBA, maxJPEGSide, startJPEG}
	case "ppm":
		f = Format{"ppm", RGBA, scene.MaxSide, startPPM}
	case "pgm":
		f = Format{"pgm", RGBA, scene.MaxSide, startPGM}
	case "npy":
		f = Format{"npy", Counts, scene.MaxSide, startNPY}
	case "exr":
		f = Format{"exr", Linear | Counts | Slopes, scene.MaxSide, startEXR}
	default:
		return f, fmt.Errorf("cannot write a picture as %s; the formats are %s", scene.Quote(name), Names)
	}
	switch {
	case o.Bits != 0 && o.Bits != 8 && (o.Bits != 16 || f.Name != "png"):
		return f, errors.New("a picture has 8 bits a channel, or 16 if it is a PNG")
	case o.Quality < 0 || o.Quality > 100 || o.Quality != 0 && f.Name != "jpg":
		return f, errors.New("only a JPEG has a quality, from 1 to 100")
	case o.Plain && f.Name != "ppm" && f.Name != "pgm":
		return f, errors.New("only a PPM or a PGM can be plain text")
	}
	start := f.start
	f.start = func(w io.Writer, h header) (Encoder, error) { h.Options = o; return start(w, h) }
	return f, nil
}

// Check returns an error if f cannot hold a picture of this size.
func (f Format) Check(size image.Point) error {
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > f.maxSide {
		return fmt.Errorf("a .%s has 1 to %d pixels a side, not %dx%d", f.Name, f.maxSide, size.X, size.Y)
	}
	return nil
}

// NewEncoder starts a picture of s, whose limit and range should be resolved. An EXR is compressed only if w can seek.
func (f Format) NewEncoder(w io.Writer, size image.Point, s scene.Scene) (Encoder, error) {
	if err := f.Check(size); err != nil {
		return nil, err
	}
	e, err := f.start(w, header{size: size, scene: s})
	if err != nil {
		return nil, err
	}
	return &counted{Encoder: e, needs: f.Needs, width: size.X, rowsLeft: size.Y}, nil
}

// Encode writes a whole picture of s from its sRGB bytes. The format must need nothing else.
func (f Format) Encode(w io.Writer, size image.Point, rgba []byte, s scene.Scene) error {
	encoder, err := f.NewEncoder(w, size, s)
	if err == nil {
		err = encoder.Write(Band{Rows: size.Y, RGBA: rgba})
	}
	if err != nil {
		return err
	}
	return encoder.Close()
}

// counted lets only well-formed bands through, and exactly enough of them.
type counted struct {
	Encoder
	needs           Needs
	width, rowsLeft int
}

func (c *counted) Write(b Band) error {
	pixels := b.Rows * c.width
	short := func(part Needs, length, each int) bool { return c.needs&part != 0 && length < each*pixels }
	if b.Rows < 1 || b.Rows > c.rowsLeft || short(RGBA, len(b.RGBA), 4) || short(Linear, len(b.Linear), 4) ||
		short(Counts, len(b.Counts), 1) || short(Slopes, len(b.Slopes), 2) {
		return fmt.Errorf("a band of %d rows lacks pixels, or does not fit the %d rows that are left", b.Rows, c.rowsLeft)
	}
	c.rowsLeft -= b.Rows
	return c.Encoder.Write(b)
}

func (c *counted) Close() error {
	if c.rowsLeft > 0 {
		return fmt.Errorf("the picture lacks its last %d rows", c.rowsLeft)
	}
	return c.Encoder.Close()
}
