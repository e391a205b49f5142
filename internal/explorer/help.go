package explorer

import (
	"slices"
	"strings"

	"cardioid/internal/ui"
)

func (e *Explorer) describeHelp(c *ui.Column) {
	const narrowest, gutter = 290, 26
	e.describeTitle(c, "Controls")
	groups := e.activeControls()
	if experiment, ok := e.options.Source.(Experiment); ok {
		lab := controlGroup{title: "Lab"}
		for _, key := range experiment.Keys() {
			lab.controls = append(lab.controls, gesture(key[0], key[1]))
		}
		groups = slices.Insert(groups, 0, lab)
	}
	// Each group goes under the shortest column so far.
	columns := make([]ui.Column, max(int((c.W+gutter)/(narrowest+gutter)), 1))
	for i := range columns {
		cell := ui.Rect{X: c.X, W: c.W}.Cell(i, len(columns), gutter)
		columns[i] = ui.Column{UI: c.UI, X: cell.X, Y: c.Y - 2*ui.Gap, W: cell.W}
	}
	for _, group := range groups {
		shortest := &columns[0]
		for i := range columns {
			if columns[i].Y < shortest.Y {
				shortest = &columns[i]
			}
		}
		describeControls(shortest, group)
		c.Y = max(c.Y, shortest.Y)
	}
}

func describeControls(c *ui.Column, group controlGroup) {
	const keysWidth, mostKeys = 112, 4
	c.Y += ui.Gap
	c.Heading(strings.ToUpper(group.title))
	for _, control := range group.controls {
		left, right := c.Row(19).Split(keysWidth)
		keys := control.keys
		if len(keys) > mostKeys {
			keys = []string{keys[0] + " to " + keys[len(keys)-1]}
		}
		for _, key := range keys {
			left = c.Keycap(left, key)
		}
		c.Text(right, control.help, ui.Body, ui.Fade(ui.Ink, 0.82), ui.Start)
	}
}
