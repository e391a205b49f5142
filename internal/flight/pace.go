package flight

import (
	"math"
	"time"

	"cardioid/internal/device"
)

// A pace is how work is cut up on a kind of device, with what samples have cost there lately.
type pace struct {
	gpu bool
	// patience is how long a Draw waits for the samples of its own frame. slice is how long the worker keeps the stage.
	patience, slice time.Duration
	// whole is the most that a frame may cost to be computed whole, and opening what is spent on the first samples of
	// a fractal. chunk is the length of any other job.
	whole, opening, chunk time.Duration
	// leastPicture and leastChunk, in samples, keep the device busy.
	leastPicture, leastChunk int

	// seconds and samples are sums over recent jobs, with fading weights.
	seconds, samples float64
	// tail is about how long recent jobs have waited for their last few samples.
	tail time.Duration
}

func paceOf(d device.Device, minor bool) pace {
	const ms = time.Millisecond
	p := pace{
		patience: 7 * ms, slice: 2 * ms, whole: 5 * ms, opening: 10 * ms, chunk: 8 * ms,
		leastPicture: 600, leastChunk: 256, seconds: 1e-4, samples: 2e3,
	}
	if d.Info().GPU {
		p = pace{
			gpu: true, patience: 12 * ms, slice: 2 * ms, whole: 10500 * time.Microsecond, opening: 10 * ms, chunk: 40 * ms,
			leastPicture: 1 << 15, leastChunk: 1 << 18, seconds: 1e-4, samples: 3e5,
		}
	}
	if minor {
		p.patience, p.slice, p.whole, p.opening = 2*ms, ms, 2*ms, 4*ms
	}
	return p
}

// learn takes in what some samples cost.
func (p *pace) learn(samples float64, took time.Duration) {
	// A small job lasts as long as its slowest sample, which says little about a large one.
	if samples < float64(p.leastChunk) && took < p.whole && took > p.cost(samples) {
		return
	}
	const memory = 10 * time.Millisecond
	keep := min(math.Exp(-float64(took)/float64(memory)), 0.8)
	p.seconds, p.samples = keep*p.seconds+took.Seconds(), keep*p.samples+samples
}

// cost returns the time that some samples are likely to take.
func (p *pace) cost(samples float64) time.Duration {
	const longest = 1e6
	return time.Duration(min(samples*p.seconds/p.samples, longest) * float64(time.Second))
}

// chunkSamples returns the most that a job should have, unless it is a whole frame. Each job leaves the device all but idle
// while its slowest samples finish, so it must be much longer than that. On a GPU it takes as many as it can.
func (p *pace) chunkSamples() int {
	if p.gpu {
		return math.MaxInt
	}
	const tails, longest = 8, 500 * time.Millisecond
	return max(int(p.affords(max(p.chunk, min(tails*p.tail, longest)))), p.leastChunk)
}

// affords returns the samples that are likely to take a time.
func (p *pace) affords(budget time.Duration) float64 { return budget.Seconds() * p.samples / p.seconds }
