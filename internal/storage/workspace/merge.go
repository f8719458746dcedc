package workspace

import (
	"context"
	"slices"

	"github.com/durableclause/durableclause/internal/ordered"
)

// ConflictError is the error of a Merge in which two versions, given by their indexes, differ in what they did to a path.
type ConflictError struct {
	Path          string
	First, Second int
}

func (c *ConflictError) Error() string { return c.Path + " was changed in two ways" }

// Merge returns t with the changes of all these versions of it, which are roots in the same store.
// Versions that leave a file the same, apart from its time, agree. What it reads grows with the changes, not with t.
func (t Tree) Merge(ctx context.Context, roots []string) (Tree, error) {
	nodes := newNodeStore(t.Blobs)
	versions := make([]version, len(roots))
	for i, root := range roots {
		versions[i] = version{index: i, entry: &entry{kind: directory, contents: summary{hash: root}}}
	}
	top, err := nodes.mergeFolder(ctx, "", t.Root, versions)
	if err == nil {
		err = top.usage.check()
	}
	if err == nil {
		err = nodes.flush(ctx)
	}
	if err != nil {
		return t, err
	}
	return Tree{Blobs: t.Blobs, Root: top.hash}, nil
}

// version is what one of a merge's trees has under a name. Its entry is nil if it has nothing.
type version struct {
	index int
	entry *entry
}

func (s *nodeStore) mergeFolder(ctx context.Context, path, base string, versions []version) (summary, error) {
	changed := map[string][]version{}
	for _, v := range versions {
		note := func(name string, e *entry) { changed[name] = append(changed[name], version{index: v.index, entry: e}) }
		if err := s.compareFolders(ctx, base, v.entry.contents.hash, note); err != nil {
			return summary{}, err
		}
	}
	before, err := s.list(ctx, base)
	if err != nil {
		return summary{}, err
	}
	after := slices.DeleteFunc(slices.Clone(before), func(e entry) bool { return changed[e.name] != nil })
	for _, name := range ordered.Keys(changed) {
		merged, err := s.mergeEntry(ctx, join(path, name), findEntry(before, name), changed[name])
		if err != nil {
			return summary{}, err
		}
		if merged != nil {
			after = append(after, *merged)
		}
	}
	return s.build(after, 0), nil
}

func (s *nodeStore) mergeEntry(ctx context.Context, path string, base *entry, versions []version) (*entry, error) {
	last := versions[len(versions)-1].entry
	versions = slices.DeleteFunc(versions, func(v version) bool { return alike(v.entry, base) })
	if len(versions) == 0 {
		return last, nil
	}
	first := versions[0]
	for _, v := range versions[1:] {
		if !alike(first.entry, v.entry) && (!isFolder(first.entry) || !isFolder(v.entry)) {
			return nil, &ConflictError{Path: path, First: first.index, Second: v.index}
		}
	}
	if len(versions) == 1 || !isFolder(first.entry) {
		return first.entry, nil
	}
	if !isFolder(base) {
		base = &entry{}
	}
	merged := *first.entry
	if slices.ContainsFunc(versions, func(v version) bool { return v.entry.private != base.private }) {
		merged.private = !base.private
	}
	var err error
	merged.contents, err = s.mergeFolder(ctx, path, base.contents.hash, versions)
	return &merged, err
}

func isFolder(e *entry) bool { return e != nil && e.kind == directory }

func alike(a, b *entry) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.kind == b.kind && a.private == b.private && a.hash == b.hash && a.target == b.target && a.contents.hash == b.contents.hash
}

// compareFolders notes each name whose entry differs, with nil for one that is gone.
func (s *nodeStore) compareFolders(ctx context.Context, old, current string, note func(string, *entry)) error {
	if old == current {
		return nil
	}
	oldNode, err := s.read(ctx, old)
	if err != nil {
		return err
	}
	currentNode, err := s.read(ctx, current)
	if err != nil {
		return err
	}
	if oldNode.parts != nil && currentNode.parts != nil {
		for i := 0; i < splitParts && err == nil; i++ {
			err = s.compareFolders(ctx, oldNode.parts[i].hash, currentNode.parts[i].hash, note)
		}
		return err
	}
	before, err := s.list(ctx, old)
	if err != nil {
		return err
	}
	after, err := s.list(ctx, current)
	if err != nil {
		return err
	}
	for _, e := range after {
		if was := findEntry(before, e.name); was == nil || *was != e {
			note(e.name, new(e))
		}
	}
	for _, e := range before {
		if findEntry(after, e.name) == nil {
			note(e.name, nil)
		}
	}
	return nil
}
