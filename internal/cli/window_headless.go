//go:build headless

package cli

import (
	"errors"
	"image"
)

func openWindow(image.Point, bool, func(string)) (window, error) {
	return nil, errors.New("this build has no window; `cardioid render -o picture.png` makes a picture without one")
}
