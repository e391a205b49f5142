package flight

import (
	"image"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/engine"
	"cardioid/internal/scene"
)

// A tint is the automatic colour range on show, which follows the view without flicker.
type tint struct {
	shown *scene.Range
	// epoch and at are those of the frame that it was last shown in.
	epoch uint64
	at    time.Time
}

// follow moves the range towards a target for a frame, and reports whether it has arrived.
func (t *tint) follow(target *scene.Range, epoch uint64, now time.Time) (arrived bool) {
	const (
		// lag is the time constant. The last of the way is gone at leastSpeed, in units a second.
		lag, leastSpeed = 0.2, 0.4
		// The first step after a rest is that of one frame.
		longestStep = 0.05
	)
	from, seconds, fresh := t.shown, min(now.Sub(t.at).Seconds(), longestStep), t.epoch != epoch
	t.shown, t.epoch, t.at = target, epoch, now
	if fresh {
		return true
	}
	apart := math.Abs(from.Low-target.Low)/target.Unit + math.Abs(math.Log(from.Unit/target.Unit)) + math.Abs(from.Boost-target.Boost)
	left := min(math.Exp(-seconds/lag), 1-leastSpeed*seconds/apart)
	if !(left > 0) {
		return true
	}
	// However fast the view moves, the colours never lag so far that the picture goes dark or flat.
	r := from.Toward(target, 1-left)
	r.Low = mgl64.Clamp(r.Low, target.Low-0.8*target.Unit, target.Low+0.1*target.Unit)
	r.Unit = mgl64.Clamp(r.Unit, target.Unit/2, 2*target.Unit)
	t.shown = r
	return false
}

// rangeFor returns the range that suits a course: the survey's if that was of this very view, and else one fitted to
// the samples at hand, which are always of the present.
func (p *painter) rangeFor(st *stage, c *course, layers []placed) (*scene.Range, error) {
	if c.Scene.Coloring.Range != nil {
		return c.Scene.Coloring.Range, nil
	}
	// An animation has no samples round the view.
	if o := st.outlook; o.epoch == c.epoch && o.fitted != nil && (sameSurvey(o.course, c) || c.animated()) {
		return o.fitted, nil
	}
	const side = 56
	counts, err := p.sample(st.device, layers, image.Pt(side, side), engine.SurveyWidth(c.Size), false)
	if err != nil {
		return nil, err
	}
	switch fitted := engine.FitRange(counts, side, c.Scene.Coloring.Transfer); {
	case fitted != nil:
		return fitted, nil
	case p.tint.shown != nil:
		return p.tint.shown, nil
	}
	return &scene.Range{Unit: 1}, nil
}
