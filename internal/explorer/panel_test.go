package explorer

import (
	"image/color"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
	"cardioid/internal/places"
	"cardioid/internal/scene"
)

func TestWrongZoomShowsAMessageAndKeepsTheView(t *testing.T) {
	start := awkward(t)["skewed"]
	r := newRig(t, start)
	r.tap(input.Tab)
	r.enter("Zoom", "2e30")
	typed := r.scene()
	if typed.Text("zoom") != "2e30" {
		t.Fatalf("zoom %s", typed.Text("zoom"))
	}
	for _, wrong := range []string{"-", "1e", "", "0,5", "NaN", "0", "1e6.12x", "1e999999999"} {
		r.enter("Zoom", wrong)
		r.expectComplaint("zoom")
		r.expect(typed)
	}
	if r.enter("Zoom", "1e6.12"); r.scene().Text("zoom") == sceneWith(t, "zoom", "1e6").Text("zoom") {
		t.Error("1e6.12 was cut to 1e6")
	}
	if !r.scene().Equal(typed) {
		r.ctrl('z')
	}
	r.ctrl('z')
	r.expect(start)
}

func TestFieldsKeepEveryDigitAndTheKeysToThemselves(t *testing.T) {
	r := newRig(t, scene.Default())
	r.tap(input.Tab)
	digits := "-0." + strings.Repeat("1234567", 300)
	r.enter("Centre", digits)
	r.expect(sceneWith(t, "center", digits+",0"))
	r.enter("Centre", "0.25, -0.5")
	r.expect(sceneWith(t, "center", "0.25,-0.5"))
	r.enter("Centre", "0,5")
	r.expectComplaint("center")
	r.enter("Iterations", "qj s")
	r.expectComplaint("iterations")
	if r.expect(sceneWith(t, "center", "0.25,-0.5")); !r.open {
		t.Error("typing q quit")
	}
}

func TestPanelChangesTheFractalAndNotTheView(t *testing.T) {
	r := newRig(t, scene.Default())
	r.tap(input.Tab)
	r.clickOn("Tricorn")
	r.clickOn("4")
	r.scroll(3)
	r.dragWith(0, input.LeftButton, r.find("VIEW"), mgl64.Vec2{100, 100})
	r.settle()
	r.expect(sceneWith(t, "formula", "tricorn", "power", "4"))
}

func TestSliderIsOneStepToUndo(t *testing.T) {
	r := newRig(t, scene.Default())
	r.tap(input.Tab)
	r.clickOn("Effects")
	at := r.find("Stripes")
	r.moveTo(at.Add(mgl64.Vec2{100, 0}))
	r.send(input.Event{Kind: input.Press})
	r.pass(2 * gesturePause)
	r.moveTo(at.Add(mgl64.Vec2{900, 50}))
	r.send(input.Event{Kind: input.Release})
	r.expect(sceneWith(t, "stripes", "1"))
	r.ctrl('z')
	r.expect(scene.Default())
}

func TestRotationSliderKeepsTheShapesOfAStretchedView(t *testing.T) {
	start := awkward(t)["skewed"]
	r := newRig(t, start)
	r.tap(input.Tab)
	r.clickAt(r.find("Rotation").Add(mgl64.Vec2{90, 0}))
	if turn := start.Matrix().Inv().Mul2(r.scene().Matrix()); r.scene().Rotate == start.Rotate || math.Abs(turn.Col(0).Len()-1) > 1e-6 {
		t.Errorf("the picture changed by %v", turn)
	}
}

func TestGradientEditorAddsMovesColoursAndRemovesAStop(t *testing.T) {
	start := sceneWith(t, "colors", "0 #000, 0.5 #fff")
	r := newRig(t, start)
	r.tap(input.Tab)
	r.clickOn("Colour")
	bar := mgl64.Vec2{1200 - 14 - panelWidth/2, r.find("Hue")[1] - 40}
	r.dragWith(0, input.LeftButton, bar.Sub(mgl64.Vec2{70, 0}), bar.Add(mgl64.Vec2{71, 0}))
	r.clickOn("#")
	r.write("#f80")
	r.tap(input.Enter)
	if stops := r.scene().Coloring.Palette.Stops; len(stops) != 3 || stops[2].At != 0.75 || stops[2].Color != (color.RGBA{255, 136, 0, 255}) {
		t.Fatalf("stops %v", stops)
	}
	for range 4 {
		r.clickOn("Remove")
	}
	if err := r.scene().Validate(); err != nil || len(r.scene().Coloring.Palette.Stops) != 1 {
		t.Errorf("stops %v: %v", r.scene().Coloring.Palette.Stops, err)
	}
	for range 5 {
		r.ctrl('z')
	}
	r.expect(start)
}

func TestEscapeClosesWhatIsOpenAndThenQuits(t *testing.T) {
	r := newRig(t, scene.Default())
	r.tap(input.Tab)
	r.write("f?")
	for _, text := range []string{"Controls", "Stretch", "KERNEL"} {
		r.find(text)
		r.tap(input.Escape)
		if _, found := r.ui.Locate(text); found || !r.open {
			t.Fatalf("Esc did not close %q alone", text)
		}
	}
	if r.tap(input.Escape); r.open {
		t.Error("the last Esc did not quit")
	}
}

func TestHintShowsAtTheFirstStartOnlyAndThenNothingIsDrawn(t *testing.T) {
	store := places.Store(filepath.Join(t.TempDir(), "new"))
	for _, first := range []bool{true, false} {
		r := newRig(t, scene.Default(), func(o *Options) { o.Store = store })
		if _, shown := r.ui.Locate("zoom"); shown != first {
			t.Errorf("first start %v, hint %v", first, shown)
		}
		r.pass(hintTime + time.Second)
		frames := r.frames
		r.moveTo(mgl64.Vec2{300, 300})
		if r.pass(time.Second); r.frames != frames || !r.next.IsZero() {
			t.Error("an idle window draws or asks for frames")
		}
	}
}

func TestCapsLockAndHeldKeysDoNoHarm(t *testing.T) {
	r := newRig(t, scene.Default())
	r.write("J")
	r.send(input.Event{Kind: input.Type, Rune: 'j', Repeat: true})
	if r.scene().Julia == nil {
		t.Error("not a Julia set")
	}
}

func TestTheManualHasEveryControl(t *testing.T) {
	manual, err := os.ReadFile("../../docs/controls.md")
	if err != nil {
		t.Fatal(err)
	}
	taken := map[string]bool{}
	for _, group := range controls() {
		for _, c := range group.controls {
			for _, key := range c.keys {
				if taken[key] {
					t.Errorf("%s does two things", key)
				}
				if taken[key] = true; len(c.keys) <= 4 && !strings.Contains(string(manual), "`"+key+"`") {
					t.Errorf("%s is not in the manual", key)
				}
			}
		}
	}
}
