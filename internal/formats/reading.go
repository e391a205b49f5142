package formats

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

const ourName = "Cardioid"

var errNoColors = errors.New("the file holds no colours")

// A reading turns a foreign file's values into a File. It keeps its first error, after which the values that it
// returns mean nothing.
type reading struct {
	source
	File
	values map[string]string
	err    error
}

func newReading(src source) *reading {
	return &reading{source: src, File: File{Scene: scene.Default()}, values: map[string]string{}}
}

func (r *reading) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// check records an error about the value of a key.
func (r *reading) check(key string, err error) {
	if err != nil && r.err == nil {
		r.err = &scene.KeyError{Key: key, Text: r.values[key], Err: err}
	}
}

// lack refuses a setting that changes the shape of the picture in a way that we cannot.
func (r *reading) lack(key, what string) { r.check(key, fmt.Errorf("%s has no %s", ourName, what)) }

// notef records a colour setting that is not carried over exactly.
func (r *reading) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// ignore notes those of some colour settings that are present and not off.
func (r *reading) ignore(keys ...string) {
	var ignored []string
	for _, key := range keys {
		switch strings.ToLower(r.values[key]) {
		case "", "0", "n", "no":
		default:
			ignored = append(ignored, key)
		}
	}
	if ignored != nil {
		r.notef("these colour settings are left out: %s", strings.Join(ignored, ", "))
	}
}

// put records the text of a key.
func (r *reading) put(key, text string) {
	const mostKeys = 1000
	if _, known := r.values[key]; !known && len(r.values) >= mostKeys {
		r.failf("a place has at most %d different settings", mostKeys)
		return
	}
	r.values[key] = text
}

func (r *reading) has(key string) bool { return r.values[key] != "" }

// value parses the text of a key, or returns the fallback if the key is missing.
func value[T any](r *reading, key string, fallback T, parse func(string) (T, error)) T {
	text, present := r.values[key]
	if !present {
		return fallback
	}
	v, err := parse(text)
	if r.check(key, err); err != nil {
		return fallback
	}
	return v
}

func (r *reading) float(key string, fallback float64) float64 {
	return value(r, key, fallback, scene.ParseFloat)
}

func (r *reading) integer(key string, fallback int64) int64 {
	return value(r, key, fallback, scene.ParseInt)
}

func (r *reading) decimal(key string, fallback int64) decimal.Decimal {
	return value(r, key, decimal.NewFromInt(fallback), scene.ParseDecimal)
}

// decimals returns the numbers of a key, which has from least to most of them with a separator between. Those that
// are missing are 0.
func (r *reading) decimals(key, separator string, least, most int) []decimal.Decimal {
	numbers := make([]decimal.Decimal, most)
	if _, present := r.values[key]; !present {
		return numbers
	}
	parts := strings.SplitN(r.values[key], separator, most+1)
	if len(parts) < least || len(parts) > most {
		r.check(key, fmt.Errorf("want at least %d numbers, and at most %d", least, most))
		return numbers
	}
	for i, part := range parts {
		var err error
		if part != "" || i < least {
			numbers[i], err = scene.ParseDecimal(part)
		}
		r.check(key, err)
	}
	return numbers
}

// setLimit takes the iteration limit from a key.
func (r *reading) setLimit(key string, fallback int64) {
	if r.Scene.Iterations = r.integer(key, fallback); r.has(key) && r.Scene.Iterations < 1 {
		r.check(key, errors.New("want an iteration limit of 1 or more"))
	}
}

// setPower takes the power from a key whose value has been read.
func (r *reading) setPower(key string, power float64) {
	if power != math.Trunc(power) || power < scene.MinPower || power > scene.MaxPower {
		r.lack(key, fmt.Sprintf("power %g, only whole ones from %d to %d", power, scene.MinPower, scene.MaxPower))
		return
	}
	r.Scene.Power = int(power)
}

// checkRadius refuses an escape radius so small that it cuts off part of the set.
func (r *reading) checkRadius(key string, radius float64) {
	const rounding = 1e-6
	if !(radius > smallestRadius(r.Scene.Power)-rounding) {
		r.lack(key, "escape radius so small that it cuts into the set")
	}
}

func smallestRadius(power int) float64 { return math.Pow(2, 1/float64(power-1)) }

// countOffset returns how far our smooth count lies above one whose whole part is the number of the first z beyond an
// escape radius.
func countOffset(power int, radius float64) float64 {
	return -math.Log(math.Log(max(radius, smallestRadius(power)))) / math.Log(float64(power))
}

// setPalette gives the scene a palette, named after its title or else its file.
func (r *reading) setPalette(title string, stops []palette.Stop) {
	if title == "" && r.name != "" && r.name != Stdin {
		title = strings.TrimSuffix(filepath.Base(r.name), filepath.Ext(r.name))
	}
	r.Scene.Coloring.Palette = palette.Palette{Name: oneLine(title, scene.MaxNameLength), Stops: stops}
}

// setCycle makes the palette start at a count and repeat after a number of units of a transfer, with no other effects.
func (r *reading) setCycle(transfer scene.Transfer, start, length float64) {
	c := &r.Scene.Coloring
	c.Transfer, c.Range, c.Density, c.Shift = transfer, &scene.Range{Low: start, Unit: 1}, 1/length, 0
	c.Distance, c.Relief, c.Stripes, c.Traps = 0, 0, 0, 0
}

// straight and halfCosine are the weights with which other programs blend two colours.
func straight(t float64) float64   { return t }
func halfCosine(t float64) float64 { return (1 - math.Cos(math.Pi*t)) / 2 }

// oneLine returns text without control characters, cut to a number of bytes.
func oneLine(text string, most int) string {
	words := strings.FieldsFunc(text[:min(len(text), most)], func(c rune) bool { return unicode.IsControl(c) || c == ' ' })
	return strings.ToValidUTF8(strings.Join(words, " "), "")
}
