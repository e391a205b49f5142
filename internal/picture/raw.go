package picture

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"cardioid/internal/device"
)

// rawEncoder writes a format that is a header and then its pixels, each converted alone.
type rawEncoder struct {
	w     io.Writer
	width int
	// convert appends the pixels from..to of a band to out.
	convert func(out []byte, b Band, from, to int) []byte
	crew    crew[[]byte]
}

func startRaw(w io.Writer, h header, head string, convert func([]byte, Band, int, int) []byte) (Encoder, error) {
	_, err := io.WriteString(w, head)
	return &rawEncoder{w: w, width: h.size.X, convert: convert}, err
}

func (e *rawEncoder) Write(b Band) error {
	return e.crew.run(b.Rows, rowsPerPiece(e.width), func(out *[]byte, from, to int) error {
		*out = e.convert((*out)[:0], b, from*e.width, to*e.width)
		return nil
	}, func(out *[]byte) error {
		_, err := e.w.Write(*out)
		return err
	})
}

func (e *rawEncoder) Close() error { return nil }

func startNPY(w io.Writer, h header) (Encoder, error) {
	const magic, alignment = "\x93NUMPY\x01\x00", 64
	text := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", h.size.Y, h.size.X)
	text += strings.Repeat(" ", alignment-1-(len(magic)+2+len(text))%alignment) + "\n"
	head := string(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text)))) + text
	return startRaw(w, h, head, func(out []byte, b Band, from, to int) []byte {
		out = slices.Grow(out, 8*(to-from))
		for _, count := range b.Counts[from:to] {
			if count >= device.Undecided {
				count = math.Inf(1)
			}
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(count))
		}
		return out
	})
}

func startPPM(w io.Writer, h header) (Encoder, error) {
	return startNetpbm(w, h, 3, func(out, rgba []byte) []byte {
		out = resized(out, len(rgba)/4*3)
		dropAlpha(out, rgba)
		return out
	})
}

func startPGM(w io.Writer, h header) (Encoder, error) {
	return startNetpbm(w, h, 1, func(out, rgba []byte) []byte {
		for ; len(rgba) >= 4; rgba = rgba[4:] {
			out = append(out, luma(rgba[0], rgba[1], rgba[2]))
		}
		return out
	})
}

// luma weighs the bytes of a colour as ITU-R BT.601 does.
func luma(r, g, b byte) byte { return byte((299*int(r) + 587*int(g) + 114*int(b) + 500) / 1000) }

// startNetpbm starts a file whose bytes come from convert, which is given an empty slice to fill.
func startNetpbm(w io.Writer, h header, channels int, convert func(out, rgba []byte) []byte) (Encoder, error) {
	kind := map[int]int{1: 5, 3: 6}[channels]
	if h.Plain {
		kind -= 3
	}
	head := fmt.Sprintf("P%d\n%d %d\n255\n", kind, h.size.X, h.size.Y)
	return startRaw(w, h, head, func(out []byte, b Band, from, to int) []byte {
		if !h.Plain {
			return convert(out, b.RGBA[4*from:4*to])
		}
		// A pixel a line stays within the format's 70 characters.
		for i, value := range convert(nil, b.RGBA[4*from:4*to]) {
			if out = append(strconv.AppendUint(out, uint64(value), 10), ' '); i%channels == channels-1 {
				out[len(out)-1] = '\n'
			}
		}
		return out
	})
}

// dropAlpha fills rgb from the pixels of rgba.
func dropAlpha(rgb, rgba []byte) {
	// Two pixels at a time; the two bytes too many are overwritten by the next pair.
	for len(rgb) >= 8 && len(rgba) >= 8 {
		pair := binary.LittleEndian.Uint64(rgba)
		binary.LittleEndian.PutUint64(rgb, pair&0xffffff|pair>>32<<24)
		rgb, rgba = rgb[6:], rgba[8:]
	}
	for ; len(rgb) >= 3; rgb, rgba = rgb[3:], rgba[4:] {
		copy(rgb[:3], rgba)
	}
}
