package lab

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/disintegration/imaging"

	"cardioid/internal/scene"
)

// The limits of a picture that is read.
const (
	maxPhotoPixels = 1 << 28
	maxPhotoFile   = 1 << 30
)

// A Photo is a colour picture: three bytes a pixel, top-down and without gaps.
type Photo struct {
	Size image.Point
	RGB  []byte
}

// ReadPhoto reads a PPM, PGM, PNG or JPEG. It takes memory only for pixels that the file can really hold.
func ReadPhoto(r io.Reader) (Photo, error) {
	in := bufio.NewReader(r)
	if start, _ := in.Peek(3); string(start) == "\ufeff" {
		_, _ = in.Discard(3)
	}
	magic, err := in.Peek(2)
	switch string(magic) {
	case "P2", "P3", "P5", "P6":
		return readNetpbm(in)
	case "\x89P", "\xff\xd8":
		return readCompressed(in)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return Photo{}, err
	}
	return Photo{}, errors.New("it is not a PPM, PGM, PNG or JPEG")
}

func checkPhotoSize(size image.Point) error {
	if max(size.X, size.Y) > scene.MaxSide || area(size) > maxPhotoPixels {
		return fmt.Errorf("it has %s pixels, and the limit is %d a side and %d in all", pair(size), scene.MaxSide, maxPhotoPixels)
	}
	return nil
}

func readCompressed(in io.Reader) (Photo, error) {
	var file bytes.Buffer
	in = io.TeeReader(io.LimitReader(in, maxPhotoFile), &file)
	config, kind, err := image.DecodeConfig(in)
	if err != nil {
		return Photo{}, fmt.Errorf("its header is damaged or cut off: %w", err)
	}
	size := image.Pt(config.Width, config.Height)
	if err := checkPhotoSize(size); err != nil {
		return Photo{}, err
	}
	if _, err := io.Copy(io.Discard, in); err != nil {
		return Photo{}, err
	}
	if area(size) > mostPixels(kind, file.Bytes()) {
		return Photo{}, fmt.Errorf("its header promises %s pixels, which %d bytes cannot hold", pair(size), file.Len())
	}
	decoded, err := imaging.Decode(&file, imaging.AutoOrientation(true))
	if err != nil {
		return Photo{}, fmt.Errorf("it is damaged or cut off: %w", err)
	}
	rgba := imaging.Clone(decoded)
	photo := Photo{rgba.Rect.Size(), rgba.Pix[:len(rgba.Pix)/4*3]}
	for i := range area(photo.Size) {
		copy(photo.RGB[3*i:3*i+3], rgba.Pix[4*i:])
	}
	return photo, nil
}

// mostPixels returns what a PNG or JPEG file, whose header is sound, could hold at its format's best compression.
func mostPixels(kind string, file []byte) int {
	if kind == "jpeg" {
		const pixelsPerBit = 8 * 8
		return 8 * len(file) * pixelsPerBit
	}
	const bestDeflate, depthAt, colorTypeAt = 1032, 24, 25
	channels := map[byte]int{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[file[colorTypeAt]]
	return 8 * len(file) * bestDeflate / (channels * int(file[depthAt]))
}
