package workspace

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

func appendAll(t *testing.T, tree Tree, path string, texts ...string) Tree {
	for _, text := range texts {
		tree = must(tree.AppendFile(t.Context(), path, []byte(text), noon))
	}
	return tree
}

func TestAppendingCostsWhatItAdds(t *testing.T) {
	for name, test := range map[string]struct{ appends, size, maxStored, maxReads int }{
		"10 KB at a time":  {300, 10_000, 6_200_000, 60},
		"a line at a time": {3000, 50, 3000 * smallBlock * 2 / 3, 40},
	} {
		store := newMemoryStore()
		random := rand.NewChaCha8([32]byte{})
		tree := Tree{Blobs: store}
		want := make([]byte, test.appends*test.size)
		must(random.Read(want))
		for i := range test.appends {
			tree = appendAll(t, tree, "log", string(want[i*test.size:][:test.size]))
		}
		t.Logf("%s: %d bytes stored for %d", name, store.putBytes, len(want))
		if store.putBytes > test.maxStored || store.gets > 4*test.appends {
			t.Errorf("%s: stored %d bytes, with %d gets", name, store.putBytes, store.gets)
		}
		store.resetCounts()
		if got := must(tree.ReadFile(t.Context(), "log")); !bytes.Equal(got, want) || store.gets > test.maxReads {
			t.Errorf("%s: read %d bytes with %d gets", name, len(got), store.gets)
		}
	}
}

func TestAppendsOfAnySizeKeepBytesAndHash(t *testing.T) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	sizes := []int{0, 1, 63, smallBlock - 1, smallBlock, smallBlock + 1, largeBlock - smallBlock, largeBlock}
	for range 10 {
		tree, want := Tree{Blobs: newMemoryStore()}, ""
		for i := range 12 {
			text := strings.Repeat(string(rune('a'+i)), sizes[random.IntN(len(sizes))])
			tree = appendAll(t, tree, "log", text)
			want += text
			if string(must(tree.ReadFile(ctx, "log"))) != want || must(tree.file(ctx, "log")).hash != blob.Hash([]byte(want)) {
				t.Fatalf("wrong after append %d, at %d bytes", i, len(want))
			}
		}
	}
}

func TestAnAppendedFileSurvivesCommands(t *testing.T) {
	ctx := t.Context()
	store := newMemoryStore()
	dir := t.TempDir()
	tree := appendAll(t, appendAll(t, Tree{Blobs: store}, "log", "a", "b", "c"), "same", "ab", "c")
	step := func(command func(dir string)) Tree {
		folder := must(OpenFolder(ctx, dir))
		defer folder.Close()
		check(t, folder.Checkout(ctx, tree))
		command(folder.Path())
		return must(folder.Save(ctx, store))
	}
	for range 2 {
		if step(func(string) {}) != tree {
			t.Fatal("doing nothing changed the tree")
		}
	}
	tree = step(func(dir string) { check(t, os.Rename(dir+"/log", dir+"/moved")) })
	tree = appendAll(t, must(tree.CopyFile(ctx, "copy", tree, "moved", noon)), "moved", "d")
	wantFiles(t, filesInTree(t, tree), files{"moved": "abcd", "copy": "abc", "same": "abc"})
	tree = step(func(dir string) { files{"same": "xyz"}.writeTo(t, dir) })
	tree = must(tree.WriteFile(ctx, "copy", []byte("new"), noon))
	wantFiles(t, filesInTree(t, tree), files{"moved": "abcd", "copy": "new", "same": "xyz"})
}

func TestReturnComparesBytesNotPieces(t *testing.T) {
	ctx := t.Context()
	base := appendAll(t, files{"rebuilt": "ab", "agreed": "a", "grown": "a"}.tree(t, newMemoryStore()), ".gitignore", "*", ".o")
	final := appendAll(t, must(base.Remove(ctx, "rebuilt")), "rebuilt", "a", "b")
	final = appendAll(t, appendAll(t, appendAll(t, final, "agreed", "b"), "grown", "b", "c"), "x.o", "o")
	dir := files{"rebuilt": "the person's", "agreed": "ab", "grown": "a"}.writeTo(t, t.TempDir())
	wantReport(t, must(Source{Dir: dir}.Return(ctx, base, final, nil)), Report{Written: []string{"grown"}, Skipped: []string{"x.o"}})
	wantFiles(t, filesOnDisk(t, dir), files{"rebuilt": "the person's", "agreed": "ab", "grown": "abc"})
}

func TestAppendRefusalsAndLosses(t *testing.T) {
	ctx, store := t.Context(), newMemoryStore()
	tree := appendAll(t, must(Tree{Blobs: store}.Mkdir(ctx, "d", false)), "log", "a", "b")
	if _, err := tree.AppendFile(ctx, "d", nil, noon); !errors.Is(err, ErrIsDir) {
		t.Errorf("to a folder: %v", err)
	}
	if _, err := tree.AppendFile(ctx, "log", make([]byte, MaxFileBytes-1), noon); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	store.blobs[must(tree.file(ctx, "log")).lastPiece] = []byte("no piece")
	_, readErr := tree.ReadFile(ctx, "log")
	if _, err := tree.AppendFile(ctx, "log", []byte("c"), noon); !errors.Is(err, blob.ErrLost) || !errors.Is(readErr, blob.ErrLost) {
		t.Errorf("with a damaged piece: append: %v; read: %v", err, readErr)
	}
}
