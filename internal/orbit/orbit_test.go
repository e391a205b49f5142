package orbit

import (
	"math/cmplx"
	"testing"

	"cardioid/internal/scene"
)

func TestFollowsFloat64(t *testing.T) {
	const c = -0.1 + 0.3i
	for power := 2; power <= 8; power++ {
		z := make([]Value, 20)
		n := New(Spec{C: scene.NewPoint(c), Power: power, Resolution: -200}).Fill(z, nil)
		var want complex128
		for _, v := range z[:n] {
			want = cmplx.Pow(want, complex(float64(power), 0)) + c
			if cmplx.Abs(v.Complex()-want) > 1e-12 {
				t.Fatalf("power %d: got %v, want %v", power, v, want)
			}
		}
	}
}
