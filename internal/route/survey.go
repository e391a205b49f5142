package route

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// SurveySize is the size of the surveys that a Pilot is tuned to.
var SurveySize = image.Pt(72, 72)

// A Survey is a small picture of a view's counts.
type Survey struct {
	View scene.View
	Size image.Point
	// Counts holds the rows from the top, with NaN where no sample is fine enough.
	Counts []float64
}

// shows reports whether the survey is complete enough, and near enough to a view, to steer it by.
func (s Survey) shows(view scene.View) bool {
	known := 0
	for _, count := range s.Counts {
		if !math.IsNaN(count) {
			known++
		}
	}
	return 2*known > len(s.Counts) && math.Abs(view.Depth()-s.View.Depth()) < 1.5 && view.Offset(s.View.Center).Len() < 1
}

// A spot is a sample that lies close to the set's edge.
type spot struct {
	offset       mgl64.Vec2
	count, merit float64
}

// best returns the offset that is most worth flying to, preferring those near a given one and counts of a given rank.
func (s Survey) best(near mgl64.Vec2, rank float64) (offset mgl64.Vec2, found bool) {
	spots := s.spots()
	slices.SortFunc(spots, func(a, b spot) int { return cmp.Compare(a.count, b.count) })
	// Leaning to the middle of all detail keeps the picture full.
	var middle mgl64.Vec2
	for _, spot := range spots {
		middle = middle.Add(spot.offset.Mul(1 / float64(len(spots))))
	}
	near = near.Add(middle.Mul(0.4))
	top := math.Inf(-1)
	for i, spot := range spots {
		place := float64(i) / float64(len(spots))
		if score := spot.merit - 1.5*math.Abs(place-rank) - 5*spot.offset.Sub(near).Len(); score > top {
			top, offset = score, spot.offset
		}
	}
	return offset, len(spots) > 0
}

// around is how many samples to each side of a spot are looked at.
const around = 3

// steep is a rise from one sample to the next that puts the set within a few samples, since the distance to it is
// about the inverse of the counts' slope.
const steep = 0.4

func (s Survey) spots() []spot {
	var spots []spot
	slopes := s.slopes()
	sums := s.sumTraits(slopes)
	for y := around + 1; y < s.Size.Y-around-1; y++ {
		for x := around + 1; x < s.Size.X-around-1; x++ {
			i := y*s.Size.X + x
			if slopes[i].Len() <= steep || !(s.Counts[i] < device.Undecided) {
				continue
			}
			if merit, ok := s.merit(sums, i); ok {
				offset := mgl64.Vec2{float64(2*x + 1 - s.Size.X), float64(s.Size.Y - 1 - 2*y)}.Mul(0.5 / float64(s.Size.Y))
				spots = append(spots, spot{offset, s.Counts[i], merit})
			}
		}
	}
	return spots
}

// slopes returns the counts' rise from each sample to the next across and down. It is 0 next to an unknown sample,
// and next to the inside it is large.
func (s Survey) slopes() []mgl64.Vec2 {
	slopes := make([]mgl64.Vec2, len(s.Counts))
	for i := range len(s.Counts) - s.Size.X {
		for axis, next := range [2]int{i + 1, i + s.Size.X} {
			if rise := min(s.Counts[next], scene.MaxIterations) - min(s.Counts[i], scene.MaxIterations); !math.IsNaN(rise) {
				slopes[i][axis] = rise
			}
		}
	}
	return slopes
}

// traits describe the surroundings of a sample, as sums over them.
type traits struct {
	// xx, xy and yy are products of the slopes' directions.
	xx, xy, yy float64
	// agreement counts slopes that lead the same way as the next, and turns the ridges and valleys.
	inside, agreement, turns float64
}

func (t traits) plus(u traits, sign float64) traits {
	return traits{
		t.xx + sign*u.xx, t.xy + sign*u.xy, t.yy + sign*u.yy,
		t.inside + sign*u.inside, t.agreement + sign*u.agreement, t.turns + sign*u.turns,
	}
}

// sumTraits returns, for each sample, the traits of all those in its column and above it.
func (s Survey) sumTraits(slopes []mgl64.Vec2) []traits {
	sums := make([]traits, len(slopes))
	for i := s.Size.X; i < len(slopes)-s.Size.X; i++ {
		x, y := slopes[i][0], slopes[i][1]
		square := x*x + y*y + 1e-9
		t := traits{xx: x * x / square, xy: x * y / square, yy: y * y / square}
		if s.Counts[i] >= device.Undecided {
			t.inside = 1
		}
		if x*slopes[i+1][0]+y*slopes[i+1][1] > 0 {
			t.agreement = 1
		}
		if min(x*slopes[i+1][0], y*slopes[i+s.Size.X][1]) < -steep*steep/4 {
			t.turns = 1
		}
		sums[i] = sums[i-s.Size.X].plus(t, 1)
	}
	return sums
}

// merit judges the surroundings of sample i. Shapes are better than parallel lines, and than noise or the inside,
// near which counts grow fast. A sample that stands above its neighbours is nearer to the set than they are.
// A slope without ridges or valleys, such as leads up to a smooth edge, is no detail however steep it is.
func (s Survey) merit(sums []traits, i int) (merit float64, ok bool) {
	const samples = (2*around + 1) * (2*around + 1)
	var t traits
	var lower float64
	for j := i - around; j <= i+around; j++ {
		t = t.plus(sums[j+around*s.Size.X], 1).plus(sums[j-(around+1)*s.Size.X], -1)
		for k := j - around*s.Size.X; k <= j+around*s.Size.X; k += s.Size.X {
			if s.Counts[k] < s.Counts[i] {
				lower++
			}
		}
	}
	// In noise a third of neighbouring slopes agree; among shapes, most do.
	order := min(t.agreement/samples/0.65, 1)
	variety := 2 * math.Sqrt(max(t.xx*t.yy-t.xy*t.xy, 0)) / samples
	return 2*variety + 2*order + lower/samples/2 + min(t.turns, 10)/10 - min(t.inside, 4)/2, t.turns >= 3
}
