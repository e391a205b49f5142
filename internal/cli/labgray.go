package cli

import (
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/interrupt"
	"cardioid/internal/lab"
	"cardioid/internal/safefile"
)

const maxStreams = 64

// grayFlags are the flags of the lab gray command.
type grayFlags struct {
	device        *deviceFlags
	output        string
	block         pairValue
	span, streams int
}

func grayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gray IN -o OUT",
		Short: "Turn a colour picture grey, and time each step",
		Long: `Turn a colour picture grey with a 2D kernel on pitched memory, check every pixel against the CPU, and time each step.

IN is a PPM, PNG or JPEG, or - for standard input. OUT is a .pgm or a .png. Grey is (77·R + 150·G + 29·B) >> 8.`,
		Example: `  cardioid lab gray photo.jpg -o gray.png
  cardioid lab gray photo.ppm -o gray.pgm --block 32,8
  cardioid lab gray photo.ppm -o gray.pgm --streams 4`,
		Args: arguments(1, 1),
	}
	f := &grayFlags{device: addDeviceFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the file `OUT` to write, or - for a PGM on standard output")
	flags.Var(&f.block, "block", "threads a block, rather than 32,8")
	flags.IntVar(&f.span, "span", 0, "pixels a thread, `1|4|16`; it is 1 with --block, and else 16, which is fastest")
	flags.IntVar(&f.streams, "streams", 1, "also convert in `N` bands whose copies and kernels overlap, and show the gain")
	flags.Lookup("slow-float64").Hidden = true
	cmd.RunE = f.run
	return cmd
}

func (f *grayFlags) experiment(cmd *cobra.Command) (lab.Gray, error) {
	g := lab.Gray{Block: cmp.Or(image.Point(f.block), image.Pt(32, 8)), Span: 16, Streams: f.streams}
	if cmd.Flags().Changed("span") {
		g.Span = f.span
	} else if cmd.Flags().Changed("block") {
		g.Span = 1
	}
	switch {
	case g.Span != 1 && g.Span != 4 && g.Span != 16:
		return g, usagef("--span %d: want 1, 4 or 16", g.Span)
	case g.Streams < 1 || g.Streams > maxStreams:
		return g, usagef("--streams %d: want 1 to %d", g.Streams, maxStreams)
	case f.output == "":
		return g, usagef("say where the picture goes, such as -o gray.png")
	}
	return g, nil
}

func (f *grayFlags) run(cmd *cobra.Command, args []string) error {
	gray, err := f.experiment(cmd)
	if err != nil {
		return err
	}
	encode, known := map[string]func(io.Writer, *image.Gray) error{"": encodePGM, ".pgm": encodePGM, ".png": encodePNG}[strings.ToLower(filepath.Ext(f.output))]
	if !known {
		return usagef("cannot write grey as %s; the formats are .pgm and .png", filepath.Ext(f.output))
	}
	photo, err := interrupt.Call(cmd.Context(), func() (lab.Photo, error) { return openPhoto(cmd, args[0]) })
	if err != nil {
		return err
	}
	if err := (lab.Shape{Block: gray.Block}).Check(nil, gray.Threads(photo.Size)); err != nil {
		return usageError{err}
	}
	var report lab.GrayReport
	err = safefile.Write(cmd.Context(), f.output, cmd.OutOrStdout(), func(file *safefile.File) error {
		return f.device.use(cmd, func(e *engine.Engine) error {
			if report, err = gray.Run(cmd.Context(), e, photo); err != nil {
				return err
			}
			return encode(file, report.Picture)
		})
	})
	if err == nil {
		report.Print(reportWriter(cmd, f.output))
	}
	return err
}

func openPhoto(cmd *cobra.Command, path string) (lab.Photo, error) {
	in := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return lab.Photo{}, err
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	photo, err := lab.ReadPhoto(in)
	if err != nil {
		return photo, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return photo, nil
}

func encodePGM(w io.Writer, gray *image.Gray) error {
	_, err := fmt.Fprintf(w, "P5\n%d %d\n255\n", gray.Rect.Dx(), gray.Rect.Dy())
	if err == nil {
		_, err = w.Write(gray.Pix)
	}
	return err
}

func encodePNG(w io.Writer, gray *image.Gray) error {
	if gray.Rect.Empty() {
		return fmt.Errorf("a PNG cannot be %dx%d; write a .pgm", gray.Rect.Dx(), gray.Rect.Dy())
	}
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, gray)
}
