package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"
)

// MaxText bounds the text that Text returns, in bytes.
const MaxText = 16 << 20

var (
	// ErrNotPicture says that a file is not a PNG, JPEG, EXR or TIFF.
	ErrNotPicture = errors.New("not a picture")

	errCutOff       = errors.New("the picture is cut off")
	errDamaged      = errors.New("the picture is damaged")
	errTooManyParts = errors.New("the picture has over two million chunks")
	errTooLong      = fmt.Errorf("the picture's text is longer than %d MB", MaxText>>20)
)

// Text returns the text in which Cardioid, Kalles Fraktaler, Fraktaler 3 or XaoS stores a picture's scene, or nothing
// if there is none. It reads no pixels.
func Text(file io.ReaderAt, size int64) ([]byte, error) {
	s := &scanner{file: file, size: size}
	var text []byte
	switch start := string(s.take(min(size, 8))); {
	case s.err != nil:
	case start == pngSignature:
		text = s.pngText()
	case strings.HasPrefix(start, "\xff\xd8\xff"):
		text = s.jpegText()
	case strings.HasPrefix(start, exrMagic):
		text = s.exrText()
	case strings.HasPrefix(start, "II*\x00"):
		text = s.tiffText(binary.LittleEndian)
	case strings.HasPrefix(start, "MM\x00*"):
		text = s.tiffText(binary.BigEndian)
	default:
		return nil, ErrNotPicture
	}
	return bytes.TrimRight(text, "\x00"), s.err
}

// A scanner reads parts of a file. It keeps its first error, and reads only zeros after that.
type scanner struct {
	file     io.ReaderAt
	size, at int64
	takes    int
	err      error
	// ahead is what was last read, from the offset aheadAt.
	ahead   []byte
	aheadAt int64
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// take returns the next n bytes, or after an error a few zeros.
func (s *scanner) take(n int64) []byte {
	// This allows a chunk for every 8 kB of a 16 GB PNG, and keeps a file of empty chunks from taking minutes.
	const mostTakes, longestHead, leastRead = 1 << 21, 16, 512
	switch s.takes++; {
	case s.at+n > s.size:
		s.fail(errCutOff)
	case n > MaxText:
		s.fail(errTooLong)
	case n < 0:
		s.fail(errDamaged)
	case s.takes > mostTakes:
		s.fail(errTooManyParts)
	}
	if s.err != nil {
		return make([]byte, longestHead)
	}
	if s.at < s.aheadAt || s.at+n > s.aheadAt+int64(len(s.ahead)) {
		s.ahead, s.aheadAt = make([]byte, min(max(n, leastRead), s.size-s.at)), s.at
		if got, err := s.file.ReadAt(s.ahead, s.at); got < len(s.ahead) {
			s.fail(err)
		}
	}
	s.at += n
	return s.ahead[s.at-n-s.aheadAt:][:n:n]
}

// extend appends the next n bytes to a text.
func (s *scanner) extend(text []byte, n int64) []byte {
	if text = append(text, s.take(n)...); len(text) > MaxText {
		s.fail(errTooLong)
	}
	return text
}

// peek returns up to n of the next bytes, and stays where it is.
func (s *scanner) peek(n int64) []byte {
	defer func(at int64) { s.at = at }(s.at)
	return s.take(min(n, s.size-s.at))
}

func (s *scanner) pngText() (text []byte) {
	const longestKeyword = 80
	// The first of these that the picture has is the one that counts.
	keywords := []string{strings.ToLower(keyword), "comment", "metadata"}
	for s.err == nil {
		start := s.at
		head := s.take(8)
		length, kind := int64(binary.BigEndian.Uint32(head)), string(head[4:])
		switch kind {
		case "IEND":
			s.take(4)
			return text
		case "tEXt", "zTXt", "iTXt":
			name, _, _ := bytes.Cut(s.peek(min(length, longestKeyword)), []byte{0})
			if rank := slices.Index(keywords, strings.ToLower(string(name))); rank >= 0 {
				data := s.take(length)
				if crc32.Update(crc32.ChecksumIEEE(head[4:]), crc32.IEEETable, data) != binary.BigEndian.Uint32(s.take(4)) {
					s.fail(errDamaged)
				}
				text, keywords = s.chunkText(kind, data), keywords[:rank]
			}
		}
		s.at = start + 8 + length + 4
	}
	return nil
}

func (s *scanner) chunkText(kind string, data []byte) []byte {
	_, data, _ = bytes.Cut(data, []byte{0})
	if kind == "tEXt" {
		return data
	}
	if len(data) < 2 {
		s.fail(errDamaged)
		return nil
	}
	packed := data[1:]
	if kind == "iTXt" {
		_, packed, _ = bytes.Cut(data[2:], []byte{0})
		if _, packed, _ = bytes.Cut(packed, []byte{0}); data[0] == 0 {
			return packed
		}
	}
	inflate, err := zlib.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(inflate, MaxText+1))
	}
	if err != nil {
		s.fail(errDamaged)
	} else if len(data) > MaxText {
		s.fail(errTooLong)
	}
	return data
}

