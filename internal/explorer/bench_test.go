package explorer

import (
	"testing"
	"time"

	"cardioid/internal/input"
	"cardioid/internal/scene"
)

// BenchmarkOverlay times a frame of flight without its picture, under the panel and the frame times.
func BenchmarkOverlay(b *testing.B) {
	r := newRig(b, scene.Default())
	r.tap(input.Tab)
	r.write("f")
	for i := 0; b.Loop(); i++ {
		r.meter.record(r.clock, time.Duration(i%7)*time.Millisecond, time.Millisecond)
		r.scroll(float64(i/100%2*2-1) / -10)
	}
}
