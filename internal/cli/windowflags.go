package cli

import (
	"fmt"
	"image"
	"os"
	"runtime"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"cardioid/cuda"
	"cardioid/internal/bench"
	"cardioid/internal/dialog"
	"cardioid/internal/engine"
	"cardioid/internal/explorer"
	"cardioid/internal/places"
	"cardioid/internal/scene"
)

// maxWindowSide is the largest texture that every driver in use can hold.
const maxWindowSide = 16384

// windowFlags are the flags of every command that opens the window.
type windowFlags struct {
	picture        *pictureFlags
	device         *deviceFlags
	trace          string
	noInterop      bool
	fly, autopilot float64
	dropped        string
}

func addWindowFlags(cmd *cobra.Command) *windowFlags {
	f := &windowFlags{picture: addPictureFlags(cmd, "1280x720"), device: addDeviceFlags(cmd)}
	cmd.Flags().StringVar(&f.trace, "trace", "", "write a line of JSON for each frame to `FILE`, or to standard output for -")
	cmd.Flags().BoolVar(&f.noInterop, "no-interop", false, "copy frames through the host, instead of sharing a buffer between CUDA and OpenGL")
	return f
}

// A sourceMaker returns what draws the window's picture. That calls wake whenever it has a new one.
type sourceMaker func(e *engine.Engine, wake func(), samples int) (explorer.Source, error)

// A window is render.Window, which a headless build leaves out.
type window interface {
	bench.Window
	OnThread(errand func())
	Close()
}

// values returns the window's size, which is zero if that is left to the monitor, and its samples a pixel.
func (f *windowFlags) values(cmd *cobra.Command) (size image.Point, samples int, err error) {
	size, samples, err = f.picture.values()
	if max(size.X, size.Y) > maxWindowSide {
		err = usagef("--size %s: a window's sides are at most %d; `cardioid render` makes larger pictures", f.picture.size, maxWindowSide)
	}
	if !cmd.Flags().Changed("size") {
		size = image.Point{}
	}
	return size, samples, err
}

// open shows a scene until the user quits.
func (f *windowFlags) open(cmd *cobra.Command, s scene.Scene, makeSource sourceMaker) error {
	return f.use(cmd, func(w window, options explorer.Options) (err error) {
		options.Scene, options.Dropped = s, f.dropped
		if options.Source, err = makeSource(options.Engine, w.Wake, options.Samples); err != nil {
			return err
		}
		x := explorer.New(options)
		w.Run(cmd.Context(), x.Frame)
		return x.Close()
	})
}

// use opens the window and the device for the length of some work, whose options lack only a scene and a source.
func (f *windowFlags) use(cmd *cobra.Command, work func(window, explorer.Options) error) error {
	started := time.Now()
	size, samples, err := f.values(cmd)
	if err != nil {
		return err
	}
	w, err := openWindow(size, f.noInterop, func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), "cardioid:", line) })
	if err != nil {
		return err
	}
	e, err := f.device.engine(cmd, engine.Options{Live: true, Card: func() int { return cuda.WindowCard(w.OnThread) }, Changed: w.Wake})
	if err != nil {
		w.Close()
		return err
	}
	// The window frees its buffers first. A GPU that cannot be closed has lost nothing.
	defer func() { _ = e.Close() }()
	defer w.Close()
	// The picture, a survey and an export may each take every processor, and the window's thread would then queue for
	// one after each call into C.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3*runtime.GOMAXPROCS(0) + 4))

	options := explorer.Options{
		Screen: w, Engine: e, Dialogs: dialog.System{}, Samples: samples, Fly: f.fly, Autopilot: f.autopilot,
		Store: places.UserStore(), Pictures: xdg.UserDirs.Pictures, Films: xdg.UserDirs.Videos, Started: started,
		Saved: func(path string) { fmt.Fprintln(cmd.ErrOrStderr(), "cardioid: saved", path) },
	}
	if f.trace == "-" {
		options.Trace = cmd.OutOrStdout()
	} else if f.trace != "" {
		file, err := os.Create(f.trace)
		if err != nil {
			return fmt.Errorf("cannot write the trace: %w", err)
		}
		// Each line is written at once, and its error reported then.
		defer func() { _ = file.Close() }()
		options.Trace = file
	}
	return work(w, options)
}
