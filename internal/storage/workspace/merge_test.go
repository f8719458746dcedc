package workspace

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

func TestMerge(t *testing.T) {
	base := files{"a": "1", "d/x": "1", "d/y": "1"}
	for _, c := range []struct {
		name     string
		versions []files
		want     files
		conflict ConflictError
	}{
		{name: "different files", versions: []files{{"a": "2", "d/x": "1", "d/y": "1"}, base, {"a": "1", "d/x": "1", "d/z": "3"}}, want: files{"a": "2", "d/x": "1", "d/z": "3"}},
		{name: "one new folder", versions: []files{{"n/p": "1"}, {"n/q": "2"}, {"n/": ""}}, want: files{"n/p": "1", "n/q": "2"}},
		{name: "the same change", versions: []files{{"a": "2"}, {"a": "2"}}, want: files{"a": "2"}},
		{name: "two contents", versions: []files{base, {"d/x": "2"}, {"d/x": "3"}}, conflict: ConflictError{"d/x", 1, 2}},
		{name: "a change and a deletion", versions: []files{{"a": "2"}, {"b": "1"}}, conflict: ConflictError{"a", 0, 1}},
		{name: "a change in a deleted folder", versions: []files{{"a": "1"}, {"a": "1", "d/x": "2"}}, conflict: ConflictError{"d", 0, 1}},
		{name: "a file and a folder", versions: []files{{"n": "1"}, {"n/p": "1"}}, conflict: ConflictError{"n", 0, 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			blobs := newMemoryStore()
			var roots []string
			for _, version := range c.versions {
				roots = append(roots, version.tree(t, blobs).Root)
			}
			merged, err := base.tree(t, blobs).Merge(t.Context(), roots)
			if conflict, ok := errors.AsType[*ConflictError](err); c.want == nil && (!ok || *conflict != c.conflict) {
				t.Fatalf("got %#v, want %+v", err, c.conflict)
			} else if c.want != nil {
				check(t, err)
				wantFiles(t, filesInTree(t, merged), c.want)
			}
		})
	}
}

func TestMergeEqualsTheChangesInTurnAndStoresOnlyTheResult(t *testing.T) {
	ctx, blobs := t.Context(), newMemoryStore()
	base := Tree{Blobs: blobs}
	for i := range 300 {
		base = must(base.WriteFile(ctx, fmt.Sprint("old", i), []byte("old"), noon))
	}
	change := func(tree Tree, i int) Tree {
		return must(must(tree.Remove(ctx, fmt.Sprint("old", i))).WriteFile(ctx, fmt.Sprint("new", i), []byte("new"), noon))
	}
	touched := must(base.WriteFile(ctx, "old0", []byte("old"), noon.Add(time.Hour)))
	want, roots := base, []string{touched.Root}
	for i := range 200 {
		want = change(want, i)
		roots = append(roots, change(base, i).Root)
	}
	blobs.resetCounts()
	if merged := must(base.Merge(ctx, roots)); merged.Root != want.Root || blobs.puts > 1+splitParts {
		t.Errorf("got %s after %d puts, want %s", merged.Root, blobs.puts, want.Root)
	}
}
