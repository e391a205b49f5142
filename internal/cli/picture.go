package cli

import (
	"image"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

// pictureFlags are the flags that say how finely to draw.
type pictureFlags struct{ size, samples string }

func addPictureFlags(cmd *cobra.Command, size string) *pictureFlags {
	f := new(pictureFlags)
	cmd.Flags().StringVar(&f.size, "size", size, "the size in pixels, as `WxH`")
	cmd.Flags().StringVar(&f.samples, "samples", "auto", "samples a pixel, `N|auto`: 1 is the pixel's centre, and auto gives each pixel what it needs")
	return f
}

// values returns the size, and the samples a pixel or engine.Adaptive.
func (f *pictureFlags) values() (size image.Point, samples int, err error) {
	if size, err = scene.ParseSize(f.size); err != nil {
		return size, 0, usagef("--%w", err)
	}
	if strings.EqualFold(f.samples, "auto") {
		return size, engine.Adaptive, nil
	}
	if samples, err = strconv.Atoi(f.samples); err != nil || samples < 1 || samples > engine.MaxSamples {
		return size, 0, usagef("--samples %s: want auto, or a whole number from 1 to %d", scene.Quote(f.samples), engine.MaxSamples)
	}
	return size, samples, nil
}
