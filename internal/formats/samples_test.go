package formats

import (
	"errors"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cardioid/internal/palette"
)

// samples returns the files of other programs that lie beside the checkout, and skips the test where there are none.
func samples(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("..", "..", "..", "shared", "files", pattern))
	if paths == nil {
		t.Skip("no sample files")
	}
	return paths
}

func TestSamplesOpenOrNameWhatWeLack(t *testing.T) {
	opened := 0
	for _, path := range samples(t, "*/*") {
		entries := []string{""}
		_, err := Load(path, "")
		if choice, ok := errors.AsType[*EntryError](err); ok {
			entries = nil
			for i := range choice.Names {
				entries = append(entries, strconv.Itoa(i+1))
			}
		}
		for _, entry := range entries {
			_, err := Load(path, entry)
			if err == nil {
				opened++
				continue
			}
			// The reason must be a value that the file really has.
			text, _ := os.ReadFile(path)
			_, value, _ := strings.Cut(err.Error()[:max(0, strings.Index(err.Error(), `": Cardioid has no`))], `: `)
			value = value[strings.LastIndex(value, `"`)+1:]
			if value == "" || !strings.Contains(strings.ToLower(string(text)), value) {
				t.Errorf("entry %q: %v", entry, err)
			}
		}
	}
	t.Logf("%d places and palettes opened", opened)
}

func TestSamplesOfOnePlaceAgree(t *testing.T) {
	for _, path := range samples(t, "kfr/*") {
		twin := filepath.Join(filepath.Dir(path), "..", "f3", strings.TrimSuffix(filepath.Base(path), ".kfr")+".f3.toml")
		b, err := Open(twin, "")
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		a, errKalles := Open(path, "")
		if b.Mirror = !b.Mirror; errors.Join(err, errKalles) != nil || !a.Equal(b) {
			t.Errorf("%s differs from %s: %v, %v", path, twin, errKalles, err)
		}
	}
}

func TestSampleRedsStayRed(t *testing.T) {
	for name, red := range map[string]color.RGBA{"map/volcano.map": {R: 255, A: 255}, "kfp/3_layers_reds.kfp": {R: 215, B: 5, A: 255}} {
		p, err := OpenPalette(samples(t, name)[0], "")
		if err != nil || !slices.ContainsFunc(p.Stops, func(s palette.Stop) bool { return s.Color == red }) {
			t.Errorf("%s lacks %v: %v", name, red, err)
		}
	}
}

func TestSampleWithAnUnknownFormula(t *testing.T) {
	if _, err := Open(samples(t, "kfp/rgb44.kfp")[0], ""); err == nil || !strings.Contains(err.Error(), "formula type 45") {
		t.Error(err)
	}
}
