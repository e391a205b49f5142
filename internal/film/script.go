package film

import (
	"fmt"
	"math"
	"sort"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// A script says what each frame of a film shows.
type script struct {
	Film
	clips  []*clip
	frames int
}

// A clip is one unbroken motion. Its time runs from 0 to 1.
type clip struct {
	first, frames int
	// at gives the scene at a time. Between the ends, its colour range is nil wherever it should follow the view.
	at func(time float64) scene.Scene
	// A clip that loops does not reach time 1, which is the same as 0.
	loops bool
	// anchors are the scenes whose references serve the clip, the likeliest first.
	anchors []scene.Scene
	// dive is set if the clip is a zoom about one point.
	dive *dive
	// into is set if the clip dissolves into another.
	into *clip
}

const (
	loopSeconds = 12
	// A film goes at usualSpeed, in doublings a second. If it would be longer than longFilm it goes up to topSpeed.
	usualSpeed, topSpeed = 1.5, 4
	shortFilm, longFilm  = 3, 60
	// longestRamp is the seconds that a motion takes to reach its speed, and to stop.
	longestRamp = 2.0
)

func newScript(f Film) (*script, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	s := &script{Film: f}
	var err error
	switch {
	case f.Path != nil:
		err = s.addLoop()
	case len(f.Scenes) == 1:
		err = s.addZoom()
	default:
		err = s.addTour()
	}
	return s, err
}

// add appends a clip that ends so many seconds into the film.
func (s *script) add(c *clip, end float64) error {
	frames, seconds := s.rate()
	last := math.Round(end * float64(frames) / float64(seconds))
	if !(last <= MaxFrames) {
		return fmt.Errorf("a film has at most %d frames, not %.3g: make it shorter or faster", MaxFrames, last)
	}
	if c.first, c.frames = s.frames, max(int(last), 1)-s.frames; c.frames > 0 {
		s.clips, s.frames = append(s.clips, c), s.frames+c.frames
	}
	return nil
}

// duration returns the seconds for motions of some length in doublings, each of which eases in and out.
func (s *script) duration(length float64, motions int) float64 {
	speed := s.Speed
	if speed == 0 {
		speed = mgl64.Clamp(length/longFilm, usualSpeed, topSpeed)
	}
	steady := length / speed
	eased := steady + min(longestRamp*float64(motions), steady/2)
	if s.Speed > 0 {
		return eased
	}
	return max(eased, shortFilm)
}

// eased returns the share of a motion that is done at a time from 0 to 1.
func eased(time, seconds float64) float64 {
	if time > 0.5 {
		return 1 - eased(1-time, seconds)
	}
	ramp := min(longestRamp/seconds, 1.0/3)
	done := time - ramp/2
	if x := time / ramp; x < 1 {
		// The pace rises as a smooth step.
		done = ramp * x * x * x * (1 - x/2)
	}
	return done / (1 - ramp)
}

func (s *script) addLoop() error {
	start, seconds := s.Scenes[0], s.Seconds
	if start.Julia == nil {
		// As in the window, the point in view becomes the seed.
		start.Julia, start.Period, start.Coloring.Range = new(start.Center), 0, nil
		start.View = start.Home()
	}
	if seconds == 0 {
		seconds = loopSeconds
	}
	return s.add(&clip{loops: true, at: func(phase float64) scene.Scene {
		if s.Backwards {
			phase = -phase
		}
		now := start
		now.Julia = new(s.Path.Seed(start, phase-math.Floor(phase)))
		return now
	}}, seconds)
}

// locate returns a frame's clip.
func (s *script) locate(frame int) *clip {
	return s.clips[sort.Search(len(s.clips), func(i int) bool { return s.clips[i].first > frame })-1]
}

// span is the number of frames from time 0 to time 1.
func (c *clip) span() int {
	if c.loops {
		return c.frames
	}
	return c.frames - 1
}

func (c *clip) time(frame int) float64 {
	if c.span() == 0 {
		return 1
	}
	return float64(frame-c.first) / float64(c.span())
}

// behind returns how far a frame's rotation, in degrees, and its palette are short of the scene's own.
func (s *script) behind(frame int) (spin, cycles float64) {
	var left float64
	switch {
	case s.loops():
		left = -float64(frame) / float64(s.frames)
	case s.frames > 1:
		left = 1 - eased(float64(frame)/float64(s.frames-1), float64(s.frames)/s.FPS)
	}
	return s.Spin * left, s.Cycles * left
}

// turned adds a frame's spin and palette cycling to its scene.
func (s *script) turned(now scene.Scene, frame int) scene.Scene {
	spin, cycles := s.behind(frame)
	spin = math.Remainder(spin, 360)
	now.Rotate -= spin
	if now.Stretch != 1 {
		// The picture turns as a whole, so the stretch must keep its direction in the plane.
		now.StretchAngle += spin
	}
	now.Coloring.Shift -= math.Remainder(cycles, 1)
	return now
}
