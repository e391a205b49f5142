package places

import (
	"image"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"cardioid/internal/safefile"
	"cardioid/internal/scene"
)

func TestGalleryCoversFormulasJuliaSetsAndDepths(t *testing.T) {
	formulas, julias, deepest := map[string]bool{}, 0, 0.0
	for _, p := range Gallery() {
		thumbnail, err := p.Thumbnail()
		if p.Err != nil || err != nil || thumbnail.Bounds().Max != ThumbnailSize {
			t.Fatalf("%s: %v, %v", p.Name, p.Err, err)
		}
		if formulas[p.Scene.Formula.Name], deepest = true, max(deepest, p.Scene.Depth()); p.Scene.Julia != nil {
			julias++
		}
	}
	if count := len(Gallery()); count < 20 || len(formulas) != len(scene.Formulas) || julias < 3 || deepest < 1024 {
		t.Errorf("%d places: %d formulas, %d Julia sets, depth %v", count, len(formulas), julias, deepest)
	}
}

func TestBookmarksOfOneMomentAreAllKept(t *testing.T) {
	const writers = 12
	store, now := Store(t.TempDir()), time.Now()
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			s := scene.Default()
			s.Iterations = int64(100 + i)
			if err := store.Add(s, image.NewRGBA(image.Rect(0, 0, 1+i, 1)), now); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	bookmarks, err := store.Bookmarks()
	limits := map[int64]bool{}
	for _, p := range bookmarks {
		if _, err := p.Thumbnail(); err != nil || p.Err != nil {
			t.Error(p.Name, err, p.Err)
		}
		limits[p.Scene.Iterations] = true
	}
	if len(limits) != writers {
		t.Errorf("%d bookmarks are left (%v)", len(limits), err)
	}
}

func TestASaveThatWasKilledIsNoBookmark(t *testing.T) {
	store := Store(t.TempDir())
	if err := store.Add(scene.Default(), nil, time.Now()); err != nil {
		t.Fatal(err)
	}
	killed, err := safefile.CreateNew(filepath.Join(store.Folder(), "half.toml"))
	if err != nil {
		t.Fatal(err)
	}
	defer killed.Discard()
	if _, err := killed.Write([]byte("version = 1\nzoo")); err != nil {
		t.Fatal(err)
	}
	if bookmarks, _ := store.Bookmarks(); len(bookmarks) != 1 || bookmarks[0].Err != nil {
		t.Errorf("bookmarks %v", bookmarks)
	}
}
