package deep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/shopspring/decimal"

	"cardioid/internal/deep/layout"
	"cardioid/internal/orbit"
	"cardioid/internal/scene"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func point(re, im string) scene.Point {
	return scene.Point{Re: decimal.RequireFromString(re), Im: decimal.RequireFromString(im)}
}

func moved(p scene.Point, by complex128) scene.Point {
	return scene.Point{Re: p.Re.Add(decimal.NewFromFloat(real(by))), Im: p.Im.Add(decimal.NewFromFloat(imag(by)))}
}

// places lie near the edge of the set of each power.
var places = map[int]scene.Point{
	2: point("-0.743643908041274519886726", "0.131825923574324509717824"),
	3: point("-0.609016381243698400514596612", "0.6825048430677967520149740021"),
	5: point("0.8244558341909386761175077708105", "0.2404514241609770794909496392555"),
}

func specAt(center scene.Point, power int, pixel float64) Spec {
	return Spec{Power: power, Center: center, Pixel: pixel, Radius: pixel + 11, Tolerance: -20, Limit: 100_000}
}

// iterated returns the values after start, with all the digits that a spec can ask for.
func iterated(spec Spec, start, c scene.Point, steps int) []orbit.Value {
	values := make([]orbit.Value, steps)
	o := orbit.New(orbit.Spec{Start: start, C: c, Power: spec.Power, Folds: spec.Folds, Resolution: 2*int(spec.Pixel) - 200})
	return values[:o.Fill(values, nil)]
}

func last(values []orbit.Value) complex128 { return values[len(values)-1].Complex() }

func randomIn(random *rand.Rand, radius float64) complex128 {
	return cmplx.Rect(radius*(0.5+random.Float64()/2), 2*math.Pi*random.Float64())
}

// landing evaluates a jump as its comment says. It returns the reference's part, and the sample's offset from that.
func landing(j *Jump[float64], t, delta complex128) (z, offset complex128) {
	a := func(i, k int) complex128 { return complex(j.Terms[TermIndex(i, k)][0], j.Terms[TermIndex(i, k)][1]) }
	raised := func(x complex128, scaleOf int32, power int) complex128 {
		return cmplx.Pow(scale(x, two(-int(scaleOf))), complex(float64(power), 0))
	}
	for k := 1; k <= Order; k++ {
		offset += scale(delta*a(0, k)*raised(delta, j.ScaleC, k-1), two(int(j.ExponentC)))
		for l := 0; k+l <= Order; l++ {
			offset += scale(t*a(k, l)*raised(t, j.ScaleT, k-1)*raised(delta, j.ScaleC, l), two(int(j.ExponentT)))
		}
	}
	return scale(a(0, 0), two(int(j.ExponentZ))), offset
}

func TestJumpsLandWherePlainStepsDo(t *testing.T) {
	for power, center := range places {
		spec, random := specAt(center, power, -50), rand.New(rand.NewPCG(1, uint64(power)))
		// The mixed terms are then there from the start.
		spec.Radius = math.Inf(1)
		table := must(NewJumps(t.Context(), spec))
		if len(table.List) < 4 {
			t.Fatalf("power %d: only %d jumps", power, len(table.List))
		}
		for i := range table.List[1:] {
			// A scale is up to twice the radius.
			j := &table.List[i+1]
			start, delta := randomIn(random, math.Exp2(float64(j.ScaleT-2)/float64(power))), randomIn(random, two(int(j.ScaleC)-2))
			plain := iterated(spec, scene.NewPoint(start), moved(center, delta), int(j.Length))
			if len(plain) < int(j.Length) {
				continue
			}
			z, offset := landing(j, cmplx.Pow(start, complex(float64(power), 0)), delta)
			if miss := cmplx.Abs(last(plain) - z - offset); !(miss < 0x1p-18*cmplx.Abs(offset)) {
				t.Errorf("power %d: the jump of %d steps misses by %g, in an offset of %g", power, j.Length, miss, cmplx.Abs(offset))
			}
		}
	}
}

// The reference comes in chunks whose lengths depend on the clock.
func TestJumpsDoNotDependOnTheChunks(t *testing.T) {
	for power, center := range places {
		spec := specAt(center, power, -80)
		values := iterated(spec, scene.Point{}, center, 3000)
		build := func(length int) []Jump[float64] {
			b := newBuilder(spec, bothVariables)
			b.z = wideOf(values[0]).normal()
			for chunk := range slices.Chunk(values[1:], length) {
				b.run(chunk, func() bool { return false })
			}
			return b.jumps
		}
		if whole := build(len(values)); len(whole) < 4 || !slices.Equal(whole, build(1)) || !slices.Equal(whole, build(37)) {
			t.Errorf("power %d: the %d jumps differ", power, len(whole))
		}
	}
}

