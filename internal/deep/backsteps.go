package deep

import (
	"math"

	"cardioid/internal/orbit"
)

// A Backstep recovers one of the points that a jump hides, for the textures. Let w be the jump's landing without its
// Z term, in units of 2^max(ExponentT + ScaleT, ExponentC + ScaleC). Then each Backstep in turn gives
//
//	m = w − Injection·v,   s = ᵖ√(1 + Gain·m),   the point Z·s,   and the next w = p·m/(1 + s + … + sᵖ⁻¹)
//
// Going backwards draws orbits together, so float32 is enough. The kernels use the same layout.
type Backstep struct {
	Z, Gain, Injection [2]float32
}

// A hiding notes what the jumps so far hide of a reference.
type hiding struct {
	// recent holds the latest points, in a ring. The last of them is where a jump would now land.
	recent [TextureMemory + 1]orbit.Value
	count  int64
	// nearest is the least norm before that point.
	nearest wide

	backsteps [][TextureMemory]Backstep
	// radii holds log₂ of the |t| below which each jump starts nearer to 0 than any point that it hides.
	radii []float64
}

func newHiding(spec Spec) *hiding {
	if !spec.Textures && !spec.Periods {
		return nil
	}
	return &hiding{nearest: never}
}

func (h *hiding) at(step int64) *orbit.Value { return &h.recent[step%int64(len(h.recent))] }

// pass adds the reference's next points.
func (h *hiding) pass(values ...orbit.Value) {
	for _, v := range values {
		if h.count > 0 {
			z := wideOf(*h.at(h.count - 1))
			if size := (wide{complex(norm(z.m), 0), 2 * z.e}).normal(); larger(size, h.nearest) != size {
				h.nearest = size
			}
		}
		*h.at(h.count) = v
		h.count++
	}
}

// keep describes a jump that lands at the latest point.
func (h *hiding) keep(j *Jump[float64], spec Spec, v variables) {
	// A sample's point is never so much nearer to 0 than the reference's.
	const margin = 4
	h.radii = append(h.radii, float64(spec.Power)*h.nearest.log2()/2-margin)
	if !spec.Textures {
		return
	}
	h.backsteps = append(h.backsteps, [TextureMemory]Backstep{})
	backsteps := &h.backsteps[len(h.backsteps)-1]
	unit := wide{1, int(max(j.ExponentT+j.ScaleT, j.ExponentC+j.ScaleC))}
	for k := range min(h.count-1, TextureMemory) {
		z := wideOf(*h.at(h.count - 2 - k)).normal()
		backsteps[k].Z = z.narrow()
		if v == bothVariables {
			backsteps[k].Injection = wide{inverse(unit.m), int(j.ScaleC) - unit.e}.narrow()
		}
		unit = unit.mul(wide{inverse(slope(z.m, spec.Power)), -z.e * (spec.Power - 1)})
		backsteps[k].Gain = unit.mul(wide{scale(inverse(z.m), float64(spec.Power)), -z.e}).narrow()
	}
}

// narrow rounds w to float32. It is 0 if a product of two such numbers might not fit.
func (w wide) narrow() [2]float32 {
	const largest = 60
	if w = w.normal(); w.e > largest || math.IsNaN(real(w.m)) {
		return [2]float32{}
	}
	z := scale(w.m, two(w.e))
	return [2]float32{float32(real(z)), float32(imag(z))}
}

// watchful returns Jumps.Watchful for some jumps with radii in t.
func (h *hiding) watchful(radii []float64, first int) []int32 {
	for i, radius := range radii {
		h.radii[i] = min(h.radii[i], radius)
	}
	return bySize(h.radii, first)
}
