package assets

import (
	"embed"
	"io/fs"
)

//go:embed gallery
var gallery embed.FS

// Gallery returns the folder of built-in places: a scene file and a thumbnail for each.
func Gallery() fs.FS {
	folder, _ := fs.Sub(gallery, "gallery") // The name is valid, so there is no error.
	return folder
}
