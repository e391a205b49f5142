package lab

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"runtime"
	"strings"
	"testing"
)

func encoded(encode func(*bytes.Buffer, image.Image) error) string {
	picture := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	picture.Set(0, 0, color.NRGBA{255, 0, 51, 255})
	picture.Set(1, 0, color.NRGBA{10, 35, 255, 128})
	var file bytes.Buffer
	must(0, encode(&file, picture))
	return file.String()
}

var (
	pngFile  = encoded(func(w *bytes.Buffer, m image.Image) error { return png.Encode(w, m) })
	jpegFile = encoded(func(w *bytes.Buffer, m image.Image) error { return jpeg.Encode(w, m, nil) })
)

func TestEveryFormOfAPhotoReadsAlike(t *testing.T) {
	want := []byte{255, 0, 51, 10, 35, 255}
	for name, file := range map[string]string{
		"raw":             "P6\n2 1\n255\n" + string(want),
		"raw, commented":  "P6 # by hand\r\n#\n2#wide\n1 255#\n" + string(want) + "more",
		"plain":           "P3\n2 1\n255\n255 0 51 # red\n010\t35 255",
		"plain, Windows":  "\ufeffP3\r\n2 1\r\n255\r\n255 0 51\r\n10 35 255\r\n",
		"plain, to 1000":  "P3 2 1 1000 1000 0 200 39 137 1000\n",
		"raw, of 16 bits": "P6 2 1 65535\n\xff\xff\x00\x00\x33\x33\x0a\x0a\x23\x23\xff\xff",
		"PNG with alpha":  pngFile,
	} {
		if photo, err := ReadPhoto(strings.NewReader(file)); err != nil || photo.Size != image.Pt(2, 1) || !bytes.Equal(photo.RGB, want) {
			t.Errorf("%s: got %v, %v", name, photo, err)
		}
	}
	if photo, err := ReadPhoto(strings.NewReader("P5 2 1 15\n\x0f\x01")); err != nil || !bytes.Equal(photo.RGB, []byte{255, 255, 255, 17, 17, 17}) {
		t.Errorf("PGM: got %v, %v", photo, err)
	}
}

func TestAJPEGIsTurnedAsItsCameraSays(t *testing.T) {
	const quarterTurn = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	if photo, err := ReadPhoto(strings.NewReader(jpegFile[:2] + quarterTurn + jpegFile[2:])); err != nil || photo.Size != image.Pt(1, 2) {
		t.Errorf("got %v, %v", photo.Size, err)
	}
}

func TestBadPhotosAreRefusedInLittleMemory(t *testing.T) {
	hugePNG := []byte(pngFile)
	binary.BigEndian.PutUint64(hugePNG[16:], 16000<<32|16000)
	binary.BigEndian.PutUint32(hugePNG[29:], crc32.ChecksumIEEE(hugePNG[12:29]))
	hugeJPEG := strings.Replace(jpegFile, "\x08\x00\x01\x00\x02", "\x08\x3e\x80\x3e\x80", 1)
	for file, reason := range map[string]string{
		"": "not a PPM", "GIF89a": "not a PPM", "P6 2": "header", "P6 -2 1 255\n": "header", "P6 99999999999 1 255\n": "too large",
		"P6 1 1 0\nabc": "maximum value is 0", "P6 1 1 65536\nabcdef": "maximum value is 65536", "P3 1 1 9 1 10 1": "above",
		"P6 16000 16000 255\nabc": "cut off", "P3 16000 16000 255\n1 2 3": "cut off", "P6 1 1 256\n\x00": "cut off",
		"P6 100000 100000 255\n": "limit", "P3 1 1 255 1 x 1": "'x'",
		string(hugePNG): "promises 16000×16000", hugeJPEG: "promises 16000×16000",
		pngFile[:len(pngFile)-20]: "cut off", jpegFile[:len(jpegFile)-8]: "cut off", pngFile[:20]: "header",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ReadPhoto(strings.NewReader(file))
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), reason) || taken > 1<<20 {
			t.Errorf("%.24q: got %v after taking %d bytes, want %q", file, err, taken, reason)
		}
	}
}

func FuzzReadPhoto(f *testing.F) {
	for _, file := range []string{"P6 1 1 255\nabc", "P2 1 1 9 #\n3", pngFile, jpegFile} {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if photo, err := ReadPhoto(bytes.NewReader(file)); err == nil && len(photo.RGB) != 3*area(photo.Size) {
			t.Errorf("%d bytes for %v", len(photo.RGB), photo.Size)
		}
	})
}
