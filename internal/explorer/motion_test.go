package explorer

import (
	"math"
	"math/cmplx"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/flight"
	"cardioid/internal/input"
	"cardioid/internal/scene"
)

// awkward returns views in which a mistake in the transform shows.
func awkward(t *testing.T) map[string]scene.Scene {
	return map[string]scene.Scene{
		"home":   scene.Default(),
		"deep":   sceneWith(t, "center", "0,1", "zoom", "1e100"),
		"skewed": sceneWith(t, "center", "0,1", "zoom", "1e1000", "rotate", "33", "mirror", "true", "stretch", "3,20"),
	}
}

func eachView(t *testing.T, test func(r *rig)) {
	for name, s := range awkward(t) {
		t.Run(name, func(t *testing.T) { test(newRig(t, s)) })
	}
}

func TestWheelKeepsThePointUnderTheCursor(t *testing.T) {
	eachView(t, func(r *rig) {
		r.moveTo(mgl64.Vec2{311, 207})
		depth := r.scene().Depth()
		for step := range 200 {
			point := r.under()
			r.scroll(1)
			if far := r.pixelsFrom(point); far > 1e-6 {
				r.Fatalf("at step %d the point moved by %v pixels", step, far)
			}
		}
		if r.scene().Depth() >= depth+200*wheelDoublings-0.1 {
			r.Error("the zoom is not eased")
		}
		r.settle()
		if got := r.scene().Depth() - depth; math.Abs(got-200*wheelDoublings) > 1e-6 {
			r.Errorf("zoomed by %v doublings", got)
		}
	})
}

func TestZoomingOutAndInAgainLosesNothing(t *testing.T) {
	r := newRig(t, awkward(t)["deep"])
	r.moveTo(mgl64.Vec2{600, 400})
	point := r.under()
	for _, steps := range []float64{-800, 800} {
		r.scroll(steps)
		r.settle()
	}
	if far := r.pixelsFrom(point); far > 1e-6 {
		t.Errorf("the point moved by %v pixels", far)
	}
}

func TestDragCarriesThePointAtOnce(t *testing.T) {
	eachView(t, func(r *rig) {
		r.moveTo(mgl64.Vec2{100, 700})
		point := r.under()
		r.dragWith(0, input.LeftButton, r.at, mgl64.Vec2{900, 150})
		if far := r.pixelsFrom(point); far > 1e-6 || r.camera.Moving() {
			r.Errorf("the point is %v pixels from the cursor", far)
		}
	})
}

func TestTurningCarriesThePointRoundTheMiddle(t *testing.T) {
	eachView(t, func(r *rig) {
		r.moveTo(mgl64.Vec2{900, 400})
		point := r.under()
		r.dragWith(input.Ctrl|input.Shift, input.LeftButton, r.at, mgl64.Vec2{600, 100})
		if far := r.pixelsFrom(point); far > 1e-3 {
			r.Errorf("the point is %v pixels from the cursor", far)
		}
		r.write("r")
		if r.settle(); r.scene().Rotate != 0 || r.scene().Stretch != 1 {
			r.Errorf("not straight: %s", r.scene().TOML())
		}
	})
}

func TestBoxFillsTheWindow(t *testing.T) {
	eachView(t, func(r *rig) {
		r.moveTo(mgl64.Vec2{100, 100})
		corner := r.under()
		r.dragWith(input.Shift, input.LeftButton, r.at, mgl64.Vec2{400, 300})
		r.settle()
		if r.moveTo(mgl64.Vec2{}); r.pixelsFrom(corner) > 1e-3 {
			r.Errorf("the box's corner is %v pixels from the window's", r.pixelsFrom(corner))
		}
	})
}

