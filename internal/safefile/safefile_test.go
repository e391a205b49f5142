package safefile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writing(text string, result error) func(*File) error {
	return func(f *File) error {
		_, err := io.WriteString(f, text)
		return errors.Join(err, result)
	}
}

// contents returns the text of every file in a folder, as name=text.
func contents(t *testing.T, folder string) string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	var all []string
	for _, e := range entries {
		text, err := os.ReadFile(filepath.Join(folder, e.Name()))
		must(t, err)
		all = append(all, e.Name()+"="+string(text))
	}
	return strings.Join(all, " ")
}

func TestTheOldFileStaysUntilTheNewOneIsWhole(t *testing.T) {
	folder, failure := t.TempDir(), errors.New("stopped")
	path := filepath.Join(folder, "a.png")
	for _, c := range []struct {
		text   string
		result error
		want   string
	}{{"half", failure, ""}, {"old", nil, "a.png=old"}, {"half", failure, "a.png=old"}, {"new", nil, "a.png=new"}} {
		if err := Write(t.Context(), path, nil, writing(c.text, c.result)); !errors.Is(err, c.result) || contents(t, folder) != c.want {
			t.Errorf("the folder holds %q, want %q: %v", contents(t, folder), c.want, err)
		}
	}
}

func TestCreateNewOverwritesNothing(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "test.png"), []byte("old"), 0o600))
	var group sync.WaitGroup
	for range 3 {
		f, err := CreateNew(filepath.Join(folder, "test.png"))
		must(t, err)
		group.Go(func() {
			if err := errors.Join(writing("new", nil)(f), f.Commit()); err != nil || !strings.Contains(f.Path(), "test-") {
				t.Errorf("saved as %s: %v", f.Path(), err)
			}
		})
	}
	group.Wait()
	if got := contents(t, folder); got != "test-2.png=new test-3.png=new test-4.png=new test.png=old" {
		t.Error(got)
	}
}

func TestStandardOutput(t *testing.T) {
	var out bytes.Buffer
	if must(t, Write(t.Context(), Stdout, &out, writing("text", nil))); out.String() != "text" {
		t.Errorf("got %q", out.String())
	}
}

func TestErrorsComeAtOnceAndNameThePath(t *testing.T) {
	folder := t.TempDir()
	for _, path := range []string{folder, filepath.Join(folder, "missing", "a.png"), ""} {
		if _, err := Create(t.Context(), path, nil); err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), ".cardioid-") {
			t.Errorf("%q: %v", path, err)
		}
	}
}
