package explorer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
	"cardioid/internal/seedpath"
	"cardioid/internal/ui"
)

const panelWidth = 324

type panel struct {
	visible  bool
	tab      int
	gradient gradientEditor
	swatches swatches
}

func (e *Explorer) togglePanel() {
	e.panel.visible = !e.panel.visible || e.sheet != noSheet
	e.sheet = noSheet
}

func (e *Explorer) describePanel(room ui.Rect) {
	titles := []string{"Place", "Colour", "Effects", "Save"}
	tabs := []func(*ui.Column){e.describePlace, e.describeColor, e.describeEffects, e.describeSaving}
	tab := e.panel.tab
	card := ui.Card{ID: "panel " + titles[tab], Within: room, Anchor: mgl64.Vec2{1, 0}, Width: panelWidth, Padding: 14}
	e.ui.Card(card, func(c *ui.Column) {
		c.Y -= ui.Gap
		row, cross := c.Row(32).Split(-ui.RowHeight)
		e.panel.tab = c.Tabs(row, titles, tab)
		if c.Cross("close", ui.Rect{X: cross.X + 4, Y: cross.Y, W: cross.W, H: cross.W}) {
			e.panel.visible = false
		}
		c.Y += ui.Gap
		tabs[tab](c)
	})
}

func (e *Explorer) describePlace(c *ui.Column) {
	c.Grid(len(scene.Formulas), 2, ui.RowHeight-2, 3, func(i int, r ui.Rect) {
		name := scene.Formulas[i].Name
		if c.Chip(name, r, formulaCaption(name), name == e.place.Formula.Name) {
			e.set(once, "formula", name)
		}
	})
	if i, ok := c.Choice("power", c.Labelled("Power"), powers(), e.place.Power-scene.MinPower); ok {
		e.set(once, "power", powers()[i])
	}
	field, auto := wideAndShort(c, "Iterations")
	e.field(field, "iterations", fmt.Sprint(e.limit()))
	if automatic := e.place.Iterations == scene.Auto; c.Chip("auto", auto, "Auto", automatic) {
		if automatic {
			e.scaleIterations(0)
		} else {
			e.set(once, "iterations", "auto")
		}
	}

	c.Heading("VIEW")
	here := e.present()
	e.pointFields(c, "center", "Centre", here.Center)
	e.field(c.Labelled("Zoom"), "zoom", here.Text("zoom"))
	e.describeRotation(c, here.View)
	field, mirror := wideAndShort(c, "Stretch")
	e.field(field, "stretch", here.Text("stretch"))
	if c.Chip("mirror", mirror, "Mirror", here.Mirror) {
		e.toggleMirror()
	}
	c.Buttons(ui.Action{Label: "Home", Do: e.goHome}, ui.Action{Label: "Autopilot", Do: e.toggleAutopilot},
		ui.Action{Label: "Minibrot", Do: func() { e.findMinibrot(mgl64.Vec2{}, 0.5) }})

	c.Heading("JULIA SET")
	e.describeJulia(c)
}

// describeRotation turns on the screen, which keeps the shapes in a stretched view; its field sets the key alone.
func (e *Explorer) describeRotation(c *ui.Column, v scene.View) {
	track, field := wideAndShort(c, "Rotation")
	if to, ok := c.Slider("slide rotate", track, v.Rotate, -180, 180); ok {
		by := math.Round(to) - v.Rotate
		if v.Mirror {
			by = -by
		}
		e.move("rotate")
		e.camera.Twist(by)
	}
	e.field(field, "rotate", fmt.Sprint(v.Rotate))
}

// wideAndShort takes a labelled row, and parts it into a wide control and a short one.
func wideAndShort(c *ui.Column, label string) (wide, short ui.Rect) {
	wide, short = c.Labelled(label).Split(-56)
	wide.W -= 3
	return wide, short
}

func (e *Explorer) describeJulia(c *ui.Column) {
	if c.Toggle("Julia set", e.place.Julia != nil) {
		e.toggleJulia(mgl64.Vec2{})
	}
	title := "Preview at the cursor"
	if e.place.Julia != nil {
		title = "Map of seeds"
	}
	if c.Toggle(title, e.inset.visible) {
		e.inset.visible = !e.inset.visible
	}
	if e.place.Julia == nil {
		return
	}
	a := &e.animation
	if c.Toggle("Animate the seed", a.running) {
		e.toggleAnimation()
	}
	e.pointFields(c, "julia", "Seed", *e.place.Julia)
	if i, ok := c.Choice("path", c.Labelled("Path"), captions(seedpath.Names()), a.path); ok {
		e.choosePath(i)
	}
	if notch, ok := c.Slider("pace", c.Labelled("Speed"), a.notch, -maxNotch, maxNotch); ok {
		e.changePace(mgl64.Round(notch, 1) - a.notch)
	}
}

var formulaWords = strings.NewReplacer("Perpendicular", "Perp.", "mandelbrot", "Mandelbrot")

func formulaCaption(name string) string { return formulaWords.Replace(caption(name)) }

func captions(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = caption(name)
	}
	return names
}

// field edits a key of the scene as text.
func (e *Explorer) field(r ui.Rect, key, value string) {
	if text, ok := e.ui.Field(key, r, value); ok {
		e.set(once, key, text)
	}
}

// pointFields edits the two parts of a point. Both may also be pasted into either, with a comma between them.
func (e *Explorer) pointFields(c *ui.Column, key, label string, p scene.Point) {
	parts := strings.Split(p.String(), ",")
	for i, name := range []string{"re", "im"} {
		r := c.Labelled([]string{label, ""}[i])
		c.Text(ui.Rect{X: r.X - 26, Y: r.Y, W: 20, H: r.H}, name, ui.Small, ui.Faint, ui.End)
		if text, ok := c.Field(key+name, r, parts[i]); ok {
			// With no point in it, a comma is more likely a decimal one, and is refused.
			if parts[i] = text; !strings.Contains(text, ",") || !strings.Contains(text, ".") {
				text = strings.Join(parts, ",")
			}
			e.set(once, key, text)
		}
	}
}

// A span is the range of a slider. On a logarithmic one, low and high are powers of ten.
type span struct {
	low, high   float64
	logarithmic bool
}

var strength = span{high: 1}

// slider edits a number of the scene by eye, with a field for the exact value.
func (e *Explorer) slider(c *ui.Column, label, key string, value float64, s span) {
	track, field := wideAndShort(c, label)
	at := value
	if s.logarithmic {
		at = math.Log10(math.Abs(value))
	}
	if at, ok := c.Slider("slide "+key, track, at, s.low, s.high); ok {
		if s.logarithmic {
			at = math.Copysign(math.Pow(10, at), value)
		} else {
			at = mgl64.Round(at, 2)
		}
		e.set(key, key, fmt.Sprintf("%.3g", at))
	}
	e.field(field, key, fmt.Sprint(value))
}
