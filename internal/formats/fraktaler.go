package formats

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"cardioid/internal/scene"
)

// readFraktaler reads Fraktaler 3's .f3.toml, which leaves out the keys that are at their defaults.
func readFraktaler(r *reading) {
	s := &r.Scene
	s.Center, s.Zoom = scene.Point{Re: r.decimal("location.real", 0), Im: r.decimal("location.imag", 0)}, r.decimal("location.zoom", 1)
	r.setLimit("bailout.iterations", 1024)
	if !r.has("reference.real") && !r.has("reference.imag") ||
		s.Center.Equal(scene.Point{Re: r.decimal("reference.real", 0), Im: r.decimal("reference.imag", 0)}) {
		s.Period = r.integer("reference.period", 0)
	}
	if s.Rotate, s.Mirror = r.float("transform.rotate", 0), r.boolean("transform.reflect"); s.Mirror {
		s.Rotate = negated(s.Rotate)
	}
	if s.Stretch = math.Exp2(r.float("transform.stretch_amount", 0) / 100); s.Stretch != 1 {
		s.StretchAngle = r.float("transform.stretch_angle", 0)
	}
	if r.boolean("transform.exponential_map") {
		r.lack("transform.exponential_map", "exponential map as a view")
	}
	r.fraktalerFormula()
	r.checkRadius("bailout.escape_radius", r.float("bailout.escape_radius", 625))
	r.ignore("colour.shader")
}

func (r *reading) boolean(key string) bool {
	return value(r, key, false, func(text string) (bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return false, errors.New("want true or false")
		}
		return on, nil
	})
}

func (r *reading) fraktalerFormula() {
	var blocks []string
	for key := range r.values {
		if rest, ok := strings.CutPrefix(key, "formula."); ok {
			// A single [formula] table has no number.
			block := "formula."
			if number, _, _ := strings.Cut(rest, "."); strings.Trim(number, "0123456789") == "" {
				block += number + "."
			}
			blocks = append(blocks, block)
		}
	}
	slices.Sort(blocks)
	var steps []step
	var spelt []string
	for _, block := range slices.Compact(blocks) {
		if r.has(block + "opcodes") {
			steps, spelt = append(steps, value(r, block+"opcodes", nil, parseOpcodes)), append(spelt, r.values[block+"opcodes"])
			continue
		}
		fold := folds{r.boolean(block + "abs_x"), r.boolean(block + "abs_y"), r.boolean(block + "neg_x"), r.boolean(block + "neg_y")}
		power := r.integer(block+"power", 2)
		r.setPower(block+"power", float64(power))
		steps = append(steps, func(z complex128) complex128 { return raise(fold.apply(z), power) })
		spelt = append(spelt, strings.Join(append(fold.opcodes(), fmt.Sprint("power ", power)), " "))
	}
	if steps != nil && r.err == nil {
		r.values["formula"] = strings.Join(spelt, "; ")
		r.setSteps("formula", steps)
	}
}

var foldOpcodes = map[string]folds{"absx": {absX: true}, "absy": {absY: true}, "negx": {negX: true}, "negy": {negY: true}}

func (f folds) opcodes() (names []string) {
	for i, on := range []bool{f.absX, f.absY, f.negX, f.negY} {
		if on {
			names = append(names, []string{"absx", "absy", "negx", "negy"}[i])
		}
	}
	return names
}

// parseOpcodes reads a program such as "store sqr mul add".
func parseOpcodes(text string) (step, error) {
	const longest = 1000
	words := strings.Fields(text)
	if len(words) == 0 || len(text) > longest || words[len(words)-1] != "add" {
		return nil, errors.New("want a short list of opcodes that ends with add")
	}
	var program []func(z, stored *complex128)
	for _, word := range words[:len(words)-1] {
		var op func(z, stored *complex128)
		if fold, ok := foldOpcodes[word]; ok {
			op = func(z, _ *complex128) { *z = fold.apply(*z) }
		} else if angle, err := scene.ParseFloat(strings.TrimSuffix(strings.TrimPrefix(word, "rot{"), "}")); err == nil {
			op = func(z, _ *complex128) { *z *= cmplx.Rect(1, mgl64.DegToRad(angle)) }
		} else if op = arithmeticOpcodes[word]; op == nil {
			return nil, fmt.Errorf("unknown opcode %s", scene.Quote(word))
		}
		program = append(program, op)
	}
	return func(z complex128) complex128 {
		stored := z
		for _, op := range program {
			op(&z, &stored)
		}
		return z
	}, nil
}

var arithmeticOpcodes = map[string]func(z, stored *complex128){
	"store": func(z, stored *complex128) { *stored = *z },
	"mul":   func(z, stored *complex128) { *z *= *stored },
	"sqr":   func(z, _ *complex128) { *z *= *z },
}

// writeFraktaler names every key of the place, since Fraktaler 3 keeps its last value for one that is missing. Its
// caps on work are raised to the limit, since it paints a pixel that meets one as inside.
func writeFraktaler(s scene.Scene) []byte {
	rotate := s.Rotate
	if s.Mirror {
		rotate = negated(rotate)
	}
	file := fmt.Appendf(nil, `program = "fraktaler-3"
location.real = "%[1]s"
location.imag = "%[2]s"
location.zoom = "%[3]s"
reference.real = "%[1]s"
reference.imag = "%[2]s"
reference.period = 0
bailout.iterations = %[4]d
bailout.maximum_reference_iterations = %[4]d
bailout.maximum_perturb_iterations = %[4]d
bailout.maximum_bla_steps = %[4]d
bailout.escape_radius = 625.0
bailout.inscape_radius = 0.0009765625
transform.reflect = %[5]t
transform.rotate = %[6]s
transform.stretch_angle = %[7]s
transform.stretch_amount = %[8]s
transform.exponential_map = false
transform.vertical_flip = false

[[formula]]
`, s.Center.Re, s.Center.Im, scene.Scientific(s.Zoom), s.Iterations,
		s.Mirror, tomlReal(rotate), tomlReal(s.StretchAngle), tomlReal(100*math.Log2(s.Stretch)))

	before, after := foldsOf(s.Formula)
	if after == (folds{}) {
		return fmt.Appendf(file, "abs_x = %t\nabs_y = %t\nneg_x = %t\nneg_y = %t\npower = %d\n",
			before.absX, before.absY, before.negX, before.negY, s.Power)
	}
	program := before.opcodes()
	if bits.OnesCount(uint(s.Power)) > 1 {
		program = append(program, "store")
	}
	for place := bits.Len(uint(s.Power)) - 2; place >= 0; place-- {
		if program = append(program, "sqr"); s.Power>>place&1 == 1 {
			program = append(program, "mul")
		}
	}
	return fmt.Appendf(file, "opcodes = \"%s add\"\n", strings.Join(append(program, after.opcodes()...), " "))
}

// tomlReal always writes a decimal point, since Fraktaler 3 ignores a whole number where it expects a real one.
func tomlReal(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
