package explorer

import (
	"fmt"
	"image/color"
	"strings"
	"time"
	"unicode"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"cardioid/internal/ui"
)

// A sheet is a card in the middle of the window, which hides the other controls.
type sheet uint8

const (
	noSheet sheet = iota
	helpSheet
	gallerySheet
	promptSheet
	entrySheet
)

func (e *Explorer) toggleSheet(s sheet) {
	if e.sheet == s {
		e.sheet = noSheet
		return
	}
	if e.sheet = s; s == gallerySheet {
		e.loadGallery()
	}
}

// describe lays out everything that lies over the picture.
func (e *Explorer) describe() {
	room := e.ui.Screen().Inset(ui.Margin, ui.Margin)
	sheet := ui.Card{ID: fmt.Sprint("sheet ", e.sheet), Within: room, Anchor: mgl64.Vec2{0.5, 0.5}, Padding: 22}
	switch e.sheet {
	case helpSheet:
		sheet.Width = 1000
		e.ui.Card(sheet, e.describeHelp)
	case gallerySheet:
		// It hangs from the top, so that its tabs stay in place when they change its height.
		sheet.Width, sheet.Anchor[1] = 1100, 0
		e.ui.Card(sheet, e.describeGallery)
	case promptSheet:
		sheet.Width = 620
		e.ui.Card(sheet, e.describePrompt)
	case entrySheet:
		sheet.Width = 720
		e.ui.Card(sheet, e.describeEntries)
	default:
		e.describeBox()
		if e.panel.visible {
			e.describePanel(room)
			room.W -= panelWidth + ui.Margin
		} else {
			e.describeCorner(room)
		}
		e.describeMeter(room)
		e.describeInset(room)
		e.describeHint(room)
	}
	e.describeWork(room)
	e.describeNotice(room)
}

// describeTitle starts a sheet, and returns the room beside its title.
func (e *Explorer) describeTitle(c *ui.Column, title string) ui.Rect {
	row, cross := c.Row(ui.RowHeight + 2).Split(-ui.RowHeight - 2)
	c.Text(row, title, ui.Title, ui.Ink, ui.Start)
	if c.Cross("close", cross) {
		e.sheet = noSheet
	}
	c.Y += ui.Gap
	_, rest := row.Split(c.Width(title, ui.Title))
	return rest
}

// describeCorner offers the way to everything else to those who use only the mouse, when that comes near.
func (e *Explorer) describeCorner(room ui.Rect) {
	const width, reach = 236, 64
	_, near := ui.Rect{W: room.X + room.W + ui.Margin, H: reach}.Split(-reach)
	if e.corner {
		near.X, near.W = near.X-width, near.W+width
	}
	if e.corner = e.ui.Hovered(near) && e.drag.kind == idle && room.W > 2*width; !e.corner {
		return
	}
	e.ui.Card(ui.Card{ID: "corner", Within: room, Anchor: mgl64.Vec2{1, 0}, Width: width, Padding: ui.Gap}, func(c *ui.Column) {
		c.Buttons(ui.Action{Label: "Help", Do: func() { e.toggleSheet(helpSheet) }},
			ui.Action{Label: "Gallery", Do: func() { e.toggleSheet(gallerySheet) }},
			ui.Action{Label: "Panel", Do: e.togglePanel})
	})
}

// A notice is a message that goes away by itself.
type notice struct {
	text  string
	ink   color.NRGBA
	until time.Time
}

func (e *Explorer) say(text string) { e.post(text, ui.Ink, time.Second) }

func (e *Explorer) complain(err error) { e.post(capital(err.Error()), ui.Alarm, 4*time.Second) }

func (e *Explorer) post(text string, ink color.NRGBA, least time.Duration) {
	const perLetter, longest = 60 * time.Millisecond, 12 * time.Second
	e.notice = notice{strings.Join(strings.Fields(text), " "), ink, e.now.Add(min(least+perLetter*time.Duration(len(text)), longest))}
}

