package engine

import (
	"cmp"
	"math"
	"slices"

	"cardioid/internal/device"
)

// Adaptive is the number of samples a pixel that gives each pixel as many as it needs.
const Adaptive = 0

// MaxSamples bounds the samples of a pixel.
const MaxSamples = 1024

// A level is the number of samples for pixels of at least some roughness.
type level struct {
	roughness float32
	samples   int
}

// adaptiveLevels have odd numbers of samples, so that each pattern holds the pixel's centre. Fibonacci
// numbers spread best.
var adaptiveLevels = [device.Patterns]level{{0.01, 3}, {0.02, 9}, {0.04, 13}, {0.15, 21}}

// A sampling says where the samples of a pixel lie.
type sampling struct {
	// first is the first sample's place from the pixel's centre, and offsets are the others' places from that.
	first    [2]float32
	offsets  [][2]float32
	patterns [device.Patterns]device.Pattern
	// most is the largest number of further samples.
	most int
}

func newSampling(samples int) sampling {
	var s sampling
	for i, l := range adaptiveLevels {
		if samples != Adaptive {
			l = level{0, samples}
		}
		places := spread(l.samples)
		s.first, s.most = places[0], l.samples-1
		s.patterns[i] = device.Pattern{Roughness: l.roughness, Span: device.Span{First: uint32(len(s.offsets)), Count: uint32(s.most)}}
		for _, place := range places[1:] {
			s.offsets = append(s.offsets, [2]float32{place[0] - s.first[0], place[1] - s.first[1]})
		}
	}
	return s
}

// spread returns n places that cover a pixel evenly, the nearest to its centre first. Each has a column and a row to
// itself, and the golden ratio pairs them up.
func spread(n int) [][2]float32 {
	height := func(column int) float64 {
		turns := (float64(column) - float64(n-1)/2) * math.Phi
		return turns - math.Round(turns)
	}
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	slices.SortFunc(columns, func(a, b int) int { return cmp.Compare(height(a), height(b)) })
	// On this grain a float32 position is exact in the largest picture, so it cannot depend on how that is cut.
	const grain = 256
	middle := func(i int) float32 { return float32(math.Round((float64(2*i+1-n)/float64(2*n))*grain) / grain) }
	places := make([][2]float32, n)
	for row, column := range columns {
		places[row] = [2]float32{middle(column), middle(row)}
	}
	slices.SortStableFunc(places, func(a, b [2]float32) int { return cmp.Compare(a[0]*a[0]+a[1]*a[1], b[0]*b[0]+b[1]*b[1]) })
	return places
}
