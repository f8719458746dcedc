package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

func TestCheckoutUndoesWhateverACommandDid(t *testing.T) {
	want := files{"a": "same", "b": "same", "d/e/f": "f", "run": "#!run", "link": "-> a", "empty/": "", "g/h": "h", "secret": "s"}
	tree := want.tree(t, newMemoryStore())
	folder := openFolder(t)
	outside := files{"h": "theirs"}.writeTo(t, t.TempDir())
	check(t, folder.Checkout(t.Context(), tree))
	t.Chdir(folder.Path())
	files{"junk/locked/x": "x", "empty/x": "x"}.writeTo(t, ".")
	check(t,
		os.Remove("b"), os.Link("a", "b"),
		os.RemoveAll("g"), os.Symlink(outside, "g"),
		os.Remove("link"), syscall.Mkfifo("link", 0o600),
		os.Chmod("run", 0o444), os.Chmod("secret", 0), os.WriteFile("d/e/f", []byte("F"), 0),
		os.Chmod("junk/locked", 0), os.Chmod("junk", 0o500), os.Chmod("d/e", 0o500), os.Chmod("d", 0), os.Chmod(".", 0o500),
	)
	check(t, folder.Checkout(t.Context(), tree))
	wantFiles(t, filesOnDisk(t, folder.Path()), want)
	wantFiles(t, filesOnDisk(t, outside), files{"h": "theirs"})
	if os.SameFile(must(os.Stat("a")), must(os.Stat("b"))) {
		t.Error("a and b are still one file")
	}
	if saved := must(folder.Save(t.Context(), tree.Blobs)); saved != tree {
		t.Error("the root changed")
	}
}

func TestCheckoutDoesNotFollowALinkPutInPlaceOfTheCopy(t *testing.T) {
	folder := openFolder(t)
	outside := files{"theirs": "x"}.writeTo(t, t.TempDir())
	check(t, os.Remove(folder.Path()), os.Symlink(outside, folder.Path()), folder.Checkout(t.Context(), files{"a": "a"}.tree(t, newMemoryStore())))
	wantFiles(t, filesOnDisk(t, folder.Path()), files{"a": "a"})
	wantFiles(t, filesOnDisk(t, outside), files{"theirs": "x"})
}

func TestSaveTakesEverythingButFollowsNothing(t *testing.T) {
	folder := openFolder(t)
	outside := files{"theirs": "x"}.writeTo(t, t.TempDir())
	want := files{".gitignore": "*", ".git/HEAD": "ref", "locked/secret": "s", "out": "-> " + outside}
	t.Chdir(want.writeTo(t, folder.Path()))
	check(t, syscall.Mkfifo("pipe", 0o600), os.Chmod("locked/secret", 0), os.Chmod("locked", 0))
	wantFiles(t, filesInTree(t, must(folder.Save(t.Context(), newMemoryStore()))), want)
}

func TestSaveSeesAChangeThatKeepsSizeAndTime(t *testing.T) {
	ctx, folder := t.Context(), openFolder(t)
	tree := Tree{Blobs: newMemoryStore()}
	path := filepath.Join(folder.Path(), "a")
	for i := range 200 {
		contents := fmt.Sprintf("%03d", i)
		check(t, folder.Checkout(ctx, tree), os.WriteFile(path, []byte(contents), 0o644), os.Chtimes(path, noon, noon))
		tree = must(folder.Save(ctx, tree.Blobs))
		wantFiles(t, filesInTree(t, tree), files{"a": contents})
	}
}

// A coarse clock cannot be arranged, so this makes the index that it would leave.
func TestAFileFromTheIndexsOwnTickIsReadAgain(t *testing.T) {
	folder, store := openFolder(t), newMemoryStore()
	files{"a": "old"}.writeTo(t, folder.Path())
	must(folder.Save(t.Context(), store))
	files{"a": "new"}.writeTo(t, folder.Path())
	stale := folder.index.files["a"]
	stale.fingerprint = fingerprintOf(must(os.Lstat(folder.Path() + "/a")))
	folder.index.files["a"] = stale
	folder.index.clock = stale.fingerprint.changeTime
	wantFiles(t, filesInTree(t, must(folder.Save(t.Context(), store))), files{"a": "new"})
}

func TestAStepCostsWhatItChanges(t *testing.T) {
	ctx := t.Context()
	store := newMemoryStore()
	dir := t.TempDir()
	many := files{}
	for i := range 2000 {
		many[fmt.Sprint("d/", i)] = fmt.Sprint(i)
	}
	tree := many.tree(t, store)
	step := func(command func(dir string)) {
		folder := must(OpenFolder(ctx, dir))
		store.resetCounts()
		check(t, folder.Checkout(ctx, tree))
		command(folder.Path())
		tree = must(folder.Save(ctx, store))
		check(t, folder.Close())
	}
	before := tree
	step(func(string) {})
	if tree != before || store.puts > 0 {
		t.Errorf("doing nothing stored %d blobs", store.puts)
	}
	step(func(dir string) { files{"d/7": "changed"}.writeTo(t, dir) })
	if store.puts != 5 || store.putBytes > 4000 || store.gets > 1 {
		t.Errorf("one change took %d puts of %d bytes, and %d gets", store.puts, store.putBytes, store.gets)
	}
	step(func(dir string) { check(t, os.Rename(dir+"/d", dir+"/e")) })
	if store.puts != 1 {
		t.Errorf("moving a folder took %d puts", store.puts)
	}
	tree = must(tree.WriteFile(ctx, "e/8", []byte("from another worker"), noon))
	step(func(string) {})
	if store.gets > 6 {
		t.Errorf("catching up with one change took %d gets", store.gets)
	}
}

