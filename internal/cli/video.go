package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/film"
	"cardioid/internal/places"
	"cardioid/internal/scene"
	"cardioid/internal/seedpath"
)

// videoFlags are the flags of the video command.
type videoFlags struct {
	scene   *sceneFlags
	picture *pictureFlags
	device  *deviceFlags

	film             film.Film
	output           film.Output
	path, from, part string
	bookmarks        bool
}

func videoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "video [FILE...] -o OUT",
		Short: "Write a film",
		Long: `Write a film: a zoom from the whole set to one scene, a tour through several, or with --path a loop of a Julia seed.
The scene flags change every scene.

OUT is ` + film.Formats + `.
The first three need ffmpeg. With -o - the film goes to standard output as Y4M.

A file is made in segments, in the folder OUT.parts. If the command is stopped, the same command carries on from there.`,
		Example: `  cardioid video place.kfr -o zoom.mp4
  cardioid video --center -0.7436438870,0.1318259042 --zoom 1e8 --seconds 20 --spin 90 --cycles 2 -o seahorse.webm
  cardioid video --julia -0.8,0.156 --path orbit --seconds 4 -o loop.gif
  cardioid video a.png b.toml c.kfr --loop -o tour.mp4
  parallel cardioid video place.kfr -o zoom.mp4 --part {}/4 ::: 1 2 3 4 && cardioid video place.kfr -o zoom.mp4`,
	}
	f := &videoFlags{scene: addSceneFlags(cmd), picture: addPictureFlags(cmd, "1920x1080"), device: addDeviceFlags(cmd)}
	flags := cmd.Flags()
	flags.Lookup("size").Usage += "; a GIF has 640x360"
	flags.StringVarP(&f.output.Path, "output", "o", "", "the file `OUT` to write, or - for standard output")
	flags.Float64Var(&f.film.Seconds, "seconds", 0, "the film's length, in `SECONDS` (default: as the depth asks)")
	flags.Float64Var(&f.film.Speed, "speed", 0, "the rate of zoom, in `DOUBLINGS` a second, in place of --seconds")
	flags.Float64Var(&f.film.FPS, "fps", 60, "`FRAMES` a second; a GIF has 25")
	flags.Float64Var(&f.film.Spin, "spin", 0, "turn the view by `DEGREES` over the film")
	flags.Float64Var(&f.film.Cycles, "cycles", 0, "go round the palette `N` times over the film")
	flags.StringVar(&f.from, "from", "", "start a zoom at this `ZOOM`, and not at the whole set")
	flags.StringVar(&f.path, "path", "", "move the Julia seed once round a path: `"+strings.Join(seedpath.Names(), "|")+"`")
	flags.BoolVar(&f.film.Backwards, "backwards", false, "go round the path the other way")
	flags.BoolVar(&f.bookmarks, "bookmarks", false, "tour your bookmarks, the oldest first, after any FILEs")
	flags.Float64Var(&f.film.Hold, "hold", 1, "the `SECONDS` that a tour rests at each scene")
	flags.BoolVar(&f.film.Loop, "loop", false, "end a tour where it began")
	flags.BoolVar(&f.film.EveryFrame, "every-frame", false, "draw each frame of a zoom as a still, which is far slower")
	flags.IntVar(&f.output.CRF, "crf", 0, "the encoder's rate factor `N`; lower is better and larger (default 18 for MP4, 28 for WebM)")
	flags.StringVar(&f.part, "part", "", "make only share `K/N` of the segments; a run without --part joins them")
	suggest(cmd, "path", seedpath.Names()...)
	cmd.RunE = f.run
	return cmd
}

// job returns the job that the flags ask for.
func (f *videoFlags) job(cmd *cobra.Command, args []string) (*film.Job, error) {
	if f.output.Path == "" {
		return nil, usagef("say where the film goes, such as -o zoom.mp4")
	}
	format, err := film.FormatOf(f.output.Path)
	if err != nil {
		return nil, usageError{err}
	}
	if f.film.Size, f.film.Samples, err = f.picture.values(); err != nil {
		return nil, err
	}
	if !cmd.Flags().Changed("size") {
		f.film.Size = format.Size
	}
	if !cmd.Flags().Changed("fps") {
		f.film.FPS = format.FPS
	}
	if err := f.parse(cmd); err != nil {
		return nil, err
	}
	if f.film.Scenes, err = f.scenes(args); err != nil {
		return nil, err
	}
	f.output.Stdout = cmd.OutOrStdout()
	job, err := film.NewJob(f.film, f.output)
	if err != nil {
		return nil, usageError{err}
	}
	return job, nil
}

// parse reads the flags that are text, and refuses a 0 where that would mean the default.
func (f *videoFlags) parse(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for name, value := range map[string]float64{"seconds": f.film.Seconds, "speed": f.film.Speed, "crf": float64(f.output.CRF)} {
		if given(name) && !(value > 0) {
			return usagef("--%s %g: want a number above 0", name, value)
		}
	}
	if given("path") {
		path, err := seedpath.Named(f.path)
		if err != nil {
			return usageError{err}
		}
		f.film.Path = &path
	}
	if given("from") {
		first, err := scene.Default().With("zoom", f.from)
		if err != nil {
			return usagef("--from: %w", err)
		}
		f.film.From = new(first.Depth())
	}
	if given("part") {
		k, n, _ := strings.Cut(f.part, "/")
		part, errPart := strconv.Atoi(k)
		parts, errParts := strconv.Atoi(n)
		if errPart != nil || errParts != nil || part < 1 || part > parts {
			return usagef("--part %s: want K/N with K from 1 to N, such as 2/8", scene.Quote(f.part))
		}
		f.output.Part, f.output.Parts = part, parts
	}
	return nil
}

func (f *videoFlags) scenes(files []string) ([]scene.Scene, error) {
	if f.bookmarks {
		store := places.UserStore()
		bookmarks, err := store.Bookmarks()
		if err != nil {
			return nil, err
		}
		if len(bookmarks) == 0 {
			return nil, fmt.Errorf("there are no bookmarks in %s: add some in the window", store.Folder())
		}
		for _, b := range slices.Backward(bookmarks) {
			files = append(files, filepath.Join(store.Folder(), b.Name+".toml"))
		}
	}
	scenes := make([]scene.Scene, max(len(files), 1))
	for i := range scenes {
		var err error
		if scenes[i], err = f.scene.scene(files[i:min(i+1, len(files))]); err != nil {
			return nil, err
		}
	}
	return scenes, nil
}

func (f *videoFlags) run(cmd *cobra.Command, args []string) error {
	job, err := f.job(cmd, args)
	if err != nil {
		return err
	}
	meter := newMeter(cmd)
	defer meter.close()
	var first time.Time
	job.Progress = func(done, total int) {
		detail := fmt.Sprintf(" %d/%d", done, total)
		if done == 1 {
			first = time.Now()
		} else {
			detail += fmt.Sprintf(", %.1f a second", float64(done-1)/time.Since(first).Seconds())
		}
		meter.show("frame", detail, float64(done)/float64(total))
	}
	job.Reference = meter.reference

	report, err := job.Run(cmd.Context(), func(work func(*engine.Engine) error) error { return f.device.use(cmd, work) })
	if meter.close(); err == nil && f.output.Parts == 0 && report.Drawn < report.Frames {
		fmt.Fprintf(cmd.ErrOrStderr(), "cardioid: kept %d of %d frames from earlier runs\n", report.Frames-report.Drawn, report.Frames)
	}
	return err
}
