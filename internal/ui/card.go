package ui

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/input"
)

// A Card is a dark sheet that is as high as its contents, and scrolls if the window is too low for them.
type Card struct {
	ID string
	// Within is the room that the card may take, and Anchor its place there: (0, 0) is top left, (1, 1) bottom right.
	Within Rect
	Anchor mgl64.Vec2
	// Width includes the Padding on both sides.
	Width, Padding float64
	// Passive lets the mouse reach the picture behind.
	Passive bool
}

type cardState struct{ height, scroll float64 }

// Card draws a card with the rows that fill adds, and returns where it lies.
func (u *UI) Card(card Card, fill func(*Column)) Rect {
	state := u.cards[card.ID]
	if state == nil {
		state = new(cardState)
		u.cards[card.ID] = state
	}
	r := Rect{W: min(card.Width, card.Within.W), H: min(state.height, card.Within.H)}
	r.X = card.Within.X + card.Anchor[0]*(card.Within.W-r.W)
	r.Y = card.Within.Y + card.Anchor[1]*(card.Within.H-r.H)
	u.Fill(r, cardRounding, cardFill)
	u.Outline(r, cardRounding, 1, cardEdge)
	if !card.Passive {
		u.over = u.over || u.Hovered(r)
		u.scroll(card.ID, state, r)
	}

	outer := u.clip
	u.clip = u.Pixels(r.Inset(1, 1)).Intersect(outer)
	top := r.Y - state.scroll
	column := Column{UI: u, X: r.X + card.Padding, Y: top + card.Padding, W: r.W - 2*card.Padding}
	fill(&column)
	u.clip = outer

	// Rounding keeps the height the same wherever the card lies.
	if height := mgl64.Round(column.Y-Gap+card.Padding-top, 2); height != state.height {
		state.height, u.moved = height, true
	}
	return r
}

// scroll moves the contents of a card by the wheel, the page keys or the bar at its right edge.
func (u *UI) scroll(id string, state *cardState, r Rect) {
	const wheelStep, barWidth = 56, 4
	hidden := state.height - r.H
	if hidden <= 0 || r.H <= 2*cardRounding {
		state.scroll = 0
		return
	}
	_, track := r.Inset(0, cardRounding).Split(-3 * barWidth)
	seen := r.H / state.height
	switch touch := u.Touch("scroll "+id, track); {
	case touch.Dragged:
		state.scroll = (touch.Share[1] - seen/2) * state.height
	case u.event.Kind == input.KeyDown && u.event.Key == input.PageDown:
		state.scroll += r.H / 2
	case u.event.Kind == input.KeyDown && u.event.Key == input.PageUp:
		state.scroll -= r.H / 2
	}
	state.scroll = mgl64.Clamp(state.scroll-wheelStep*u.Scrolled(r), 0, hidden)
	u.Fill(Rect{track.X + barWidth, track.Y + track.H*state.scroll/state.height, barWidth, track.H * seen}, barWidth/2, Fade(Ink, 0.3))
}

// A Column lays out rows from the top down.
type Column struct {
	*UI
	X, Y, W float64
}

// Row takes the next row of a height.
func (c *Column) Row(height float64) Rect {
	r := Rect{c.X, c.Y, c.W, height}
	c.Y += height + Gap
	return r
}

// Labelled takes a row for a control, writes a label at its left, and returns the rest.
func (c *Column) Labelled(label string) Rect {
	left, right := c.Row(RowHeight).Split(labelWidth)
	c.Text(left, label, Body, Faint, Start)
	return right
}

// Grid takes the rows for some cells, and calls each with every cell's number and place.
func (c *Column) Grid(count, across int, height, gap float64, each func(i int, r Rect)) {
	var row Rect
	for i := range count {
		if i%across == 0 {
			if i > 0 {
				c.Y += gap - Gap
			}
			row = c.Row(height)
		}
		each(i, row.Cell(i%across, across, gap))
	}
}

// Heading starts a group of rows.
func (c *Column) Heading(text string) {
	c.Y += Gap
	r := c.Row(14)
	c.Text(r, text, Small, Faint, Start)
	_, rule := r.Split(c.Width(text, Small) + 8)
	c.Fill(Rect{rule.X, rule.Y + 7, rule.W, 1}, 0, quiet)
}

// Paragraph writes text on as many lines as it needs, up to a few.
func (c *Column) Paragraph(text string, ink color.NRGBA) {
	const lineHeight, mostLines = 18, 5
	for _, line := range c.wrap(text, Body, c.W, mostLines) {
		c.Text(Rect{c.X, c.Y, c.W, lineHeight}, line, Body, ink, Start)
		c.Y += lineHeight
	}
	c.Y += Gap
}
