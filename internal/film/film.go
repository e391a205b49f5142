// Package film makes films of scenes: zooms, tours and loops of Julia seeds.
package film

import (
	"errors"
	"fmt"
	"image"
	"math"

	"cardioid/internal/scene"
	"cardioid/internal/seedpath"
)

// The limits of a film.
const (
	MaxSide   = 8192
	MinFPS    = 1
	MaxFPS    = 240
	MaxFrames = 10_000_000
	// MaxTurns bounds the turns of the picture and of the palette.
	MaxTurns = 1_000_000
)

// A Film says what to show. One scene makes a zoom from the whole set to it, or a loop if there is a Path. Several
// make a tour.
type Film struct {
	Scenes []scene.Scene
	// Path is the curve of a Julia seed, which goes the other way round if Backwards.
	Path      *seedpath.Path
	Backwards bool
	// From, if not nil, is log₂ of the zoom at which a zoom starts, with the scene's centre in the middle.
	From *float64
	// Hold is the seconds that a tour rests at each scene. With Loop it returns to the first.
	Hold float64
	Loop bool

	Size image.Point
	FPS  float64
	// Seconds is the length. If it is 0 it follows from Speed, in doublings a second, or from a default.
	Seconds, Speed float64
	// Spin is the degrees that the view turns, and Cycles the times that the palette goes round. Both end on the
	// last scene's own.
	Spin, Cycles float64

	// Samples is the number of samples a pixel, or engine.Adaptive.
	Samples int
	// EveryFrame draws each frame of a zoom by itself, as those of other films are drawn.
	EveryFrame bool
}

// check returns an error if a setting is wrong.
func (f Film) check() error {
	for _, s := range f.Scenes {
		if err := s.Validate(); err != nil {
			return err
		}
	}
	tour := len(f.Scenes) > 1
	switch {
	case len(f.Scenes) == 0:
		return errors.New("a film needs a scene")
	case min(f.Size.X, f.Size.Y) < 1 || max(f.Size.X, f.Size.Y) > MaxSide:
		return fmt.Errorf("a film has 1 to %d pixels a side, not %dx%d", MaxSide, f.Size.X, f.Size.Y)
	case !(f.FPS >= MinFPS && f.FPS <= MaxFPS):
		return fmt.Errorf("a film has %d to %d frames a second, not %g", MinFPS, MaxFPS, f.FPS)
	case !(f.Seconds >= 0 && f.Speed >= 0 && f.Hold >= 0):
		return errors.New("a film's length, speed and rests cannot be negative")
	case f.Seconds > 0 && f.Speed > 0:
		return errors.New("give a film its length or its speed, not both")
	case !(math.Abs(f.Spin) <= 360*MaxTurns && math.Abs(f.Cycles) <= MaxTurns):
		return fmt.Errorf("the view and the palette can each go round %d times at most", MaxTurns)
	case f.Path != nil && (tour || f.Speed > 0 || f.From != nil):
		return errors.New("a seed's path takes one scene and a length, but no speed or first zoom")
	case f.Path == nil && f.Backwards:
		return errors.New("only a seed's path can go backwards")
	case f.From != nil && (tour || !(*f.From < f.Scenes[0].Depth())):
		return errors.New("a first zoom needs one scene, whose own zoom is greater")
	case f.Loop && !tour && f.Path == nil:
		return errors.New("only a tour of two or more scenes can return to its start")
	case f.loops() && (math.Mod(f.Spin, 360) != 0 || math.Mod(f.Cycles, 1) != 0):
		return errors.New("a film that loops needs whole turns of the view and whole cycles of the palette")
	}
	return nil
}

func (f Film) loops() bool { return f.Path != nil || f.Loop }

// rate returns the frames a second as a fraction. Television's, such as 29.97, stand for thousands over 1001.
func (f Film) rate() (frames, seconds int) {
	if near := math.Round(f.FPS * 1.001); math.Mod(near, 6) == 0 && math.Abs(near/1.001-f.FPS) < 0.005 {
		return int(near) * 1000, 1001
	}
	if f.FPS == math.Round(f.FPS) {
		return int(f.FPS), 1
	}
	return int(math.Round(f.FPS * 1000)), 1000
}
