package plan_test

import (
	"cardioid/internal/scene"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"math/cmplx"
	"cardioid/internal/deep"
	"time"
	"syscall"
	"cardioid/internal/bench"
	"cardioid/internal/cpu"
	"strings"
	"testing"

	"cardioid/internal/device"
	"cardioid/internal/plan"
)

func TestDump(t *testing.T) {
	for _, v := range truths(t) {
		if v.name != os.Getenv("V") {
			continue
		}
		f := frameOf(t, plan.Request{Scene: v.scene, Size: v.size})
		if j := f.Program.Jumps; j != nil {
			fmt.Println("near", math.Log2(j.Near), "steps", j.Steps, "E", f.Lens.Exponent)
			for _, j := range j.List {
				fmt.Println(j.Length, "sT", j.ScaleT, "sC", j.ScaleC, "eZ", j.ExponentZ, "eT", j.ExponentT, "eC", j.ExponentC, "flat", j.Flat/2)
			}
		}
		p := *f.Program
		f.Program = &p
		p.Number = device.Float32
		a := must(device.Counts(t.Context(), host, f, v.positions[:16]))
		p.Number = device.Float64
		b := must(device.Counts(t.Context(), host, f, v.positions[:16]))
		for i := range a {
			fmt.Printf("%v %.7g %.7g %.7g\n", v.positions[i], a[i], b[i], v.counts[i])
		}
	}
}

func TestOne(t *testing.T) {
	keys := map[string]string{}
	f := strings.Fields(os.Getenv("A"))
	size := must(scene.ParseSize(f[3]))
	for _, kv := range f[4:] {
		k, v, _ := strings.Cut(kv[2:], "=")
		keys[k] = v
	}
	s := must(scene.Default().WithAll(keys))
	fr := frameOf(t, plan.Request{Scene: s, Size: size})
	if j := fr.Program.Jumps; j != nil {
		fmt.Println("near", math.Log2(j.Near), "steps", j.Steps, "E", fr.Lens.Exponent)
		for _, j := range j.List {
			fmt.Print("(", j.Length, " sT", j.ScaleT, " sC", j.ScaleC, " eZ", j.ExponentZ, " eT", j.ExponentT, " eC", j.ExponentC, ") ")
		}
	}
	v := truthOf(t, host, perturbed(t, s, size), randomPositions(rand.New(rand.NewPCG(1, 1)), size, 1500))
	p := *fr.Program
	fr.Program = &p
	for _, n := range []device.Number{device.Float32, device.Float64} {
		p.Number = n
		got := must(device.Counts(t.Context(), host, fr, v.positions))
		fmt.Println("\n", p.Method(), n, v.faults(got))
		shown := 0
		for i, c := range got {
			if math.Abs(c-v.counts[i]) > v.tolerances[i] && min(c, v.counts[i]) < 1e300 && shown < 4 {
				shown++
				fmt.Printf("  %v got %.7g want %.7g tol %.3g plain %.7g\n", v.positions[i], c, v.counts[i], v.tolerances[i], plainCount(s, size, v.positions[i]))
			}
		}
	}
}

func cpuTime() time.Duration {
	var r syscall.Rusage
	syscall.Getrusage(0, &r)
	return time.Duration(r.Utime.Nano() + r.Stime.Nano())
}

func TestCost(t *testing.T) {
	for _, c := range must(bench.Cases(strings.Fields(os.Getenv("C"))...)) {
		r := plan.Request{Scene: c.Scene, Size: c.Size, Host: cpu.NewWith(cpu.AVX2, 1), Roam: 1}
		var build, trial time.Duration
		var p *plan.Plan
		var f device.Frame
		n := 0
		for ; build+trial < 150*time.Millisecond; n++ {
			a := cpuTime()
			p = must(plan.New(t.Context(), r))
			b := cpuTime()
			if os.Getenv("NOTRIAL") == "" {
			f = must(p.Frame(t.Context(), r.Scene, r.Size))
			} else {f.Program = &device.Program{}}
			build, trial = build+b-a, trial+cpuTime()-b
		}
		fmt.Printf("%-16s steps %8d build %9v trial %9v %s %s\n", c.Name, p.Steps, (build / time.Duration(n)).Round(time.Microsecond), (trial / time.Duration(n)).Round(time.Microsecond), f.Program.Method(), fmt.Sprint(f.Program.Number, " ", math.Log2(f.Program.Near)))
	}
}

