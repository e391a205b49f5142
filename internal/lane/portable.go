package lane

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// goWriter writes a kernel as Go, in which each way is one lane.
type goWriter struct {
	strings.Builder
	ways int
}

func (k *Kernel) goBody() string {
	w := &goWriter{ways: k.ways}
	k.schedule(w.statement)
	return w.String()
}

func (w *goWriter) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

var goTypes = map[Kind]string{Float32: "float32", Float64: "float64", Int32: "int32", scalar: "int"}

func (w *goWriter) name(n *node, way int) string {
	switch {
	case n.constant:
		return goConstant(n)
	case n.id == 1:
		return "args"
	case n.uniform || n.kind == scalar || w.ways == 1:
		return fmt.Sprintf("v%d", n.id)
	}
	return fmt.Sprintf("v%d%c", n.id, 'a'+way)
}

func goConstant(n *node) string {
	number, size := math.Float64frombits(n.bits), 64
	switch n.kind {
	case scalar:
		return fmt.Sprint(int64(n.bits))
	case Int32:
		return fmt.Sprintf("int32(%d)", int32(n.bits))
	case Float32:
		number, size = float64(math.Float32frombits(uint32(n.bits))), 32
	}
	if math.IsInf(number, 0) || math.IsNaN(number) || number == 0 && n.bits != 0 {
		return fmt.Sprintf("math.Float%dfrombits(%#x)", size, n.bits)
	}
	return fmt.Sprintf("float%d(%v)", size, number)
}

func (w *goWriter) place(p Place, way int) string {
	text := w.name(p.base, way)
	for _, piece := range p.path {
		switch piece := piece.(type) {
		case string:
			text += piece
		case *node:
			text += w.name(piece, way)
		case wayOffset:
			if way > 0 {
				text += fmt.Sprintf("+%d", way)
			}
		}
	}
	return text
}

var goRelations = [...]string{less: "<", notLess: ">=", equal: "==", notEqual: "!="}

func (w *goWriter) statement(s statement, way int) {
	var args []any
	for _, n := range s.args {
		args = append(args, w.name(n, way))
	}
	switch s.op {
	case opIf:
		w.line("if %s %s %s {", args[0], goRelations[s.relation], args[1])
	case opBreakIf:
		w.line("if %s %s %s { break }", args[0], goRelations[s.relation], args[1])
	case opElse:
		w.line("} else {")
	case opLoop:
		w.line("for {")
	case opEndIf, opEndLoop:
		w.line("}")
	case opSet:
		w.line("%s = %s", w.name(s.result, way), args[0])
	case opLoad:
		w.load(s.result, s.places[0], way)
	case opStore:
		w.guarded(s.places[0].mask, way, w.assignment(s.places[0], args[0], way))
	case opAppend:
		var lines []string
		for i, p := range s.places {
			lines = append(lines, w.assignment(p, args[3+i], way))
		}
		w.guarded(s.args[1], way, fmt.Sprintf("%s\n%s++", strings.Join(lines, "\n"), args[0]))
	default:
		w.line("%s := %s", w.name(s.result, way), w.expression(s, args, way))
	}
}

func (w *goWriter) guarded(mask *node, way int, text string) {
	if mask != nil {
		text = fmt.Sprintf("if %s {\n%s\n}", w.name(mask, way), text)
	}
	w.line("%s", text)
}

func (w *goWriter) assignment(p Place, value any, way int) string {
	if p.kind.Kind() == reflect.Uint32 {
		value = fmt.Sprintf("uint32(%s)", value)
	}
	return fmt.Sprintf("%s = %s", w.place(p, way), value)
}

func (w *goWriter) load(result *node, p Place, way int) {
	text, name, kind := w.place(p, way), w.name(result, way), goTypes[result.kind]
	if p.kind.Kind() == reflect.Bool {
		text = "choose(" + text + ", 1, 0)"
	} else if p.kind.String() != kind {
		text = kind + "(" + text + ")"
	}
	if p.mask == nil {
		w.line("%s := %s", name, text)
		return
	}
	w.line("var %s %s", name, kind)
	w.guarded(p.mask, way, name+" = "+text)
}

// goFormats gives the expression of most operations. T stands for the result's type.
var goFormats = map[op]string{
	opCopy: "%s", opDeclare: "T(0)", opAdd: "%s + %s", opSub: "%s - %s", opDiv: "%s / %s",
	// The conversion keeps Go from fusing a product with a later sum.
	opMul: "T(%s * %s)", opMulAdd: "%s*%s + %s", opMulSub: "%s*%s - %s", opNegMulAdd: "%[3]s - %[1]s*%[2]s",
	opMin: "choose(%[1]s < %[2]s, %[1]s, %[2]s)", opMax: "choose(%[1]s > %[2]s, %[1]s, %[2]s)",
	opAnd: "%s & %s", opAndNot: "%s &^ %s", opOr: "%s | %s", opXor: "%s ^ %s", opShiftLeft: "%s << %s", opShiftRight: "%s >> %s",
	opAbs: "T(math.Abs(float64(%s)))", opNeg: "-%s", opSqrt: "T(math.Sqrt(float64(%s)))", opFloor: "T(math.Floor(float64(%s)))",
	opLess: "%s < %s", opLessEqual: "%s <= %s", opEqual: "%s == %s",
	opSelect: "choose(%s, %s, %s)", opConvert: "T(%s)", opSpread: "T(%s)",
}

var goMaskFormats = map[op]string{
	opAnd: "%s && %s", opAndNot: "%s && !%s", opOr: "%s || %s", opXor: "%s != %s", opNot: "!%s", opConvert: "%s",
}

func (w *goWriter) expression(s statement, args []any, way int) string {
	kind := s.result.kind
	format := goFormats[s.op]
	switch s.op {
	case opFollow:
		return w.place(s.places[0], way)
	case opLaneNumber:
		return fmt.Sprintf("int32(%d)", way)
	case opAny:
		return "choose(" + w.join(s.args[0], "%s", " || ") + ", 1, 0)"
	case opCount:
		return w.join(s.args[0], "choose(%s, 1, 0)", " + ")
	case opFirst:
		format = "int(%s)"
	case opHighBits:
		format = map[Kind]string{Float32: "int32(math.Float32bits(%s))", Float64: "int32(math.Float64bits(%s) >> 32)"}[s.args[0].kind]
	case opFromHighBits:
		format = map[Kind]string{Float32: "math.Float32frombits(uint32(%s))", Float64: "math.Float64frombits(uint64(%s) << 32)"}[kind]
	case opAnd, opAndNot, opOr, opXor:
		if kind == Float32 || kind == Float64 {
			bits := "math.F" + goTypes[kind][1:]
			format = bits + "frombits(" + strings.ReplaceAll(format, "%s", bits+"bits(%s)") + ")"
		}
	}
	if onMasks, ok := goMaskFormats[s.op]; ok && kind.isMask() {
		format = onMasks
	}
	return fmt.Sprintf(strings.ReplaceAll(format, "T(", goTypes[kind]+"("), args...)
}

func (w *goWriter) join(n *node, format, separator string) string {
	terms := make([]string, w.ways)
	for way := range terms {
		terms[way] = fmt.Sprintf(format, w.name(n, way))
	}
	return strings.Join(terms, separator)
}
