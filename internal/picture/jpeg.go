package picture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"slices"
)

const (
	// maxJPEGSide is what libjpeg, and so nearly every viewer, can open.
	maxJPEGSide    = 65500
	defaultQuality = 95
	// blockSide is that of the squares in which image/jpeg codes a picture.
	blockSide = 16
)

// The JPEG markers, each of which follows a byte 0xff.
const (
	markFrame    = 0xc0
	markRestart  = 0xd0
	markStart    = 0xd8
	markEnd      = 0xd9
	markScan     = 0xda
	markInterval = 0xdd
	markJFIF     = 0xe0
	markComment  = 0xfe
)

// jpegEncoder codes strips of the picture as JPEGs of their own. They all have the same tables, so their coded data,
// with restart markers between, is that of the whole picture.
type jpegEncoder struct {
	w io.Writer
	header
	stripRows, strips int
	// held is the rows that do not fill a strip yet.
	held []byte
	crew crew[jpegStrip]
}

type jpegStrip struct {
	pixels []byte
	file   bytes.Buffer
}

func startJPEG(w io.Writer, h header) (Encoder, error) {
	head := appendSegment([]byte{0xff, markStart}, markJFIF, []byte("JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"))
	for text := range slices.Chunk(h.text(), 0xffff-2) {
		head = appendSegment(head, markComment, text)
	}
	across := (h.size.X + blockSide - 1) / blockSide
	down := max(1, rowsPerPiece(across*blockSide)/blockSide)
	_, err := w.Write(appendSegment(head, markInterval, binary.BigEndian.AppendUint16(nil, uint16(across*down))))
	return &jpegEncoder{w: w, header: h, stripRows: down * blockSide}, err
}

func appendSegment(file []byte, marker byte, data []byte) []byte {
	return append(binary.BigEndian.AppendUint16(append(file, 0xff, marker), uint16(2+len(data))), data...)
}

func (e *jpegEncoder) Write(b Band) error {
	stride := 4 * e.size.X
	fresh, rows := b.RGBA[:b.Rows*stride], len(e.held)/stride+b.Rows
	if rows -= rows % e.stripRows; rows > 0 {
		if err := e.encode(fresh, rows); err != nil {
			return err
		}
		fresh, e.held = fresh[rows*stride-len(e.held):], e.held[:0]
	}
	e.held = append(e.held, fresh...)
	return nil
}

// encode writes the first rows of the held pixels followed by the fresh ones.
func (e *jpegEncoder) encode(fresh []byte, rows int) error {
	stride := 4 * e.size.X
	return e.crew.run(rows, e.stripRows, func(s *jpegStrip, from, to int) error {
		strip := image.RGBA{Stride: stride, Rect: image.Rect(0, 0, e.size.X, to-from)}
		if from == 0 {
			s.pixels = append(append(s.pixels[:0], e.held...), fresh[:to*stride-len(e.held)]...)
			strip.Pix = s.pixels
		} else {
			strip.Pix = fresh[from*stride-len(e.held):]
		}
		s.file.Reset()
		return jpeg.Encode(&s.file, &strip, &jpeg.Options{Quality: cmp.Or(e.Quality, defaultQuality)})
	}, e.emit)
}

func (e *jpegEncoder) emit(s *jpegStrip) error {
	file := s.file.Bytes()
	file = file[2 : len(file)-2]
	data := file
	for marker := byte(0); marker != markScan; data = data[2+binary.BigEndian.Uint16(data[2:]):] {
		if marker = data[1]; marker == markFrame {
			binary.BigEndian.PutUint16(data[5:], uint16(e.size.Y))
		}
	}
	if e.strips > 0 {
		file = file[len(file)-len(data)-2:]
		file[0], file[1] = 0xff, markRestart+byte((e.strips-1)%8)
	}
	e.strips++
	_, err := e.w.Write(file)
	return err
}

func (e *jpegEncoder) Close() error {
	if err := e.encode(nil, len(e.held)/(4*e.size.X)); err != nil {
		return err
	}
	_, err := e.w.Write([]byte{0xff, markEnd})
	return err
}
