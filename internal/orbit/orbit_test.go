package orbit

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"testing"
	"unsafe"

	"github.com/shopspring/decimal"

	"cardioid/internal/orbit/layout"
	"cardioid/internal/scene"
)

func eachSet(t *testing.T, test func(*testing.T, instructions)) {
	for set := portable; set <= presentInstructions(); set++ {
		t.Run(set.String(), func(t *testing.T) { test(t, set) })
	}
}

// plain iterates in math/big at one precision.
type plain struct {
	Spec
	bits         int
	x, y, cx, cy *big.Int
	power        [2]*big.Int
}

func newPlain(s Spec, bits int) *plain {
	return &plain{Spec: s, bits: bits, x: fixed(s.Start.Re, bits), y: fixed(s.Start.Im, bits), cx: fixed(s.C.Re, bits), cy: fixed(s.C.Im, bits)}
}

func (p *plain) step() {
	apply := func(fold scene.Folds, change func(z, x *big.Int) *big.Int, x *big.Int) *big.Int {
		if p.Folds&fold != 0 {
			return change(new(big.Int), x)
		}
		return x
	}
	times := func(a, b *big.Int) *big.Int {
		z := new(big.Int).Mul(a, b)
		return z.Rsh(z, uint(p.bits))
	}
	x := apply(scene.AbsRe, (*big.Int).Abs, p.x)
	y := apply(scene.NegateIm, (*big.Int).Neg, apply(scene.AbsIm, (*big.Int).Abs, p.y))
	u, v := x, y
	for range p.Power - 1 {
		u, v = new(big.Int).Sub(times(u, x), times(v, y)), new(big.Int).Add(times(u, y), times(v, x))
	}
	p.power = [2]*big.Int{u, v}
	p.x = new(big.Int).Add(apply(scene.AbsReAfter, (*big.Int).Abs, u), p.cx)
	p.y = new(big.Int).Add(apply(scene.AbsImAfter, (*big.Int).Abs, v), p.cy)
}

func (p *plain) float(x *big.Int) *big.Float {
	f := new(big.Float).SetInt(x)
	return f.SetMantExp(f, -p.bits)
}

// log2Distance returns log₂|a − b|.
func log2Distance(a, b *big.Float) float64 {
	d := new(big.Float).SetPrec(64).Sub(a, b)
	exponent := d.MantExp(d)
	mantissa, _ := d.Float64()
	return math.Log2(math.Abs(mantissa)) + float64(exponent)
}

func describe(s Spec) string {
	return fmt.Sprintf("start %v, c %v, power %d, folds %d, variable %d, resolution %d", ValueOf(s.Start), ValueOf(s.C), s.Power, s.Folds, s.Varies, s.Resolution)
}

// check holds an orbit to the contract of Spec: it stays as near to the true orbit as the true orbits of neighbours do.
func check(t *testing.T, set instructions, spec Spec, steps, chunk int, withPowers bool) (taken int) {
	t.Helper()
	bits := 256 - spec.Resolution
	if spec.Varies == Start {
		bits *= spec.Power
	}
	truth, neighbours := newPlain(spec, bits), []*plain{newPlain(spec, bits), newPlain(spec, bits)}
	nudge := func(x, y *big.Int) {
		by := new(big.Int).Lsh(big.NewInt(1), uint(bits+spec.Resolution))
		x.Add(x, by)
		y.Add(y, by)
	}
	switch spec.Varies {
	case Parameter:
		nudge(neighbours[0].cx, neighbours[1].cy)
	case Start:
		nudge(neighbours[0].x, neighbours[1].y)
	}
	o, z := newOrbit(spec, set), make([]Value, chunk)
	var powers []Value
	if withPowers {
		powers = make([]Value, chunk)
	}
	for taken < steps {
		n := o.Fill(z, powers)
		blur := math.Inf(-1)
		for i, v := range z[:n] {
			taken++
			truth.step()
			neighbours[0].step()
			neighbours[1].step()
			if taken == 1 && spec.Varies == FirstValue {
				nudge(neighbours[0].x, neighbours[1].y)
			}
			blur = math.Inf(-1)
			for _, p := range neighbours {
				blur = max(blur, log2Distance(p.float(p.x), p.float(truth.x)), log2Distance(p.float(p.y), p.float(truth.y)))
			}
			if blur > -10 || blur < float64(o.taper.finest) {
				return taken
			}
			escaped := cmplx.Abs(v.Complex()) > Escape
			near := func(name string, mantissa float64, exponent int32, want *big.Int) {
				got := new(big.Float).SetMantExp(big.NewFloat(mantissa), int(exponent))
				allowed := max(blur, float64(got.MantExp(nil)-52))
				if mantissa == 0 {
					allowed = blur
				}
				if escaped {
					allowed = max(blur, math.Log2(cmplx.Abs(v.Complex()))-46)
				}
				if off := log2Distance(got, truth.float(want)); off > allowed {
					t.Fatalf("%s: %s of step %d is off by 2^%.1f, more than 2^%.1f", describe(spec), name, taken, off, allowed)
				}
			}
			near("x", v.X, v.ExponentX, truth.x)
			near("y", v.Y, v.ExponentY, truth.y)
			if withPowers {
				near("the power's x", powers[i].X, powers[i].ExponentX, truth.power[0])
				near("the power's y", powers[i].Y, powers[i].ExponentY, truth.power[1])
			}
			if escaped != (i == n-1 && o.escaped) {
				t.Fatalf("%s: step %d gives %v, but Fill wrote %d of %d", describe(spec), taken, v, n, chunk)
			}
		}
		if o.escaped {
			return taken
		}
		x, y := o.Exact()
		if off := max(log2Distance(x, truth.float(truth.x)), log2Distance(y, truth.float(truth.y))); off > blur {
			t.Fatalf("%s: step %d is off by 2^%.1f, more than 2^%.1f", describe(spec), taken, off, blur)
		}
	}
	return taken
}

