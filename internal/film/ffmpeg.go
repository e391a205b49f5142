package film

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"cardioid/internal/scene"
)

// An ffmpeg is one run of that program.
type ffmpeg struct {
	*exec.Cmd
	messages tail
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(text []byte) (int, error) {
	const kept = 800
	t.text = append(t.text, text...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	return len(text), nil
}

// newFFmpeg prepares a run that writes a file. The file's name is never taken for an option or a protocol.
func newFFmpeg(ctx context.Context, output string, args ...[]string) (*ffmpeg, error) {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return nil, errors.New("this kind of film needs ffmpeg, which is not on the PATH: install it, or write .y4m or numbered PNGs")
	}
	if output, err = filepath.Abs(output); err != nil {
		return nil, err
	}
	all := slices.Concat([]string{"-hide_banner", "-loglevel", "error", "-nostdin", "-y"}, slices.Concat(args...), []string{"file:" + output})
	f := &ffmpeg{Cmd: exec.CommandContext(ctx, program, all...)}
	f.Stderr, f.WaitDelay = &f.messages, time.Second
	return f, nil
}

// explain puts ffmpeg's own words into the error of its run.
func (f *ffmpeg) explain(err error) error {
	if err == nil {
		return nil
	}
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(f.messages.text), ""), func(r rune) bool { return r == '\n' || r == '\r' })
	return fmt.Errorf("ffmpeg failed (%w): %s", err, cmp.Or(strings.Join(lines, "; "), "it gave no reason"))
}

// An ffmpegReel encodes frames to a file.
type ffmpegReel struct {
	*ffmpeg
	input  io.WriteCloser
	cancel context.CancelFunc
	ended  bool
}

func (j *Job) rateText() string {
	frames, seconds := j.script.rate()
	return fmt.Sprintf("%d/%d", frames, seconds)
}

func (j *Job) startFFmpeg(ctx context.Context, output string) (*ffmpegReel, error) {
	pixels, options := "rgba", []string{"-c:v", j.format.encoder}
	if j.format.video {
		// Players guess the colours of a film that does not name them.
		pixels, options = "yuv420p", append(options, "-crf", strconv.Itoa(j.crf), "-colorspace", "bt709", "-color_primaries", "bt709",
			"-color_trc", "iec61966-2-1", "-color_range", "tv", "-chroma_sample_location", "center")
	}
	size := fmt.Sprintf("%dx%d", j.script.Size.X, j.script.Size.Y)
	ctx, cancel := context.WithCancel(ctx)
	r := &ffmpegReel{cancel: cancel}
	var err error
	r.ffmpeg, err = newFFmpeg(ctx, output,
		[]string{"-f", "rawvideo", "-pixel_format", pixels, "-video_size", size, "-framerate", j.rateText(), "-i", "pipe:0"}, options, j.format.options)
	if err == nil {
		if r.input, err = r.StdinPipe(); err == nil {
			err = r.explain(r.Start())
		}
	}
	if err != nil {
		cancel()
	}
	return r, err
}

func (r *ffmpegReel) add(_ int, data []byte, _ scene.Scene) error {
	if _, err := r.input.Write(data); err != nil {
		return cmp.Or(r.end(true), r.explain(errors.New("it stopped reading")))
	}
	return nil
}

func (r *ffmpegReel) end(whole bool) error {
	if r.ended {
		return nil
	}
	defer r.cancel()
	if r.ended = true; !whole {
		r.cancel()
	}
	_ = r.input.Close()
	return r.explain(r.Wait())
}

// tryFFmpeg encodes one frame, so that a missing encoder or a size that it refuses shows before any rendering.
func (j *Job) tryFFmpeg(ctx context.Context) error {
	folder, err := os.MkdirTemp(j.folder, temporaryPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	output := filepath.Join(folder, "trial."+j.format.segment)
	r, err := j.startFFmpeg(ctx, output)
	if err != nil {
		return err
	}
	err = r.add(0, make([]byte, frameBytes(j.script.Size, j.format.video)), scene.Scene{})
	if err = cmp.Or(err, r.end(true)); err != nil {
		return err
	}
	if info, err := os.Stat(output); err != nil || info.Size() == 0 {
		return r.explain(errors.New("it wrote nothing"))
	}
	return nil
}

// joinFFmpeg puts the segments together in a file. Only a GIF is encoded again.
func (j *Job) joinFFmpeg(ctx context.Context, output string) error {
	// The runs start in the segments' folder, so that ffmpeg parses no names but our own.
	run := func(output string, args ...[]string) error {
		f, err := newFFmpeg(ctx, output, args...)
		if err != nil {
			return err
		}
		f.Dir = j.folder
		return f.explain(f.Run())
	}
	var list bytes.Buffer
	frames, seconds := j.script.rate()
	microseconds := func(frame int) int64 { return int64(frame) * int64(seconds) * 1e6 / int64(frames) }
	for i := range j.segments {
		from, to := j.segmentFrames(i)
		fmt.Fprintf(&list, "file %s\nduration %dus\n", filepath.Base(j.segmentPath(i)), microseconds(to)-microseconds(from))
	}
	listName, paletteName := j.key+"-list.txt", j.key+"-palette.pam"
	if err := os.WriteFile(filepath.Join(j.folder, listName), list.Bytes(), 0o666); err != nil {
		return err
	}
	input, container := []string{"-f", "concat", "-i", listName}, []string{"-f", j.format.Name}
	switch j.format.Name {
	case "gif":
		// One pass would hold every frame in memory.
		err := run(filepath.Join(j.folder, paletteName), input, []string{"-vf", "palettegen", "-f", "image2", "-update", "1"})
		if err != nil {
			return err
		}
		return run(output, []string{"-r", j.rateText()}, input, []string{"-i", paletteName, "-lavfi", "paletteuse=dither=bayer:bayer_scale=4"}, container)
	case "mp4":
		container = append(container, "-movflags", "+faststart")
	}
	return run(output, input, []string{"-c", "copy"}, container)
}
