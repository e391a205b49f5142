package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksAndPermissionsAreKept(t *testing.T) {
	folder := t.TempDir()
	link, target := filepath.Join(folder, "link"), filepath.Join(folder, "target")
	must(t, os.Symlink("target", link))
	must(t, Write(t.Context(), link, nil, writing("old", nil)))
	must(t, os.Chmod(target, 0o600))
	must(t, Write(t.Context(), link, nil, writing("new", nil)))
	info, err := os.Lstat(target)
	if got := contents(t, folder); err != nil || got != "link=new target=new" || info.Mode() != 0o600 {
		t.Errorf("%s, with mode %v: %v", got, info.Mode(), err)
	}
}

func TestPipesAreWrittenDirectly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	read := make(chan []byte)
	go func() {
		text, _ := os.ReadFile(path)
		read <- text
	}()
	must(t, Write(t.Context(), path, nil, writing("text", nil)))
	if info, _ := os.Stat(path); string(<-read) != "text" || info.Mode().Type() != os.ModeNamedPipe {
		t.Error("the pipe was replaced")
	}
}

func TestAFileThatCannotGrowKeepsTheOldOne(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "a")
	must(t, Write(t.Context(), path, nil, writing("old", nil)))
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := Write(t.Context(), path, nil, writing(string(make([]byte, 2<<20)), nil))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if got := contents(t, folder); !errors.Is(err, syscall.EFBIG) || got != "a=old" {
		t.Errorf("the folder holds %.40q: %v", got, err)
	}
}
