package workspace

import (
	"errors"
	"io/fs"
	"os"
	"reflect"
	"testing"
)

func wantReport(t *testing.T, got, want Report) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestReturn(t *testing.T) {
	for name, test := range map[string]struct {
		base, final, folder, want files
		report                    Report
	}{
		"an untouched folder takes every change": {
			base:   files{"edit": "1", "gone/x": "x", "toDir": "f", "toFile/x": "x", "toLink": "f", "link": "-> edit"},
			final:  files{"edit": "2", "new/run": "#!", "empty/": "", "toDir/x": "x", "toFile": "f", "toLink": "-> edit", "link": "f"},
			folder: files{"edit": "1", "gone/x": "x", "toDir": "f", "toFile/x": "x", "toLink": "f", "link": "-> edit"},
			want:   files{"edit": "2", "new/run": "#!", "empty/": "", "toDir/x": "x", "toFile": "f", "toLink": "-> edit", "link": "f"},
			report: Report{Written: []string{"edit", "link", "new/run", "toDir/x", "toFile", "toLink"}, Deleted: []string{"gone/x", "toDir", "toFile/x"}},
		},
		"the person's changes win": {
			base:   files{"both": "1", "runDeletes": "1", "personDeletes": "1", "personOnly": "1", "agreed": "1", "d/x": "1", "toDir": "1"},
			final:  files{"both": "2", "personDeletes": "2", "personOnly": "1", "agreed": "2", "new": "2", "d": "2", "toDir/x": "2"},
			folder: files{"both": "3", "runDeletes": "3", "personOnly": "3", "agreed": "2", "new": "3", "d/x": "1", "d/mine": "3", "toDir": "3"},
			want:   files{"both": "3", "runDeletes": "3", "personOnly": "3", "agreed": "2", "new": "3", "d/x": "1", "d/mine": "3", "toDir": "3"},
			report: Report{Preserved: []string{"d/x"}, Conflicts: []string{"both", "d", "new", "personDeletes", "runDeletes", "toDir", "toDir/x"}},
		},
		"the rules are those of the base": {
			base:   files{".gitignore": ".env\nbuild/", "d/.gitignore": "*.o"},
			final:  files{".gitignore": "#", "d/.gitignore": "*.o", ".env": "run's", "build/x": "x", "d/e/a.o": "o", "a.o": "o"},
			folder: files{".gitignore": ".env\nbuild/", "d/.gitignore": "*.o", ".env": "key"},
			want:   files{".gitignore": "#", "d/.gitignore": "*.o", ".env": "key", "d/e/": "", "a.o": "o"},
			report: Report{Written: []string{".gitignore", "a.o"}, Skipped: []string{".env", "build", "d/e/a.o"}},
		},
		"nothing goes into .git or a reserved folder": {
			final:  files{".git/hooks/x": "#!", "a/.GIT/config": "x", "b/.g\u200cit": "x", "toGit": "-> .git/config", "home/config": "x"},
			folder: files{".git/config": "c", "home/": ""},
			want:   files{".git/config": "c", "home/": "", "a/": "", "b/": ""},
			report: Report{Skipped: []string{".git", "a/.GIT", "b/.g\u200cit", "home", "home/config", "toGit"}},
		},
		"nothing goes through a link": {
			base:   files{"d/edit": "1", "d/delete": "1"},
			final:  files{"d/edit": "2", "d/new": "2", "f": "2"},
			folder: files{"d": "-> real", "f": "-> real/edit", "real/edit": "1", "real/delete": "1"},
			want:   files{"d": "-> real", "f": "-> real/edit", "real/edit": "1", "real/delete": "1"},
			report: Report{Conflicts: []string{"d/edit", "d/new", "f"}},
		},
		"no link leads out": {
			final: files{
				"absolute": "-> /elsewhere", "d/up": "-> ../..", "mount": "-> /workspace/..", "twisted": "-> z/..", "viaTheirs": "-> theirs/x",
				"joinedUp": "-> z/theirs/x", "z": "-> .", "d/inside": "-> /workspace/e/f",
			},
			folder: files{"theirs": "-> /elsewhere"},
			want:   files{"theirs": "-> /elsewhere", "z": "-> .", "d/inside": "-> ../e/f"},
			report: Report{Written: []string{"d/inside", "z"}, Skipped: []string{"absolute", "d/up", "joinedUp", "mount", "twisted", "viaTheirs"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			store := newMemoryStore()
			dir := test.folder.writeTo(t, t.TempDir())
			base := test.base.tree(t, store)
			final := test.final.tree(t, store)
			wantReport(t, must(Source{Dir: dir, Skip: []string{dir + "/home"}}.Return(t.Context(), base, final, nil)), test.report)
			wantFiles(t, filesOnDisk(t, dir), test.want)
			wantReport(t, must(Source{Dir: dir, Skip: []string{dir + "/home"}}.Return(t.Context(), base, final, nil)), Report{Conflicts: test.report.Conflicts, Skipped: test.report.Skipped, Preserved: test.report.Preserved})
			wantFiles(t, filesOnDisk(t, dir), test.want)
		})
	}
}

func TestReturnKeepsThePersonsPermissions(t *testing.T) {
	ctx := t.Context()
	dir := files{"private": "1", "shared": "1", "script": "1"}.writeTo(t, t.TempDir())
	check(t, os.Chmod(dir+"/private", 0o600), os.Chmod(dir+"/shared", 0o666), os.Chmod(dir+"/script", 0o640))
	base, _, err := Source{Dir: dir}.Capture(ctx, newMemoryStore())
	check(t, err)
	final := must(must(base.WriteFile(ctx, "private", nil, noon)).WriteFile(ctx, "shared", nil, noon))
	wantReport(t, must(Source{Dir: dir}.Return(ctx, base, must(final.SetExecutable(ctx, "script")), nil)), Report{Written: []string{"private", "script", "shared"}})
	for name, want := range map[string]fs.FileMode{"private": 0o600, "shared": 0o666, "script": 0o750} {
		if got := must(os.Stat(dir + "/" + name)).Mode(); got != want {
			t.Errorf("%s has mode %v, want %v", name, got, want)
		}
	}
}

func TestReturnGoesOnPastALostFile(t *testing.T) {
	store := newMemoryStore()
	before := files{"a": "old", "b": "old"}
	dir := before.writeTo(t, t.TempDir())
	base := before.tree(t, store)
	final := files{"a": "lost", "b": "new"}.tree(t, store)
	for hash, data := range store.blobs {
		if string(data) == "lost" {
			delete(store.blobs, hash)
		}
	}
	if _, err := (Source{Dir: dir}).Return(t.Context(), base, final, nil); err == nil || IsRefusal(err) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, filesOnDisk(t, dir), files{"a": "old", "b": "new"})
}

func TestExtract(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()+"/new"
	tree := files{".gitignore": "*.o", "d/e/a.o": "o", "d/b": "b", "c": "c", ".git/config": "x", "out": "-> /elsewhere"}.tree(t, newMemoryStore())
	wantReport(t, must(Extract(ctx, tree, dir, "/workspace/d/e", "d/e/a.o", ".git/config")), Report{Written: []string{"d/e/a.o"}, Skipped: []string{".git/config"}})
	files{"c": "mine"}.writeTo(t, dir)
	wantReport(t, must(Extract(ctx, tree, dir)), Report{Written: []string{".gitignore", "d/b"}, Conflicts: []string{"c"}, Skipped: []string{".git", "out"}})
	wantFiles(t, filesOnDisk(t, dir), files{".gitignore": "*.o", "d/e/a.o": "o", "d/b": "b", "c": "mine"})
	for path, want := range map[string]error{"missing": fs.ErrNotExist, "../c": ErrOutside, "out/x": ErrOutside} {
		if _, err := Extract(ctx, tree, dir, path); !errors.Is(err, want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