func TestRightButtonFliesInAndOut(t *testing.T) {
	eachView(t, func(r *rig) {
		for _, sign := range []float64{1, -1} {
			r.moveTo(mgl64.Vec2{800, 300})
			point, depth := r.under(), r.scene().Depth()
			r.send(input.Event{Kind: input.Press, Button: input.RightButton})
			r.pass(2 * time.Second)
			if wish := r.options.Source.(*still).wish; wish.Focus != r.cursor || math.Abs(wish.Speed/usualSpeed-sign) > 0.2 {
				r.Errorf("the source was told of speed %v about %v", wish.Speed, wish.Focus)
			}
			r.send(input.Event{Kind: input.Release, Button: input.RightButton})
			r.settle()
			if got := r.scene().Depth() - depth; math.Abs(got-2*usualSpeed*sign) > 0.1 || r.pixelsFrom(point) > 1e-6 {
				r.Errorf("flew %v doublings, and %v pixels aside", got, r.pixelsFrom(point))
			}
			r.held = input.Shift
		}
	})
}

func TestHeldArrowKeepsPanningWhileAReferenceIsAwaited(t *testing.T) {
	start := awkward(t)["deep"]
	r := newRig(t, start)
	r.options.Source.(*still).status = flight.Status{Reference: &flight.Progress{Steps: 1234567, Share: 0.1}}
	r.send(input.Event{Kind: input.KeyDown, Key: input.Up})
	if start.Offset(r.scene().Center)[1] <= 0 {
		t.Error("the key does not show in the next frame")
	}
	r.pass(3 * time.Second)
	r.send(input.Event{Kind: input.KeyUp, Key: input.Up})
	r.pass(time.Second)
	if moved := start.Offset(r.scene().Center); moved[0] != 0 || moved[1] < 2 || r.lively {
		t.Errorf("moved by %v", moved)
	}
	r.find("Reference orbit: 1,234,567 steps")
	r.clickOn("Cancel")
	r.expect(start)
}

func TestFlightFromHomeArrivesExactlyAndHomeIsReachedAgain(t *testing.T) {
	goal := sceneWith(t, "center", "0,1", "zoom", "1e400", "range", "1000,10")
	r := newRig(t, goal, func(o *Options) { o.Fly = 300 })
	for depth := r.scene().Depth(); r.camera.Moving(); depth = r.scene().Depth() {
		if r.scene().Coloring.Range != nil {
			t.Fatal("the colours of the goal are used on the way")
		}
		if r.send(); math.Abs(r.scene().Depth()-depth) > 300*frameTimeStep.Seconds()*1.01 {
			t.Fatalf("a jump from depth %v to %v", depth, r.scene().Depth())
		}
	}
	r.expect(goal)
	r.tap(input.Home)
	r.settle()
	r.expect(scene.Default())
}

func TestTheViewStaysWithinTheLimitsOfAScene(t *testing.T) {
	r := newRig(t, scene.Default())
	r.scroll(-100)
	r.settle()
	for range 3 {
		r.dragWith(0, input.LeftButton, mgl64.Vec2{}, mgl64.Vec2{1100, 700})
	}
	r.dragWith(input.Shift, input.LeftButton, mgl64.Vec2{}, mgl64.Vec2{50, 50})
	for r.camera.Moving() {
		if r.send(); r.scene().Validate() != nil {
			t.Fatal(r.scene().Validate())
		}
	}
	r.write("j")
	if err := r.scene().Validate(); err != nil {
		t.Error(err)
	}
}

func TestJuliaSetOfThePointUnderTheCursorAndBack(t *testing.T) {
	eachView(t, func(r *rig) {
		start := r.scene()
		r.moveTo(mgl64.Vec2{500, 250})
		seed := r.under()
		r.write("j")
		if s := r.scene(); s.Julia == nil || !s.Julia.Equal(seed) || !s.View.Equal(s.Home()) {
			r.Fatalf("got %s", s.TOML())
		}
		r.dragWith(0, input.MiddleButton, r.at, mgl64.Vec2{600, 250})
		if by := r.scene().Julia.Complex() - seed.Complex(); real(by) <= 0 || math.Abs(imag(by)) > 1e-15 {
			r.Errorf("the seed moved by %v", by)
		}
		r.write("j")
		r.expect(start)
	})
}

