//go:build linux && !headless

package render_test

import (
	"testing"

	"cardioid/cuda/fake"
)

func TestLabKeysChangeTheLaunch(t *testing.T) {
	d := newDesk(t)
	d.open("--block 16,16")
	d.do("key f")
	d.expectStill()
	d.do("key t shift+x y")
	d.args = append(d.args, "--tint", "--block", "8,32")
	d.expectStill()
	d.quit()
}

func TestOneThreadOnEndlessWorkLeavesTheWindowAlive(t *testing.T) {
	if *deviceName == "cpu" {
		fake.Use(t, "")
	}
	d := newDesk(t)
	// The card loads after the window has opened, and the picture must move to it.
	d.open("--device auto --grid 1,1 --block 1,1 --iterations 2e9 --range 0,1 --center 0,0 --zoom 100")
	d.await("the card", func(f frame) bool { return f.Device == "cuda:0" })
	d.do("key plus")
	d.await("the zoom", func(f frame) bool { return d.scene(f).Depth() > 7 })
	d.quit()
}
