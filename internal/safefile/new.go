package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CreateNew starts a file that overwrites nothing: if name.png is taken at Commit, it becomes name-2.png, and so on.
func CreateNew(path string) (*File, error) {
	f := &File{path: path, keepOthers: true}
	return f.started(f.openTemporary(path))
}

// WriteNew runs write on a file from CreateNew and commits it unless write fails. It returns the name that it got.
func WriteNew(path string, write func(*File) error) (string, error) {
	file, err := CreateNew(path)
	if err != nil {
		return "", err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return "", err
	}
	err = file.Commit()
	return file.Path(), err
}

// reserveName makes an empty file under the first free name, which nobody else can then take.
func (f *File) reserveName() error {
	extension := filepath.Ext(f.path)
	stem := strings.TrimSuffix(f.path, extension)
	for n := 2; ; n++ {
		holder, err := os.OpenFile(f.target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			f.path = f.target
			return holder.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		f.target = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
}
