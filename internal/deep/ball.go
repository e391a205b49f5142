package deep

import (
	"context"
	"math"

	"cardioid/internal/orbit"
)

// NoneEscape reports whether it can show that no sample escapes within the spec's limit, which is not automatic. It
// follows a disc that holds them all, which no fold makes larger, and needs no memory.
func NoneEscape(ctx context.Context, spec Spec) (bool, error) {
	const least = -900
	center := spec.centerOrbit()
	reference := newReference(center)
	defer reference.close()
	radius, added := 0.0, math.Exp2(max(spec.Radius, least))
	if spec.Julia != nil {
		radius, added = added, math.Exp2(least)
	}
	size := math.Sqrt(norm(center.Start.Complex()))
	for n := int64(0); n < spec.Limit+Overrun; {
		chunk, err := reference.next(ctx)
		if err != nil {
			return false, err
		}
		for _, v := range chunk.values {
			radius = radius*real(secant(complex(size+radius, 0), complex(size, 0), spec.Power)) + added
			if size = math.Sqrt(norm(v.Complex())); size+radius > orbit.Escape {
				return false, nil
			}
		}
		if n += int64(len(chunk.values)); spec.Progress != nil {
			spec.Progress(n, min(float64(n)/float64(spec.Limit), 1))
		}
	}
	return true, nil
}