func TestDriftsBendAsStepsDo(t *testing.T) {
	for power, center := range places {
		spec := specAt(center, power, -80)
		spec.Radius = math.Inf(1)
		values := iterated(spec, scene.Point{}, center, 200)
		drifting, stepping := newBuilder(spec, bothVariables), newBuilder(spec, bothVariables)
		for _, b := range []*builder{drifting, stepping} {
			b.z = wideOf(values[0]).normal()
			b.step(wideOf(values[1]))
			b.setRadii(1, 1, -26)
		}
		taken := drifting.glide(values[2:])
		if drifting.drift.bends < 3 {
			t.Fatalf("power %d: %d of %d steps bent", power, drifting.drift.bends, taken)
		}
		drifting.catchUp()
		for _, v := range values[2:][:taken] {
			stepping.step(wideOf(v))
		}
		for slot, want := range stepping.series {
			if miss := cmplx.Abs(drifting.series[slot][inU] - want[inU]); !(miss < 0x1p-32) {
				t.Errorf("power %d, slot %d: got %v, want %v", power, slot, drifting.series[slot][inU], want[inU])
			}
		}
	}
}

func TestSkipsLandWherePlainStepsDo(t *testing.T) {
	center := point("-1.72348474718824852561831604633392832932672596828060918899", "-0.05229945888388790517426910055283927087936712437478891325")
	spec, random := specAt(center, 2, -100), rand.New(rand.NewPCG(2, 2))
	spec.Folds = scene.AbsRe | scene.AbsIm
	table := must(NewSkips(t.Context(), spec))
	// The first step holds z₁ = c, so a skip from it starts with δz = δc.
	levels := 0
	for level := 0; SkipLength<<level < len(table.Orbit); level++ {
		s, steps := table.Tree[SkipIndex(0, level)], SkipLength<<level+1
		if s.SizeZ < 2*int32(spec.Pixel) {
			break
		}
		delta := randomIn(random, math.Exp2(float64(min(s.SizeZ, s.SizeC))/2))
		matrix := mgl64.Mat2(s.A).Mul(two(int(s.ExponentZ))).Add(mgl64.Mat2(s.B).Mul(two(int(s.ExponentC))))
		offset := matrix.Mul2x1(mgl64.Vec2{real(delta), imag(delta)})
		want := last(iterated(spec, scene.Point{}, moved(center, delta), steps)) - last(iterated(spec, scene.Point{}, center, steps))
		if miss := cmplx.Abs(want - complex(offset[0], offset[1])); !(miss < 0x1p-16*cmplx.Abs(want)+0x1p-50) {
			t.Errorf("the skip of %d steps misses by %g, in an offset of %g", steps-1, miss, cmplx.Abs(want))
		}
		levels++
	}
	if levels < 3 {
		t.Errorf("only %d levels of skips hold", levels)
	}
}

func TestProductsAgreeWithPortableOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, g := range algebras {
		var a, got, want series
		for _, term := range g.terms {
			setTerm(&a, term.I, term.J, randomIn(random, 1), randomIn(random, 1))
			if term.I == term.J {
				both := &a[layout.Slot(term.I, term.J)]
				both[inV] = both[inU]
			}
		}
		for power := 2; power <= scene.MaxPower; power++ {
			w := randomIn(random, 0.5)
			g.bend(&got, &a, w, power)
			portable(g.mixed).bend(&want, &a, w, power)
			for slot := range want {
				if miss := cmplx.Abs(got[slot][inU]-want[slot][inU]) + cmplx.Abs(got[slot][inV]-want[slot][inV]); !(miss < 1e-10) {
					t.Errorf("power %d, slot %d: got %v, want %v", power, slot, got[slot], want[slot])
				}
			}
		}
	}
}

func TestEchoFollowsTheOrbit(t *testing.T) {
	centers := map[int][]scene.Point{
		// The last two lie beside centres, and the passes of the very last are beyond the range of float64.
		2: {places[2], point("-1.7548776662466927600495088963585286918946", "1e-38"), point("-1", "1e-400")},
		3: {places[3]},
		5: {places[5]},
	}
	for power, all := range centers {
		for i, center := range all {
			t.Run(fmt.Sprint(power, "-", i), func(t *testing.T) {
				want := iterated(specAt(center, power, -1500), scene.Point{}, center, 120)
				recorded := min(len(want)/2, 18)
				var r recording
				for piece := range slices.Chunk(want[:recorded+2], 5) {
					r.add(piece)
				}
				got, e := make([]orbit.Value, 0, len(want)-recorded), newEcho(r, int64(recorded), power)
				for len(got) < cap(got) && (len(got) == 0 || !escaped(got[len(got)-1])) {
					got = got[:len(got)+e.fill(got[len(got):cap(got)])]
				}
				// blur is log₂ of what a rounding error has grown to.
				blur := float64(None)
				for n, v := range got {
					before, z := wideOf(want[recorded+n-1]).normal(), wideOf(want[recorded+n]).normal()
					blur = max(blur+math.Log2(float64(power))+float64(power-1)*before.log2(), z.log2()-53)
					if blur > -16 {
						return
					}
					if miss := wideOf(v).normal().add(wide{-z.m, z.e}); miss.log2() > blur+6 {
						t.Fatalf("step %d: got %v, want %v", recorded+n+1, v, want[recorded+n])
					}
				}
				if len(got) != len(want)-recorded {
					t.Errorf("the echo ends after %d steps, want %d", len(got), len(want)-recorded)
				}
			})
		}
	}
}

