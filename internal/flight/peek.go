package flight

import (
	"image"
	"math"
	"slices"
	"time"

	"cardioid/internal/route"
	"cardioid/internal/scene"
)

// Survey returns the counts in the middle of the last Wish's view, for a route.Pilot. They may be a moment old.
func (l *Live) Survey() route.Survey {
	const freshFor, freshWithin = 50 * time.Millisecond, 0.2
	c, p := l.course.Load(), &l.painter
	if c.paused() || time.Since(p.surveyed) < freshFor && math.Abs(c.depth-p.survey.View.Depth()) < freshWithin {
		return p.survey
	}
	size := route.SurveySize
	p.survey, p.surveyed = route.Survey{View: c.Scene.View, Size: size}, time.Now()
	l.exclusively(func() {
		st := &l.stage
		if st.epoch != c.epoch {
			return
		}
		coarsest := min(math.Log2(float64(size.Y)/float64(c.Size.Y)), 0) - 0.5
		layers := slices.DeleteFunc(place(st.layers, c), func(p placed) bool { return p.density < coarsest })
		counts, err := p.sample(st.device, layers, size, 1, true)
		if err != nil {
			l.complain(st.device, err)
			return
		}
		p.survey.Counts = counts
	})
	return p.survey
}

// Finished returns the pixels that an export of a scene would have, and the scene as that would fix it, if they are
// those of the picture at rest. Otherwise it returns nil.
func (l *Live) Finished(s scene.Scene, size image.Point) (rgba []byte, resolved scene.Scene) {
	c := l.course.Load()
	if size != c.Size || !s.Equal(c.Scene) {
		return nil, s
	}
	l.exclusively(func() {
		if still := l.stage.still; still.serial == c.serial && still.progress.Done {
			rgba, resolved = make([]byte, still.pixels.Len()), still.resolved
			if err := still.pixels.Read(rgba); err != nil {
				rgba = nil
				l.complain(l.stage.device, err)
			}
		}
	})
	return rgba, resolved
}
