// Package dialog asks for files through the system's own dialogs. Its functions wait for the answer.
package dialog

import "context"

// System is the desktop's dialogs. An empty path means that the user declined, and an error that none could be shown.
type System struct{}

// Open asks for a file that exists.
func (System) Open(ctx context.Context) (path string, err error) {
	return ask(ctx, "Open a scene or a palette", "")
}

// Save asks where to write, and suggests a path.
func (System) Save(ctx context.Context, suggestion string) (path string, err error) {
	return ask(ctx, "Save a picture, a film or a scene", suggestion)
}
