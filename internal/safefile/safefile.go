// Package safefile writes files that appear whole or not at all.
package safefile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"cardioid/internal/interrupt"
)

// Stdout is the path that means standard output.
const Stdout = "-"

// A File is an output under way. Call Commit when it is whole, and defer Discard.
type File struct {
	path string
	out  io.Writer
	// file is nil for standard output, and target is empty unless file is a temporary one.
	file       *os.File
	target     string
	keepOthers bool
}

// Create starts a file that will replace whatever is at path, following links and keeping its permissions.
// Stdout, pipes and devices are written directly, and ctx ends a wait for them.
func Create(ctx context.Context, path string, stdout io.Writer) (*File, error) {
	f := &File{path: path, out: interrupt.Writer(ctx, stdout)}
	if path == Stdout {
		return f, nil
	}
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f.started(f.openTemporary(followLinks(path)))
	}
	if err != nil {
		return f.started(err)
	}
	if own, err := os.Stdout.Stat(); err == nil && os.SameFile(old, own) {
		return f, nil
	}
	// This also refuses folders and write-protected files, which a rename would not.
	f.file, err = interrupt.Call(ctx, func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY, 0) })
	if err != nil || !old.Mode().IsRegular() {
		f.out = interrupt.Writer(ctx, f.file)
		return f.started(err)
	}
	_ = f.file.Close()
	if err = f.openTemporary(followLinks(path)); err == nil {
		// Some file systems have no permissions.
		_ = f.file.Chmod(old.Mode().Perm())
	}
	return f.started(err)
}

// Write runs write on a file from Create, and commits it unless write fails.
func Write(ctx context.Context, path string, stdout io.Writer, write func(*File) error) error {
	f, err := Create(ctx, path, stdout)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit()
}

func (f *File) started(err error) (*File, error) {
	if err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

// followLinks returns the file that path leads to, which need not exist yet.
func followLinks(path string) string {
	for {
		next, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(next) {
			folder, _ := filepath.Split(path)
			next = folder + next
		}
		path = next
	}
}

func (f *File) openTemporary(target string) (err error) {
	folder, name := filepath.Split(target)
	if name == "" {
		return errors.New("the file has no name")
	}
	f.file, err = os.OpenFile(folder+".cardioid-"+rand.Text()[:10]+filepath.Ext(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	f.out, f.target = f.file, target
	return err
}

// explain names the user's path in an error, in place of the temporary one.
func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	if f.path == Stdout {
		return fmt.Errorf("cannot write to standard output: %w", err)
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}

// Path returns the file's final name. That of a file from CreateNew is known after Commit.
func (f *File) Path() string { return f.path }

// Temporary returns where the file lies until Commit, for another program to write it. The name has the final
// extension. It is empty if the file is written directly.
func (f *File) Temporary() string {
	if f.target == "" {
		return ""
	}
	return f.file.Name()
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.out.Write(data)
	return n, f.explain(err)
}

// Seek fails for a file that is written directly.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	if f.target == "" {
		return 0, f.explain(errors.ErrUnsupported)
	}
	at, err := f.file.Seek(offset, whence)
	return at, f.explain(err)
}

// Commit closes the file and gives it its name.
func (f *File) Commit() error {
	if f.file == nil {
		return nil
	}
	if f.target == "" {
		return f.explain(f.file.Close())
	}
	defer f.Discard()
	// A power cut must not swap an old file for data that never reached the disk.
	if _, err := os.Stat(f.target); err == nil && !f.keepOthers {
		if err := f.file.Sync(); err != nil {
			return f.explain(err)
		}
	}
	err := f.file.Close()
	if err == nil && f.keepOthers {
		err = f.reserveName()
	}
	if err == nil {
		err = os.Rename(f.file.Name(), f.target)
	}
	return f.explain(err)
}

// Discard removes what was written. After Commit it does nothing.
func (f *File) Discard() {
	if f.file != nil {
		_ = f.file.Close()
	}
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}
