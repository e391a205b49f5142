package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/klauspost/compress/zlib"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

const (
	exrMagic = "\x76\x2f\x31\x01"
	// countBias is added to the whole part of a count, as in Kalles Fraktaler and Fraktaler 3.
	countBias = 1024
	// zipEachRow is the number of a compression; those below it also keep each row in a block of its own.
	zipEachRow = 2
	// blockHead is the bytes before a block's data: its row and its length.
	blockHead = 8
)

var little = binary.LittleEndian

// exrChannels returns the names of the channels, in the alphabetical order that the format asks for.
func exrChannels(limit int64) []string {
	if limit != scene.Auto && limit < math.MaxUint32-2*countBias {
		return []string{"B", "DEX", "DEY", "G", "N", "NF", "R"}
	}
	return []string{"B", "DEX", "DEY", "G", "N0", "N1", "NF", "R"}
}

// storeEXR fills out with a row of a band: a word for each pixel, one channel after another.
func storeEXR(out []uint32, b *Band, row, width int) {
	channel := func(i int) []uint32 { return out[i*width:][:width] }
	last := len(out)/width - 1
	blue, right, down, green, low := channel(0), channel(1), channel(2), channel(3), channel(4)
	// Where one channel holds the whole count, high is low, and is overwritten.
	high, fractions, red := channel(last-2), channel(last-1), channel(last)
	for x, count := range b.Counts[row*width:][:width] {
		light, slope := b.Linear[4*(row*width+x):][:3], b.Slopes[2*(row*width+x):][:2]
		red[x], green[x], blue[x] = math.Float32bits(light[0]), math.Float32bits(light[1]), math.Float32bits(light[2])
		dx, dy := distance(slope[0], -slope[1])
		right[x], down[x] = math.Float32bits(dx), math.Float32bits(dy)
		whole, fraction := splitCount(count)
		high[x] = uint32(whole >> 32)
		low[x], fractions[x] = uint32(whole), math.Float32bits(fraction)
	}
}

// splitCount returns a count's biased whole part and its fraction. Inside is all ones, and a missing count is 0.
func splitCount(count float64) (uint64, float32) {
	const belowOne = 1 - 0x1p-24
	if count >= device.Undecided {
		return math.MaxUint64, 0
	}
	if !(count > -countBias) {
		return 0, 0
	}
	whole := math.Floor(count)
	return uint64(whole + countBias), float32(min(count-whole, belowOne))
}

// distance returns the vector that has the direction of a slope and the inverse of its length.
func distance(x, y float32) (dx, dy float32) {
	square := float64(x)*float64(x) + float64(y)*float64(y)
	if !(square > 0 && square <= math.MaxFloat64) {
		return 0, 0
	}
	return float32(float64(x) / square), float32(float64(y) / square)
}

// exrEncoder writes a block for each row. The file starts with the blocks' offsets, which are known beforehand only
// if nothing is compressed.
type exrEncoder struct {
	w        io.Writer
	width    int
	channels []string
	// seeker is nil if w cannot go back to the offsets, which lie at table.
	seeker     io.Seeker
	table, end int64
	offsets    []byte
	rows       int
	crew       crew[exrPiece]
}

type exrPiece struct {
	row           []uint32
	split, deltas []byte
	zip           *zlib.Writer
	zipped        bytes.Buffer
	blocks        []byte
}

func startEXR(w io.Writer, h header) (Encoder, error) {
	e := &exrEncoder{w: w, width: h.size.X, channels: exrChannels(h.scene.Iterations)}
	if seeker, ok := w.(io.Seeker); ok {
		if at, err := seeker.Seek(0, io.SeekCurrent); err == nil && at == 0 {
			e.seeker = seeker
		}
	}
	head := e.header(h)
	e.table = int64(len(head))
	e.end = e.table + 8*int64(h.size.Y)
	for row := range int64(h.size.Y) {
		head = little.AppendUint64(head, uint64(e.end+row*int64(blockHead+4*len(e.channels)*e.width)))
	}
	_, err := w.Write(head)
	return e, err
}

func words(values ...uint32) (data []byte) {
	for _, value := range values {
		data = little.AppendUint32(data, value)
	}
	return data
}

