package lane_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"cardioid/internal/lane"
	"cardioid/internal/lane/testdata/sample"
)

var (
	seed = flag.Uint64("seed", 1, "the seed of the random kernels")
	keep = flag.String("keep", "", "where to leave the program that compares them, to run it on another processor")
)

var (
	kinds  = []lane.Kind{lane.Float32, lane.Float64, lane.Int32}
	arrays = map[lane.Kind]string{lane.Float32: "Float32s", lane.Float64: "Float64s", lane.Int32: "Int32s"}
)

// An author makes up a kernel. Its numbers stay whole and small, so that fusing a multiplication changes nothing.
type author struct {
	*rand.Rand
	k      *lane.Kernel
	args   lane.Place
	values map[lane.Kind][]lane.Value
}

func pick[T any](a *author, among []T) T { return among[a.IntN(len(among))] }

func (a *author) value(kind lane.Kind) lane.Value { return pick(a, a.values[kind]) }

func (a *author) mask(depth int) lane.Value {
	if depth == 0 {
		kind := pick(a, kinds)
		return pick(a, []func(lane.Value, any) lane.Value{lane.Value.Less, lane.Value.LessEqual, lane.Value.Greater, lane.Value.Equal})(a.value(kind), a.value(kind))
	}
	p, q := a.mask(depth-1), a.mask(0)
	return pick(a, []lane.Value{p.And(q), q.And(p), p.AndNot(q), p.Or(q), p.Xor(q), p.Not(), p.Select(q, a.mask(0))})
}

func (a *author) operation(kind lane.Kind, x lane.Value) lane.Value {
	y, z := a.value(kind), a.value(kind)
	choices := []lane.Value{
		x.Add(y), x.Sub(y), y.Sub(x), x.Mul(y), x.Min(y), x.Max(y), x.Add(3), a.value(pick(a, kinds)).To(kind),
		a.mask(1).Select(x, y), a.mask(0).Select(x, 0), a.mask(0).Select(0, x),
	}
	if kind == lane.Int32 {
		float := a.value(kinds[a.IntN(2)])
		choices = append(choices, x.And(y), x.AndNot(y), x.Or(y), x.Xor(y), x.ShiftLeft(2), x.ShiftRight(1), float.Abs().Exponent())
	} else {
		choices = append(choices, x.MulAdd(y, z), y.MulSub(x, z), y.NegMulAdd(z, x), x.MulAdd(x, x), x.Abs(), x.Neg(), x.Abs().Sqrt().Floor(),
			x.Div(y.Abs().Add(1)).Floor(), a.value(lane.Int32).And(7).PowerOfTwo(kind))
	}
	return pick(a, choices)
}

func (a *author) lookUp(kind lane.Kind) lane.Value {
	field := a.args.Field("Table").At(a.value(lane.Int32).And(15)).Field(arrays[kind])
	if kind == lane.Float32 {
		field = field.At(a.k.Counter(a.IntN(2)))
	}
	return pick(a, append(a.k.LoadAll(field.Numbers()...), field.At(1).Where(a.mask(0)).Load()))
}

func bounded(x lane.Value) lane.Value { return x.Min(1000).Max(-1000) }

func (a *author) expression(kind lane.Kind) lane.Value {
	x := a.value(kind)
	switch a.IntN(8) {
	case 0:
		return a.lookUp(kind)
	case 1, 2:
		return a.mask(a.IntN(2)).Select(a.operation(kind, x), x)
	case 3:
		v, w := a.k.Var(x), a.k.Var(a.value(kind))
		a.k.Repeat(1+a.IntN(3), func() {
			v.SetWhere(a.mask(0), a.operation(kind, v.Value))
			v.Set(bounded(v.Value))
			// Lanes that the branch is not for stay as they are, so the vector's length does not show.
			due := a.mask(1)
			a.k.If(due.Any(), func() { w.SetWhere(due, bounded(w.Add(v))) })
		})
		return v.Sub(w)
	case 4:
		// A loop with two exits, whose branches leave values in different registers.
		v, w, turn := a.k.Var(x), a.k.Var(a.value(kind)), a.k.Counter(0)
		a.k.Loop(func() {
			a.k.BreakIf(turn.Equal(a.IntN(5)))
			next := a.k.Unset(kind)
			a.k.IfElse(turn.Less(a.IntN(3)), func() { next.Set(a.operation(kind, v.Value)) }, func() { next.Set(a.lookUp(kind).Add(w)) })
			v.Set(w)
			w.Set(bounded(next.Value))
			turn.Set(turn.Add(1))
			a.k.BreakIf(turn.Equal(3))
		})
		return v.Sub(w)
	}
	return a.operation(kind, x)
}

func (a *author) write() {
	a.k.Interleave(1 << a.IntN(3))
	appended := a.k.Counter(0)
	row := func(kind lane.Kind, i int) lane.Place { return a.args.Field(arrays[kind]).At(i) }
	a.k.Each(a.args.Field("Count").Scalar(), func(at lane.Scalar, present lane.Value) {
		for _, kind := range kinds {
			a.values[kind] = []lane.Value{row(kind, 0).From(at).Where(present).Load(), row(kind, 0).At(5).Load(), a.k.LaneNumber().Add(at).To(kind)}
		}
		for range 100 {
			kind := pick(a, kinds)
			x := bounded(a.expression(kind))
			a.values[kind] = append(a.values[kind], x)
			row(kind, len(a.values[kind])).From(at).Where(present).Store(x)
		}
		var columns []lane.Column
		for _, kind := range kinds {
			columns = append(columns, lane.Column{Array: row(kind, 1), Value: a.value(kind)})
		}
		a.k.Append(a.mask(1).And(present), appended, columns...)
	})
	// What lies beyond the appended samples is not promised.
	a.k.Each(a.k.Counter(lane.MostLanes).Scalar, func(at lane.Scalar, _ lane.Value) {
		for _, kind := range kinds {
			row(kind, 1).From(appended.Add(at)).Store(0)
		}
	})
}

// Random kernels keep far more values alive than there are registers, and mix every operation, kind and width.
func TestAssemblyComputesWhatGoDoes(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the assembly is for amd64")
	}
	goTool, err := exec.LookPath("go")
	if err != nil {
		t.Skip("the generated code cannot be built without the go command")
	}
	var kernels []lane.Definition
	for i := range uint64(6) {
		kernels = append(kernels, lane.Define[sample.Args](fmt.Sprint("Random", i), "is made up.", func(k *lane.Kernel, args lane.Place) {
			(&author{rand.New(rand.NewPCG(*seed, i)), k, args, map[lane.Kind][]lane.Value{}}).write()
		}))
	}
	files, err := lane.Files("main", "random", kernels...)
	if err != nil {
		t.Fatal(err)
	}
	folder, replace := t.TempDir(), map[string]string{}
	for name := range files {
		replace[filepath.Join("testdata", "compare", name)] = filepath.Join(folder, name)
	}
	if files["overlay.json"], err = json.Marshal(map[string]any{"Replace": replace}); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	program := filepath.Join(folder, "compare.exe")
	if *keep != "" {
		program = *keep
	}
	for _, command := range [][]string{{goTool, "build", "-overlay", filepath.Join(folder, "overlay.json"), "-o", program, "./testdata/compare"}, {program}} {
		if output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
}
