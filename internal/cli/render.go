package cli

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cardioid/cuda"
	"cardioid/internal/engine"
	"cardioid/internal/export"
	"cardioid/internal/picture"
	"cardioid/internal/safefile"
)

// renderFlags are the flags of the render command.
type renderFlags struct {
	scene   *sceneFlags
	picture *pictureFlags
	device  *deviceFlags
	launch  *launchFlags

	output, format string
	options        picture.Options
	stats          bool
}

func renderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render [FILE] -o OUT",
		Short: "Write a picture",
		Long: `Write a picture of a scene: the one in FILE, or else the whole Mandelbrot set, changed as the flags say.

OUT's extension chooses the format: ` + picture.Names + `. An NPY holds the smooth counts.
A PNG, JPEG or EXR holds its scene, and can be given as FILE.`,
		Example: `  cardioid render -o home.png
  cardioid render --center -0.7453,0.1127 --zoom 1e3 --relief 0.7 --size 3840x2160 -o seahorse.jpg
  cardioid render seahorse.jpg --size 16000x9000 -o poster.png
  cardioid render --julia -0.8,0.156 --iterations 1000 --stats -o counts.npy
  cardioid render --classic --bounds -2.5,1,-1,1 --iterations 1000 --plain -o classic.ppm`,
		Args: arguments(0, 1),
	}
	f := &renderFlags{scene: addSceneFlags(cmd), picture: addPictureFlags(cmd, "1920x1080"), device: addDeviceFlags(cmd)}
	f.launch = addLaunchFlags(cmd)
	addBoundsFlag(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the file `OUT` to write, or - for standard output")
	flags.StringVar(&f.format, "format", "", "the `FORMAT`, if it is not OUT's extension; png where OUT has none")
	flags.IntVar(&f.options.Bits, "bits", 8, "bits a channel, `8|16`; 16 is for PNG")
	flags.IntVar(&f.options.Quality, "quality", 0, "the quality of a JPEG, `N` from 1 to 100")
	flags.BoolVar(&f.options.Plain, "plain", false, "write a PPM or PGM as decimal text")
	flags.BoolVar(&f.stats, "stats", false, "print the device, the number type and the times as JSON")
	suggest(cmd, "format", strings.Split(picture.Names, ", ")...)
	cmd.RunE = f.run
	return cmd
}

// still returns the picture that the flags ask for.
func (f *renderFlags) still(cmd *cobra.Command, args []string) (s export.Still, err error) {
	switch {
	case f.output == "":
		return s, usagef("say where the picture goes, such as -o picture.png")
	case cmd.Flags().Changed("quality") && f.options.Quality == 0:
		return s, usagef("--quality 0: want 1 to 100")
	case f.options.Bits == 0:
		return s, usagef("--bits 0: want 8 or 16")
	case f.format != "":
		s.Format, err = picture.Named(f.format, f.options)
	default:
		s.Format, err = picture.ForFile(f.output, f.options)
	}
	if err != nil {
		return s, usageError{err}
	}
	if s.Size, s.Samples, err = f.picture.values(); err != nil {
		return s, err
	}
	if err := s.Format.Check(s.Size); err != nil {
		return s, usageError{err}
	}
	if s.Scene, err = f.scene.scene(args); err != nil {
		return s, err
	}
	s.Scene, err = withBounds(cmd, s.Scene, s.Size)
	return s, err
}

func (f *renderFlags) run(cmd *cobra.Command, args []string) error {
	start := time.Now()
	still, err := f.still(cmd, args)
	if err != nil {
		return err
	}
	meter := newMeter(cmd)
	defer meter.close()
	still.Reference, still.Progress = meter.reference, func(share float64) { meter.show("drawing", "", share) }
	writer, err := f.launch.writer(still)
	if err != nil {
		return err
	}

	cuda.ExpectStreams(export.Streams)
	var report export.Report
	var started time.Duration
	err = safefile.Write(cmd.Context(), f.output, cmd.OutOrStdout(), func(file *safefile.File) error {
		return f.device.use(cmd, func(e *engine.Engine) (err error) {
			started = time.Since(start)
			report, err = writer.Write(cmd.Context(), e, file)
			return err
		})
	})
	if err != nil || !f.stats {
		return err
	}
	meter.close()
	return json.NewEncoder(reportWriter(cmd, f.output)).Encode(statsOf(report, started, time.Since(start)))
}

// stats is what --stats prints. Times are in seconds.
type stats struct {
	Device     string  `json:"device"`
	Number     string  `json:"number"`
	Method     string  `json:"method"`
	Iterations int64   `json:"iterations"`
	Start      float64 `json:"start_s"`
	Reference  float64 `json:"reference_s"`
	Table      float64 `json:"table_s"`
	Survey     float64 `json:"survey_s"`
	Pixels     float64 `json:"pixels_s"`
	Write      float64 `json:"write_s"`
	Total      float64 `json:"total_s"`
}

func statsOf(r export.Report, start, total time.Duration) stats {
	seconds := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }
	return stats{
		Device: r.Device.ID, Number: r.Program.Number.String(), Method: r.Program.Method(), Iterations: r.Scene.Iterations,
		Start: seconds(start), Reference: seconds(r.Reference), Table: seconds(r.Table), Survey: seconds(r.Survey),
		Pixels: seconds(r.Pixels), Write: seconds(r.Write), Total: seconds(total),
	}
}
