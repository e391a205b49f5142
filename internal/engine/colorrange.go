package engine

import (
	"cmp"
	"math"
	"slices"

	"cardioid/internal/device"
	"cardioid/internal/scene"
)

// A distribution is a list of counts in rising order, with weights that sum to 1.
type distribution []weighted

type weighted struct{ count, weight float64 }

// distributionsOf returns those of the probes that escaped, by their two weights.
func distributionsOf(probes []probe, counts []float64) (even, central distribution) {
	order := make([]int, 0, len(counts))
	var evenSum, centralSum float64
	for i, count := range counts {
		if count < device.Undecided {
			order, evenSum, centralSum = append(order, i), evenSum+probes[i].even, centralSum+probes[i].central
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(counts[i], counts[j]) })
	even, central = make(distribution, len(order)), make(distribution, len(order))
	for rank, i := range order {
		even[rank], central[rank] = weighted{counts[i], probes[i].even / evenSum}, weighted{counts[i], probes[i].central / centralSum}
	}
	return even, central
}

// between returns the mean of the counts whose ranks, from 0 to 1, lie between two values. Unlike a single quantile,
// it changes smoothly with the weights.
func (d distribution) between(from, to float64) float64 {
	var sum, rank float64
	for _, e := range d {
		sum += (e.count - d[0].count) * max(min(rank+e.weight, to)-max(rank, from), 0)
		if rank += e.weight; rank >= to {
			break
		}
	}
	return d[0].count + sum/(to-from)
}

// logarithms returns the distribution of ln(1 + count − low), in which no single count has much say.
func (d distribution) logarithms(low float64) distribution {
	logs := make(distribution, len(d))
	for i, e := range d {
		logs[i] = weighted{math.Log1p(max(e.count-low, 0)), e.weight}
	}
	return logs
}

const (
	// With the default colouring, these are a quarter and three quarters of the way along the palette.
	backgroundUnits = 0.7
	detailUnits     = 4.2
	// leastSpread, in counts, keeps rounding errors from showing in a view that is nearly level.
	leastSpread = 0.25
	// leastContrast is the step of the logarithm that should lie between background and detail.
	leastContrast = 1.15
	mostBoost     = 2
)

// fitRange returns the range that suits the counts of a survey.
func fitRange(probes []probe, counts []float64, transfer scene.Transfer) *scene.Range {
	even, central := distributionsOf(probes, counts)
	if len(even) == 0 {
		return &scene.Range{Unit: 1}
	}
	low := even.between(0, 0.02)
	// The unit is a compromise between putting the background and the finest detail each at its best colours.
	background, detail := central.between(0.3, 0.7)-low, central.logarithms(low).between(0.93, 0.997)
	detail = math.Expm1(detail)
	r := &scene.Range{Unit: math.Sqrt(max(background, leastSpread) / backgroundUnits * max(detail, leastSpread) / detailUnits)}
	r.Low = low - r.Unit/16
	switch transfer {
	case scene.Log:
		// Where the detail stands on a plateau far above the lowest counts, the two are still too alike.
		contrast := math.Log((r.Unit + max(detail, background+leastSpread)) / (r.Unit + background))
		r.Boost = mostBoost * SmoothStep((leastContrast/contrast-1)/mostBoost)
	case scene.Histogram:
		// At the default density, the ranks then cover nearly one cycle.
		r.Boost = 1
		const ranks = device.Ranks - 1
		r.Quantiles = []float64{0}
		for i := range ranks {
			count := central.between(float64(i)/ranks, float64(i+1)/ranks)
			r.Quantiles = append(r.Quantiles, max((count-r.Low)/r.Unit, r.Quantiles[i]))
		}
	}
	return r
}
