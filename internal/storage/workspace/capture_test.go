package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestCaptureLeavesOutWhatIsPrivateOrOutside(t *testing.T) {
	want := files{
		".gitignore": "\ufeff.env\r\n*.log\r\nbuild/\r\n", "sub/.gitignore": "!keep.log\n/local", "cache/.gitignore": "*",
		"run": "#!run", "empty/": "", "sub/keep.log": "k", "local": "l", "sub/up": "-> ../run", "self": "-> .", "dangling": "-> nothing",
	}
	dir := want.writeTo(t, t.TempDir())
	files{
		".env": "key", "sub/a.log": "a", "sub/local": "l", "build/x": "x", "cache/x": "x", ".git/HEAD": "ref", "sub/.git": "gitdir", "home/db": "db",
		"out": "-> /elsewhere", "parent": "-> ..", "twisted": "-> self/..", "through": "-> out/x", "sub/absolute": "-> " + dir + "/run",
	}.writeTo(t, dir)
	check(t, syscall.Mkfifo(dir+"/pipe", 0o600))
	tree, notes, err := Source{Dir: dir, Skip: []string{dir + "/self/home", dir + "/missing"}}.Capture(t.Context(), newMemoryStore())
	check(t, err)
	want["sub/absolute"] = "-> ../run"
	wantFiles(t, filesInTree(t, tree), want)
	if len(notes) != 4 || notes[0] != `left out "out": it links to "/elsewhere", outside the workspace` {
		t.Errorf("notes: %q", notes)
	}
}

func TestCaptureNotesWhatItCannotRead(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	dir := files{"a": "a", "secret": "s", "locked/": ""}.writeTo(t, t.TempDir())
	check(t, os.Chmod(dir+"/secret", 0), os.Chmod(dir+"/locked", 0o300))
	tree, notes, err := Source{Dir: dir}.Capture(t.Context(), newMemoryStore())
	check(t, err, os.Chmod(dir+"/locked", 0o700))
	wantFiles(t, filesInTree(t, tree), files{"a": "a"})
	if len(notes) != 2 {
		t.Errorf("notes: %q", notes)
	}
}

func TestCaptureRefusesBeforeStoring(t *testing.T) {
	dir := files{"a": "a"}.writeTo(t, t.TempDir())
	store := newMemoryStore()
	for i := range 6 {
		sparseFile(t, fmt.Sprint(dir, "/videos/", i), 200<<20)
	}
	_, _, err := Source{Dir: dir}.Capture(t.Context(), store)
	if !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "more than 1 GiB; the largest parts are videos/ (1.172 GiB in 6 files)") || store.puts > 0 {
		t.Errorf("got %v after %d puts", err, store.puts)
	}
	for path, want := range map[string]error{dir + "/missing": fs.ErrNotExist, dir + "/a": ErrNotDir, dir + "/videos": fs.ErrInvalid} {
		if _, _, err := (Source{Dir: path, Skip: []string{dir + "/videos"}}).Capture(t.Context(), store); !errors.Is(err, want) || !IsRefusal(err) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestIgnoringAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("this test needs git")
	}
	patterns := []string{
		"*", "*/", "a", "a/", "/a", "b/", "*.log", "x.*", "a/b", "a/*", "a/**", "a/**/", "**/a/b", "**/b/", "a/**/x.log", "**", "/**", "*/x.log",
		"/*.log", "[ab]", "[!a]", "[_-]1", "?[[:digit:]]", "x.log  ", `\#c`, "#c", "a/**/b/**", "x**g", "[a", "/",
	}
	all := files{}
	for _, dir := range []string{"", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/a/b/", "a/b/a/b/"} {
		for _, name := range []string{"x.log", "c", "#c", "-1"} {
			all[dir+name] = ""
		}
	}
	dir := all.writeTo(t, t.TempDir())
	random := rand.New(rand.NewPCG(1, 1))
	git := func(args ...string) string {
		command := exec.Command("git", args...)
		command.Dir = dir
		command.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir}
		return string(must(command.Output()))
	}
	git("init")
	for range 300 {
		rules := files{}
		for _, path := range []string{".gitignore", ".gitignore", ".gitignore", ".gitignore", "a/.gitignore", "a/.gitignore"} {
			rules[path] += []string{"", "!"}[random.IntN(2)] + patterns[random.IntN(len(patterns))] + "\n"
		}
		tree, _, err := Source{Dir: rules.writeTo(t, dir)}.Capture(t.Context(), newMemoryStore())
		check(t, err)
		ordinary := func(paths []string) []string {
			slices.Sort(paths)
			return slices.DeleteFunc(paths, func(path string) bool { _, ok := all[path]; return !ok })
		}
		got := ordinary(slices.Collect(maps.Keys(filesInTree(t, tree))))
		if want := ordinary(strings.Fields(git("ls-files", "--others", "--exclude-standard"))); !slices.Equal(got, want) {
			t.Fatalf("with %q\ngot  %q\nwant %q", rules, got, want)
		}
	}
}

func TestCaptureRefusesTooManyFilesUnlessTheyAreIgnored(t *testing.T) {
	dir := files{"a": "a", "b": "b", "modules/": ""}.writeTo(t, t.TempDir())
	store := newMemoryStore()
	for i := range MaxFiles {
		// Hard links are the quickest to make, and ext4 allows a file 65,000.
		check(t, os.Link(dir+[]string{"/a", "/b"}[i%2], fmt.Sprint(dir, "/modules/", i)))
	}
	_, _, err := Source{Dir: dir}.Capture(t.Context(), store)
	if !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "more than 100000 files; the largest parts are modules/") || store.puts > 0 {
		t.Errorf("got %v after %d puts", err, store.puts)
	}
	tree, _, err := Source{Dir: files{".gitignore": "modules"}.writeTo(t, dir)}.Capture(t.Context(), store)
	check(t, err)
	wantFiles(t, filesInTree(t, tree), files{".gitignore": "modules", "a": "a", "b": "b"})
}
