package flight

import (
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

func TestSettlesOnTheExportedPicture(t *testing.T) {
	r := cpuRig(t)
	r.settle()
	for _, speed := range []float64{12, -20, 9} {
		r.wish.Focus, r.wish.Speed = mgl64.Vec2{-0.04, 0.05}, speed
		for range 12 {
			r.wish.Scene.View = r.wish.Scene.Zoomed(r.wish.Focus, speed/60)
			r.frame()
		}
	}
	r.settle()
	for _, change := range [][2]string{
		{"shift", "0.3"}, {"transfer", "histogram"}, {"relief", "0.5"}, {"light", "10,30"}, {"iterations", "70"},
		{"rotate", "33"}, {"julia", "-0.8,0.156"}, {"julia", "-0.8,0.16"}, {"formula", "burning-ship"},
	} {
		t.Log(change)
		r.set(change[0], change[1])
		r.settle()
	}
}