// randomPoint returns a point within a radius, with many digits.
func randomPoint(r *rand.Rand, radius float64, digits int) scene.Point {
	part := func() decimal.Decimal {
		text := []byte(fmt.Sprintf("%.0f", 1e6*radius*(2*r.Float64()-1)))
		for range digits {
			text = append(text, '0'+byte(r.IntN(10)))
		}
		whole, _ := new(big.Int).SetString(string(text), 10)
		return decimal.NewFromBigInt(whole, int32(-6-digits))
	}
	return scene.Point{Re: part(), Im: part()}
}

func TestEveryFormulaAndPower(t *testing.T) {
	eachSet(t, func(t *testing.T, set instructions) {
		r := rand.New(rand.NewPCG(1, 2))
		for _, formula := range scene.Formulas {
			for power := scene.MinPower; power <= scene.MaxPower; power++ {
				for trial := range 18 {
					bits := 70 + r.IntN(1200)
					spec := Spec{C: randomPoint(r, 0.9, bits/3), Power: power, Folds: formula.Folds, Varies: Variable(trial % 3), Resolution: -bits}
					if spec.Varies == Start && trial > 3 {
						spec.Start = randomPoint(r, 0.9, bits/3)
					}
					check(t, set, spec, 40, 1+r.IntN(9), trial%4 == 3)
				}
			}
		}
	})
}

func TestEverySize(t *testing.T) {
	eachSet(t, func(t *testing.T, set instructions) {
		r := rand.New(rand.NewPCG(3, 4))
		sizes := []int{parallelLimbs + 1, 1300, 3300, 3400}
		for limbs := 2; limbs < 82; limbs++ {
			sizes = append(sizes, limbs)
		}
		for _, limbs := range sizes {
			c := randomPoint(r, 0.01, 20*limbs)
			c.Re = c.Re.Sub(decimal.RequireFromString("1.4"))
			if got := check(t, set, Spec{C: c, Power: 2 + limbs/1300%2, Resolution: 40 - 64*limbs}, 8, 4, false); got < 3 {
				t.Errorf("%d limbs: only %d steps were checked", limbs, got)
			}
		}
	})
}

func TestLargeAndSpecialPoints(t *testing.T) {
	points := []complex128{0, -1, -2, 1i, 0.25, -1.75, -1.9 + 1e-90i, 1e-70 - 1e-300i, 3.2, -10, 100 + 100i, -100 - 100i, 10i, 15.9, 1.5 + 1.5i}
	eachSet(t, func(t *testing.T, set instructions) {
		for _, start := range points {
			for _, c := range points {
				for _, power := range []int{2, 3, 8} {
					spec := Spec{Start: scene.NewPoint(start), C: scene.NewPoint(c), Power: power, Resolution: -400}
					check(t, set, spec, 12, 5, false)
					spec.Varies = Start
					check(t, set, spec, 12, 5, false)
				}
			}
		}
	})
}

func TestProductsOfExtremeLimbs(t *testing.T) {
	eachSet(t, func(t *testing.T, set instructions) {
		r := rand.New(rand.NewPCG(5, 6))
		var in, out pair
		a := newArithmetic(set, 3320, &in, &out)
		for trial := range 600 {
			n := 2 + r.IntN(90)
			if trial == 0 {
				n = len(in.x)
			}
			p, got, want := in.top(n), out.x.top(n), out.y.top(n)
			for i := range n {
				choices := []uint64{math.MaxUint64, math.MaxUint64, 0, r.Uint64()}[:1+trial%4]
				p.x[i], p.y[i] = choices[r.IntN(len(choices))], choices[r.IntN(len(choices))]
			}
			p.x[n-1] ^= 1 << 63
			p.y[n-1] ^= 1 << 63
			a.multipliers[0].upperHalf(got, p.x, p.y)
			a.multipliers[0].portableUpperHalf(want, p.x, p.y)
			short := new(big.Int).Sub(new(big.Int).SetBits(want.words()), new(big.Int).SetBits(got.words()))
			if short.Sign() < 0 || short.Cmp(big.NewInt(int64(3*n))) > 0 {
				t.Fatalf("trial %d, %d limbs: the product is short by %x", trial, n, short)
			}
		}
	})
}

