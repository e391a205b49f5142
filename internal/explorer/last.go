package explorer

import (
	"context"
	"time"

	"cardioid/internal/formats"
	"cardioid/internal/places"
	"cardioid/internal/scene"
)

// lastView keeps the store's last view up to date, and remembers the one that was there at the start.
type lastView struct {
	store places.Store
	// earlier is the view in which the last window was left, unless missing says why there is none.
	earlier scene.Scene
	missing error
	// saved is what the store was last given, and no more is given to it before rest.
	saved scene.Scene
	rest  time.Time
	// busy is set while a save is under way, and failed once one has gone wrong, which is said only once.
	busy, failed bool
}

// init leaves the last view alone until the user has gone somewhere, so that a start at home does not lose it.
func (l *lastView) init(store places.Store) {
	l.store, l.saved = store, scene.Default()
	var path string
	if path, l.missing = store.LastFile(); l.missing == nil {
		l.earlier, l.missing = formats.Open(path, "")
	}
}

func (e *Explorer) saveLast() {
	const interval = time.Second
	l := &e.last
	here := e.goal().Scene
	if l.busy || here.Equal(l.saved) || e.before(l.rest) {
		return
	}
	l.busy, l.saved, l.rest = true, here, e.now.Add(interval)
	e.start(keeping, "", func(context.Context, func(float64)) (func(), error) {
		err := l.store.SaveLast(here)
		return func() {
			if err != nil && !l.failed {
				e.complain(err)
			}
			l.busy, l.failed = false, err != nil
		}, nil
	})
}

// close saves the final view. There is no one left to tell of a failure.
func (l *lastView) close(final scene.Scene) {
	if !final.Equal(l.saved) {
		_ = l.store.SaveLast(final)
	}
}

func (e *Explorer) restoreLast() {
	if e.last.missing != nil {
		e.complain(e.last.missing)
		return
	}
	e.visit(e.last.earlier)
}
