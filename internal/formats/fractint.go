package formats

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/scene"
)

// A fractintType is a value of type= that we have, with its defaults.
type fractintType struct {
	julia bool
	// power is 0 where it is the third of the params.
	power           int
	params, corners string
}

const centredCorners = "-2/2/-1.5/1.5"

var fractintTypes = map[string]fractintType{
	"mandel":       {false, 2, "0/0", "-2.5/1.5/-1.5/1.5"},
	"mandel4":      {false, 4, "0/0", centredCorners},
	"manzpower":    {false, 0, "0/0/2/0", centredCorners},
	"julia":        {true, 2, "0.3/0.6", centredCorners},
	"julia4":       {true, 4, "0.6/0.55", centredCorners},
	"julzpower":    {true, 0, "0.3/0.6/2/0", centredCorners},
	"burning-ship": {false, 0, "0/0/2", "-2.5/1.5/-1.2/1.8"},
}

// readFractint reads an entry of a .par of Fractint or Iterated Dynamics.
func readFractint(src source) (File, error) {
	e, err := src.chosenEntry()
	if err != nil {
		return File{}, err
	}
	r := newReading(src)
	for key, text := range pairs(e.body) {
		switch key {
		case "reset":
			clear(r.values)
		case "corners", "center-mag":
			delete(r.values, "corners")
			delete(r.values, "center-mag")
		}
		if key != "colors" {
			text = strings.ToLower(text)
		}
		r.put(key, text)
	}
	if len(r.values) == 0 {
		r.failf("it is empty")
	}
	if !src.colorsOnly {
		r.fractintPlace()
	}
	if found := r.fractintColors(e.name); !found && src.colorsOnly {
		r.failf("%w", errNoColors)
	}
	return r.File, inEntry(e, r.err)
}

func (r *reading) fractintPlace() {
	name := cmp.Or(r.values["type"], "mandel")
	kind, known := fractintTypes[name]
	switch {
	case name == "formula" && r.has("formulaname"):
		r.lack("formulaname", "formulas from Fractint's .frm files")
	case !known:
		r.lack("type", "such type of Fractint, only mandel, mandel4, manzpower, julia, julia4, julzpower and burning-ship")
	}
	if r.err != nil {
		return
	}
	r.fractintFormula(kind)
	r.setLimit("maxiter", 150)
	if r.has("center-mag") {
		r.fractintCenterMag()
	} else {
		r.values["corners"] = cmp.Or(r.values["corners"], kind.corners)
		r.fractintCorners()
	}
	if s := &r.Scene; name == "burning-ship" {
		// Iterated Dynamics iterates at the conjugate, so that the ship stands upright.
		s.Formula, s.Center.Im, s.Mirror = formulaNamed(name), s.Center.Im.Neg(), !s.Mirror
		s.Rotate, s.StretchAngle = negated(s.Rotate), negated(s.StretchAngle)
	}
	r.fractintWarps()
}

func (r *reading) fractintFormula(kind fractintType) {
	const mostParams = 10
	r.values["params"] = cmp.Or(r.values["params"], kind.params)
	params := r.decimals("params", "/", 0, mostParams)
	if kind.julia {
		r.Scene.Julia = &scene.Point{Re: params[0], Im: params[1]}
	} else if !params[0].IsZero() || !params[1].IsZero() {
		r.lack("params", "start value of z other than 0")
	}
	if r.Scene.Power = kind.power; kind.power == 0 {
		if r.Scene.Power = 2; !params[3].IsZero() {
			r.lack("params", "complex powers")
		}
		r.setPower("params", float(params[2]))
	}
	r.checkRadius("bailout", math.Sqrt(r.float("bailout", 4)))
}

// fractintWarps refuses the settings that turn the set into another shape.
func (r *reading) fractintWarps() {
	if radius, _, _ := strings.Cut(r.values["invert"], "/"); strings.Trim(radius, "0.") != "" {
		r.lack("invert", "inverted planes")
	}
	if r.has("initorbit") && r.values["initorbit"] != "pixel" {
		r.lack("initorbit", "start value of z other than 0")
	}
	if r.has("3d") && !strings.HasPrefix(r.values["3d"], "n") {
		r.lack("3d", "3D projections")
	}
	if r.values["passes"] == "o" {
		r.lack("passes", "pictures of orbits")
	}
	// A forced symmetry is harmless only where the set has it anyway.
	s := r.Scene
	switch symmetry := r.values["symmetry"]; {
	case symmetry == "" || symmetry == "none":
	case symmetry == "xaxis" && s.Formula.Folds == 0 && (s.Julia == nil || s.Julia.Im.IsZero()):
	case symmetry == "origin" && s.Julia != nil && s.Power%2 == 0:
	default:
		r.lack("symmetry", "forced symmetry")
	}
}

func (r *reading) fractintCenterMag() {
	n := r.decimals("center-mag", "/", 3, 6)
	xMag, rotation, skew := cmp.Or(float(n[3]), 1), mgl64.DegToRad(float(n[4])), mgl64.DegToRad(float(n[5]))
	v := scene.View{Center: scene.Point{Re: n[0], Im: n[1]}, Zoom: n[2].Add(n[2])}
	r.Scene.View = shape(v, mgl64.Rotate2D(-rotation).Mul2(mgl64.Mat2{1 / xMag, 0, math.Tan(skew), 1}))
}

func (r *reading) fractintCorners() {
	// Fractint's screen is 4:3. Its corners are rounded, so it too takes a box within 2% of that shape as exact.
	const aspect, drift = 4.0 / 3, 0.02
	n := r.decimals("corners", "/", 4, 6)
	left, right, bottom, top := n[0], n[1], n[2], n[3]
	third := scene.Point{Re: left, Im: bottom}
	if strings.Count(r.values["corners"], "/") == 5 {
		third = scene.Point{Re: n[4], Im: n[5]}
	}
	sides := []decimal.Decimal{right.Sub(third.Re), bottom.Sub(third.Im), left.Sub(third.Re), top.Sub(third.Im)}
	tens := magnitude(decimal.Max(sides[0].Abs(), sides[1].Abs()))
	side := func(i int) mgl64.Vec2 {
		return mgl64.Vec2{float(sides[i].Shift(-tens)), float(sides[i+1].Shift(-tens))}
	}
	across, up := side(0).Mul(1/aspect), side(2)
	area := mgl64.Mat2FromCols(across, up).Det()
	if !(math.Abs(area) > 0) {
		r.check("corners", errors.New("the corners enclose no area"))
		return
	}
	normal := mgl64.Vec2{-across.Y(), across.X()}.Mul(math.Copysign(1, area))
	if height := math.Abs(area) / across.Len(); up.Sub(normal).Len() < drift*height {
		across, up = across.Normalize().Mul(height), normal.Normalize().Mul(height)
	}
	half := decimal.New(5, -1)
	v := scene.View{Center: scene.Point{Re: left.Add(right).Mul(half), Im: bottom.Add(top).Mul(half)}, Zoom: decimal.New(4, -tens)}
	r.Scene.View = shape(v, mgl64.Mat2FromCols(across, up))
}
