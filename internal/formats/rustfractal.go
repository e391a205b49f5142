package formats

import (
	"strings"

	"cardioid/internal/scene"
)

// readRustFractal reads a location of rust-fractal, whose imaginary axis points down.
func readRustFractal(r *reading) {
	for _, key := range []string{"real", "imag", "zoom"} {
		if !r.has(key) {
			r.failf("%s is missing: a location of rust-fractal has real, imag and zoom (a scene of Cardioid has center and zoom)", key)
		}
	}
	s := &r.Scene
	s.Center, s.Zoom = scene.Point{Re: r.decimal("real", 0), Im: r.decimal("imag", 0)}, r.decimal("zoom", 1)
	s.Mirror, s.Rotate = true, r.float("rotate", 0)
	r.setLimit("iterations", scene.Auto)
	r.setPower("fractal_power", r.float("fractal_power", 2))
	if r.has("fractal_type") && !strings.EqualFold(r.values["fractal_type"], "mandelbrot") {
		r.lack("fractal_type", "such formula of rust-fractal, only mandelbrot")
	}
}
