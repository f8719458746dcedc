package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

func TestPathsAndLinksStayInside(t *testing.T) {
	tree := files{
		"a.txt": "a", "d/e/f": "f", "deep": "-> d/e", "d/absolute": "-> /workspace/a.txt", "self": "-> .",
		"host": "-> /etc", "up": "-> ..", "twisted": "-> self/..", "loop": "-> loop", "near": "-> /workspace2/a.txt",
	}.tree(t, newMemoryStore())
	for _, path := range []string{"a.txt", "/workspace/a.txt", "./d//../a.txt", "d/absolute", "deep/../../a.txt", "self/a.txt"} {
		if data, err := tree.ReadFile(t.Context(), path); string(data) != "a" {
			t.Errorf("%s: got %q, %v", path, data, err)
		}
	}
	for path, want := range map[string]error{
		"../a.txt": ErrOutside, "/a.txt": ErrOutside, "/workspace/../x": ErrOutside, "host/x": ErrOutside, "up/x": ErrOutside,
		"twisted/x": ErrOutside, "near": ErrOutside, "loop": fs.ErrInvalid, "a\x00": fs.ErrInvalid, strings.Repeat("n", 256): fs.ErrInvalid,
		"missing/x": fs.ErrNotExist, "a.txt/x": ErrNotDir, "a.txt/": ErrNotDir, "d": ErrIsDir, "/workspace": ErrIsDir,
	} {
		_, readErr := tree.ReadFile(t.Context(), path)
		after, writeErr := tree.WriteFile(t.Context(), path, nil, noon)
		if !errors.Is(readErr, want) || !errors.Is(writeErr, want) || !IsRefusal(writeErr) || after != tree {
			t.Errorf("%q: read: %v; write: %v; want %v", path, readErr, writeErr, want)
		}
	}
}

func TestAStoresFailureIsNoRefusal(t *testing.T) {
	store := newMemoryStore()
	tree := files{"a": "a"}.tree(t, store)
	for _, failure := range []error{&fs.PathError{Op: "open", Path: "blobs", Err: syscall.ENOENT}, blob.ErrLost} {
		store.failure = failure
		if _, err := tree.ReadFile(t.Context(), "a"); !errors.Is(err, failure) || IsRefusal(err) {
			t.Errorf("got %v, a refusal: %t", err, IsRefusal(err))
		}
	}
}

func TestEditsKeepAttributesAndAnyName(t *testing.T) {
	const name = "caf\xe9\n\\"
	ctx, tree := t.Context(), Tree{Blobs: newMemoryStore()}
	tree = must(tree.Mkdir(ctx, "a/b/", true))
	tree = must(tree.WriteFile(ctx, name, []byte("one"), noon.AddDate(-1, 0, 0)))
	tree = must(tree.SetExecutable(ctx, name))
	tree = must(tree.WriteFile(ctx, name, []byte("three"), noon))
	tree = must(tree.Rename(ctx, name, "a/b/"+name))
	if got, want := must(tree.Stat(ctx, "/workspace/a/b/"+name)), (Info{Path: "a/b/" + name, Size: 5, ModTime: noon, Executable: true}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if again := must(tree.Mkdir(ctx, "a/b", true)); again != tree {
		t.Error("making a folder that is there changed the tree")
	}
	if _, err := (Tree{}).RemoveDir(ctx, "."); !IsRefusal(err) {
		t.Errorf("removing the top: %v", err)
	}
}

func TestALargeFolderHasOneShapeAndSmallEdits(t *testing.T) {
	ctx, store := t.Context(), newMemoryStore()
	tree := Tree{Blobs: store}
	var roots, names []string
	for i := range 1500 {
		roots = append(roots, tree.Root)
		names = append(names, fmt.Sprint("file", i))
		store.resetCounts()
		tree = must(tree.WriteFile(ctx, names[i], nil, noon))
		if store.putBytes > 6000 || store.gets > 3 {
			t.Fatalf("file %d cost %d bytes and %d reads", i, store.putBytes, store.gets)
		}
	}
	if got := must(tree.List(ctx, ".")); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		t.Errorf("listed %q", got)
	}
	for i, name := range slices.Backward(names) {
		tree = must(tree.Remove(ctx, name))
		if tree.Root != roots[i] {
			t.Fatalf("with %d files, shrinking gave another root than growing", i)
		}
	}
}

