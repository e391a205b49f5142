package explorer

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cardioid/internal/formats"
	"cardioid/internal/input"
	"cardioid/internal/places"
	"cardioid/internal/scene"
)

func file(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %.40q (%v), want %q", path, got, err, want)
	}
}

func names(folder string) (all []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func TestNothingCarriesOverFromOneOpenedSceneToTheNext(t *testing.T) {
	r := newRig(t, scene.Default())
	first := sceneWith(t, "julia", "0,1", "rotate", "30", "relief", "1", "power", "3")
	r.dropFile(file(t, "first.toml", string(first.TOML())))
	r.expect(first)
	r.write(" c")
	r.dropFile(file(t, "second.toml", "version = 1\ncenter = '-1,0.25'\nzoom = '50'\n"))
	r.expect(sceneWith(t, "center", "-1,0.25", "zoom", "50"))
}

func TestDroppedPaletteKeepsThePlace(t *testing.T) {
	start := awkward(t)["deep"]
	r := newRig(t, start)
	r.dropFile(file(t, "red.map", "255 0 0\n255 0 0\n"))
	if s := r.scene(); !s.View.Equal(start.View) || s.Coloring.Palette.Stops[0].Color.R != 255 {
		t.Errorf("got %s", s.TOML())
	}
}

func TestPastedPaletteKeepsThePlace(t *testing.T) {
	start := awkward(t)["deep"]
	r := newRig(t, start)
	r.clipboard = "255 0 0\n255 0 0\n"
	if r.ctrl('v'); !r.scene().View.Equal(start.View) || r.scene().Coloring.Palette.Stops[0].Color.R != 255 {
		t.Errorf("got %s", r.scene().TOML())
	}
}

func TestAnEntryIsChosenFromAFileWithMany(t *testing.T) {
	r := newRig(t, scene.Default())
	r.dropFile(file(t, "two.par", "west {\n reset type=mandel center-mag=-1/0/5\n}\neast {\n reset type=mandel center-mag=0.25/0/5\n}\n"))
	r.clickOn("east")
	if r.settle(); r.scene().Center.Complex() != 0.25 {
		t.Errorf("got %s", r.scene().TOML())
	}
}

func TestWrongDropsAndPastesShowAMessageAndKeepTheView(t *testing.T) {
	start := awkward(t)["skewed"]
	r := newRig(t, start)
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "gone.toml"), file(t, "bad.toml", "version = 1\nzoom = 'x'")} {
		r.dropFile(path)
		r.expectComplaint("")
	}
	for _, r.clipboard = range []string{"", " \n", "hello", "version = 1\nzoom = '0'", "\xff\x00", strings.Repeat("9", 1<<22)} {
		r.ctrl('v')
		r.expectComplaint("")
	}
	r.expect(start)
}

func TestCopiedSceneIsPastedExactly(t *testing.T) {
	start := awkward(t)["skewed"]
	r := newRig(t, start)
	r.ctrl('c')
	r.write("n")
	r.clipboard = strings.ReplaceAll(r.clipboard, "\n", "\r\n")
	r.ctrl('v')
	r.expect(start)
}

func TestQuickSavesAllSurviveQuitting(t *testing.T) {
	r := newRig(t, sceneWith(t, "julia", "0,1"))
	r.resize(64, 40)
	r.write("sssq")
	r.until("the end", func() bool { return !r.open })
	saved := names(r.options.Pictures)
	if len(saved) != 3 {
		t.Fatalf("saved %v", saved)
	}
	if s, err := formats.Open(filepath.Join(r.options.Pictures, saved[0]), ""); err != nil || !s.SameFractal(r.scene()) {
		t.Errorf("the picture holds %s (%v)", s.TOML(), err)
	}
	r.resize(1200, 800)
	r.find("Saved " + r.options.Pictures[:4])
}

func TestSavingUnderATakenNameKeepsTheOldFile(t *testing.T) {
	for _, dialog := range []bool{true, false} {
		r := newRig(t, scene.Default())
		old := file(t, "test.png", "old")
		path := strings.TrimSuffix(old, ".png")
		r.tap(input.Tab)
		r.clickOn("Save")
		r.enter("Size", "48x30")
		if dialog {
			r.answer = &path
		}
		r.clickOn("Save as")
		if r.settle(); !dialog {
			r.write(path)
			r.tap(input.Enter)
			r.settle()
		}
		expectFile(t, old, "old")
		data, _ := os.ReadFile(path + "-2.png")
		if size, err := png.DecodeConfig(strings.NewReader(string(data))); err != nil || size.Width != 48 {
			t.Errorf("the new picture is %d wide (%v)", size.Width, err)
		}
	}
}

func TestABareNameIsSavedInTheSuggestedFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	r := newRig(t, scene.Default())
	r.saveAs()
	r.settle()
	r.write("test.toml")
	r.tap(input.Enter)
	r.settle()
	if _, err := os.Stat(filepath.Join(r.options.Pictures, "test.toml")); err != nil {
		t.Error(err)
	}
}

func TestCancelledExportLeavesNoFile(t *testing.T) {
	r := newRig(t, scene.Default())
	r.tap(input.Tab)
	r.clickOn("Save")
	r.enter("Size", "90000x90000")
	r.clickOn("Save a picture")
	r.until("the file to be begun", func() bool { return len(names(r.options.Pictures)) > 0 })
	r.pass(2 * patience)
	r.clickOn("Cancel")
	folder := r.options.Pictures
	if err := r.shut(); err != nil || len(names(folder)) > 0 {
		t.Errorf("left %v (%v)", names(folder), err)
	}
}

func TestBookmarkIsSeenByAnotherWindowAndRemoved(t *testing.T) {
	kept := sceneWith(t, "julia", "-0.8,0.156", "rotate", "10", "iterations", "100")
	first := newRig(t, kept, live)
	first.settle()
	first.write("b")
	first.settle()

	r := newRig(t, scene.Default(), func(o *Options) { o.Store = first.options.Store })
	r.write("g")
	r.clickOn("Bookmarks")
	r.until("the thumbnail", func() bool {
		return len(r.gallery.bookmarks) == 1 && r.gallery.thumbnails[r.gallery.bookmarks[0].Name] != nil
	})
	r.clickOn("Mandelbrot Julia")
	r.expect(kept)

	r.write("g")
	r.settle()
	r.clickOn("×")
	r.clickOn("Remove?")
	r.settle()
	if r.find("No bookmarks"); len(names(r.options.Store.Folder())) > 0 {
		t.Errorf("left %v", names(r.options.Store.Folder()))
	}
}

func TestDamagedBookmarkIsReportedAndLeftAlone(t *testing.T) {
	r := newRig(t, scene.Default())
	r.write("b")
	r.settle()
	path := filepath.Join(r.options.Store.Folder(), places.Stamp(r.clock.Add(time.Hour))+".toml")
	if err := os.WriteFile(path, []byte("zoom = = 3"), 0o666); err != nil {
		t.Fatal(err)
	}
	r.write("g")
	r.settle()
	r.expectComplaint(filepath.Base(path))
	r.find("Cannot be read")
	r.clock = r.clock.Add(time.Hour - frameTimeStep)
	r.write("b")
	r.settle()
	if expectFile(t, path, "zoom = = 3"); len(r.gallery.bookmarks) != 3 {
		t.Errorf("%d bookmarks", len(r.gallery.bookmarks))
	}
}

func TestLastViewIsSavedWhileExploringAndOutlivesAnIdleWindow(t *testing.T) {
	crashed := newRig(t, scene.Default())
	crashed.scroll(3)
	crashed.write("p")
	crashed.pass(2 * time.Second)
	crashed.until("the save", func() bool { return crashed.next.IsZero() && len(crashed.jobs.list) == 0 })
	sameStore := func(o *Options) { o.Store = crashed.options.Store }

	if err := newRig(t, scene.Default(), sameStore).shut(); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, scene.Default(), sameStore)
	r.write("n")
	r.settle()
	r.ctrl('l')
	r.expect(crashed.scene())
}

func TestFilmIsMadeWhileTheWindowIsMinimisedAndResized(t *testing.T) {
	r := newRig(t, sceneWith(t, "center", "0,1", "zoom", "50", "iterations", "100"))
	path := filepath.Join(t.TempDir(), "dive.y4m")
	r.answer = &path
	r.tap(input.Tab)
	r.clickOn("Save")
	r.enter("Size", "33x20")
	r.enter("Seconds", "0.2")
	r.ctrl('s')
	r.until("the film to be begun", func() bool { return !r.jobs.any(asking) })
	r.resize(0, 0)
	r.resize(5, 5)
	r.settle()
	data, _ := os.ReadFile(path)
	frames := strings.Split(string(data), "FRAME\n")
	if !strings.Contains(frames[0], "W32 H20") || len(frames) < 6 || frames[1] == frames[len(frames)-1] {
		t.Errorf("%d frames after %q; %s", len(frames)-1, frames[0], r.notice.text)
	}
}

func TestFailedSaveStopsTheQuitting(t *testing.T) {
	r := newRig(t, scene.Default(), func(o *Options) { o.Pictures = file(t, "not-a-folder", "") })
	r.write("sq")
	r.settle()
	if r.expectComplaint("not-a-folder"); !r.open {
		t.Error("the window closed on its message")
	}
}
