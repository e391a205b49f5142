package places

import (
	"context"
	"errors"
	"image"
	"image/jpeg"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"cardioid/internal/formats"
	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

// A Store is the folder that holds one user's places. Any goroutines and processes may use it at once.
type Store string

// UserStore returns the store in the user's config folder.
func UserStore() Store { return Store(filepath.Join(xdg.ConfigHome, "cardioid")) }

// Create makes the folder, and reports whether it is new, which means that this is the user's first start.
func (s Store) Create() (first bool) {
	_, err := os.Stat(string(s))
	// A folder that cannot be made is reported when something is saved in it.
	_ = os.MkdirAll(string(s), 0o777)
	return err != nil
}

// Folder returns where the bookmarks lie.
func (s Store) Folder() string { return filepath.Join(string(s), "bookmarks") }

// Bookmarks returns the bookmarks, the newest first. One that cannot be read is among them, with its Err.
func (s Store) Bookmarks() ([]Place, error) {
	places, err := list(os.DirFS(s.Folder()), func(file string) (scene.Scene, error) {
		return formats.Open(filepath.Join(s.Folder(), file), "")
	})
	for i, p := range places {
		if made, err := time.Parse(stampLayout, p.Name[:min(len(p.Name), len(stampLayout))]); err == nil {
			places[i].Title = made.Format("2 January 2006, 15:04")
		}
	}
	slices.SortFunc(places, func(p, q Place) int { return strings.Compare(q.Name, p.Name) })
	return places, err
}

// Add makes a bookmark, which is named after the time. Its thumbnail is made from picture, unless that is nil.
func (s Store) Add(place scene.Scene, picture *image.RGBA, now time.Time) error {
	if err := os.MkdirAll(s.Folder(), 0o777); err != nil {
		return err
	}
	path, err := safefile.WriteNew(filepath.Join(s.Folder(), Stamp(now)+sceneExtension), writer(place))
	if err != nil || picture == nil {
		return err
	}
	return safefile.Write(context.Background(), strings.TrimSuffix(path, sceneExtension)+thumbnailExtension, nil, func(file *safefile.File) error {
		return jpeg.Encode(file, Cover(picture, ThumbnailSize), &jpeg.Options{Quality: 88})
	})
}

// Remove deletes a bookmark. It is no error if another window has done so first.
func (s Store) Remove(p Place) error {
	for _, extension := range []string{sceneExtension, thumbnailExtension} {
		if err := os.Remove(filepath.Join(s.Folder(), p.Name+extension)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s Store) lastPath() string { return filepath.Join(string(s), "last"+sceneExtension) }

// LastFile returns the scene file of the view that was last saved.
func (s Store) LastFile() (string, error) {
	if _, err := os.Stat(s.lastPath()); errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("there is no last view yet")
	}
	return s.lastPath(), nil
}

// SaveLast replaces the last view.
func (s Store) SaveLast(view scene.Scene) error {
	return safefile.Write(context.Background(), s.lastPath(), nil, writer(view))
}

const stampLayout = "2006-01-02_15.04.05"

// Stamp returns a time as a part of a file name that sorts by it.
func Stamp(t time.Time) string { return t.Format(stampLayout) }

func writer(s scene.Scene) func(*safefile.File) error {
	return func(file *safefile.File) error {
		_, err := file.Write(s.TOML())
		return err
	}
}
