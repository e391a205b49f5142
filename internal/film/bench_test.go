package film_test

import (
	"flag"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/bench"
	"cardioid/internal/engine"
	"cardioid/internal/export"
	"cardioid/internal/film"
	"cardioid/internal/picture"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

var (
	benchSize   = flag.String("size", "1280x720", "the size of the benchmark's films")
	benchSeed   = flag.Uint64("seed", 1, "the seed of the benchmark's random views")
	benchDevice = flag.String("device", "auto", "the benchmark's device")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkZoom films the way to each random view at four doublings a second. Its floor is the time of as many samples
// as the film's map has, at the rate of plain frames along the way.
func BenchmarkZoom(b *testing.B) {
	e := must(engine.Open(must(engine.ParseChoice(*benchDevice)), engine.Options{}))
	defer func() { _ = e.Close() }()
	size := must(scene.ParseSize(*benchSize))
	for number := 1; number <= 30; number++ {
		b.Run(fmt.Sprint("random-", number), func(b *testing.B) {
			s, about, err := bench.Dive(b.Context(), e.Host(), *benchSeed, number)
			if err != nil {
				b.Fatal(err)
			}
			// A wide map has framesADoubling frames' worth of samples, and reaches some doublings past the ends.
			const stops, framesADoubling, beyond = 8, 7.7, 2.5
			doublings := s.Depth() - s.Home().Depth()
			var frame time.Duration
			for stop := range stops {
				still := export.Still{Scene: s, Size: size, Samples: 1, Format: must(picture.Named("ppm", picture.Options{}))}
				still.Scene.View = s.Zoomed(mgl64.Vec2{}, -doublings*(float64(stop)+0.5)/stops)
				draw := func() time.Duration { return must(still.Write(b.Context(), e, io.Discard)).Pixels }
				frame += min(draw(), draw()) / stops
			}
			for b.Loop() {
				job := must(film.NewJob(film.Film{Scenes: []scene.Scene{s}, Size: size, FPS: 60, Speed: 4}, film.Output{Path: safefile.Stdout, Stdout: io.Discard}))
				report := must(job.Run(b.Context(), func(work func(*engine.Engine) error) error { return work(e) }))
				b.ReportMetric(float64(report.Frames), "frames")
			}
			b.ReportMetric(frame.Seconds()*framesADoubling*(doublings+beyond), "floor-s")
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "film-s")
			b.Log(about)
		})
	}
}