// The view lies beside a minibrot, so the reference goes round its period many times, by strides.
func TestStridesGiveTheJumpsThatStepsDo(t *testing.T) {
	cases := must(os.ReadFile("../../testdata/truth/deep-1e148.json"))
	var view struct{ Center string }
	if err := json.Unmarshal(cases, &view); err != nil {
		t.Fatal(err)
	}
	spec := specAt(must(scene.Default().WithAll(map[string]string{"center": view.Center})).Center, 2, -498)
	build := func(echoes bool) *builder {
		b := newBuilder(spec, bothVariables)
		b.echoes = echoes
		must(0, b.follow(t.Context(), spec.centerOrbit(), func() bool { return b.n > 60_000 }))
		return b
	}
	got, want := build(true), build(false)
	if len(got.jumps) != len(want.jumps) || got.n != want.n {
		t.Fatalf("%d jumps in %d steps, want %d in %d", len(got.jumps), got.n, len(want.jumps), want.n)
	}
	for i := range want.jumps {
		g, w := &got.jumps[i], &want.jumps[i]
		start, delta := complex(0.2*two(int(w.ScaleT)), 0), complex(0, 0.2*two(int(w.ScaleC)))
		z, offset := landing(w, start, delta)
		gotZ, gotOffset := landing(g, start, delta)
		if miss := cmplx.Abs(gotZ-z) + cmplx.Abs(gotOffset-offset); g.Length != w.Length || !(miss < 0x1p-24*cmplx.Abs(offset)) {
			t.Errorf("the jump of %d steps has %d, and misses by %g in an offset of %g", w.Length, g.Length, miss, cmplx.Abs(offset))
		}
	}
}

// At the tip of a cusp the reference never ends by itself.
func TestCancelling(t *testing.T) {
	for name, build := range map[string]func(context.Context, Spec) error{
		"jumps": func(ctx context.Context, s Spec) error { _, err := NewJumps(ctx, s); return err },
		"skips": func(ctx context.Context, s Spec) error { _, err := NewSkips(ctx, s); return err },
	} {
		const cancelAt = 50_000
		ctx, cancel := context.WithCancel(t.Context())
		spec, reached := specAt(point("0.25", "0"), 2, -200), int64(0)
		spec.Limit, spec.Progress = scene.MaxIterations, func(steps int64, _ float64) {
			if reached = steps; steps >= cancelAt {
				cancel()
			}
		}
		if err := build(ctx, spec); !errors.Is(err, context.Canceled) || reached > cancelAt+mostChunk {
			t.Errorf("%s: ended at step %d with %v", name, reached, err)
		}
		cancel()
	}
}

// Just past the cusp, by δ, an orbit takes π/√δ steps to escape.
func TestNoneEscapeOnlyWhereNoneDo(t *testing.T) {
	for radius, want := range map[float64]bool{-26: false, -29: false, -32: true, -2000: true} {
		spec := specAt(point("0.25", "0"), 2, radius-11)
		if got := must(NoneEscape(t.Context(), spec)); got != want {
			t.Errorf("within 2^%v of the cusp, for %d steps: got %v", radius, spec.Limit, got)
		}
	}
}

func TestAnEndlessReferenceHasACeiling(t *testing.T) {
	spec := specAt(point("0.25", "0"), 2, -200)
	for _, s := range []Summary{must(NewJumps(t.Context(), spec)).Summary, must(NewSkips(t.Context(), spec)).Summary} {
		if s.Limit != spec.Limit || s.Ceiling <= s.Limit || s.Ceiling > 1<<26 {
			t.Errorf("the limit is %d and the ceiling %d", s.Limit, s.Ceiling)
		}
	}
	if s := must(NewJumps(t.Context(), specAt(places[2], 2, -50))); s.Ceiling != scene.MaxIterations {
		t.Errorf("a reference that ends has the ceiling %d", s.Ceiling)
	}
}
