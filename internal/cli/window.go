//go:build !headless

package cli

import (
	"image"

	"cardioid/render"
)

func openWindow(size image.Point, copyFrames bool, notify func(line string)) (window, error) {
	return render.Open(render.Options{Size: size, Copy: copyFrames, Notify: notify})
}
