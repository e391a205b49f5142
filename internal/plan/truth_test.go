package plan_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cardioid/internal/cpu"
	"cardioid/internal/device"
	"cardioid/internal/devicetest"
	"cardioid/internal/plan"
	"cardioid/internal/scene"
)

var host = cpu.New()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// frameOf plans a request and returns the frame of its own scene.
func frameOf(t testing.TB, r plan.Request) device.Frame {
	t.Helper()
	r.Host = host
	return must(must(plan.New(t.Context(), r)).Frame(t.Context(), r.Scene, r.Size))
}

// A truth is a view with some pixels whose counts are known.
type truth struct {
	name      string
	scene     scene.Scene
	size      image.Point
	positions [][2]float32
	// A rough pixel's tolerance is NaN.
	counts, tolerances []float64
	// limit is the count of a pixel that is drawn as inside.
	limit float64
	// chaotic says that the order of the rough pixels is noise.
	chaotic bool
}

func truths(t testing.TB) (all []truth) {
	t.Helper()
	for _, path := range must(filepath.Glob("../../testdata/truth/*.json")) {
		text := must(os.ReadFile(path))
		var view map[string]any
		var known struct{ Pixels [][4]*float64 }
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.UseNumber()
		if err := cmp.Or(decoder.Decode(&view), json.Unmarshal(text, &known)); err != nil {
			t.Fatal(err)
		}
		v := truth{name: strings.TrimSuffix(filepath.Base(path), ".json"), size: must(scene.ParseSize(view["size"].(string)))}
		keys := map[string]string{}
		for key, value := range view {
			if key != "size" && key != "pixels" {
				keys[key] = fmt.Sprint(value)
			}
		}
		v.scene = must(scene.Default().WithAll(keys))
		inside, rough := math.Inf(1), math.NaN()
		v.limit = inside
		for _, p := range known.Pixels {
			at := device.Part(v.size, image.Rect(0, 0, 1, 1).Add(image.Pt(int(*p[0]), int(*p[1]))))
			v.positions = append(v.positions, [2]float32{at.X, at.Y})
			v.counts, v.tolerances = append(v.counts, *cmp.Or(p[2], &inside)), append(v.tolerances, *cmp.Or(p[3], &rough))
		}
		all = append(all, v)
	}
	if len(all) == 0 {
		t.Fatal("no truth files")
	}
	return all
}

// atLimit reports whether a pixel's count is too near the limit to have a place in their order.
func (v truth) atLimit(i int) bool { return v.counts[i] > v.limit-0.5 }

// faults returns what is wrong with the counts of a truth's pixels.
func (v truth) faults(counts []float64) (found []string) {
	var firm, wrong, outside, above, below int
	var roughGot, roughWant, orderGot, orderWant []float64
	for i, want := range v.counts {
		got := counts[i]
		if got >= device.Undecided {
			got = v.limit
		}
		switch {
		case math.IsNaN(got):
			return []string{"a count is NaN"}
		case math.IsNaN(v.tolerances[i]):
			if roughGot, roughWant = append(roughGot, got), append(roughWant, want); !v.atLimit(i) {
				orderGot, orderWant = append(orderGot, got), append(orderWant, want)
			}
			if got > want+0.5 {
				above++
			} else if got < want-0.5 {
				below++
			}
		default:
			if firm++; want < v.limit {
				outside++
			}
			if got != want && !(math.Abs(got-want) <= v.tolerances[i]) {
				wrong++
			}
		}
	}
	if wrong > firm/200 {
		found = append(found, fmt.Sprintf("%d of %d firm pixels are wrong", wrong, firm))
	}
	if math.Abs(float64(above-below)) > 3*math.Sqrt(float64(above+below))+2 {
		found = append(found, fmt.Sprintf("rough pixels are biased: %d too high, %d too low", above, below))
	}
	if len(orderGot) >= 50 && quartileRange(roughGot) < quartileRange(roughWant)/3 {
		found = append(found, "rough pixels are flat")
	}
	if len(orderGot) >= 70 && outside < 60 && !v.chaotic {
		if likeness := rankCorrelation(orderGot, orderWant); !(likeness >= 0.9) {
			found = append(found, fmt.Sprintf("rough pixels show another picture: rank correlation %.2f", likeness))
		}
	}
	return found
}

func quartileRange(values []float64) float64 {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(x float64) bool { return math.IsInf(x, 0) })
	if len(sorted) == 0 {
		return 0
	}
	return sorted[len(sorted)*3/4] - sorted[len(sorted)/4]
}

func rankCorrelation(a, b []float64) float64 {
	centredRanks := func(values []float64) []float64 {
		sorted, ranks, mean := slices.Sorted(slices.Values(values)), make([]float64, len(values)), 0.0
		for i, x := range values {
			rank, _ := slices.BinarySearch(sorted, x)
			ranks[i], mean = float64(rank), mean+float64(rank)/float64(len(values))
		}
		for i := range ranks {
			ranks[i] -= mean
		}
		return ranks
	}
	a, b = centredRanks(a), centredRanks(b)
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
	}
	return ab / math.Sqrt(aa*bb)
}

func TestTruth(t *testing.T) {
	for _, v := range truths(t) {
		t.Run(v.name, func(t *testing.T) {
			chosen := frameOf(t, plan.Request{Scene: v.scene, Size: v.size, SlowFloat64: true})
			t.Log(chosen.Program.Method(), chosen.Program.Number)
			devicetest.Each(t, func(t *testing.T, d device.Device) {
				// The chosen type, and every wider one with the same tables.
				for number := chosen.Program.Number; number <= device.Float64; number++ {
					frame, program := chosen, *chosen.Program
					program.Number, frame.Program = number, &program
					for _, fault := range v.faults(must(device.Counts(t.Context(), d, frame, v.positions))) {
						t.Errorf("%s, %s: %s", program.Method(), number, fault)
					}
				}
			})
		})
	}
}
