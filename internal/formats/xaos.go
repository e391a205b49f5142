package formats

import (
	"errors"
	"image/color"
	"math"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"cardioid/internal/palette"
	"cardioid/internal/scene"
)

// readXaoS reads a position of XaoS: commands in parentheses, each of which overrides what came before.
func readXaoS(src source) (File, error) {
	r := newReading(src)
	found := false
	err := scanCommands(src.text, func(name string, arguments []string) {
		found = true
		switch name {
		case "initstate":
			clear(r.values)
		case "formula":
			for _, key := range []string{"view", "angle", "julia", "juliaseed", "perturbation"} {
				delete(r.values, key)
			}
		case "palette", "defaultpalette":
			delete(r.values, "palettecolors")
		case "load", "animateview", "morphview", "morphjulia", "morphangle", "moveview":
			r.failf("(%s …) belongs to an animation; save a position from XaoS instead", name)
		}
		r.put(name, strings.Join(arguments, " "))
	})
	switch {
	case err != nil:
		return File{}, err
	case !found:
		return File{}, errors.New("no commands: not a position of XaoS")
	case src.colorsOnly && !r.has("palettecolors"):
		return File{}, errNoColors
	case !src.colorsOnly:
		r.xaosFormula()
		r.xaosView()
		r.setLimit("maxiter", 170)
	}
	r.xaosColors()
	return r.File, r.err
}

// scanCommands calls do for each (name argument …), with the quotes taken off symbols and strings.
func scanCommands(text string, do func(name string, arguments []string)) error {
	const mostWords = 1000
	var words []string
	inside := false
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		switch first := text[0]; {
		case first == ';' || !inside && first != '(':
			_, text, _ = strings.Cut(text, "\n")
		case len(words) > mostWords:
			return errors.New("a command has too many arguments")
		case first == '(' && inside:
			return errors.New("a command lacks its closing parenthesis")
		case first == '(':
			inside, words, text = true, words[:0], text[1:]
		case first == ')':
			if inside, text = false, text[1:]; len(words) > 0 {
				do(words[0], words[1:])
			}
		case first == '"':
			end := 1
			for ; end < len(text) && text[end] != '"'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			words, text = append(words, text[1:min(end, len(text))]), text[min(end+1, len(text)):]
		default:
			end := strings.IndexAny(text, " \t\n();\"")
			if end < 0 {
				end = len(text)
			}
			words, text = append(words, strings.TrimPrefix(text[:end], "'")), text[end:]
		}
	}
	if inside {
		return errors.New("the file is cut off in the middle of a command")
	}
	return nil
}

func (r *reading) xaosFormula() {
	switch name := r.values["formula"]; name {
	case "", "mandel":
	case "mandel3", "mandel4", "mandel5", "mandel6", "mandel9":
		r.setPower("formula", float64(name[len("mandel")]-'0'))
	case "mbar":
		r.Scene.Formula = formulaNamed("tricorn")
	case "user":
		r.xaosExpression()
	default:
		r.lack("formula", "such formula of XaoS, only mandel, mandel3 to mandel6 and mbar")
	}
	if r.integer("plane", 0) != 0 {
		r.lack("plane", "warped planes, such as 1/c")
	}
	if r.values["julia"] == "#t" {
		seed := r.decimals("juliaseed", " ", 2, 2)
		r.Scene.Julia = &scene.Point{Re: seed[0], Im: seed[1]}
	} else if start := r.decimals("perturbation", " ", 2, 2); !start[0].IsZero() || !start[1].IsZero() {
		r.lack("perturbation", "start value of z other than 0")
	}
	r.checkRadius("bailout", math.Sqrt(r.float("bailout", 4)))
}

// xaosExpression accepts the user formulas that are a power of z, or the Burning Ship as XaoS offers it.
func (r *reading) xaosExpression() {
	if start := r.values["usrformInit"]; start != "" && start != "0" {
		r.lack("usrformInit", "start value of z other than 0")
	}
	expression := strings.ToLower(strings.ReplaceAll(r.values["usrform"], " ", ""))
	match := regexp.MustCompile(`^(z|\(r?abs\(re\(z\)\)\+i\*r?abs\(im\(z\)\)\))\^(\d)\+c$`).FindStringSubmatch(expression)
	if match == nil {
		r.lack("usrform", "user formulas")
		return
	}
	if r.setPower("usrform", float64(match[2][0]-'0')); match[1] != "z" {
		r.Scene.Formula = formulaNamed("burning-ship")
	}
}

func (r *reading) xaosView() {
	if name := r.values["formula"]; !r.has("view") {
		if r.values["view"] = "0 0 2.5 2.5"; name == "" || name == "mandel" {
			r.values["view"] = "-0.75 0 2.5 2.5"
		}
	}
	box := r.decimals("view", " ", 4, 4)
	if !box[2].IsPositive() || !box[3].IsPositive() {
		r.check("view", errors.New("want a width and a height above 0"))
	}
	// The whole box shows in a picture of 16:9, or any wider one.
	height := decimal.Max(box[3], box[2].Mul(decimal.NewFromFloat(9.0/16)))
	s := &r.Scene
	s.Center, s.Zoom = scene.Point{Re: box[0], Im: box[1]}, zoomOfHeight(height)
	s.Mirror, s.Rotate = true, negated(r.float("angle", 0))
}

func (r *reading) xaosColors() {
	const countsPerKey, mostKeys = 8, 256
	r.ignore("outcoloring", "incoloring", "outtcoloring", "intcoloring")
	if !r.has("palettecolors") {
		if r.has("palette") {
			r.notef("the file holds a seed for XaoS's random palettes and no colours, so the default palette is used")
		}
		return
	}
	words := strings.SplitN(r.values["palettecolors"], " ", mostKeys)
	keys := make([]color.RGBA, len(words))
	for i, word := range words {
		var err error
		keys[i], err = palette.ParseColor(word)
		r.check("palettecolors", err)
	}
	r.setPalette("", palette.FitRGB(palette.Even(keys), straight))
	r.setCycle(scene.Linear, countOffset(r.Scene.Power, 2), float64(countsPerKey*len(keys)))
}