func TestDigitsHoldTheSameNumber(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for limbs := 2; limbs < 30; limbs++ {
		a, joined, digits := make(number, limbs), make(number, limbs), make([]uint64, 64*limbs/layout.DigitBits+1)
		for i := range a {
			a[i] = r.Uint64()
		}
		for _, shift := range []int{0, layout.IntegerBits} {
			a.cut(digits, shift)
			joined.join(digits, a.sign())
			want := a.float()
			if off := log2Distance(joined.float(), want.SetMantExp(want, -shift)); off >= -float64(a.fractionBits()) {
				t.Errorf("%d limbs, shifted by %d: off by 2^%.1f", limbs, shift, off)
			}
		}
	}
}

// truthSpec returns the reference of a view of testdata/truth, for a 4K picture.
func truthSpec(t testing.TB, name string) Spec {
	s := truthScene(t, name)
	return Spec{C: s.Center, Power: 2, Resolution: -int(s.Depth()) - 9 - 32}
}

func truthScene(t testing.TB, name string) scene.Scene {
	data, err := os.ReadFile("../../testdata/truth/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	var view struct{ Center, Zoom string }
	if err := json.Unmarshal(data, &view); err != nil {
		t.Fatal(err)
	}
	s, err := scene.Default().WithAll(map[string]string{"center": view.Center, "zoom": view.Zoom})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Deep views pass close by 0 again and again, and each time the precision must be back before the step.
func TestDeepViews(t *testing.T) {
	eachSet(t, func(t *testing.T, set instructions) {
		for _, name := range []string{"deep-1e43", "flake-1e157", "minibrot-1e608", "deep-1e1105", "needle-1e20"} {
			spec := truthSpec(t, name)
			check(t, set, spec, 5000, 700, false)
			spec.Varies = FirstValue
			check(t, set, spec, 1500, 700, false)
		}
	})
}

func TestPrecisionTapers(t *testing.T) {
	o := New(truthSpec(t, "generic-1e305"))
	for z := make([]Value, 100); o.Fill(z, nil) > 0; {
	}
	if o.valid > 3 || o.taper.most < 17 {
		t.Errorf("the orbit ends with %d limbs of %d", o.valid, o.taper.most)
	}
}

func TestFillDoesNotAllocate(t *testing.T) {
	for _, name := range []string{"deep-1e148", "deep-1e1105"} {
		o, z := New(truthSpec(t, name)), make([]Value, 200)
		if got := testing.AllocsPerRun(10, func() { o.Fill(z, nil) }); got > 0 && bestInstructions > portable {
			t.Errorf("%s: %v allocations", name, got)
		}
	}
}

func TestValues(t *testing.T) {
	if unsafe.Sizeof(Value{}) != layout.ValueBytes {
		t.Error("the assembly has another size of Value")
	}
	got := ValueOf(scene.Point{Re: decimal.RequireFromString("-0.1"), Im: decimal.RequireFromString("1e-1000")})
	if want := (Value{X: -0.1, Y: 0.5255518873824417, ExponentY: -3321}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkReference(b *testing.B) {
	for _, view := range []struct {
		name  string
		steps int
	}{{"nucleus-1e27", 150}, {"dense-1e16", 622_000}, {"long-orbit-1e24", 57_000}, {"deep-1e148", 364_000}, {"trees-1e227", 1_152_000}, {"deep-1e1105", 120_000}} {
		spec := truthSpec(b, view.name)
		b.Run(view.name, func(b *testing.B) { benchmark(b, spec, bestInstructions, view.steps) })
	}
}

// BenchmarkStep times an attracted orbit, whose precision does not taper.
func BenchmarkStep(b *testing.B) {
	for _, power := range []int{2, 3} {
		for _, limbs := range []int{2, 4, 8, 12, 16, 17, 32, 60, 200, parallelLimbs - 1, parallelLimbs, 1100, 2700} {
			spec := Spec{C: randomPoint(rand.New(rand.NewPCG(7, 8)), 0.2, 20*limbs), Power: power, Resolution: 50 - 64*limbs}
			for set := portable; set <= presentInstructions(); set++ {
				b.Run(fmt.Sprintf("power%d/limbs%d/%s", power, limbs, set), func(b *testing.B) { benchmark(b, spec, set, 30+20_000/limbs) })
			}
		}
	}
}

func benchmark(b *testing.B, spec Spec, set instructions, steps int) {
	z, total := make([]Value, min(steps, 1024)), 0
	for b.Loop() {
		o := newOrbit(spec, set)
		for done := 0; done < steps && !o.escaped; {
			n := o.Fill(z, nil)
			done, total = done+n, total+n
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(total), "ns/step")
}
