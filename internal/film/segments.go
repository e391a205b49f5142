package film

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"cardioid/internal/engine"
	"cardioid/internal/safefile"
)

const (
	// A segment lasts segmentSeconds, but a short film still has some segments to share out.
	segmentSeconds = 2
	fewestSegments = 16
	shortestLength = 10
	partsSuffix    = ".parts"
	// temporaryPrefix starts the names of files under way, as in package safefile.
	temporaryPrefix = ".cardioid-"
)

// ownName matches what a job keeps in its folder. Nothing else there is ever removed.
var ownName = regexp.MustCompile(`^[0-9a-f]{16}-(\d{7}|list|palette)\.[a-z0-9]+$`)

// cut divides the film into segments, and names them after all that decides their contents.
func (j *Job) cut() {
	f := j.script.Film
	j.length = max(min(int(math.Round(segmentSeconds*f.FPS)), j.script.frames/fewestSegments), shortestLength)
	j.segments = (j.script.frames + j.length - 1) / j.length

	folder, name := filepath.Split(j.output.Path)
	if j.format.Name == "png" {
		name = numbering.ReplaceAllLiteralString(name, "N")
	}
	j.folder = folder + name + partsSuffix

	hash := sha256.New()
	for _, s := range f.Scenes {
		hash.Write(s.TOML())
	}
	if f.Path != nil {
		fmt.Fprintln(hash, "path", f.Path.Name)
	}
	if f.From != nil {
		fmt.Fprintln(hash, "from", *f.From)
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		fmt.Fprintln(hash, build.Main.Version)
	}
	f.Scenes, f.Path, f.From = nil, nil, nil
	fmt.Fprintln(hash, f, j.crf, filepath.Base(j.output.Path))
	j.key = fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func (j *Job) segmentPath(segment int) string {
	return filepath.Join(j.folder, fmt.Sprintf("%s-%07d.%s", j.key, segment, j.format.segment))
}

func (j *Job) segmentFrames(segment int) (from, to int) {
	return segment * j.length, min((segment+1)*j.length, j.script.frames)
}

func (j *Job) framesIn(segments []int) (frames int) {
	for _, segment := range segments {
		from, to := j.segmentFrames(segment)
		frames += to - from
	}
	return frames
}

// makeSegments makes those that the job's part lacks, and returns their frames. Those of other settings are dropped.
func (j *Job) makeSegments(ctx context.Context, lend Lender) (frames int, err error) {
	if err := os.MkdirAll(j.folder, 0o777); err != nil {
		return 0, fmt.Errorf("cannot keep the segments of %s: %w", j.output.Path, err)
	}
	if j.format.encoder != "" {
		if err := j.tryFFmpeg(ctx); err != nil {
			return 0, err
		}
	}
	j.remove(func(name string) bool { return ownName.MatchString(name) && !strings.HasPrefix(name, j.key) })
	missing := j.missing()
	if len(missing) == 0 {
		return 0, nil
	}
	return j.framesIn(missing), lend(func(e *engine.Engine) error { return j.record(ctx, e, missing, j.startSegment) })
}

// missing lists the segments of the job's part that are not finished.
func (j *Job) missing() (segments []int) {
	first, end := 0, j.segments
	if parts := float64(j.output.Parts); parts > 0 {
		bound := func(part int) int { return int(math.Round(float64(part) / parts * float64(j.segments))) }
		first, end = bound(j.output.Part-1), bound(j.output.Part)
	}
	for segment := first; segment < end; segment++ {
		if !j.finished(segment) {
			segments = append(segments, segment)
		}
	}
	return segments
}

func (j *Job) finished(segment int) bool {
	info, err := os.Stat(j.segmentPath(segment))
	if err != nil {
		return false
	}
	// A power cut can leave a file short, and frames can be deleted.
	from, to := j.segmentFrames(segment)
	switch j.format.Name {
	case "y4m":
		return info.Size() == int64(to-from)*int64(len(frameMark)+frameBytes(j.script.Size, true))
	case "png":
		for frame := from; frame < to; frame++ {
			if info, err := os.Stat(j.framePath(frame)); err != nil || info.Size() == 0 {
				return false
			}
		}
		return true
	}
	return info.Size() > 0
}

// A segmentReel gives a segment its name once it is whole.
type segmentReel struct {
	reel
	file *safefile.File
}

func (j *Job) startSegment(ctx context.Context, segment int) (reel, error) {
	file, err := safefile.Create(ctx, j.segmentPath(segment), nil)
	if err != nil {
		return nil, err
	}
	r := segmentReel{y4mReel{file}, file}
	if j.format.Name == "png" {
		r.reel = pngReel{j}
	} else if j.format.encoder != "" {
		if r.reel, err = j.startFFmpeg(ctx, file.Temporary()); err != nil {
			file.Discard()
			return nil, err
		}
	}
	return r, nil
}

func (r segmentReel) end(whole bool) error {
	defer r.file.Discard()
	if err := r.reel.end(whole); err != nil || !whole {
		return err
	}
	// An encoded segment's length does not show whether a power cut has left it short.
	if _, encoded := r.reel.(*ffmpegReel); encoded {
		if err := flush(r.file.Temporary()); err != nil {
			return err
		}
	}
	return r.file.Commit()
}

func flush(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// tidy removes all of the job's files. What cannot be removed does no harm.
func (j *Job) tidy() {
	j.remove(func(name string) bool { return ownName.MatchString(name) || strings.HasPrefix(name, temporaryPrefix) })
	j.removeFolder()
}

func (j *Job) remove(unwanted func(name string) bool) {
	entries, _ := os.ReadDir(j.folder)
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(j.folder, entry.Name()))
		}
	}
}

// removeFolder removes the folder if it is empty, unless other parts may be about to use it.
func (j *Job) removeFolder() {
	if j.output.Parts == 0 {
		_ = os.Remove(j.folder)
	}
}
