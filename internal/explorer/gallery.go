package explorer

import (
	"context"
	"fmt"
	"image"
	"slices"

	"cardioid/internal/places"
	"cardioid/internal/scene"
	"cardioid/internal/ui"
)

// gallery is the sheet of built-in places and bookmarks.
type gallery struct {
	builtIn, bookmarks []places.Place
	showsBookmarks     bool
	// thumbnails holds, by name, the pictures of the places in sight: nil while one loads, or if there is none.
	thumbnails map[string]*image.RGBA
	size       image.Point
	loading    bool
	// doomed names the bookmark that one more click removes.
	doomed string
	// pending is a bookmark that waits for this frame's picture.
	pending *scene.Scene
}

func (e *Explorer) addBookmark() {
	here := e.present().Scene
	e.takeBookmark(nil)
	e.gallery.pending = &here
}

// takeBookmark saves the pending bookmark, if there is one, with a picture of it if there is one.
func (e *Explorer) takeBookmark(snapshot *image.RGBA) {
	place, now := e.gallery.pending, e.now
	if place == nil {
		return
	}
	e.gallery.pending = nil
	e.start(keeping, "", func(context.Context, func(float64)) (func(), error) {
		return func() {
			e.say("Added a bookmark. Press g to see it.")
			if e.gallery.showsBookmarks = true; e.sheet == gallerySheet {
				e.loadGallery()
			}
		}, e.options.Store.Add(*place, snapshot, now)
	})
}

// loadGallery reads the bookmarks afresh, since another window may have changed them.
func (e *Explorer) loadGallery() {
	g := &e.gallery
	if g.doomed = ""; g.builtIn == nil {
		g.builtIn = places.Gallery()
	}
	e.start(keeping, "", func(context.Context, func(float64)) (func(), error) {
		bookmarks, err := e.options.Store.Bookmarks()
		return func() {
			g.bookmarks = bookmarks
			if i := slices.IndexFunc(bookmarks, func(p places.Place) bool { return p.Err != nil }); i >= 0 {
				e.complain(fmt.Errorf("a bookmark cannot be read, and is left as it is: %w", bookmarks[i].Err))
			}
		}, err
	})
}

func (e *Explorer) describeGallery(c *ui.Column) {
	const narrowest, gap, captionHeight = 190, 14, 40
	g := &e.gallery
	_, bar := e.describeTitle(c, "Places").Split(24)
	tabs, last := bar.Split(min(210, bar.W))
	shown, tab := g.builtIn, 0
	if g.showsBookmarks {
		shown, tab = g.bookmarks, 1
	}
	if i, ok := c.Choice("places", tabs.Inset(0, 1), []string{"Gallery", "Bookmarks"}, tab); ok {
		g.showsBookmarks = i == 1
	}
	if _, r := last.Inset(10, 1).Split(-150); last.W > 170 && e.last.missing == nil && c.Button(r, "The view you left") {
		e.restoreLast()
		e.sheet = noSheet
	}
	if len(shown) == 0 {
		c.Text(c.Row(120), "No bookmarks yet. Press b to add one.", ui.Body, ui.Faint, ui.Centre)
	}

	across := max(int((c.W+gap)/(narrowest+gap)), 1)
	width := ui.Rect{W: c.W}.Cell(0, across, gap).W
	height := width * float64(places.ThumbnailSize.Y) / float64(places.ThumbnailSize.X)
	var inSight []places.Place
	c.Grid(len(shown), across, height+captionHeight, gap, func(i int, r ui.Rect) {
		if c.Visible(r) {
			inSight = append(inSight, shown[i])
			e.describeTile(shown[i], r, ui.Rect{X: r.X, Y: r.Y, W: r.W, H: height})
		}
	})
	e.loadThumbnails(inSight, c.Pixels(ui.Rect{W: width, H: height}).Size())
}

func (e *Explorer) describeTile(p places.Place, r, picture ui.Rect) {
	const rounding = ui.Rounding + 1
	u, g := e.ui, &e.gallery
	if thumbnail := g.thumbnails[p.Name]; thumbnail != nil {
		u.Picture(picture, rounding, thumbnail)
	} else {
		u.Fill(picture, rounding, ui.Fade(ui.Ink, 0.06))
	}
	if g.showsBookmarks && p.Err == nil && u.Hovered(r) {
		e.describeRemove(p, picture)
	}
	touch, ink := u.Touch("place "+p.Name, r), ui.Ink
	if touch.Hot {
		ink = ui.Accent
		u.Outline(picture.Inset(-3, -3), rounding+3, 2, ui.Accent)
	}
	line := ui.Rect{X: r.X + 1, Y: picture.Y + picture.H + 6, W: r.W - 2, H: 17}
	u.Text(line, p.Title, ui.Strong, ink, ui.Start)
	if line.Y += line.H; p.Err != nil {
		u.Text(line, "Cannot be read", ui.Small, ui.Alarm, ui.Start)
	} else {
		u.Text(line, summary(p.Scene), ui.Small, ui.Faint, ui.Start)
	}
	switch {
	case !touch.Clicked:
	case p.Err != nil:
		e.complain(p.Err)
	default:
		e.visit(p.Scene)
		e.sheet = noSheet
	}
}

// describeRemove takes two clicks, since removing cannot be undone.
func (e *Explorer) describeRemove(p places.Place, picture ui.Rect) {
	g := &e.gallery
	r := ui.Rect{X: picture.X + picture.W - 30, Y: picture.Y + 6, W: 24, H: 24}
	if g.doomed != p.Name {
		e.ui.Fill(r, ui.Rounding, ui.Night)
		if e.ui.Cross("remove "+p.Name, r) {
			g.doomed = p.Name
		}
		return
	}
	r.X, r.W = r.X-56, r.W+56
	e.ui.Fill(r, ui.Rounding, ui.Night)
	if e.ui.Chip("remove "+p.Name, r, "Remove?", true) {
		e.start(keeping, "", func(context.Context, func(float64)) (func(), error) { return e.loadGallery, e.options.Store.Remove(p) })
	}
}

// loadThumbnails reads one missing thumbnail at a time in the background, and forgets those out of sight when there
// are many.
func (e *Explorer) loadThumbnails(inSight []places.Place, size image.Point) {
	const most = 100
	g := &e.gallery
	if size != g.size || len(g.thumbnails) > len(inSight)+most {
		g.thumbnails, g.size = map[string]*image.RGBA{}, size
	}
	missing := slices.DeleteFunc(inSight, func(p places.Place) bool { _, known := g.thumbnails[p.Name]; return known })
	if g.loading || len(missing) == 0 || size.X <= 0 || size.Y <= 0 {
		return
	}
	g.loading = true
	into := g.thumbnails
	e.start(keeping, "", func(context.Context, func(float64)) (func(), error) {
		var small *image.RGBA
		if picture, err := missing[0].Thumbnail(); err == nil {
			small = places.Cover(picture, size)
		}
		return func() { into[missing[0].Name], g.loading = small, false }, nil
	})
}

// summary says in a few words what a scene shows.
func summary(s scene.Scene) string {
	text := formulaCaption(s.Formula.Name)
	if s.Power > 2 {
		text += fmt.Sprint(" ", s.Power)
	}
	if s.Julia != nil {
		text += " Julia"
	}
	return text + " · zoom " + zoomText(s.View)
}
