package explorer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// A control is a line of the help. Where it has an action, its keys are the names of those that run it.
type control struct {
	keys []string
	help string
	// action is given the index of the key. repeats lets a held key run it again.
	action  func(e *Explorer, key int)
	repeats bool
}

type controlGroup struct {
	title    string
	controls []control
}

func gesture(name, help string) control { return control{keys: []string{name}, help: help} }

func keyed(keys, help string, action func(*Explorer)) control {
	return control{keys: strings.Fields(keys), help: help, action: func(e *Explorer, _ int) { action(e) }}
}

// stepped is a pair of keys, of which the first steps by 1 and the second by −1.
func stepped(keys, help string, action func(e *Explorer, step int)) control {
	return control{keys: strings.Fields(keys), help: help, repeats: true, action: func(e *Explorer, key int) { action(e, 1-2*key) }}
}

// controls lists everything that the mouse and the keys do.
func controls() []controlGroup {
	return []controlGroup{
		{"Move", []control{
			gesture("Drag", "Pan"),
			gesture("Wheel", "Zoom about the cursor"),
			gesture("Hold right", "Fly in; with Shift, out"),
			gesture("Shift-drag", "Zoom to a box"),
			gesture("Double click", "Fly to the nearest minibrot"),
			gesture("Shift-wheel", "Turn; or Ctrl-Shift-drag"),
			{keys: []string{"←", "→", "↑", "↓"}, help: "Pan", action: func(e *Explorer, key int) { e.nudge(input.Left - input.Key(key)) }},
			stepped("+ -", "Zoom in, out", func(e *Explorer, step int) { e.zoom(0.5 * float64(step)) }),
			stepped(", .", "Turn left, right", func(e *Explorer, step int) { e.turn(-wheelDegrees * float64(step)) }),
			keyed("r", "Straighten", (*Explorer).straighten),
			keyed("m", "Mirror", (*Explorer).toggleMirror),
			keyed("Home", "The whole set", (*Explorer).goHome),
			keyed("o", "Autopilot", (*Explorer).toggleAutopilot),
			keyed("d", "Dive here from the whole set", (*Explorer).replay),
		}},
		{"Julia sets", []control{
			keyed("j", "Julia set there, and back", func(e *Explorer) { e.toggleJulia(e.cursor) }),
			keyed("v", "Julia preview, or seed map", func(e *Explorer) { e.inset.visible = !e.inset.visible }),
			gesture("Ctrl-drag", "Seed; or middle-drag"),
			keyed("Space", "Animate the seed", (*Explorer).toggleAnimation),
			gesture("Ctrl-wheel", "Its speed and direction"),
			keyed("a", "Its next path", func(e *Explorer) { e.choosePath(e.animation.path + 1) }),
		}},
		{"Fractal and colour", []control{
			stepped("n N", "Next, previous formula", (*Explorer).stepFormula),
			{keys: powers(), help: "Power", action: func(e *Explorer, key int) { e.set(once, "power", powers()[key]) }},
			stepped("[ ]", "Fewer, more iterations", func(e *Explorer, step int) { e.scaleIterations(-step) }),
			keyed("i", "Automatic iterations", func(e *Explorer) { e.announce("iterations", "auto") }),
			stepped("p P", "Next, previous palette", (*Explorer).stepPalette),
			keyed("c", "Cycle the colours", (*Explorer).toggleCycling),
			keyed("l", "Light on, off", (*Explorer).toggleLight),
			gesture("Alt-drag", "Move the light"),
		}},
		{"Keep", []control{
			keyed("s", "Save a picture", func(e *Explorer) { e.save(e.suggest(".png"), e.size) }),
			keyed("Ctrl+R", "Make a film", (*Explorer).film),
			keyed("Ctrl+S", "Save as…", (*Explorer).saveAs),
			keyed("Ctrl+O", "Open…", (*Explorer).askToOpen),
			keyed("b", "Add a bookmark", (*Explorer).addBookmark),
			keyed("Ctrl+L", "The view you left", (*Explorer).restoreLast),
			keyed("Ctrl+C", "Copy the scene", (*Explorer).copyScene),
			keyed("Ctrl+V", "Paste a scene", (*Explorer).paste),
			stepped("Ctrl+Z Ctrl+Y", "Undo, redo", func(e *Explorer, step int) {
				if step > 0 {
					e.undo()
				} else {
					e.redo()
				}
			}),
		}},
		{"Window", []control{
			keyed("Tab", "Panel", (*Explorer).togglePanel),
			keyed("g", "Gallery and bookmarks", func(e *Explorer) { e.toggleSheet(gallerySheet) }),
			keyed("f", "Frame times", func(e *Explorer) { e.meter.visible = !e.meter.visible }),
			keyed("? F1", "This help", func(e *Explorer) { e.toggleSheet(helpSheet) }),
			keyed("F11", "Full screen", func(e *Explorer) { e.options.Screen.ToggleFullScreen() }),
			keyed("Esc", "Close what is open, then quit", (*Explorer).escape),
			keyed("q", "Quit", (*Explorer).quit),
		}},
	}
}

// showsScene reports whether the picture is the scene's, rather than an Experiment's own.
func (e *Explorer) showsScene() bool {
	experiment, ok := e.options.Source.(Experiment)
	return !ok || experiment.ShowsScene()
}

