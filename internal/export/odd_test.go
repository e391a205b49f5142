package export

import (
	"context"
	"errors"
	"flag"
	"image"
	"io"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"cardioid/internal/engine"
	"cardioid/internal/picture"
	"cardioid/internal/scene"
)

var (
	oddScenes = flag.Int("odd", 60, "how many odd scenes to draw")
	oddWait   = flag.Duration("odd-wait", 100*time.Millisecond, "the longest wait for one, after which it is cancelled")
)

// Cusps, tips, fixed points and the ends of every range.
var oddPoints = []string{"0,0", "-2,0", "0.25,0", "-0.75,0", "-1,0", "0,1", "1,0", "2,0", "0.5,0", "-1.25,0", "-1.75,0", "-1.9,0", "100,-100", "1e-200,0"}

var oddValues = []struct {
	key   string
	texts []string
}{
	{"center", oddPoints},
	{"julia", append(oddPoints, "none", "none", "none", "none", "none", "none", "none", "none", "none", "none")},
	{"power", []string{"2", "2", "2", "3", "4", "5", "6", "7", "8"}},
	{"zoom", []string{"0.01", "1", "1e4", "1e7", "1e15", "1e38", "1e45", "1e308", "1e330", "1e2000"}},
	{"iterations", []string{"auto", "auto", "auto", "1", "2", "5", "300", "1e6"}},
	{"stretch", []string{"1,0", "1,0", "1e6,0", "1e-6,45"}},
	{"rotate", []string{"0", "90", "33"}},
	{"transfer", []string{"log", "linear", "histogram"}},
	{"relief", []string{"0", "0", "1"}},
	{"stripes", []string{"0", "0", "0", "1"}},
	{"periods", []string{"false", "false", "false", "true"}},
}

// Some of these take hours, so the test also cancels work at every stage.
func TestOddScenesAreDrawnOrCancelled(t *testing.T) {
	e := openEngine(t, engine.Choice{CPU: true})
	sizes := []image.Point{{1, 1}, {80, 60}, {80, 60}, {3000, 1}, {1, 3000}}
	for seed := range *oddScenes {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		values := map[string]string{"formula": scene.Formulas[max(random.IntN(len(scene.Formulas)+3)-3, 0)].Name}
		for _, v := range oddValues {
			values[v.key] = v.texts[random.IntN(len(v.texts))]
		}
		still := Still{Size: sizes[random.IntN(len(sizes))]}
		still.Format, _ = picture.Named([]string{"png", "exr"}[random.IntN(2)], picture.Options{})
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Log(still.Size, values)
			var err error
			if still.Scene, err = scene.Default().WithAll(values); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), *oddWait)
			defer cancel()
			report, err := still.Write(ctx, e, io.Discard)
			if err == nil {
				// The scene that goes into the file must open again.
				err = report.Scene.Validate()
			}
			if err != nil && !errors.Is(err, context.DeadlineExceeded) {
				t.Error(err)
			}
		})
	}
}
