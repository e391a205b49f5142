package picture

import (
	"bytes"
	"compress/zlib"
	"image"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"cardioid/internal/device"
)

// decodeEXR returns each channel's words, following the file's offsets as a reader does.
func decodeEXR(t *testing.T, file []byte, size image.Point) map[string][]uint32 {
	t.Helper()
	rest := file[8:]
	word := func(from *[]byte) string {
		name, after, _ := bytes.Cut(*from, []byte{0})
		*from = after
		return string(name)
	}
	var names []string
	for name := word(&rest); name != ""; name = word(&rest) {
		word(&rest)
		value := rest[4:][:little.Uint32(rest)]
		for rest = rest[4+len(value):]; name == "channels" && value[0] != 0; value = value[16:] {
			names = append(names, word(&value))
		}
	}
	if !slices.IsSorted(names) {
		t.Fatalf("the channels %v are out of order", names)
	}
	channels := map[string][]uint32{}
	for y := range size.Y {
		block := file[little.Uint64(rest[8*y:]):]
		row := bytes.Clone(block[8:][:little.Uint32(block[4:])])
		if int(little.Uint32(block)) != y {
			t.Fatalf("the offset of row %d is wrong", y)
		}
		if len(row) < 4*size.X*len(names) {
			row = inflateRow(t, row)
		}
		for i, name := range names {
			channels[name] = append(channels[name], device.Values[uint32](row)[i*size.X:][:size.X]...)
		}
	}
	return channels
}

func inflateRow(t *testing.T, zipped []byte) []byte {
	inflate, err := zlib.NewReader(bytes.NewReader(zipped))
	if err != nil {
		t.Fatal(err)
	}
	shuffled, err := io.ReadAll(inflate)
	if err != nil {
		t.Fatal(err)
	}
	row := make([]byte, len(shuffled))
	for i := range shuffled {
		if i > 0 {
			shuffled[i] += shuffled[i-1] - 128
		}
		row[2*i%len(row)+2*i/len(row)] = shuffled[i]
	}
	return row
}

// exrFile writes an EXR that is compressed, because it goes to a file.
func exrFile(t *testing.T, limit int64, whole Band) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "a.exr"))
	if err != nil {
		t.Fatal(err)
	}
	s := testScene()
	s.Iterations = limit
	if err := encodeTo(file, "exr", Options{}, s, whole, 50); err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func TestEXRChannels(t *testing.T) {
	size := image.Pt(700, 120)
	whole := pattern(size)
	copy(whole.Counts, []float64{7.25, device.Undecided, math.Inf(1), math.NaN(), -1.5, 3 - 1e-12})
	copy(whole.Slopes, []float32{3, 4, 0, 0, float32(math.Inf(1)), 1})
	zipped, _ := os.ReadFile(exrFile(t, 1000, whole))
	piped := encode(t, "exr", Options{}, whole, 50)
	if len(zipped) >= len(piped) {
		t.Errorf("the file has %d bytes, and the stream %d", len(zipped), len(piped))
	}
	for _, file := range [][]byte{zipped, piped} {
		channels := decodeEXR(t, file, size)
		floats := func(name string) []float32 { return device.Values[float32](device.Bytes(channels[name])) }
		if got := channels["N"][:6]; !slices.Equal(got, []uint32{1031, math.MaxUint32, math.MaxUint32, 0, 1022, 1026}) {
			t.Errorf("N is %v", got)
		}
		if got := floats("NF")[:6]; !slices.Equal(got, []float32{0.25, 0, 0, 0, 0.5, 1 - 0x1p-24}) {
			t.Errorf("NF is %v", got)
		}
		if x, y := floats("DEX")[:3], floats("DEY")[:3]; !slices.Equal(x, []float32{0.12, 0, 0}) || !slices.Equal(y, []float32{-0.16, 0, 0}) {
			t.Errorf("the distances are %v, %v", x, y)
		}
		for part, name := range []string{"R", "G", "B"} {
			for i, got := range floats(name) {
				if got != whole.Linear[4*i+part] {
					t.Fatalf("%s of pixel %d is %g", name, i, got)
				}
			}
		}
	}
}

func TestEXRSplitsLargeCounts(t *testing.T) {
	whole := pattern(image.Pt(2, 1))
	whole.Counts = []float64{3<<32 + 5.5, device.Undecided}
	file, _ := os.ReadFile(exrFile(t, 1e11, whole))
	channels := decodeEXR(t, file, image.Pt(2, 1))
	if channels["N"] != nil || !slices.Equal(channels["N0"], []uint32{1029, math.MaxUint32}) || !slices.Equal(channels["N1"], []uint32{3, math.MaxUint32}) {
		t.Errorf("got %v", channels)
	}
}

func TestFFmpegReadsEXR(t *testing.T) {
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		t.Skip("no ffmpeg")
	}
	whole := pattern(image.Pt(200, 70))
	planes, err := exec.CommandContext(t.Context(), "ffmpeg", "-v", "error", "-i", exrFile(t, 1000, whole),
		"-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-").Output()
	if err != nil || len(planes) != 12*len(whole.Counts) {
		t.Fatalf("%d bytes: %v", len(planes), err)
	}
	for i, got := range device.Values[float32](planes) {
		if want := whole.Linear[4*(i%len(whole.Counts))+(i/len(whole.Counts)+1)%3]; got != want {
			t.Fatalf("value %d is %g, want %g", i, got, want)
		}
	}
}
