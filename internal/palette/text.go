package palette

import (
	"errors"
	"fmt"
	"image/color"
	"strconv"
	"strings"
)

// ParseColor reads #rrggbb or #rgb, in which the # may be left out.
func ParseColor(text string) (color.RGBA, error) {
	digits := strings.TrimPrefix(text, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	rgb, err := strconv.ParseUint(digits, 16, 24)
	if err != nil || len(digits) != 6 {
		return color.RGBA{}, fmt.Errorf("%.20q is not a colour such as #ff8800", text)
	}
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}, nil
}

// FormatColor returns c as #rrggbb.
func FormatColor(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// ParseStops reads colours with commas between them. Either each follows its position, as in "0 #000, 0.3 #f80", or
// none does, and they are spread evenly.
func ParseStops(text string) ([]Stop, error) {
	if strings.Count(text, ",") >= MaxStops {
		return nil, fmt.Errorf("a palette has at most %d colours", MaxStops)
	}
	var stops []Stop
	var bare []color.RGBA
	for item := range strings.SplitSeq(text, ",") {
		words := strings.Fields(item)
		if len(words) != 1 && len(words) != 2 {
			return nil, errors.New(`want colours such as "#000, #f80, #fff" or "0 #000, 0.3 #f80"`)
		}
		c, err := ParseColor(words[len(words)-1])
		if err != nil {
			return nil, err
		}
		if len(words) == 1 {
			bare = append(bare, c)
			continue
		}
		at, err := strconv.ParseFloat(words[0], 64)
		if err != nil {
			return nil, fmt.Errorf("%.20q is not a position such as 0.3", words[0])
		}
		stops = append(stops, Stop{at, c})
	}
	if stops == nil {
		return Even(bare), nil
	}
	if bare != nil {
		return nil, errors.New("give a position to every colour or to none")
	}
	return stops, Palette{Stops: stops}.Validate()
}

// FormatStops is the inverse of ParseStops.
func FormatStops(stops []Stop) string {
	items := make([]string, len(stops))
	for i, stop := range stops {
		items[i] = strconv.FormatFloat(stop.At, 'g', -1, 64) + " " + FormatColor(stop.Color)
	}
	return strings.Join(items, ", ")
}
