package lab

import (
	"slices"
	"time"
	"unicode"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/flight"
)

// A LivePattern animates a pattern in the window. Its methods belong to one goroutine.
type LivePattern struct {
	engine  *engine.Engine
	pattern Pattern
	began   time.Time

	controls
	occupancy string
	status    flight.Status
}

// NewLivePattern starts a pattern's clock at its Time. The size is the window's.
func NewLivePattern(e *engine.Engine, p Pattern) *LivePattern {
	return &LivePattern{engine: e, pattern: p, began: time.Now().Add(-p.Time), controls: controls{shape: Shape{Block: p.Block}}}
}

// Want takes note of the size.
func (l *LivePattern) Want(w flight.Wish) { l.pattern.Size, l.status.Scene = w.Size, w.Scene }

// Changed is always true, since the pattern moves.
func (l *LivePattern) Changed() bool { return true }

// Draw writes the present moment straight into a buffer of d.
func (l *LivePattern) Draw(d device.Device, pixels device.Buffer) flight.Status {
	l.pattern.Time, l.pattern.Block, l.occupancy = time.Since(l.began), l.shape.Block, noOccupancy
	card, _ := d.(*cuda.Device)
	took, err := l.pattern.draw(card, pixels.Slice(0, 4*area(l.pattern.Size)), 0)
	if err == nil && card != nil {
		err = l.measure(card)
	}
	l.status = flight.Status{Blank: err != nil, Sharp: 1, Kernel: took, Number: "int32", Method: "pattern", Device: d.Info(), Scene: l.status.Scene}
	if err != nil {
		l.status.Err = l.engine.Recover(d, err)
	}
	return l.status
}

func (l *LivePattern) measure(card *cuda.Device) error {
	kernel, err := l.pattern.kernel(card)
	if err != nil {
		return err
	}
	share, err := occupancy(card, kernel, l.shape.on(l.pattern.Size))
	l.occupancy = percent(share)
	return err
}

// Status returns that of the last Draw.
func (l *LivePattern) Status() flight.Status { return l.status }

// Close does nothing, since a pattern holds nothing between frames.
func (l *LivePattern) Close() {}

// Key acts on a typed character, if it is one of Keys.
func (l *LivePattern) Key(letter rune) bool {
	switch unicode.ToLower(letter) {
	case 'n':
		l.pattern.Rule = rules[stepped(slices.Index(RuleNames(), l.pattern.Rule.name), len(rules), letter)]
		return true
	case 'x', 'y':
		return l.key(letter, Card(l.engine), l.pattern.Size)
	}
	return false
}

// ShowsScene is false: a pattern is no fractal.
func (l *LivePattern) ShowsScene() bool { return false }

// Keys lists the keys with their meanings.
func (l *LivePattern) Keys() [][2]string {
	return slices.Concat([][2]string{{"n N", "Next, previous pattern"}}, blockKeys)
}

// Lines lists labels with values for the overlay.
func (l *LivePattern) Lines() [][2]string {
	return slices.Concat([][2]string{{"pattern", l.pattern.Rule.name}}, l.lines(l.pattern.Size, l.occupancy))
}
