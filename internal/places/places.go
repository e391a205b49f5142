// Package places keeps scenes to come back to: the built-in gallery, the user's bookmarks and the last view.
//
// A place is a native scene file with a JPEG thumbnail of the same name beside it. No file is ever rewritten but
// the last view, so windows need no lock, and a damaged bookmark harms no other.
package places

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io/fs"
	"strings"

	"golang.org/x/image/draw"

	"cardioid/assets"
	"cardioid/internal/scene"
)

const (
	sceneExtension     = ".toml"
	thumbnailExtension = ".jpg"
)

// ThumbnailSize is the size at which thumbnails are stored.
var ThumbnailSize = image.Pt(400, 250)

// A Place is a scene with a name.
type Place struct {
	// Name is that of the file, which no other place in its list has. Title is for people.
	Name, Title string
	Scene       scene.Scene
	// Err says why there is no Scene.
	Err error

	folder fs.FS
}

// Gallery returns the places that come with the program.
func Gallery() []Place {
	places, _ := list(assets.Gallery(), func(file string) (scene.Scene, error) {
		data, err := fs.ReadFile(assets.Gallery(), file)
		if err != nil {
			return scene.Scene{}, err
		}
		return scene.Parse(data)
	})
	// The files are named like 07-elephant-valley.
	for i := range places {
		_, name, _ := strings.Cut(places[i].Name, "-")
		places[i].Title = strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "-", " ")
	}
	return places
}

func list(folder fs.FS, read func(file string) (scene.Scene, error)) ([]Place, error) {
	entries, err := fs.ReadDir(folder, ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var places []Place
	for _, entry := range entries {
		// A hidden file is one that is still being written.
		if stem, ok := strings.CutSuffix(entry.Name(), sceneExtension); ok && !strings.HasPrefix(entry.Name(), ".") {
			place := Place{Name: stem, Title: stem, folder: folder}
			place.Scene, place.Err = read(entry.Name())
			places = append(places, place)
		}
	}
	return places, err
}

// Thumbnail reads the place's small picture.
func (p Place) Thumbnail() (image.Image, error) {
	const maxSide = 2000
	data, err := fs.ReadFile(p.folder, p.Name+thumbnailExtension)
	if err != nil {
		return nil, err
	}
	if size, err := jpeg.DecodeConfig(bytes.NewReader(data)); err == nil && max(size.Width, size.Height) > maxSide {
		return nil, fmt.Errorf("the thumbnail of %s is over %d pixels wide or high", p.Name, maxSide)
	}
	return jpeg.Decode(bytes.NewReader(data))
}

// Cover returns the middle of a picture, scaled to fill a size.
func Cover(picture image.Image, size image.Point) *image.RGBA {
	from := picture.Bounds()
	part := image.Pt(min(from.Dx(), max(from.Dy()*size.X/size.Y, 1)), min(from.Dy(), max(from.Dx()*size.Y/size.X, 1)))
	corner := from.Min.Add(from.Size().Sub(part).Div(2))
	small := image.NewRGBA(image.Rectangle{Max: size})
	draw.CatmullRom.Scale(small, small.Rect, picture, image.Rectangle{corner, corner.Add(part)}, draw.Src, nil)
	return small
}