func TestSaveNeverNamesWhatIsNotStored(t *testing.T) {
	folder := openFolder(t)
	store := newMemoryStore()
	want := files{"d/a": "a"}
	want.writeTo(t, folder.Path())
	store.failure = errors.New("away")
	if _, err := folder.Save(t.Context(), store); !errors.Is(err, store.failure) {
		t.Fatalf("got %v", err)
	}
	store.failure = nil
	wantFiles(t, filesInTree(t, must(folder.Save(t.Context(), store))), want)
	wantFiles(t, filesInTree(t, must(folder.Save(t.Context(), newMemoryStore()))), want)
}

func TestADamagedIndexIsDropped(t *testing.T) {
	dir := t.TempDir()
	tree := files{"a": "a"}.tree(t, newMemoryStore())
	folder := must(OpenFolder(t.Context(), dir))
	check(t, folder.Checkout(t.Context(), tree), folder.Close())
	data := must(os.ReadFile(filepath.Join(dir, indexName)))
	data[len(data)-15] ^= 1
	check(t, os.WriteFile(filepath.Join(dir, indexName), data, 0o600))
	folder = must(OpenFolder(t.Context(), dir))
	defer folder.Close()
	if folder.index.root != "" || must(folder.Save(t.Context(), tree.Blobs)) != tree {
		t.Error("the index was believed")
	}
}

func TestSaveRefusesTooMuchAndCheckoutRecovers(t *testing.T) {
	for name, command := range map[string]func(dir string){
		"large": func(dir string) { sparseFile(t, dir+"/huge", MaxFileBytes+1) },
		"deep":  func(dir string) { check(t, os.MkdirAll(dir+strings.Repeat("/d", MaxDepth+1), 0o755)) },
	} {
		folder, store := openFolder(t), newMemoryStore()
		command(folder.Path())
		if _, err := folder.Save(t.Context(), store); !errors.Is(err, ErrTooLarge) || !IsRefusal(err) || store.puts > 0 {
			t.Errorf("%s: got %v after %d puts", name, err, store.puts)
		}
		check(t, folder.Checkout(t.Context(), Tree{Blobs: store}))
		wantFiles(t, filesOnDisk(t, folder.Path()), files{})
	}
}

func TestOneHolderAtATimeEvenWhileCopiesAreRemoved(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	var holders atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 25 {
				folder, err := OpenFolder(t.Context(), dir)
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					t.Error("two hold the folder")
				}
				err = os.WriteFile(folder.Path()+"/a", nil, 0o644)
				holders.Add(-1)
				if err := errors.Join(err, folder.Close(), Sweep(filepath.Dir(dir), 0)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}

func TestOpenFolderWaitsUntilTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*lockInterval)
	defer cancel()
	if _, err := OpenFolder(ctx, filepath.Dir(openFolder(t).Path())); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestSweepRemovesOnlyOldUnlockedCopies(t *testing.T) {
	parent := files{"other/file": "x"}.writeTo(t, t.TempDir())
	longAgo := time.Now().Add(-2 * time.Hour)
	held := must(OpenFolder(t.Context(), parent+"/held"))
	defer held.Close()
	check(t, must(OpenFolder(t.Context(), parent+"/recent")).Close(), must(OpenFolder(t.Context(), parent+"/old")).Close())
	files{"locked/x": "x"}.writeTo(t, parent+"/old/"+filesName)
	check(t, os.Chmod(parent+"/old/"+filesName+"/locked", 0))
	for _, path := range []string{"held/" + lockName, "old/" + lockName, "other"} {
		check(t, os.Chtimes(filepath.Join(parent, path), longAgo, longAgo))
	}
	check(t, Sweep(parent, time.Hour), Sweep(parent+"/missing", 0), RemoveFolder(parent+"/missing"))
	if left := fmt.Sprint(must(os.ReadDir(parent))); left != "[d held/ d other/ d recent/]" {
		t.Errorf("left %s", left)
	}
}

func TestCheckoutRecoversFromOneThatFailed(t *testing.T) {
	folder := openFolder(t)
	store := newMemoryStore()
	before := files{"a": "1", "b": "1"}
	first := before.tree(t, store)
	second := files{"a": "2", "b": "3"}.tree(t, store)
	check(t, folder.Checkout(t.Context(), first))
	delete(store.blobs, blob.Hash([]byte("3")))
	if err := folder.Checkout(t.Context(), second); !errors.Is(err, blob.ErrLost) {
		t.Fatalf("got %v", err)
	}
	check(t, folder.Checkout(t.Context(), first))
	wantFiles(t, filesOnDisk(t, folder.Path()), before)
}
