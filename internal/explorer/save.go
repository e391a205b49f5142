package explorer

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cardioid/internal/export"
	"cardioid/internal/film"
	"cardioid/internal/picture"
	"cardioid/internal/places"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
	"cardioid/internal/seedpath"
	"cardioid/internal/ui"
)

// maxExports bounds the pictures and films that wait for their turn.
const maxExports = 32

var filmExtensions = []string{".mp4", ".webm", ".gif", ".y4m"}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// output holds the choices of the panel's Save tab.
type output struct {
	// size is zero for the window's own, and seconds for the length that suits the film.
	size    image.Point
	seconds float64
}

func (e *Explorer) outputSize() image.Point { return cmp.Or(e.output.size, e.size) }

// suggest returns a new path in the user's folder for pictures or films.
func (e *Explorer) suggest(extension string) string {
	folder := e.options.Pictures
	if slices.Contains(filmExtensions, extension) {
		folder = e.options.Films
	}
	return filepath.Join(folder, "cardioid_"+places.Stamp(e.now)+extension)
}

func (e *Explorer) film() { e.save(e.suggest(".mp4"), e.outputSize()) }

func (e *Explorer) saveAs() {
	suggestion := e.suggest(".png")
	e.ask("Save a picture, a film or a scene", suggestion,
		func(ctx context.Context) (string, error) { return e.options.Dialogs.Save(ctx, suggestion) },
		func(path string) { e.save(path, e.outputSize()) })
}

// A writer fills a file, in the background.
type writer func(ctx context.Context, file *safefile.File, progress func(float64)) error

// save writes what a path's extension asks for, in the background. It overwrites nothing: a name that is taken gets
// a number.
func (e *Explorer) save(path string, size image.Point) {
	if extension(path) == "" {
		path += ".png"
	}
	write, turn, err := e.writerFor(path, size)
	if err == nil && len(e.jobs.of(saving)) >= maxExports {
		err = fmt.Errorf("%d files are still being saved; wait for them, or cancel some", maxExports)
	}
	if err != nil {
		e.complain(err)
		return
	}
	e.start(saving, "Saving "+filepath.Base(path), func(ctx context.Context, progress func(float64)) (func(), error) {
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if folder := filepath.Dir(path); folder == e.options.Pictures || folder == e.options.Films {
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return nil, err
			}
		}
		saved, err := safefile.WriteNew(path, func(file *safefile.File) error { return write(ctx, file, progress) })
		return func() {
			e.say("Saved " + saved)
			e.options.Saved(saved)
		}, err
	})
}

// writerFor returns the writer of a file, and the queue in which it waits for its turn.
func (e *Explorer) writerFor(path string, size image.Point) (writer, chan struct{}, error) {
	s := e.goal().Scene
	if e.camera.Travelling() {
		s = e.present().Scene
	}
	if slices.Contains(filmExtensions, extension(path)) {
		write, err := e.filmWriter(s, path, size)
		return write, e.jobs.films, err
	}
	if extension(path) == ".toml" {
		return func(_ context.Context, file *safefile.File, _ func(float64)) error {
			_, err := file.Write(s.TOML())
			return err
		}, e.jobs.stills, nil
	}
	format, err := picture.ForFile(path, picture.Options{})
	if err == nil {
		err = format.Check(size)
	}
	if pixels, resolved := e.finishedPixels(s, size, format); pixels != nil && err == nil {
		return func(_ context.Context, file *safefile.File, _ func(float64)) error {
			return format.Encode(file, size, pixels, resolved)
		}, e.jobs.stills, nil
	}
	return func(ctx context.Context, file *safefile.File, progress func(float64)) error {
		still := export.Still{Scene: s, Size: size, Samples: e.options.Samples, Format: format, Progress: progress}
		still.Reference = func(_ int64, share float64) { progress(share) }
		_, err := still.Write(ctx, e.options.Engine, file)
		return err
	}, e.jobs.stills, err
}

// A finisher is a Source that may have a picture's pixels already.
type finisher interface {
	Finished(s scene.Scene, size image.Point) (rgba []byte, resolved scene.Scene)
}

