package workspace

import (
	"io/fs"
	"os"
	"syscall"
	"testing"
)

type modes map[string]fs.FileMode

func (m modes) setIn(t *testing.T, dir string) {
	t.Helper()
	for name, mode := range m {
		check(t, os.Chmod(dir+"/"+name, mode))
	}
}

func wantModes(t *testing.T, dir string, want modes) {
	t.Helper()
	for name, mode := range want {
		if got := must(os.Stat(dir + "/" + name)).Mode().Perm(); got != mode {
			t.Errorf("%s has mode %v, want %v", name, got, mode)
		}
	}
}

func TestWhatIsPrivateComesBackPrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	ctx, folder := t.Context(), openFolder(t)
	dir := files{"id": "key", "run": "#!", "ssh/id": "key", "closed": "1", "opened": "1", "d/x": "1", "plain": "1"}.writeTo(t, t.TempDir())
	modes{"id": 0o600, "run": 0o700, "ssh": 0o700, "opened": 0o600}.setIn(t, dir)
	base, _, err := Source{Dir: dir}.Capture(ctx, newMemoryStore())
	check(t, err, folder.Checkout(ctx, base))

	t.Chdir(folder.Path())
	check(t, os.Rename("id", "id2"), os.Rename("run", "run2"), os.Rename("ssh", "ssh2"), os.Rename("plain", "plain2"), os.WriteFile("key", []byte("secret"), 0o600))
	modes{"closed": 0o600, "opened": 0o644, "d": 0o700}.setIn(t, ".")
	final := must(must(folder.Save(ctx, base.Blobs)).WriteFile(ctx, "key", []byte("another"), noon))

	want := modes{"id2": 0o600, "run2": 0o700, "ssh2": 0o700, "ssh2/id": 0o644, "key": 0o600, "closed": 0o600, "opened": 0o644, "d": 0o700, "plain2": 0o644}
	for _, next := range []*Folder{folder, openFolder(t)} {
		check(t, next.Checkout(ctx, final))
		wantModes(t, next.Path(), want)
	}

	files{"opened": "the person's edit"}.writeTo(t, dir)
	if report := must(Source{Dir: dir}.Return(ctx, base, final, nil)); report.Conflicts != nil {
		t.Errorf("conflicts: %q", report.Conflicts)
	}
	want["opened"] = 0o600
	wantModes(t, dir, want)
	wantReport(t, must(Source{Dir: dir}.Return(ctx, base, final, nil)), Report{})

	fetched := t.TempDir()
	must(Extract(ctx, final, fetched, "key", "ssh2/id"))
	wantModes(t, fetched, modes{"key": 0o600, "ssh2": 0o700})
}

func TestACopyOfAPrivateFileIsPrivate(t *testing.T) {
	ctx := t.Context()
	folder := openFolder(t)
	store := newMemoryStore()
	modes{"key": 0o600, "own": 0o600}.setIn(t, files{"key": "k", "own": "o", "plain": "p", "run": "#!"}.writeTo(t, folder.Path()))
	source := must(folder.Save(ctx, store))
	tree := source
	for to, from := range map[string]string{"key2": "key", "run": "key", "own": "plain", "plain2": "plain"} {
		tree = must(tree.CopyFile(ctx, to, source, from, noon))
	}
	check(t, folder.Checkout(ctx, tree))
	wantModes(t, folder.Path(), modes{"key2": 0o600, "run": 0o700, "own": 0o600, "plain2": 0o644})
	wantFiles(t, filesInTree(t, tree), files{"key": "k", "key2": "k", "run": "k (mode flipped)", "own": "p", "plain": "p", "plain2": "p"})
}
