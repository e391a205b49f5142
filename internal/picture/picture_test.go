package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/lucasb-eyer/go-colorful"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// pattern returns a whole picture with smooth and noisy parts.
func pattern(size image.Point) Band {
	b, random := Band{Rows: size.Y}, rand.New(rand.NewPCG(1, 2))
	for y := range size.Y {
		for x := range size.X {
			wave := 0.5 + 0.5*math.Sin(float64(x)/90+float64(y*y)/9000)
			if (x/64+y/64)%7 == 0 {
				wave = random.Float64()
			}
			b.RGBA = append(b.RGBA, byte(255*wave), byte(x/8), byte(y/2), byte(x))
			b.Linear = append(b.Linear, float32(wave), float32(wave*wave*wave/50), float32(y)/float32(size.Y), 0)
			b.Counts = append(b.Counts, 100*wave+float64(y))
			b.Slopes = append(b.Slopes, 3, 4)
		}
	}
	return b
}

func (b Band) part(width, from, to int) Band {
	i, j := from*width, to*width
	return Band{to - from, b.RGBA[4*i : 4*j], b.Linear[4*i : 4*j], b.Counts[i:j], b.Slopes[2*i : 2*j]}
}

func testScene() scene.Scene {
	s := scene.Default()
	s.Iterations = 1000
	return s
}

// encodeTo writes a picture in bands of the given height.
func encodeTo(w io.Writer, name string, o Options, s scene.Scene, whole Band, bandRows int) error {
	size := image.Pt(len(whole.Counts)/whole.Rows, whole.Rows)
	f, err := Named(name, o)
	if err != nil {
		return err
	}
	e, err := f.NewEncoder(w, size, s)
	for top := 0; top < size.Y && err == nil; top += bandRows {
		err = e.Write(whole.part(size.X, top, min(top+bandRows, size.Y)))
	}
	if err != nil {
		return err
	}
	return e.Close()
}

