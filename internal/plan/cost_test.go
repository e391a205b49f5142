package plan_test

import (
	"image"
	"testing"

	"cardioid/internal/device"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

func TestPlainStepsAreTakenOnlyWhereCheapAndRight(t *testing.T) {
	for _, c := range []struct {
		keys        map[string]string
		slow, plain bool
	}{
		{map[string]string{"formula": "burning-ship", "center": "-1.76,-0.03", "zoom": "1e7"}, false, true},
		{map[string]string{"formula": "burning-ship", "center": "-1.76,-0.03", "zoom": "1e7"}, true, false},
		{map[string]string{"formula": "burning-ship", "center": "-1.76,-0.03", "zoom": "1e12"}, false, false},
		// float32 is not enough here, even with perturbation.
		{map[string]string{"formula": "perpendicular-ship", "center": "0.158206349140192,-0.573046546613112", "zoom": "8447"}, true, true},
		// Much of this is inside, where orbits are slow to settle.
		{map[string]string{"formula": "tricorn", "center": "0.29311540678222716,-0.6632009372938553", "zoom": "5e5"}, false, true},
		{map[string]string{"formula": "tricorn", "julia": "0.5,0.5", "center": "0.3,0.2", "zoom": "1e7"}, false, true},
		{map[string]string{"center": "-0.75,0.00001", "zoom": "1e6"}, false, true},
		// This set is flat round its seed, but its slow orbits hang on the seed's digits beyond float64.
		{map[string]string{
			"formula": "perpendicular-ship", "power": "5", "julia": "0.486025274710688102,0.384871061016320604", "center": "0,0", "zoom": "28.88",
		}, false, false},
		// This seed lies on its own Julia set, which therefore has detail at 0 on every scale.
		{map[string]string{"julia": "0,1", "center": "0,0", "zoom": "1e7", "stripes": "0.5"}, false, false},
	} {
		s := must(scene.Default().WithAll(c.keys))
		s.Iterations = 30_000
		r := plan.Request{Scene: s, Size: image.Pt(1920, 1080), SlowFloat64: c.slow, Channels: device.ChannelsOf(s.Coloring)}
		if method := frameOf(t, r).Program.Method(); (method == "direct") != c.plain {
			t.Errorf("%v, slow float64 %v: the method is %s", c.keys, c.slow, method)
		}
	}
}