func (e *Explorer) describeNotice(room ui.Rect) {
	const padding, widest = 11, 640
	if !e.before(e.notice.until) {
		return
	}
	width := min(e.ui.Width(e.notice.text, ui.Body)+2*padding+2, widest)
	card := ui.Card{ID: "notice", Within: room, Anchor: mgl64.Vec2{0.5, 1}, Width: width, Padding: padding, Passive: true}
	e.ui.Card(card, func(c *ui.Column) { c.Paragraph(e.notice.text, e.notice.ink) })
}

const hintTime = 12 * time.Second

// shortenHint leaves a moment to finish reading to someone who has begun to explore.
func (e *Explorer) shortenHint() {
	if soon := e.now.Add(hintTime / 3); e.hint.After(soon) {
		e.hint = soon
	}
}

func (e *Explorer) describeHint(room ui.Rect) {
	const padding, spacing = 10, 30
	if !e.before(e.hint) || e.now.Before(e.notice.until) {
		return
	}
	hints := [][2]string{
		{"Drag", "pan"}, {"Wheel", "zoom"}, {"Hold right", "fly"}, {"j", "Julia set"}, {"g", "gallery"}, {"Tab", "panel"}, {"?", "help"},
	}
	widthOf := func(hint [2]string) float64 {
		return e.ui.KeycapWidth(hint[0]) + e.ui.Width(hint[1], ui.Body) + spacing
	}
	width := 2*padding - spacing/2.0
	for _, hint := range hints {
		width += widthOf(hint)
	}
	// A narrow window keeps the last hints, which lead to the others.
	for len(hints) > 1 && width > room.W {
		width, hints = width-widthOf(hints[0]), hints[1:]
	}
	card := ui.Card{ID: "hint", Within: room, Anchor: mgl64.Vec2{0.5, 1}, Width: width, Padding: padding, Passive: true}
	e.ui.Card(card, func(c *ui.Column) {
		row := c.Row(20)
		for _, hint := range hints {
			c.Text(c.Keycap(row, hint[0]).Inset(2, 0), hint[1], ui.Body, ui.Faint, ui.Start)
			_, row = row.Split(widthOf(hint))
		}
	})
}

// describeWork shows the progress of whatever takes long, each with a way to cancel it.
func (e *Explorer) describeWork(room ui.Rect) {
	const most, refresh = 4, 100 * time.Millisecond
	type line struct {
		id, title string
		share     float64
		cancel    func()
	}
	var lines []line
	if reference := e.picture.status.Reference; reference != nil && e.awaitsReference() {
		title := message.NewPrinter(language.English).Sprintf("Reference orbit: %d steps", reference.Steps)
		lines = append(lines, line{"reference", title, reference.Share, e.giveUpReference})
	}
	for _, j := range e.jobs.list {
		if j.title != "" && len(lines) < most && !e.before(j.began.Add(patience)) {
			lines = append(lines, line{fmt.Sprintf("%p", j), j.title, j.share.Load().(float64), func() { e.jobs.drop(j) }})
		}
	}
	if len(lines) == 0 {
		return
	}
	e.wakeAt(e.now.Add(refresh))
	e.ui.Card(ui.Card{ID: "work", Within: room, Anchor: mgl64.Vec2{0.5, 0}, Width: 400, Padding: 12}, func(c *ui.Column) {
		for _, l := range lines {
			left, right := c.Row(ui.RowHeight + 2).Split(-66)
			left.W -= 12
			c.Text(ui.Rect{X: left.X, Y: left.Y, W: left.W, H: 18}, l.title, ui.Body, ui.Ink, ui.Start)
			c.Progress(ui.Rect{X: left.X, Y: left.Y + left.H - 4, W: left.W, H: 3}, l.share)
			if c.Chip(l.id, right.Inset(0, 1), "Cancel", false) {
				l.cancel()
			}
		}
	})
}

// caption turns a name such as burning-ship into words for the interface.
func caption(name string) string { return capital(strings.ReplaceAll(name, "-", " ")) }

// capital starts a sentence with a capital, unless its first word is the name of a file.
func capital(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first == "" || first[0] > unicode.MaxASCII || strings.ContainsAny(first, `./\`) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