func encode(t testing.TB, name string, o Options, whole Band, bandRows int) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := encodeTo(&file, name, o, testScene(), whole, bandRows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// eachCut runs a test on pictures of one and of many pieces, cut into bands in several ways.
func eachCut(t *testing.T, test func(t *testing.T, size image.Point, whole Band, bandRows int)) {
	for _, size := range []image.Point{{1, 1}, {3, 37}, {4099, 330}} {
		whole := pattern(size)
		for _, bandRows := range []int{7, 100, size.Y} {
			t.Run(fmt.Sprint(size, bandRows), func(t *testing.T) { test(t, size, whole, bandRows) })
		}
	}
}

func TestPNGHoldsThePixels(t *testing.T) {
	eachCut(t, func(t *testing.T, size image.Point, whole Band, bandRows int) {
		decoded, err := png.Decode(bytes.NewReader(encode(t, "png", Options{}, whole, bandRows)))
		if err != nil || decoded.Bounds().Max != size {
			t.Fatal(err)
		}
		for i, got := range decoded.(*image.RGBA).Pix {
			if want := whole.RGBA[i]; i%4 != 3 && got != want {
				t.Fatalf("byte %d is %d, want %d", i, got, want)
			}
		}
	})
}

func TestPNG16IsSRGBToTheLastBit(t *testing.T) {
	whole := pattern(image.Pt(1500, 200))
	copy(whole.Linear, []float32{-1, 2, 1, 0, float32(math.NaN()), 0.0031, 0.0032})
	decoded, err := png.Decode(bytes.NewReader(encode(t, "png", Options{Bits: 16}, whole, 130)))
	if err != nil {
		t.Fatal(err)
	}
	pixels := decoded.(*image.RGBA64).Pix
	for i, light := range whole.Linear {
		want := 0.0
		if light > 0 {
			want = 65535 * colorful.LinearRgb(min(float64(light), 1), 0, 0).R
		}
		if got := 256*float64(pixels[2*i]) + float64(pixels[2*i+1]); i%4 != 3 && math.Abs(got-want) > 1 {
			t.Fatalf("light %g became %g, want %g", light, got, want)
		}
	}
}

func TestJPEGEqualsOneMadeAtOnce(t *testing.T) {
	eachCut(t, func(t *testing.T, size image.Point, whole Band, bandRows int) {
		var atOnce bytes.Buffer
		err := jpeg.Encode(&atOnce, &image.RGBA{Pix: whole.RGBA, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}, &jpeg.Options{Quality: 80})
		want, errWant := jpeg.Decode(&atOnce)
		got, errGot := jpeg.Decode(bytes.NewReader(encode(t, "jpg", Options{Quality: 80}, whole, bandRows)))
		if err := errors.Join(err, errWant, errGot); err != nil {
			t.Fatal(err)
		}
		a, b := got.(*image.YCbCr), want.(*image.YCbCr)
		if a.Rect != b.Rect || !bytes.Equal(a.Y, b.Y) || !bytes.Equal(a.Cb, b.Cb) || !bytes.Equal(a.Cr, b.Cr) {
			t.Fatal("the pictures differ")
		}
	})
}

func TestNetpbm(t *testing.T) {
	whole := pattern(image.Pt(1, 3))
	copy(whole.RGBA, []byte{255, 0, 0, 9, 10, 20, 30, 9, 255, 255, 255, 9})
	for _, c := range []struct {
		name  string
		plain bool
		want  string
	}{
		{"ppm", false, "P6\n1 3\n255\n\xff\x00\x00\x0a\x14\x1e\xff\xff\xff"},
		{"ppm", true, "P3\n1 3\n255\n255 0 0\n10 20 30\n255 255 255\n"},
		{"PGM", false, "P5\n1 3\n255\n\x4c\x12\xff"},
		{"pgm", true, "P2\n1 3\n255\n76\n18\n255\n"},
	} {
		if got := string(encode(t, c.name, Options{Plain: c.plain}, whole, 2)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if want := color.GrayModel.Convert(color.RGBA{200, 100, 50, 255}).(color.Gray).Y; luma(200, 100, 50) != want {
		t.Errorf("grey is %d, want %d", luma(200, 100, 50), want)
	}
}

func TestNPY(t *testing.T) {
	whole := pattern(image.Pt(3, 2))
	whole.Counts = []float64{1.5, device.Undecided, math.Inf(1), 1e11 + 0.25, -2, 7}
	file := encode(t, "npy", Options{}, whole, 1)
	start := 10 + int(little.Uint16(file[8:]))
	if head := string(file[:start]); start%64 != 0 || !strings.Contains(head, "'shape': (2, 3)") || !strings.HasSuffix(head, " \n") {
		t.Fatalf("header %q", head)
	}
	if want := device.Bytes([]float64{1.5, math.Inf(1), math.Inf(1), 1e11 + 0.25, -2, 7}); !bytes.Equal(file[start:], want) {
		t.Errorf("got %v", file[start:])
	}
}

var (
	errFull     = errors.New("full")
	everyFormat = strings.Split(Names, ", ")
)

type fullDisk struct{ room int }

func (d *fullDisk) Write(data []byte) (int, error) {
	if d.room -= len(data); d.room < 0 {
		return 0, errFull
	}
	return len(data), nil
}

func TestAFailedWriteIsReported(t *testing.T) {
	whole := pattern(image.Pt(1000, 400))
	for _, name := range everyFormat {
		length := len(encode(t, name, Options{}, whole, 400))
		for _, room := range []int{0, length / 2, length - 1} {
			if err := encodeTo(&fullDisk{room}, name, Options{}, testScene(), whole, 400); !errors.Is(err, errFull) {
				t.Errorf("%s with room for %d of %d bytes: %v", name, room, length, err)
			}
		}
	}
}

func TestMemoryStaysLevel(t *testing.T) {
	const width, bandRows, bands = 4000, 64, 12
	band := pattern(image.Pt(width, bandRows))
	held := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, name := range everyFormat {
		f, _ := Named(name, Options{})
		e, err := f.NewEncoder(io.Discard, image.Pt(width, bands*bandRows), testScene())
		var early int64
		for i := 0; i < bands && err == nil; i++ {
			if err = e.Write(band); i == 1 {
				early = held()
			}
		}
		// A worker that starts late may still take its buffers.
		if grown := held() - early; errors.Join(err, e.Close()) != nil || grown > 2*int64(len(band.RGBA))+int64(runtime.GOMAXPROCS(0))<<21 {
			t.Errorf("%s grew by %d bytes: %v", name, grown, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, o := range map[string]Options{
		"bmp": {}, "jpg": {Bits: 16}, "png": {Quality: 90}, "jpeg": {Quality: 101}, "npy": {Plain: true}, "PNG": {Bits: 12},
	} {
		if _, err := Named(name, o); err == nil {
			t.Errorf("%s took %+v", name, o)
		}
	}
	f, _ := ForFile("dir.d/A.JPG", Options{})
	if f.Check(image.Pt(maxJPEGSide, 1)) != nil || f.Check(image.Pt(1, maxJPEGSide+1)) == nil {
		t.Error("the largest JPEG is misjudged")
	}
	e, _ := f.NewEncoder(io.Discard, image.Pt(4, 4), testScene())
	if e.Write(pattern(image.Pt(3, 4))) == nil || e.Write(pattern(image.Pt(4, 5))) == nil || e.Close() == nil {
		t.Error("a picture with the wrong rows was accepted")
	}
}

func BenchmarkEncode(b *testing.B) {
	const width, height, bandRows = 16000, 9000, 500
	band := pattern(image.Pt(width, bandRows))
	for _, c := range []struct {
		name string
		bits int
	}{{"png", 8}, {"png", 16}, {"jpg", 8}, {"ppm", 8}, {"npy", 8}, {"exr", 8}} {
		b.Run(fmt.Sprint(c.name, c.bits), func(b *testing.B) {
			f, _ := Named(c.name, Options{Bits: c.bits})
			for b.Loop() {
				e, err := f.NewEncoder(io.Discard, image.Pt(width, height), testScene())
				for top := 0; top < height && err == nil; top += bandRows {
					err = e.Write(band)
				}
				if err != nil || e.Close() != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
