package lab

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strings"
)

// readNetpbm reads a PPM or PGM, raw or plain, and scales its values to bytes.
func readNetpbm(in *bufio.Reader) (Photo, error) {
	magic, _ := in.Peek(2)
	plain, gray := magic[1] <= '3', magic[1] == '2' || magic[1] == '5'
	_, _ = in.Discard(2)
	var size image.Point
	var maximum int
	for _, field := range []*int{&size.X, &size.Y, &maximum} {
		var err error
		if *field, err = readNumber(in); err != nil {
			return Photo{}, fmt.Errorf("its header is damaged or cut off: %w", err)
		}
	}
	if maximum < 1 || maximum > math.MaxUint16 {
		return Photo{}, fmt.Errorf("its maximum value is %d, and must be from 1 to %d", maximum, math.MaxUint16)
	}
	if err := checkPhotoSize(size); err != nil {
		return Photo{}, err
	}

	next := func() (int, error) { return readBinary(in, maximum) }
	if plain {
		next = func() (int, error) { return readNumber(in) }
	}
	var rgb []byte
	for y := range size.Y {
		var err error
		if plain || gray || maximum != math.MaxUint8 {
			rgb, err = appendScaled(rgb, size.X, gray, maximum, next)
		} else {
			rgb = grown(rgb, 3*size.X)[:3*size.X*(y+1)]
			_, err = io.ReadFull(in, rgb[3*size.X*y:])
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return Photo{}, fmt.Errorf("it is cut off: the header promises %s pixels, and the file ends in row %d", pair(size), y+1)
		}
		if err != nil {
			return Photo{}, fmt.Errorf("row %d: %w", y+1, err)
		}
	}
	return Photo{size, rgb}, nil
}

// grown makes room for more bytes. It doubles, since append's smaller steps would copy a large picture many times.
func grown(bytes []byte, more int) []byte {
	if cap(bytes)-len(bytes) >= more {
		return bytes
	}
	return slices.Grow(bytes, max(more, len(bytes)))
}

func appendScaled(rgb []byte, width int, gray bool, maximum int, next func() (int, error)) ([]byte, error) {
	rgb = grown(rgb, 3*width)
	for end := len(rgb) + 3*width; len(rgb) < end; {
		value, err := next()
		if err != nil {
			return nil, err
		}
		if value > maximum {
			return nil, fmt.Errorf("the value %d is above the header's maximum of %d", value, maximum)
		}
		scaled := byte((value*math.MaxUint8 + maximum/2) / maximum)
		if rgb = append(rgb, scaled); gray {
			rgb = append(rgb, scaled, scaled)
		}
	}
	return rgb, nil
}

// readBinary reads a value of one byte, or of two with the high one first.
func readBinary(in *bufio.Reader, maximum int) (int, error) {
	first, err := in.ReadByte()
	if err != nil || maximum <= math.MaxUint8 {
		return int(first), err
	}
	second, err := in.ReadByte()
	return int(first)<<8 | int(second), err
}

// readNumber skips space and comments, and reads a decimal number with the one space that ends it.
func readNumber(in *bufio.Reader) (number int, err error) {
	for digits := 0; ; {
		c, err := in.ReadByte()
		if c == '#' {
			for err == nil && c != '\n' && c != '\r' {
				c, err = in.ReadByte()
			}
		}
		switch {
		case errors.Is(err, io.EOF) && digits > 0:
			return number, nil
		case err != nil:
			return 0, err
		case c >= '0' && c <= '9':
			if number, digits = 10*number+int(c-'0'), digits+1; number > math.MaxInt32 {
				return 0, errors.New("a number is too large")
			}
		case strings.IndexByte(" \t\n\v\f\r", c) < 0:
			return 0, fmt.Errorf("%q stands where a number belongs", c)
		case digits > 0:
			return number, nil
		}
	}
}