func TestSeedAnimationRunsByTheClockAndReverses(t *testing.T) {
	r := newRig(t, sceneWith(t, "julia", "0.8,0"))
	angle := func() float64 { return cmplx.Phase(r.scene().Julia.Complex()) / (2 * math.Pi) }
	r.write(" ")
	for range 30 {
		r.clock = r.clock.Add(5 * frameTimeStep)
		r.send()
	}
	if math.Abs(angle()-0.1) > 0.002 {
		t.Errorf("%v of a round in 3 s", angle())
	}
	r.send(input.Event{Kind: input.Wheel, Steps: -2 * usualNotch, Mods: input.Ctrl})
	r.pass(6 * time.Second)
	r.write(" ")
	stopped := r.scene()
	if r.settle(); math.Abs(angle()+0.1) > 0.002 {
		t.Errorf("at %v after 6 s backwards", angle())
	}
	r.expect(stopped)
}

func TestSeedAnimationStaysInSightInADeepView(t *testing.T) {
	start := sceneWith(t, "julia", "0,1", "center", "0,1", "zoom", "1e300", "rotate", "40")
	r := newRig(t, start)
	r.write(" ")
	r.pass(5 * time.Second)
	if moved := start.Offset(*r.scene().Julia).Len(); moved < 1e-3 || moved > 0.1 || !r.scene().View.Equal(start.View) {
		t.Errorf("the seed moved by %v heights", moved)
	}
}

func TestSeedIsDraggedOnTheMap(t *testing.T) {
	r := newRig(t, sceneWith(t, "julia", "0,1"))
	r.write("v")
	middle := r.find("Drag the seed").Sub(mgl64.Vec2{0, insetHeight/2 + 12})
	r.dragWith(0, input.LeftButton, middle.Add(mgl64.Vec2{30, 30}), middle)
	if s, home := r.scene(), scene.Default().Center; cmplx.Abs(s.Julia.Complex()-home.Complex()) > 0.03 || !s.View.Equal(s.Home()) {
		t.Errorf("got %s", s.TOML())
	}
}

func TestDoubleClickFliesToAMinibrot(t *testing.T) {
	r := newRig(t, scene.Default())
	at := inPoints(r.ui.Screen(), r.scene().Offset(scene.NewPoint(-1.76+0.01i)))
	r.clickAt(at)
	r.clickAt(at)
	r.settle()
	if s := r.scene(); s.Period != 3 || cmplx.Abs(s.Center.Complex()+1.7548776662) > 1e-6 {
		t.Errorf("got %s", s.TOML())
	}
}

func TestEveryMoveIsUndoneAndRedoneExactly(t *testing.T) {
	r := newRig(t, awkward(t)["skewed"])
	from, to := mgl64.Vec2{300, 300}, mgl64.Vec2{450, 420}
	moves := []func(){
		func() { r.scroll(1); r.scroll(2) },
		func() { r.dragWith(0, input.LeftButton, from, to) },
		func() { r.dragWith(0, input.LeftButton, from, to) },
		func() { r.dragWith(input.Shift, input.LeftButton, from, to) },
		func() { r.dragWith(input.Alt, input.LeftButton, from, to) },
		func() { r.dragWith(0, input.RightButton, from, to) },
		func() { r.tap(input.Left) },
		func() { r.write("j") },
		func() { r.dragWith(input.Ctrl, input.LeftButton, from, to) },
		func() { r.write(" "); r.pass(time.Second); r.write(" ") },
	}
	for _, key := range "+,mnp]l5j" {
		moves = append(moves, func() { r.write(string(key)) })
	}
	scenes := []scene.Scene{r.scene()}
	for _, move := range moves {
		move()
		r.pass(time.Second)
		scenes = append(scenes, r.scene())
	}
	for i := range moves {
		r.ctrl('z')
		r.expect(scenes[len(moves)-1-i])
	}
	for i := range moves {
		r.ctrl('y')
		r.expect(scenes[i+1])
	}
}
