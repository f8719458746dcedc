package workspace

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 123456789, time.UTC)

// files describes a folder. A path that ends in / is an empty folder; contents that begin
// with "-> " make a link, and with "#!" an executable file.
type files map[string]string

// memoryStore counts its traffic.
type memoryStore struct {
	mutex                sync.Mutex
	blobs                map[string][]byte
	puts, putBytes, gets int
	failure              error
}

func newMemoryStore() *memoryStore { return &memoryStore{blobs: map[string][]byte{}} }

func (s *memoryStore) Put(_ context.Context, data []byte) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.failure != nil {
		return "", s.failure
	}
	s.puts++
	s.putBytes += len(data)
	s.blobs[blob.Hash(data)] = slices.Clone(data)
	return blob.Hash(data), nil
}

func (s *memoryStore) Get(_ context.Context, hash string) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.gets++
	data, ok := s.blobs[hash]
	if !ok {
		return nil, blob.ErrLost
	}
	return data, s.failure
}

func (s *memoryStore) resetCounts() {
	s.puts = 0
	s.putBytes = 0
	s.gets = 0
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// must is for calls that only prepare a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (want files) writeTo(t testing.TB, dir string) string {
	t.Helper()
	for name, contents := range want {
		path := dir + "/" + name
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch target, isLink := strings.CutPrefix(contents, "-> "); {
		case strings.HasSuffix(name, "/"):
		case isLink:
			check(t, os.Symlink(target, path))
		case strings.HasPrefix(contents, "#!"):
			check(t, os.WriteFile(path, []byte(contents), 0o755))
		default:
			check(t, os.WriteFile(path, []byte(contents), 0o644))
		}
	}
	return dir
}

// tree makes the files as a command would.
func (want files) tree(t testing.TB, blobs blob.Store) Tree {
	t.Helper()
	folder := openFolder(t)
	want.writeTo(t, folder.Path())
	return must(folder.Save(t.Context(), blobs))
}

func openFolder(t testing.TB) *Folder {
	dir := t.TempDir()
	folder := must(OpenFolder(t.Context(), dir))
	t.Cleanup(func() { check(t, folder.Close(), RemoveFolder(dir)) })
	return folder
}

func (want files) add(info Info, read func() ([]byte, error)) {
	delete(want, filepath.Dir(info.Path)+"/")
	switch {
	case info.IsDir:
		want[info.Path+"/"] = ""
	case info.LinkTarget != "":
		want[info.Path] = "-> " + info.LinkTarget
	default:
		contents := string(must(read()))
		if info.Executable != strings.HasPrefix(contents, "#!") {
			contents += " (mode flipped)"
		}
		want[info.Path] = contents
	}
}

func filesOnDisk(t testing.TB, dir string) files {
	t.Helper()
	found := files{}
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != dir {
			target, _ := os.Readlink(path)
			found.add(Info{Path: path[len(dir)+1:], IsDir: info.IsDir(), Executable: info.Mode()&0o100 != 0, LinkTarget: target},
				func() ([]byte, error) { return os.ReadFile(path) })
		}
		return err
	}))
	return found
}

func filesInTree(t testing.TB, tree Tree) files {
	t.Helper()
	found := files{}
	for info, err := range tree.Walk(t.Context()) {
		check(t, err)
		found.add(info, func() ([]byte, error) { return tree.ReadFile(t.Context(), info.Path) })
	}
	return found
}

func wantFiles(t testing.TB, got, want files) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

func sparseFile(t testing.TB, path string, size int64) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644), os.Truncate(path, size))
}
