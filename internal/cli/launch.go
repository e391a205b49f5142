package cli

import (
	"cmp"
	"context"
	"image"
	"io"

	"github.com/spf13/cobra"

	"cardioid/internal/engine"
	"cardioid/internal/explorer"
	"cardioid/internal/export"
	"cardioid/internal/lab"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

// pairValue is the X,Y of a grid or a block. It is zero until it is set.
type pairValue image.Point

func (v *pairValue) String() string { return "" }
func (v *pairValue) Type() string   { return "X,Y" }

func (v *pairValue) Set(text string) error {
	p, err := lab.ParsePair(text)
	*v = pairValue(p)
	return err
}

// launchFlags are the flags that put the lab's plain kernel in place of the tuned ones.
type launchFlags struct {
	grid, block   pairValue
	tint, classic bool
}

func addLaunchFlags(cmd *cobra.Command) *launchFlags {
	f := new(launchFlags)
	cmd.Flags().Var(&f.grid, "grid", "run the plain kernel with so many blocks, rather than just enough to cover the picture")
	cmd.Flags().Var(&f.block, "block", "run the plain kernel with so many threads a block, rather than 16,16")
	cmd.Flags().BoolVar(&f.tint, "tint", false, "run the plain kernel, and show its blocks as hues and its idle lanes as darkness")
	cmd.Flags().BoolVar(&f.classic, "classic", false, "run the plain kernel, and show its whole counts modulo 256 as grey")
	listUnder(cmd, launchHeading, "grid", "block", "tint", "classic")
	return f
}

func (f *launchFlags) wanted() bool { return *f != launchFlags{} }

// values returns the launch and its look, if they suit a scene. All cards have the same limits on a launch.
func (f *launchFlags) values(s scene.Scene, size image.Point) (shape lab.Shape, look lab.Look, err error) {
	switch {
	case f.tint && f.classic:
		return shape, look, usagef("choose --tint or --classic, not both")
	case f.tint:
		look = lab.Tint
	case f.classic:
		look = lab.Classic
	}
	shape = lab.Shape{Grid: image.Point(f.grid), Block: cmp.Or(image.Point(f.block), lab.Textbook.Block)}
	if err := cmp.Or(shape.Check(nil, size), lab.CheckScene(s, size)); err != nil {
		return shape, look, usageError{err}
	}
	return shape, look, nil
}

// open shows the plain kernel in the window.
func (f *launchFlags) open(cmd *cobra.Command, window *windowFlags, s scene.Scene) error {
	size, _, err := window.picture.values()
	if err != nil {
		return err
	}
	shape, look, err := f.values(s, size)
	if err != nil {
		return err
	}
	return window.open(cmd, s, func(e *engine.Engine, wake func(), _ int) (explorer.Source, error) {
		return lab.NewLiveFractal(e, shape, look, wake), nil
	})
}

// A stillWriter draws a picture and encodes it.
type stillWriter interface {
	Write(context.Context, *engine.Engine, io.Writer) (export.Report, error)
}

// writer returns what writes a still: with the plain kernel, if that is wanted.
func (f *launchFlags) writer(s export.Still) (stillWriter, error) {
	if !f.wanted() {
		return s, nil
	}
	shape, look, err := f.values(s.Scene, s.Size)
	switch {
	case err != nil:
		return nil, err
	case s.Samples > 1:
		return nil, usagef("the plain kernel takes one sample a pixel; leave out --samples")
	case s.Format.Needs != picture.RGBA && s.Format.Needs != picture.Counts:
		return nil, usagef("the plain kernel makes 8-bit pictures and NPY files only")
	}
	return lab.Still{Still: s, Shape: shape, Look: look}, nil
}
