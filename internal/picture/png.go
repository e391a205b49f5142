package picture

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	// keyword marks our scene among a picture's texts.
	keyword = "Cardioid"
	// filterUp stores each row's difference from the one above. It is the quickest filter, and on fractals no other
	// does more than 1% better at this level of deflate.
	filterUp     = 2
	deflateLevel = 4
)

// pngEncoder deflates pieces of the picture apart. Each ends on a byte boundary and refers to no earlier one, so that
// together they are one zlib stream. A piece is an IDAT chunk.
type pngEncoder struct {
	w io.Writer
	header
	// above is the last row of the band before, as it is stored.
	above []byte
	sum   uint32
	crew  crew[pngPiece]
}

type pngPiece struct {
	row, above, filtered []byte
	deflate              *flate.Writer
	chunk                bytes.Buffer
	sum                  uint32
}

func startPNG(w io.Writer, h header) (Encoder, error) {
	const trueColor, perceptual = 2, 0
	h.Bits = max(h.Bits, 8)
	size := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(h.size.X)), uint32(h.size.Y))
	head := appendChunk([]byte(pngSignature), "IHDR", append(size, byte(h.Bits), trueColor, 0, 0, 0))
	head = appendChunk(head, "sRGB", []byte{perceptual})
	if text := h.text(); text != nil {
		head = appendChunk(head, "iTXt", append([]byte(keyword+"\x00\x00\x00\x00\x00"), text...))
	}
	head = appendChunk(head, "IDAT", []byte{0x78, 0x5e})
	_, err := w.Write(head)
	return &pngEncoder{w: w, header: h, above: make([]byte, h.size.X*3*h.Bits/8), sum: 1}, err
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

func (e *pngEncoder) Write(b Band) error {
	err := e.crew.run(b.Rows, rowsPerPiece(e.size.X), func(p *pngPiece, from, to int) error {
		e.filter(p, b, from, to)
		if e.Bits == 16 {
			// The low bytes are nearly noise, so a harder search for matches is wasted.
			return p.compress(flate.BestSpeed)
		}
		return p.compress(deflateLevel)
	}, func(p *pngPiece) error {
		e.sum = joinAdler(e.sum, p.sum, len(p.filtered))
		_, err := e.w.Write(p.chunk.Bytes())
		return err
	})
	e.store(e.above, b, b.Rows-1)
	return err
}

// store fills out with a row of a band, in the form that PNG filters.
func (e *pngEncoder) store(out []byte, b Band, row int) {
	from, to := 4*row*e.size.X, 4*(row+1)*e.size.X
	if e.Bits == 8 {
		dropAlpha(out, b.RGBA[from:to])
	} else {
		storeSRGB16(out, b.Linear[from:to])
	}
}

func (e *pngEncoder) filter(p *pngPiece, b Band, from, to int) {
	length := len(e.above)
	p.row, p.above, p.filtered = resized(p.row, length), resized(p.above, length), resized(p.filtered, (to-from)*(1+length))
	if from == 0 {
		copy(p.above, e.above)
	} else {
		e.store(p.above, b, from-1)
	}
	for row := from; row < to; row++ {
		e.store(p.row, b, row)
		out := p.filtered[(row-from)*(1+length):][:1+length]
		out[0] = filterUp
		subtract(out[1:], p.row, p.above)
		p.row, p.above = p.above, p.row
	}
}

// subtract sets each byte of out to that of a less that of b.
func subtract(out, a, b []byte) {
	const tops = 0x8080808080808080
	for len(out) >= 8 && len(a) >= 8 && len(b) >= 8 {
		x, y := binary.LittleEndian.Uint64(a), binary.LittleEndian.Uint64(b)
		binary.LittleEndian.PutUint64(out, ((x|tops)-(y&^tops))^(^(x^y)&tops))
		out, a, b = out[8:], a[8:], b[8:]
	}
	for i := range out {
		out[i] = a[i] - b[i]
	}
}

func (p *pngPiece) compress(level int) (err error) {
	p.sum = adler32.Checksum(p.filtered)
	p.chunk.Reset()
	p.chunk.WriteString("....IDAT")
	if p.deflate == nil {
		if p.deflate, err = flate.NewWriter(nil, level); err != nil {
			return err
		}
	}
	p.deflate.Reset(&p.chunk)
	if _, err := p.deflate.Write(p.filtered); err != nil {
		return err
	}
	if err := p.deflate.Flush(); err != nil {
		return err
	}
	chunk := p.chunk.Bytes()
	binary.BigEndian.PutUint32(chunk, uint32(len(chunk)-8))
	p.chunk.Write(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(chunk[4:])))
	return nil
}

func (e *pngEncoder) Close() error {
	lastBlock := []byte{0x03, 0x00}
	_, err := e.w.Write(appendChunk(appendChunk(nil, "IDAT", binary.BigEndian.AppendUint32(lastBlock, e.sum)), "IEND", nil))
	return err
}

// joinAdler returns the Adler-32 of two texts in a row, from their own and the length of the second.
func joinAdler(first, second uint32, length int) uint32 {
	const modulus = 65521
	carried := uint64(first&0xffff) + modulus - 1
	low := (carried + uint64(second&0xffff)) % modulus
	high := (uint64(first>>16) + uint64(second>>16) + carried*uint64(length)) % modulus
	return uint32(high<<16 | low)
}