// activeControls leaves out the controls of a scene that is not shown.
func (e *Explorer) activeControls() []controlGroup {
	groups := controls()
	if e.showsScene() {
		return groups
	}
	window := groups[len(groups)-1]
	window.controls = slices.DeleteFunc(window.controls, func(c control) bool { return c.keys[0] == "Tab" || c.keys[0] == "g" })
	return []controlGroup{window}
}

func powers() (names []string) {
	for power := scene.MinPower; power <= scene.MaxPower; power++ {
		names = append(names, strconv.Itoa(power))
	}
	return names
}

var keyNames = map[input.Key]string{
	input.Left: "←", input.Right: "→", input.Up: "↑", input.Down: "↓",
	input.Home: "Home", input.Escape: "Esc", input.Tab: "Tab", input.F1: "F1", input.F11: "F11",
}

// synonyms are the keys that people try besides those in the help.
var synonyms = map[string]string{
	" ": "Space", "=": "+", "_": "-", "<": ",", ">": ".", "Ctrl+Shift+Z": "Ctrl+Y", "Ctrl+Shift+S": "Ctrl+S", "Ctrl+Q": "q",
}

// keyName returns the name that controls has for an event. The case of a letter follows Shift, not Caps Lock.
func keyName(event input.Event) (name string) {
	shift := event.Mods.Has(input.Shift)
	switch {
	case event.Kind == input.Type && shift:
		name = string(unicode.ToUpper(event.Rune))
	case event.Kind == input.Type:
		name = string(unicode.ToLower(event.Rune))
	case event.Mods.Has(input.Alt):
		// Alt-Tab is the desktop's, and Ctrl-Alt types the characters of AltGr.
	case event.Key <= 0:
		name = keyNames[event.Key]
	case event.Mods.Has(input.Ctrl) && shift:
		name = "Ctrl+Shift+" + string(unicode.ToUpper(rune(event.Key)))
	case event.Mods.Has(input.Ctrl):
		name = "Ctrl+" + string(unicode.ToUpper(rune(event.Key)))
	}
	return cmp.Or(synonyms[name], name)
}

func (e *Explorer) key(event input.Event) {
	if experiment, ok := e.options.Source.(Experiment); ok && event.Kind == input.Type && experiment.Key(event.Rune) {
		return
	}
	name := keyName(event)
	for _, group := range e.activeControls() {
		for _, c := range group.controls {
			if key := slices.Index(c.keys, name); key >= 0 && c.action != nil && (c.repeats || !event.Repeat) {
				c.action(e, key)
				e.hint = time.Time{}
			}
		}
	}
}

// escape ends the uppermost thing that is open or under way.
func (e *Explorer) escape() {
	switch {
	case e.sheet != noSheet:
		e.sheet = noSheet
	case e.drag.kind == boxing:
		e.drag = drag{}
	case e.jobs.any(searching):
		e.jobs.cancel(searching)
	case e.pilot != nil || e.camera.Travelling():
		e.move(once)
	case e.awaitsReference():
		e.giveUpReference()
	case e.panel.visible:
		e.panel.visible = false
	case e.inset.visible:
		e.inset.visible = false
	case e.meter.visible:
		e.meter.visible = false
	case e.now.Before(e.hint):
	default:
		e.quit()
	}
}

// announce sets a key of the scene, and shows its new value.
func (e *Explorer) announce(key, text string) {
	if e.set(once, key, text) {
		e.say(caption(key) + ": " + e.place.Text(key))
	}
}

func (e *Explorer) toggleMirror() { e.set(once, "mirror", strconv.FormatBool(!e.camera.Goal().Mirror)) }

func (e *Explorer) stepFormula(step int) {
	count := len(scene.Formulas)
	e.announce("formula", scene.Formulas[(slices.Index(scene.Formulas, e.place.Formula)+step+count)%count].Name)
}

func (e *Explorer) stepPalette(step int) {
	all := palette.Builtin()
	at := slices.IndexFunc(all, func(p palette.Palette) bool { return p.Name == e.place.Coloring.Palette.Name })
	if at < 0 {
		step = max(step, 0)
	}
	e.announce("palette", all[(at+step+len(all))%len(all)].Name)
}

// limit returns the iteration limit in use.
func (e *Explorer) limit() int64 {
	const beforeAnyPicture = 1000
	return cmp.Or(e.place.Iterations, e.picture.status.Scene.Iterations, beforeAnyPicture)
}

func (e *Explorer) scaleIterations(doublings int) {
	const fewest = 4
	limit := mgl64.Clamp(math.Ldexp(float64(e.limit()), doublings), fewest, scene.MaxIterations)
	e.announce("iterations", fmt.Sprint(int64(limit)))
}

func (e *Explorer) toggleCycling() {
	e.remember(once)
	e.cycling = !e.cycling
}

func (e *Explorer) cycle(seconds float64) {
	const cyclesASecond = 0.12
	if c := &e.place.Coloring; e.cycling {
		c.Shift = fraction(c.Shift - cyclesASecond*seconds)
	}
}

func fraction(x float64) float64 { return x - math.Floor(x) }

const usualRelief = 0.7

func (e *Explorer) toggleLight() {
	if c := e.recolor(once); c.Relief > 0 {
		c.Relief = 0
	} else {
		c.Relief = usualRelief
	}
}

// placeLight puts the light over a point of the unit disc, whose middle is straight above, and turns it on.
func placeLight(c *scene.Coloring, over mgl64.Vec2) {
	const lowest = 5
	c.LightAngle, c.LightHeight = math.Round(bearing(over)), math.Round(max(90*(1-over.Len()), lowest))
	c.Relief = cmp.Or(c.Relief, usualRelief)
}
