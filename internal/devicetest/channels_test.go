package devicetest_test

import (
	"flag"
	"fmt"
	"testing"

	"cardioid/internal/bench"
	"cardioid/internal/cpu"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/minibrot"
	"cardioid/internal/scene"
)

var channelSeeds = flag.Uint64("channel-seeds", 2, "how many seeds of random views to try the channels of jumps on")

// byPerturbation gives what a view beyond the textbook's depth should show. Perturbation hides no step from a channel.
func byPerturbation(t *testing.T, s scene.Scene) []expectation {
	host, frame := cpu.New(), variantOf(frameBy(t, s, "perturbation"), device.Float64, allChannels)
	return expectations(func(positions [][2]float32) []outcome {
		return iterated(t, host, frame, device.Points(bufferOf(t, host, positions)))
	})
}

func TestJumpsHideNothingFromTheChannels(t *testing.T) {
	if testing.Short() {
		t.Skip("under emulation the dives take many minutes")
	}
	var trials []trial
	periods := 0
	add := func(name string, s scene.Scene) {
		want := byPerturbation(t, s)
		if firmShare(want) < 0.1 {
			return
		}
		for _, e := range want {
			periods += int(min(e.period, 1))
		}
		trials = append(trials, trialsOf(t, name, s, want, "jumps")...)
	}
	for seed := range *channelSeeds {
		for _, number := range []int{3, 9, 14, 17, 20, 22, 24, 27} {
			s, about, err := bench.Dive(t.Context(), cpu.New(), seed, number)
			if err != nil {
				t.Fatal(err)
			}
			if s.Formula.Folds != 0 {
				continue
			}
			name := fmt.Sprintf("view %d of seed %d (%s)", number, seed, about)
			s.Iterations = 50_000
			add(name, s)
			if s, err = minibrot.Find(t.Context(), minibrot.Search{Scene: s, Radius: 0.5}); err == nil && s.Period < 3000 {
				s.Iterations = 200 * s.Period
				add("the minibrot in "+name, s)
			}
		}
	}
	if len(trials) < 6 || periods < 100 {
		t.Fatalf("only %d trials, with %d periods", len(trials), periods)
	}
	devicetest.Each(t, func(t *testing.T, d device.Device) {
		for _, tr := range trials {
			number := tr.frame.Program.Number
			if number == device.Pair && !d.Info().GPU {
				number = device.Float64
			}
			conform(t, tr.name, d, variantOf(tr.frame, number, device.Texture|device.Period), tr.want)
		}
	})
}
