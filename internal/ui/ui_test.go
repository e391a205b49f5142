package ui

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
)

type clipboard struct{ text string }

func (c *clipboard) Paste() string    { return c.text }
func (c *clipboard) Copy(text string) { c.text = text }

func newUI(scale float64) (*UI, *clipboard) {
	board := new(clipboard)
	u := New(board)
	u.Handle(input.Event{Kind: input.Resize, Size: image.Pt(int(330*scale), int(250*scale)), Scale: scale}, func() {})
	return u, board
}

func mouse(kind input.Kind, x, y float64) input.Event {
	return input.Event{Kind: kind, At: mgl64.Vec2{x, y}}
}

func click(x, y float64) []input.Event {
	return []input.Event{mouse(input.Press, x, y), mouse(input.Release, x, y)}
}

func keys(mods input.Mods, all ...input.Key) (events []input.Event) {
	for _, key := range all {
		events = append(events, input.Event{Kind: input.KeyDown, Key: key, Mods: mods})
	}
	return events
}

func typed(text string) (events []input.Event) {
	for _, letter := range text {
		events = append(events, input.Event{Kind: input.Type, Rune: letter})
	}
	return events
}

// flatten returns what a screen shows of a layer.
func flatten(l Layer, texture *image.RGBA) *image.RGBA {
	shown := image.NewRGBA(l.Image.Rect)
	for _, area := range l.Covered {
		draw.Draw(shown, area, texture, area.Min, draw.Over)
	}
	return shown
}

func TestRepaintedAreasAddUpToAFreshPainting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	boxes := make([]Rect, 6)
	describe := func(u *UI) func() {
		return func() {
			for i, r := range boxes {
				switch ink := Fade(Accent, 0.6); i % 3 {
				case 0:
					u.Fill(r, 8, ink)
				case 1:
					u.Outline(r, 5, 2, ink)
				default:
					u.Text(r, "Jagged text, too long to fit", Title, ink, Centre)
				}
			}
		}
	}
	u, _ := newUI(1.5)
	texture := image.NewRGBA(image.Rectangle{Max: u.size})
	for step := range 60 {
		boxes[random.IntN(len(boxes))] = Rect{300*random.Float64() - 20, 250*random.Float64() - 20, 200 * random.Float64(), 200 * random.Float64()}
		layer := u.Paint(describe(u))
		for _, area := range layer.Repainted {
			draw.Draw(texture, area, layer.Image, area.Min, draw.Src)
		}
		fresh := image.NewRGBA(texture.Rect)
		for _, m := range u.marks {
			m.paint(fresh, fresh.Rect)
		}
		if !slices.Equal(flatten(layer, texture).Pix, fresh.Pix) {
			t.Fatalf("step %d differs", step)
		}
		if again := u.Paint(describe(u)); again.Changed || len(again.Repainted) > 0 {
			t.Fatalf("step %d is painted twice", step)
		}
	}
}

func TestOnlyWhatChangesIsRepainted(t *testing.T) {
	u, _ := newUI(1)
	paint := func(label string) Layer {
		return u.Paint(func() {
			u.Fill(u.Screen(), 0, Night)
			u.Text(Rect{40, 40, 20, 16}, label, Body, Ink, Start)
		})
	}
	paint("1")
	if layer := paint("2"); !slices.Equal(layer.Repainted, []image.Rectangle{image.Rect(32, 32, 64, 64)}) || len(layer.Covered) != 1 {
		t.Errorf("repainted %v of %v", layer.Repainted, layer.Covered)
	}
}

func TestEdgesAreCrispAtAnyScale(t *testing.T) {
	for _, scale := range []float64{1, 1.25, 2} {
		u, _ := newUI(scale)
		r := Rect{10.3, 20.6, 50, 30}
		picture, box := u.Paint(func() { u.Fill(r, 6, Ink) }).Image, u.Pixels(r)
		y := (box.Min.Y + box.Max.Y) / 2
		if picture.RGBAAt(box.Min.X, y) != color.RGBA(Ink) || picture.RGBAAt(box.Min.X-1, y).A != 0 || picture.RGBAAt(box.Min.X, box.Min.Y).A != 0 {
			t.Errorf("a soft edge or a square corner at scale %v", scale)
		}
	}
}

func TestButtonNeedsPressAndReleaseOnIt(t *testing.T) {
	u, _ := newUI(2)
	clicks := 0
	for _, event := range slices.Concat(click(30, 30), click(130, 30), []input.Event{
		mouse(input.Press, 30, 30), mouse(input.Release, 300, 30), mouse(input.Press, 300, 30), mouse(input.Release, 30, 30),
	}) {
		u.Handle(event, func() {
			if u.Button(Rect{10, 10, 50, 20}, "Go") {
				clicks++
			}
		})
	}
	if clicks != 1 {
		t.Errorf("%d clicks", clicks)
	}
}

func TestLowCardScrollsAndHidesWhatIsOutOfSight(t *testing.T) {
	u, _ := newUI(1)
	describe := func() {
		u.Card(Card{ID: "list", Within: Rect{W: 200, H: 100}, Width: 200, Padding: 10}, func(c *Column) {
			for _, label := range strings.Fields("first 2 3 4 5 6 7 8 last") {
				c.Button(c.Row(RowHeight), label)
			}
		})
	}
	sees := func(label string) bool {
		u.Paint(describe)
		_, found := u.Locate(label)
		return found
	}
	if !sees("first") || sees("last") || u.Handle(mouse(input.Press, 50, 150), describe) {
		t.Error("the card reaches beyond its room")
	}
	if used := u.Handle(input.Event{Kind: input.Wheel, At: mgl64.Vec2{50, 50}, Steps: -99}, describe); !used || sees("first") || !sees("last") {
		t.Error("the wheel does not scroll to the end")
	}
}

func TestField(t *testing.T) {
	enter := keys(0, input.Enter)
	for name, c := range map[string]struct {
		events [][]input.Event
		want   []string
	}{
		"typing replaces all":    {[][]input.Event{typed("é5"), enter}, []string{"é5"}},
		"keys move and erase":    {[][]input.Event{keys(0, input.Home, input.Delete, input.End, input.Left, input.Backspace), enter}, []string{"235"}},
		"a click sets the caret": {[][]input.Event{click(17+2*7.2, 20), typed("."), enter}, []string{"12.345"}},
		"cut and paste": {[][]input.Event{
			keys(0, input.Left), keys(input.Shift, input.Right, input.Right), keys(input.Ctrl, 'x'), keys(0, input.End), keys(input.Ctrl, 'v'), enter,
		}, []string{"34512"}},
		"pasted lines become one":   {[][]input.Event{keys(input.Ctrl, 'v'), enter}, []string{"a  b"}},
		"Esc drops the change":      {[][]input.Event{typed("9"), keys(0, input.Escape), enter}, nil},
		"leaving accepts a change":  {[][]input.Event{typed("9"), click(300, 200), typed("8"), enter}, []string{"9"}},
		"leaving unchanged is mute": {[][]input.Event{keys(0, input.Tab)}, nil},
	} {
		u, board := newUI(1)
		board.text = " a\r\nb\n"
		var got []string
		for _, event := range append(click(50, 20), slices.Concat(c.events...)...) {
			u.Handle(event, func() {
				if text, ok := u.Field("number", Rect{10, 10, 150, RowHeight}, "12345"); ok {
					got = append(got, text)
				}
			})
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