func (e *exrEncoder) header(h header) []byte {
	const version, floatType = 2, 2
	head := append([]byte(exrMagic), words(version)...)
	attribute := func(name, kind string, value []byte) {
		head = append(little.AppendUint32(append(head, name+"\x00"+kind+"\x00"...), uint32(len(value))), value...)
	}
	var list []byte
	for _, name := range e.channels {
		var kind uint32
		if name[0] != 'N' || name == "NF" {
			kind = floatType
		}
		list = append(append(list, name+"\x00"...), words(kind, 0, 1, 1)...)
	}
	compression := []byte{0}
	if e.seeker != nil {
		compression[0] = zipEachRow
	}
	window, one := words(0, 0, uint32(h.size.X-1), uint32(h.size.Y-1)), words(math.Float32bits(1))
	attribute("channels", "chlist", append(list, 0))
	attribute("compression", "compression", compression)
	attribute("dataWindow", "box2i", window)
	attribute("displayWindow", "box2i", window)
	attribute("lineOrder", "lineOrder", []byte{0})
	attribute("pixelAspectRatio", "float", one)
	attribute("screenWindowCenter", "v2f", words(0, 0))
	attribute("screenWindowWidth", "float", one)
	if limit := h.scene.Iterations; limit <= math.MaxInt32 {
		attribute("Iterations", "int", words(uint32(limit)))
	} else {
		attribute("Iterations", "string", strconv.AppendInt(nil, limit, 10))
	}
	attribute("IterationsBias", "int", words(countBias))
	// The scene goes in numbered parts, since ffmpeg 5 loses its place in the header after a longer attribute.
	const longest = 255
	for part, text := 0, h.scene.TOML(); len(text) > 0; part++ {
		end := min(len(text), longest)
		if line := bytes.LastIndexByte(text[:end], '\n'); line >= 0 {
			end = line + 1
		}
		attribute(fmt.Sprintf("%s.%05d", keyword, part), "string", text[:end])
		text = text[end:]
	}
	return append(head, 0)
}

func (e *exrEncoder) Write(b Band) error {
	// A pixel is several times as large as in the other formats.
	err := e.crew.run(b.Rows, rowsPerPiece(4*e.width), func(p *exrPiece, from, to int) (err error) {
		p.blocks = p.blocks[:0]
		for row := from; row < to && err == nil; row++ {
			err = e.addBlock(p, &b, row)
		}
		return err
	}, func(p *exrPiece) error {
		for at := 0; at < len(p.blocks); at += blockHead + int(little.Uint32(p.blocks[at+4:])) {
			e.offsets = little.AppendUint64(e.offsets, uint64(e.end)+uint64(at))
		}
		e.end += int64(len(p.blocks))
		_, err := e.w.Write(p.blocks)
		return err
	})
	e.rows += b.Rows
	return err
}

func (e *exrEncoder) addBlock(p *exrPiece, b *Band, row int) error {
	p.row = resized(p.row, len(e.channels)*e.width)
	storeEXR(p.row, b, row, e.width)
	data := device.Bytes(p.row)
	if e.seeker != nil {
		if err := p.compress(); err != nil {
			return err
		}
		if p.zipped.Len() < len(data) {
			data = p.zipped.Bytes()
		}
	}
	p.blocks = append(append(p.blocks, words(uint32(e.rows+row), uint32(len(data)))...), data...)
	return nil
}

// compress deflates the row's even bytes and then its odd ones, each as its difference from the one before, plus 128.
func (p *exrPiece) compress() (err error) {
	p.split, p.deltas = resized(p.split, 4*len(p.row)), resized(p.deltas, 4*len(p.row))
	halves := device.Values[uint16](p.split)
	even, odd := halves[:len(p.row)], halves[len(p.row):][:len(p.row)]
	// Flipping the top bit of every second byte adds the 128 to each difference.
	const flip = 0x8000
	for i, word := range p.row {
		even[i], odd[i] = uint16(word&0xff|word>>8&0xff00)^flip, uint16(word>>8&0xff|word>>16&0xff00)^flip
	}
	p.deltas[0] = p.split[0]
	subtract(p.deltas[1:], p.split[1:], p.split)
	if p.zip == nil {
		if p.zip, err = zlib.NewWriterLevel(nil, zlib.BestSpeed); err != nil {
			return err
		}
	}
	p.zipped.Reset()
	p.zip.Reset(&p.zipped)
	if _, err := p.zip.Write(p.deltas); err != nil {
		return err
	}
	return p.zip.Close()
}

func (e *exrEncoder) Close() error {
	if e.seeker == nil {
		return nil
	}
	if _, err := e.seeker.Seek(e.table, io.SeekStart); err != nil {
		return err
	}
	_, err := e.w.Write(e.offsets)
	return err
}
