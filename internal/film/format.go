package film

import (
	"bufio"
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"cardioid/internal/picture"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

// A Format is a kind of film file.
type Format struct {
	// Name is its extension, without the dot.
	Name string
	// Size and FPS suit a film that names none.
	Size image.Point
	FPS  float64

	// video says that it takes planes of Y′CbCr, and not RGBA.
	video bool
	// segment is the extension of its segments.
	segment string
	// encoder is ffmpeg's, with its options, if ffmpeg makes the segments.
	encoder string
	options []string
	// crf and mostCRF are the usual and the highest rate factor, if the encoder has one.
	crf, mostCRF int
}

// Formats names the kinds of output, for messages.
const Formats = ".mp4, .webm, .gif, .y4m, or numbered PNGs such as frames/%05d.png"

var formats = func() []Format {
	hd := image.Pt(1920, 1080)
	return []Format{
		{Name: "y4m", Size: hd, FPS: 60, video: true, segment: "yuv"},
		{Name: "png", Size: hd, FPS: 60, segment: "done"},
		{Name: "mp4", Size: hd, FPS: 60, video: true, segment: "mp4", encoder: "libx264", options: []string{"-preset", "faster"}, crf: 18, mostCRF: 51},
		{
			Name: "webm", Size: hd, FPS: 60, video: true, segment: "webm", encoder: "libvpx-vp9", crf: 28, mostCRF: 63,
			options: []string{"-b:v", "0", "-deadline", "good", "-cpu-used", "5", "-row-mt", "1"},
		},
		// A GIF's segments are lossless, so that one palette can be chosen for them all.
		{Name: "gif", Size: image.Pt(640, 360), FPS: 25, segment: "nut", encoder: "ffv1", options: []string{"-pix_fmt", "bgr0"}},
	}
}()

// FormatOf returns the format that a path's extension names. Standard output, pipes and devices need none, and get Y4M.
func FormatOf(path string) (Format, error) {
	extension := strings.ToLower(filepath.Ext(path))
	for _, f := range formats {
		if extension == "."+f.Name || extension == "" && isStream(path) {
			return f, nil
		}
	}
	return Format{}, fmt.Errorf("cannot tell what kind of film %s is: use %s", scene.Quote(path), Formats)
}

// isStream reports whether a path takes its bytes as they come.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if path == safefile.Stdout || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return true
	}
	own, ownErr := os.Stdout.Stat()
	return err == nil && ownErr == nil && os.SameFile(info, own)
}

// A reel takes the frames of one segment.
type reel interface {
	add(frame int, data []byte, shown scene.Scene) error
	// end must be called, even after an error. If whole is false it only cleans up.
	end(whole bool) error
}

const frameMark = "FRAME\n"

// A y4mReel writes frames as they stand in a Y4M file.
type y4mReel struct{ out io.Writer }

func (j *Job) y4mHeader(w io.Writer) error {
	frames, seconds := j.script.rate()
	_, err := fmt.Fprintf(w, "YUV4MPEG2 W%d H%d F%d:%d Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n", j.script.Size.X, j.script.Size.Y, frames, seconds)
	return err
}

func (r y4mReel) add(_ int, data []byte, _ scene.Scene) error {
	if _, err := io.WriteString(r.out, frameMark); err != nil {
		return err
	}
	_, err := r.out.Write(data)
	return err
}

func (y4mReel) end(bool) error { return nil }

func (j *Job) joinY4M(ctx context.Context, out io.Writer) error {
	if err := j.y4mHeader(out); err != nil {
		return err
	}
	for i := 0; i < j.segments && ctx.Err() == nil; i++ {
		segment, err := os.Open(j.segmentPath(i))
		if err != nil {
			return err
		}
		_, err = bufio.NewReaderSize(struct{ io.Reader }{segment}, 1<<20).WriteTo(out)
		if _ = segment.Close(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// A pngReel writes a file for each frame. Its segment is an empty file, which marks them as done.
type pngReel struct{ *Job }

// numbering finds the place of the frame's number in a file's name.
var numbering = regexp.MustCompile(`%(?:0([1-9]))?d`)

// framePath returns the name of a frame's PNG.
func (j *Job) framePath(frame int) string {
	folder, name := filepath.Split(j.output.Path)
	digits, _ := strconv.Atoi(numbering.FindStringSubmatch(name)[1])
	return folder + numbering.ReplaceAllLiteralString(name, fmt.Sprintf("%0*d", digits, frame))
}

func (r pngReel) add(frame int, data []byte, shown scene.Scene) error {
	format, err := picture.Named("png", picture.Options{})
	if err != nil {
		return err
	}
	return safefile.Write(context.Background(), r.framePath(frame), r.output.Stdout, func(file *safefile.File) error {
		return format.Encode(file, r.script.Size, data, shown)
	})
}

func (pngReel) end(bool) error { return nil }
