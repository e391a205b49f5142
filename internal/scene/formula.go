package scene

// Folds says how a formula mirrors z in each step. The first three act before the power, in this order, and the
// last two after it. The kernels use the same bits.
type Folds uint8

// The folds, each of which takes the absolute value of a part of z or negates it.
const (
	AbsRe Folds = 1 << iota
	AbsIm
	NegateIm
	AbsReAfter
	AbsImAfter
)

// A Formula is a family of fractals: z ← fold(fold(z)^power) + c.
type Formula struct {
	Name  string
	Folds Folds
	// home frames the whole set at power 2.
	home struct{ re, im, zoom float64 }
}

func formula(name string, folds Folds, re, im, zoom float64) Formula {
	f := Formula{Name: name, Folds: folds}
	f.home.re, f.home.im, f.home.zoom = re, im, zoom
	return f
}

// Formulas lists every formula. The first is the default.
var Formulas = []Formula{
	formula("mandelbrot", 0, -0.65, 0, 1.5),
	formula("burning-ship", AbsRe|AbsIm, -0.4, -0.55, 1.35),
	formula("tricorn", NegateIm, -0.3, 0, 1.05),
	formula("celtic", AbsReAfter, -0.7, 0, 1.05),
	formula("buffalo", AbsReAfter|AbsImAfter, -0.6, -0.6, 1.35),
	formula("perpendicular-mandelbrot", AbsRe|NegateIm, -0.6, 0, 1.4),
	formula("perpendicular-ship", AbsIm|NegateIm, -0.45, 0.1, 1.15),
}

// Home returns the view of the whole set, or of the whole Julia set if s has a seed.
func (s Scene) Home() View {
	if s.Julia == nil && s.Power == 3 {
		return NewView(0, 0, 1.25)
	}
	if s.Julia != nil || s.Power > 2 {
		return NewView(0, 0, 1.35)
	}
	return NewView(s.Formula.home.re, s.Formula.home.im, s.Formula.home.zoom)
}
