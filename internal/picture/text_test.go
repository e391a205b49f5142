package picture

import (
	"bytes"
	"compress/zlib"
	"errors"
	"image"
	"strings"
	"testing"
)

func textOf(file []byte) (string, error) {
	text, err := Text(bytes.NewReader(file), int64(len(file)))
	return string(text), err
}

func zipped(text string) string {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

// pngWith returns a PNG with the given kinds and contents of chunks after its pixels.
func pngWith(chunks ...string) []byte {
	file := appendChunk(appendChunk([]byte(pngSignature), "IHDR", make([]byte, 13)), "IDAT", make([]byte, 100))
	for ; len(chunks) > 0; chunks = chunks[2:] {
		file = appendChunk(file, chunks[0], []byte(chunks[1]))
	}
	return appendChunk(file, "IEND", nil)
}

func TestPicturesHoldTheirScene(t *testing.T) {
	// This is longer than one comment of a JPEG.
	s, err := testScene().With("center", "0."+strings.Repeat("123", 50_000)+",0")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"png", "jpg", "exr"} {
		var file bytes.Buffer
		if err := encodeTo(&file, name, Options{}, s, pattern(image.Pt(20, 20)), 20); err != nil {
			t.Fatal(err)
		}
		if text, err := textOf(file.Bytes()); err != nil || text != string(s.TOML()) {
			t.Errorf("%s holds %d bytes: %v", name, len(text), err)
		}
		for _, length := range []int{9, 5000, file.Len() - 1} {
			if _, err := textOf(file.Bytes()[:length]); !errors.Is(err, errCutOff) {
				t.Errorf("%s cut to %d bytes: %v", name, length, err)
			}
		}
	}
}

var foreignPictures = map[string][]byte{
	"tEXt":            pngWith("tEXt", "Software\x00other", "tEXt", "comment\x00Re: 1"),
	"zTXt":            pngWith("zTXt", "Comment\x00\x00"+zipped("Re: 1")),
	"iTXt":            pngWith("iTXt", "COMMENT\x00\x01\x00en\x00note\x00"+zipped("Re: 1")),
	"XaoS":            pngWith("tEXt", "Metadata\x00Re: 1"),
	"ours wins":       pngWith("tEXt", "Comment\x00a", "tEXt", "Cardioid\x00Re: 1", "tEXt", "Comment\x00b"),
	"JPEG with fill":  []byte("\xff\xd8\xff\xfe\x00\x05Re:\xff\xff\xfe\x00\x05 1\x00\xff\xda\x00\x02\xff\xd9"),
	"TIFF":            []byte("II*\x00\x08\x00\x00\x00\x01\x00\x0e\x01\x02\x00\x06\x00\x00\x00\x16\x00\x00\x00Re: 1\x00"),
	"big-endian TIFF": []byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x0e\x00\x02\x00\x00\x00\x06\x00\x00\x00\x16Re: 1\x00"),
	"EXR":             []byte(exrMagic + "\x02\x00\x00\x00KallesFraktaler2+\x00string\x00\x05\x00\x00\x00Re: 1\x00"),
}

func TestOtherProgramsTexts(t *testing.T) {
	for name, file := range foreignPictures {
		if text, err := textOf(file); text != "Re: 1" || err != nil {
			t.Errorf("%s: %q, %v", name, text, err)
		}
	}
}

func TestBadPictures(t *testing.T) {
	changed := bytes.Replace(pngWith("tEXt", "Comment\x00Re: 1"), []byte("Re: 1"), []byte("Re: 2"), 1)
	for want, file := range map[error][]byte{
		errDamaged:    changed,
		errTooLong:    pngWith("zTXt", "Comment\x00\x00"+zipped(strings.Repeat(" ", MaxText+1))),
		ErrNotPicture: []byte("zoom"),
		nil:           pngWith(),
	} {
		if _, err := textOf(file); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, file := range foreignPictures {
		f.Add(file)
	}
	f.Add(encode(f, "exr", Options{}, pattern(image.Pt(2, 2)), 2))
	f.Fuzz(func(t *testing.T, file []byte) {
		if text, err := textOf(file); err == nil && len(text) > MaxText {
			t.Errorf("%d bytes of text", len(text))
		}
	})
}
