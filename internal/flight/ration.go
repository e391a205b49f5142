package flight

import (
	"image"
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

// A ration is the iteration limit for layers, where the scene's is far above the counts in view. A limit that suits
// the end of a flight would have every frame on the way wait for a handful of samples at the set's very edge, which
// come out as inside almost anyhow. The picture at rest always has the scene's own limit.
type ration struct {
	// limit holds in epoch. peak is the highest count met lately, and fades with each job.
	epoch uint64
	limit int64
	peak  float64
	// memory holds the samples by which a job is judged.
	memory canvas
}

const (
	leastRation = 1 << 15
	// A layer is judged by tasted×tasted of its samples, of which it may leave fewer than stragglers undecided.
	tasted, stragglers = 32, 5
	// headroom is the least factor between the counts that so few samples exceed and the ration.
	headroom = 8
	// If less than this share is undecided, it is the rim of the set, which a small rise of the limit narrows enough.
	rim = 0.03
	// halfLife is that of the peak, in frames' worth of samples.
	halfLife = 8
)

// rationed returns a scene, whose limit is not automatic, with that for a layer by a plan.
func (w *worker) rationed(s scene.Scene, p *plan.Plan) scene.Scene {
	if r := &w.ration; r.epoch != w.epoch {
		r.epoch, r.limit, r.peak = w.epoch, max(leastRation, headroom*p.Steps), 0
	}
	s.Iterations = min(s.Iterations, w.ration.limit)
	return s
}

// sketched returns a scene with the limit for a sketch, which is not worth a wait for the highest counts.
func (w *worker) sketched(s scene.Scene) scene.Scene {
	s = w.limited(s)
	s.Iterations = min(s.Iterations, max(w.ration.limit/headroom, leastRation))
	return s
}

// judge fits the ration to the counts of a finished job, and returns the share of its samples that a short limit has
// left undecided, which is 0 for mere stragglers.
func (w *worker) judge(j *job) (undecided float64, err error) {
	l, r := j.layer, &w.ration
	full := w.limited(j.course.Scene).Iterations
	if full <= leastRation || j.sketch {
		return 0, nil
	}
	part := l.samplesOf(j.cells)
	counts, err := r.memory.counts(w.stage.device, image.Pt(tasted, tasted), device.Layer{
		Field: l.field, Size: l.size, Origin: mgl64.Vec2{float64(part.Min.X), float64(part.Min.Y)},
		Matrix: mgl64.Diag2(mgl64.Vec2{float64(part.Dx()), float64(part.Dy())}).Mul(1.0 / tasted),
	})
	if err != nil {
		return 0, err
	}
	counts = slices.DeleteFunc(counts, func(count float64) bool { return !(count <= device.Undecided) })
	if len(counts) < stragglers {
		return 0, nil
	}
	slices.Sort(counts)
	top := counts[len(counts)-stragglers]
	if top == device.Undecided {
		share := float64(len(counts)-slices.Index(counts, device.Undecided)) / (tasted * tasted)
		if l.frame.Limit < full {
			undecided = share
		}
		if top = float64(l.frame.Limit); share < rim {
			top /= 4
		}
	}
	// A high limit proves inside what a low one left undecided, and then nothing in the counts says why it is needed.
	// So the peak fades slowly.
	r.peak = max(top, r.peak*math.Exp2(-j.samples()/float64(halfLife*j.course.pixels())))
	// Each new limit has its number type tried anew, so the ration falls only in long steps.
	if enough := max(int64(1)<<bits.Len64(uint64(headroom*r.peak)), leastRation); enough > r.limit || 4*enough <= r.limit {
		r.limit = enough
	}
	return undecided, nil
}
