package engine

import (
	"image"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// SurveyWidth returns the side, in picture heights, of the square that Resolve surveys for a picture of a size.
func SurveyWidth(size image.Point) float64 { return 2 * max(surveyRadius, cornerOf(size)) }

// FitRange returns about the range that Resolve would find, from counts that are at hand: a square grid over
// SurveyWidth, with NaN for those unknown. It returns nil if too few have escaped to tell.
func FitRange(grid []float64, side int, transfer scene.Transfer) *scene.Range {
	const fewest = 16
	probes, counts := make([]probe, 0, len(grid)), make([]float64, 0, len(grid))
	step := surveyRadius / float64(side)
	for i, count := range grid {
		p, ok := newProbe(mgl64.Vec2{float64(i%side*2+1-side) * step, float64(side-1-i/side*2) * step}, 1)
		if ok && count < device.Undecided {
			probes, counts = append(probes, p), append(counts, count)
		}
	}
	if len(counts) < fewest {
		return nil
	}
	return fitRange(probes, counts, transfer)
}