func (s *scanner) jpegText() (text []byte) {
	// Some programs add a little after the end marker.
	const tail = 1 << 16
	for s.at = 2; s.err == nil; {
		head := s.take(4)
		switch length := int64(binary.BigEndian.Uint16(head[2:])) - 2; {
		case head[0] != 0xff:
			s.fail(errDamaged)
		case head[1] == 0xff:
			s.at -= 3
		case head[1] == markScan:
			if s.at = max(s.at, s.size-tail); !bytes.Contains(s.peek(tail), []byte{0xff, markEnd}) {
				s.fail(errCutOff)
			}
			return text
		case head[1] == markComment:
			text = s.extend(text, length)
		default:
			s.at += length
		}
	}
	return nil
}

func (s *scanner) exrText() []byte {
	const longestName, longNames = 256, 4
	word := func() string {
		name, _, _ := bytes.Cut(s.peek(longestName), []byte{0})
		s.take(int64(len(name) + 1))
		return string(name)
	}
	s.at = 4
	untiled := s.take(4)[1]&^longNames == 0
	var own, foreign []byte
	var rows int64
	var rowEachBlock bool
	for name := word(); name != "" && s.err == nil; name = word() {
		switch kind, length := word(), int64(little.Uint32(s.take(4))); {
		case name == "dataWindow" && length == 16:
			box := s.take(length)
			rows = int64(little.Uint32(box[12:])-little.Uint32(box[4:])) + 1
		case name == "compression" && length == 1:
			rowEachBlock = s.take(length)[0] <= zipEachRow
		case kind == "string" && strings.HasPrefix(name, keyword+"."):
			own = s.extend(own, length)
		case kind == "string" && (name == "KallesFraktaler2+" || name == "Fraktaler3"):
			foreign = s.take(length)
		default:
			s.at += length
		}
	}
	// Where each row is a block, as in our own files, the last offset shows how long the file should be.
	if rowEachBlock && rows > 0 && untiled {
		s.at += 8 * (rows - 1)
		s.at = int64(min(little.Uint64(s.take(8)), uint64(s.size)))
		length := little.Uint32(s.take(blockHead)[4:])
		s.at += int64(length)
		s.take(0)
	}
	if own == nil {
		return foreign
	}
	return own
}

func (s *scanner) tiffText(order binary.ByteOrder) []byte {
	const description, entrySize = 270, 12
	s.at = 4
	s.at = int64(order.Uint32(s.take(4)))
	for range order.Uint16(s.take(2)) {
		// A text of four bytes or fewer lies in the entry itself, and is no scene.
		if entry := s.take(entrySize); order.Uint16(entry) == description && order.Uint32(entry[4:]) > 4 {
			s.at = int64(order.Uint32(entry[8:]))
			return s.take(int64(order.Uint32(entry[4:])))
		}
	}
	return nil
}
