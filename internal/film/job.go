package film

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"cardioid/internal/engine"
	"cardioid/internal/safefile"
)

// An Output says where a film goes.
type Output struct {
	// Path may be safefile.Stdout.
	Path   string
	Stdout io.Writer
	// Part, from 1 to Parts, is the share of the segments to make, without joining them. Both are 0 for a whole film.
	Part, Parts int
	// CRF is the encoder's rate factor, or 0 for the usual one.
	CRF int
}

// A Job is a film with its output.
type Job struct {
	// Reference and Progress, if not nil, are told how far a reference orbit has come, and how many of the frames
	// that this run must draw are written. They are called from other goroutines.
	Reference func(steps int64, share float64)
	Progress  func(done, total int)

	script *script
	output Output
	format Format
	crf    int
	stream bool
	// The film has so many segments of some length. They lie in a folder, under names that start with the key.
	segments, length int
	folder, key      string
}

// A Lender runs some work with an engine.
type Lender func(work func(*engine.Engine) error) error

// A Report tells what a Job did.
type Report struct {
	// Frames is the film's length, of which this run has Drawn some.
	Frames, Drawn int
}

// NewJob checks a film and its output, and touches no file. Its errors are the user's mistakes.
func NewJob(f Film, out Output) (*Job, error) {
	j := &Job{output: out, stream: isStream(out.Path)}
	var err error
	if j.format, err = FormatOf(out.Path); err != nil {
		return nil, err
	}
	if j.script, err = newScript(f); err != nil {
		return nil, err
	}
	const fastestGIF = 50
	switch name := j.format.Name; {
	case j.format.video && (f.Size.X|f.Size.Y)&1 != 0:
		return nil, fmt.Errorf("a .%s needs an even width and height: try %dx%d, not %dx%d", name, max(f.Size.X&^1, 2), max(f.Size.Y&^1, 2), f.Size.X, f.Size.Y)
	case name == "gif" && f.FPS > fastestGIF:
		return nil, fmt.Errorf("a GIF plays at most %d frames a second", fastestGIF)
	case name == "png" && len(numbering.FindAllString(filepath.Base(out.Path), 2)) != 1:
		return nil, errors.New("numbered PNGs need one %d or %05d in their name, as in frames/%05d.png")
	case j.stream && (name != "y4m" || out.Parts != 0):
		return nil, errors.New("standard output, a pipe or a device takes only a whole film as Y4M")
	case out.Parts != 0 && (out.Part < 1 || out.Part > out.Parts):
		return nil, fmt.Errorf("there is no part %d of %d", out.Part, out.Parts)
	case out.CRF != 0 && j.format.mostCRF == 0:
		return nil, errors.New("only an MP4 or a WebM has a rate factor")
	case out.CRF < 0 || out.CRF > j.format.mostCRF:
		return nil, fmt.Errorf("the rate factor of a .%s is from 1 to %d", name, j.format.mostCRF)
	}
	j.crf = cmp.Or(out.CRF, j.format.crf)
	j.cut()
	return j, nil
}

// Run makes what is missing of the film or its part, and joins a whole film. It borrows an engine only if there are frames
// to draw, and only once the output has proved writable. Other work may use that engine meanwhile.
func (j *Job) Run(ctx context.Context, lend Lender) (Report, error) {
	report := Report{Frames: j.script.frames, Drawn: j.script.frames}
	if j.stream {
		return report, safefile.Write(ctx, j.output.Path, j.output.Stdout, func(file *safefile.File) error { return j.pour(ctx, lend, file) })
	}
	if err := j.tryOutput(ctx); err != nil {
		return report, err
	}
	var err error
	if report.Drawn, err = j.makeSegments(ctx, lend); err != nil || j.output.Parts != 0 {
		j.removeFolder()
		return report, err
	}
	if j.format.Name != "png" {
		err = safefile.Write(ctx, j.output.Path, j.output.Stdout, func(file *safefile.File) error { return j.join(ctx, file) })
	}
	if err == nil {
		j.tidy()
	}
	return report, err
}

// Fill makes the whole film in a file that the caller has started, and leaves nothing else behind. The output's Path
// only chooses the format, which is not PNG.
func (j *Job) Fill(ctx context.Context, e *engine.Engine, file *safefile.File) error {
	lend := func(work func(*engine.Engine) error) error { return work(e) }
	if j.format.Name == "y4m" {
		return j.pour(ctx, lend, file)
	}
	j.folder = file.Temporary() + partsSuffix
	defer j.tidy()
	if _, err := j.makeSegments(ctx, lend); err != nil {
		return err
	}
	return j.join(ctx, file)
}

// pour writes the film as Y4M, in one segment.
func (j *Job) pour(ctx context.Context, lend Lender, w io.Writer) error {
	j.segments, j.length = 1, j.script.frames
	return lend(func(e *engine.Engine) error {
		return j.record(ctx, e, []int{0}, func(context.Context, int) (reel, error) { return y4mReel{w}, j.y4mHeader(w) })
	})
}

// tryOutput finds out whether the film's file can be written.
func (j *Job) tryOutput(ctx context.Context) error {
	path := j.output.Path
	if j.format.Name == "png" {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		path = j.framePath(0)
	}
	file, err := safefile.Create(ctx, path, j.output.Stdout)
	if err == nil {
		file.Discard()
	}
	return err
}

func (j *Job) join(ctx context.Context, file *safefile.File) error {
	if j.format.encoder == "" {
		return j.joinY4M(ctx, file)
	}
	return j.joinFFmpeg(ctx, file.Temporary())
}
