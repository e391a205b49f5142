package engine

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

var (
	benchSize     = flag.String("size", "1920x1080", "the size of the benchmarks' pictures")
	benchColoring = flag.String("coloring", "", "keys of the benchmarks' colouring, each followed by its value")
	benchLevels   = flag.String("levels", "", "other levels of anti-aliasing to try, each like 0.01:3,0.03:5,0.1:13,0.3:21")
)

var benchViews = strings.Fields(`home julia-spiral julia-rabbit seahorse-1e3 seahorse-1e10 bulb-edge seahorse-1e12 long-orbit-1e24
	minibrot-1e25 spar-1e27 nucleus-1e27 deep-1e43 deep-1e148 flake-1e157 trees-1e227 deep-1e1105`)

// benchScene returns a view of testdata/truth.
func benchScene(b *testing.B, name string) scene.Scene {
	var view map[string]any
	decoder := json.NewDecoder(strings.NewReader(string(must(os.ReadFile("../../testdata/truth/" + name + ".json")))))
	decoder.UseNumber()
	if err := decoder.Decode(&view); err != nil {
		b.Fatal(err)
	}
	pairs := strings.Fields(*benchColoring)
	for key, value := range view {
		if key != "pixels" && key != "size" {
			pairs = append(pairs, key, fmt.Sprint(value))
		}
	}
	return changed(scene.Default(), pairs...)
}

func benchSpec(b *testing.B, e *Engine, name string) Spec {
	s, size := benchScene(b, name), must(scene.ParseSize(*benchSize))
	s, p, err := e.Resolve(b.Context(), plan.Request{Scene: s, Size: size, Channels: device.ChannelsOf(s.Coloring)}, nil)
	if err != nil {
		b.Fatal(err)
	}
	return Spec{Frame: must(p.Frame(b.Context(), s, size)), Size: size, Coloring: s.Coloring}
}

// A trial is a picture with what it cost.
type trial struct {
	pixels        []byte
	samples, time float64
}

func try(b *testing.B, d device.Device, spec Spec, samples, runs int) (best trial) {
	counted := &counter{Device: d}
	spec.Samples, best.time = samples, math.Inf(1)
	for range runs {
		start := time.Now()
		p := must(NewPicture(counted, spec))
		if err := p.Finish(b.Context(), nil); err != nil {
			b.Fatal(err)
		}
		best.time = min(best.time, time.Since(start).Seconds())
		best.pixels = contents(b, p.Pixels())
		p.Close()
	}
	best.samples = float64(counted.samples) / float64(runs*spec.Size.X*spec.Size.Y)
	return best
}

// levelsToTry returns the levels of the -levels flag, after those in use.
func levelsToTry(b *testing.B) [][device.Patterns]level {
	all := [][device.Patterns]level{adaptiveLevels}
	for text := range strings.FieldsSeq(*benchLevels) {
		var levels [device.Patterns]level
		for i, pair := range strings.Split(text, ",") {
			if _, err := fmt.Sscanf(pair, "%g:%d", &levels[i].roughness, &levels[i].samples); err != nil {
				b.Fatal(err)
			}
		}
		all = append(all, levels)
	}
	return all
}

// BenchmarkAntiAliasing sets adaptive sampling beside 16 samples a pixel: their times, and their errors against 256.
func BenchmarkAntiAliasing(b *testing.B) {
	e, tried := must(Open(Choice{}, Options{})), levelsToTry(b)
	defer func() { adaptiveLevels, _ = tried[0], e.Close() }()
	logs := make([]struct{ time, error, views float64 }, len(tried))
	for _, name := range benchViews {
		b.Run(name, func(b *testing.B) {
			spec := benchSpec(b, e, name)
			truth, sixteen := try(b, e.Device(), spec, 256, 1), try(b, e.Device(), spec, 16, 3)
			wanted := distance(sixteen.pixels, truth.pixels)
			for i, levels := range tried {
				adaptiveLevels = levels
				adaptive := try(b, e.Device(), spec, Adaptive, 2)
				got := distance(adaptive.pixels, truth.pixels)
				logs[i].time += math.Log(adaptive.time / sixteen.time)
				logs[i].error += math.Log(got / wanted)
				if logs[i].views++; i == 0 {
					b.ReportMetric(adaptive.time*1e9, "ns/op")
					b.ReportMetric(adaptive.samples, "samples")
					b.ReportMetric(adaptive.time/sixteen.time, "of-16's-time")
					b.ReportMetric(got, "error")
					b.ReportMetric(wanted, "16's-error")
				}
			}
		})
	}
	for i, sum := range logs {
		fmt.Printf("%v on %s, as geometric means: %.2f of the time of 16 samples, %.2f of their error\n",
			tried[i], e.Device().Info().Name, math.Exp(sum.time/sum.views), math.Exp(sum.error/sum.views))
	}
}

// BenchmarkResolve times the survey of a view whose plan is at hand, as in flight.
func BenchmarkResolve(b *testing.B) {
	e := onCPU()
	for _, name := range benchViews {
		b.Run(name, func(b *testing.B) {
			request := plan.Request{Scene: changed(benchScene(b, name), "iterations", "auto"), Size: must(scene.ParseSize(*benchSize))}
			p := must(e.Plan(b.Context(), request))
			for b.Loop() {
				if _, _, err := e.Resolve(b.Context(), request, p); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