// finishedPixels returns the pixels on show, if those are all that a picture of a scene needs, and else nil.
func (e *Explorer) finishedPixels(s scene.Scene, size image.Point, format picture.Format) ([]byte, scene.Scene) {
	// A long queue of saves is not to hold a picture each.
	const mostHeld = 4
	source, ok := e.options.Source.(finisher)
	if !ok || format.Needs != picture.RGBA || len(e.jobs.of(saving)) >= mostHeld {
		return nil, s
	}
	return source.Finished(s, size)
}

// filmWriter returns the writer of the zoom to a scene, or of the seed's animation while that runs.
func (e *Explorer) filmWriter(s scene.Scene, path string, size image.Point) (writer, error) {
	format, err := film.FormatOf(path)
	if err != nil {
		return nil, err
	}
	// Video codecs want even sides.
	size = image.Pt(max(size.X&^1, 2), max(size.Y&^1, 2))
	f := film.Film{Scenes: []scene.Scene{s}, Size: size, FPS: format.FPS, Seconds: e.output.seconds, Samples: e.options.Samples}
	if a := e.animation; a.running {
		f.Path, f.Backwards = &seedpath.Paths[a.path], a.notch < 0
	}
	job, err := film.NewJob(f, film.Output{Path: path})
	return func(ctx context.Context, file *safefile.File, progress func(float64)) error {
		job.Reference = func(_ int64, share float64) { progress(share) }
		job.Progress = func(done, total int) { progress(float64(done) / float64(total)) }
		return job.Fill(ctx, e.options.Engine, file)
	}, err
}

func (e *Explorer) describeSaving(c *ui.Column) {
	names, sizes := []string{"Window", "HD", "4K", "8K", "16K"}, []image.Point{{}, {1920, 1080}, {3840, 2160}, {7680, 4320}, {15360, 8640}}
	if i, ok := c.Choice("size", c.Row(ui.RowHeight), names, slices.Index(sizes, e.output.size)); ok {
		e.output.size = sizes[i]
	}
	if text, ok := c.Field("size", c.Labelled("Size"), sizeText(e.outputSize())); ok {
		if size, err := scene.ParseSize(text); err != nil {
			e.complain(err)
		} else {
			e.output.size = size
		}
	}
	c.Buttons(ui.Action{Label: "Save a picture", Do: func() { e.save(e.suggest(".png"), e.outputSize()) }},
		ui.Action{Label: "Save as…", Do: e.saveAs})

	c.Heading("FILM")
	if e.animation.running {
		c.Paragraph("One round of the seed's path, as a loop.", ui.Faint)
	} else {
		c.Paragraph("A zoom from the whole set to this view.", ui.Faint)
	}
	length := "auto"
	if e.output.seconds > 0 {
		length = fmt.Sprint(e.output.seconds)
	}
	if text, ok := c.Field("seconds", c.Labelled("Seconds"), length); ok {
		e.setFilmLength(text)
	}
	c.Buttons(ui.Action{Label: "Make a film", Do: e.film}, ui.Action{Label: "Watch the dive", Do: e.replay})

	c.Heading("SCENE")
	c.Buttons(ui.Action{Label: "Open…", Do: e.askToOpen}, ui.Action{Label: "Copy", Do: e.copyScene}, ui.Action{Label: "Paste", Do: e.paste})
	c.Buttons(ui.Action{Label: "Add a bookmark", Do: e.addBookmark}, ui.Action{Label: "Gallery", Do: func() { e.toggleSheet(gallerySheet) }})
}

func (e *Explorer) setFilmLength(text string) {
	switch seconds, err := scene.ParseFloat(text); {
	case strings.EqualFold(strings.TrimSpace(text), "auto"):
		e.output.seconds = 0
	case err != nil || seconds <= 0:
		e.complain(fmt.Errorf("seconds %s: want a number above 0, or auto", scene.Quote(text)))
	default:
		e.output.seconds = seconds
	}
}
