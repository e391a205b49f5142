package dialog

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"

	"github.com/sqweek/dialog"
)

// ask shows a common dialog, which cannot be taken down again: it ends with the process.
func ask(_ context.Context, title, suggestion string) (path string, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if file := dialog.File().Title(title); suggestion == "" {
		path, err = file.Load()
	} else {
		path, err = file.SetStartDir(filepath.Dir(suggestion)).SetStartFile(filepath.Base(suggestion)).Save()
	}
	if errors.Is(err, dialog.ErrCancelled) {
		return "", nil
	}
	return path, err
}