func TestTail(t *testing.T) {
	for _, c := range must(bench.Cases(strings.Fields(os.Getenv("C"))...)) {
		f := frameOf(t, plan.Request{Scene: c.Scene, Size: c.Size, Roam: 1})
		j := f.Program.Jumps
		fmt.Print(c.Name, " steps ", j.Steps, ":")
		for _, b := range []int32{24, 20, 16, 12, 10, 8, 6} {
			for _, e := range j.List {
				if e.ScaleC-f.Lens.Exponent <= b { fmt.Print(" ", b, ":", e.Length); break }
			}
		}
		fmt.Println()
		if c.Name == "dense-1e16" || c.Name=="trees-1e227" {continue}
		v := truthOf(t, host, perturbed(t, c.Scene, c.Size), randomPositions(rand.New(rand.NewPCG(1, 1)), c.Size, 2000))
		r := plan.Request{Scene: c.Scene, Size: c.Size, Roam: 1}
		_ = r
		p := *f.Program
		if p.Number != device.Float32 { k := *p.Jumps; k.ByT, k.ByC = k.ByT[4:], k.ByC[4:]; p.Jumps = &k }
		p.Number, f.Program = device.Float32, &p
		firm, w1, w2 := 0, 0, 0
		for i, got := range must(device.Counts(t.Context(), host, f, v.positions)) {
			if v.tolerances[i] == v.tolerances[i] && v.counts[i] < 1e300 { firm++
				if m := math.Abs(got-v.counts[i]); m > v.tolerances[i] { w1++ } else if m > v.tolerances[i]/3 { w2++ } }
		}
		fmt.Println("   firm", firm, "wrong", w1, "third", w2)
	}
}

func TestDebug(t *testing.T) {
	c := must(bench.Cases("deep-1e1105"))[0]
	f := frameOf(t, plan.Request{Scene: c.Scene, Size: c.Size})
	j := f.Program.Jumps
	d := complex(1909.5*f.Lens.Matrix[0], 858.5*f.Lens.Matrix[0])
	size := int(math.Floor(math.Log2(real(d)*real(d)+imag(d)*imag(d)))) + 2*int(f.Lens.Exponent)
	e := j.List[j.ByC[min(4-size, len(j.ByC)-1)]]
	fmt.Println(e.Length, e.ScaleC, e.Flat, size)
	v := d * complex(math.Ldexp(1, int(f.Lens.Exponent-e.ScaleC)), 0)
	var r complex128
	T := func(i, k int) complex128 { a := e.Terms[deep.TermIndex(i, k)]; return complex(a[0], a[1]) }
	for k := 8; k > 0; k-- { r = r*v + T(0, k); fmt.Printf("%.3g ", T(0,k)) }
	z := T(0, 0)*complex(math.Ldexp(1, int(e.ExponentZ)), 0) + r*d*complex(math.Ldexp(1, int(e.ExponentC+f.Lens.Exponent)), 0)
	dz := 0.0 + float64(e.ExponentC+f.Lens.Exponent)
	for n := e.Length; cmplx.Abs(z) < 10; n++ {
		fmt.Printf("[%d %.1f %.1f] ", n%1000, math.Log2(cmplx.Abs(z)), dz)
		dz += math.Log2(2*cmplx.Abs(z)); z = z*z + f.Program.Origin
	}
}