func TestEditsKeepToTheLimits(t *testing.T) {
	ctx, store := t.Context(), newMemoryStore()
	for name, full := range map[string]usage{"bytes": {bytes: MaxBytes}, "files": {files: MaxFiles - 1}} {
		nodes := newNodeStore(store)
		tree := Tree{store, nodes.build([]entry{{name: "full", kind: directory, contents: summary{usage: full}}}, 0).hash}
		check(t, nodes.flush(ctx))
		store.resetCounts()
		if _, err := tree.WriteFile(ctx, "more", []byte("x"), noon); !errors.Is(err, ErrTooLarge) || store.puts > 0 {
			t.Errorf("%s: got %v after %d puts", name, err, store.puts)
		}
	}
	tree := must(must(Tree{Blobs: store}.Mkdir(ctx, strings.Repeat("d/", MaxDepth), true)).Mkdir(ctx, "e", false))
	check(t, openFolder(t).Checkout(ctx, tree))
	if _, err := tree.Rename(ctx, "d", "e/d"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("too deep: %v", err)
	}
	if _, err := tree.WriteFile(ctx, "huge", make([]byte, MaxFileBytes+1), noon); !errors.Is(err, ErrTooLarge) {
		t.Errorf("one large file: %v", err)
	}
}

// Stored runs depend on these bytes: a change needs a new formatVersion.
func TestTheStoredFormat(t *testing.T) {
	hash := strings.Repeat("41", 32)
	stored := "dcws\x01L\x04" + "\x01dd\x00\x00\x00\x00\x00" + "\x01ll\x02.." + "\x01xx\x03\xac\x02\x20" + strings.Repeat("A", 32) +
		"\x01y\xe6\x03\x03\x00" + strings.Repeat("\x20"+strings.Repeat("A", 32), 2)
	leaf := node{entries: []entry{
		{name: "d", kind: directory}, {name: "l", kind: symlink, target: ".."}, {name: "x", kind: executableFile, modTime: 300, content: content{hash: hash, size: 3}},
		{name: "y", kind: plainFile, private: true, content: content{hash: hash, size: 3, lastPiece: hash}},
	}}
	if got := string(leaf.encode()); got != stored {
		t.Errorf("got %q", got)
	}
	if got, err := decodeNode("", []byte(stored)); !slices.Equal(got.entries, leaf.entries) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got := string(piece{pieceRef{hash, 2}, []byte("state"), []byte("data")}.encode()); got != "dcwp\x20"+strings.Repeat("A", 32)+"\x02\x05statedata" {
		t.Errorf("got %q", got)
	}
	split := node{parts: make([]summary, splitParts)}
	split.parts[0] = summary{hash, 1, usage{2, 3, 4}}
	if got := string(split.encode()); got != "dcws\x01S\x20"+strings.Repeat("A", 32)+"\x01\x02\x03\x04"+strings.Repeat("\x00", 75) {
		t.Errorf("got %q", got)
	}
	if got := []int{partFor("abc", 0), partFor("abc", 1), partFor("abc", 2)}; !slices.Equal(got, []int{0xb, 0xa, 0x7}) {
		t.Errorf("abc goes to parts %x", got)
	}

	malformed := []string{stored + "x", strings.Replace(stored, "\x01dd", "\x02..d", 1), strings.Replace(stored, "\x01dd", "\x01ld", 1)}
	for length := range len(stored) {
		malformed = append(malformed, stored[:length])
	}
	for _, data := range malformed {
		if _, err := decodeNode("", []byte(data)); !errors.Is(err, blob.ErrLost) {
			t.Errorf("%q: got %v", data, err)
		}
	}
	if _, err := decodeNode("", []byte("dcws\x03")); err == nil || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("a later format: %v", err)
	}
}
