package lab

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"strings"
	"time"

	"cardioid/cuda"
	"cardioid/internal/device"
	"cardioid/internal/engine"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

// A Rule colours a pixel from its place and the time alone.
type Rule struct {
	name  string
	color func(place) color.RGBA
}

// RuleNames lists the rules.
func RuleNames() []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.name
	}
	return names
}

// RuleNamed looks up a rule, in any letter case.
func RuleNamed(name string) (Rule, error) {
	for _, rule := range rules {
		if strings.EqualFold(rule.name, name) {
			return rule, nil
		}
	}
	return Rule{}, fmt.Errorf("there is no pattern %s; the patterns are %s", scene.Quote(name), strings.Join(RuleNames(), ", "))
}

// A Pattern is one moment of a rule, drawn with a thread for each pixel.
type Pattern struct {
	Rule        Rule
	Size, Block image.Point
	Time        time.Duration
}

// clock returns the time that rules see. It starts again, where every rule does, long before it could overflow.
func (p Pattern) clock() int32 { return int32(p.Time.Milliseconds() % (1 << 24)) }

// draw fills a buffer of the card, or else of the CPU, with whole rows from top on, and returns the time computing.
func (p Pattern) draw(card *cuda.Device, pixels device.Buffer, top int) (time.Duration, error) {
	rows := pixels.Len() / 4 / p.Size.X
	width, height := int32(p.Size.X), int32(p.Size.Y)
	if card == nil {
		colors, clock := make([]color.RGBA, rows*p.Size.X), p.clock()
		took, _ := timed(func() error {
			eachRow(0, rows, func(row int) {
				y := (2*int32(top+row) + 1 - height) * unit / height
				for x := range width {
					colors[row*p.Size.X+int(x)] = p.Rule.color(place{(2*x + 1 - width) * unit / height, y, clock})
				}
			})
			return nil
		})
		return took, pixels.Write(device.Bytes(colors))
	}
	kernel, err := p.kernel(card)
	if err != nil {
		return 0, err
	}
	return card.Launch(kernel, cuda.Cover(image.Pt(p.Size.X, rows), p.Block), &struct {
		pixels                           uint64
		width, height, top, bottom, time int32
	}{cuda.Address(pixels), width, height, int32(top), int32(top + rows), p.clock()})
}

func (p Pattern) kernel(card *cuda.Device) (*cuda.Kernel, error) {
	return card.Kernel("pattern", p.Rule.name+"Rule")
}

// Write draws the pattern in bands, and closes an encoder that needs RGBA.
func (p Pattern) Write(ctx context.Context, e *engine.Engine, encoder picture.Encoder) error {
	most := min(bandRows(p.Size.X, p.Block.Y), p.Size.Y)
	rgba := make([]byte, 4*most*p.Size.X)
	for top := 0; top < p.Size.Y; top += most {
		band := picture.Band{Rows: min(most, p.Size.Y-top)}
		band.RGBA = rgba[:4*band.Rows*p.Size.X]
		err := onEngine(e, func(card *cuda.Device) error {
			allocate := e.Host().Allocate
			if card != nil {
				allocate = card.Allocate
			}
			pixels, err := allocate(len(band.RGBA))
			if err != nil {
				return err
			}
			defer pixels.Free()
			if _, err := p.draw(card, pixels, top); err != nil {
				return err
			}
			return cmp.Or(pixels.Read(band.RGBA), ctx.Err())
		})
		if err == nil {
			err = encoder.Write(band)
		}
		if err != nil {
			return err
		}
	}
	return encoder.Close()
}
