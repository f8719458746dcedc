package workspace

import "context"

// ChangedPaths returns the paths at which another version of t differs in more than its time.
// A folder that only one of them has stands for all that it holds.
func (t Tree) ChangedPaths(ctx context.Context, root string) ([]string, error) {
	return newNodeStore(t.Blobs).changedPaths(ctx, "", t.Root, root)
}

func (s *nodeStore) changedPaths(ctx context.Context, dir, old, current string) ([]string, error) {
	var versions []change
	err := s.compareFolders(ctx, old, current, func(name string, after *entry) {
		versions = append(versions, change{path: name, after: after})
	})
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, v := range versions {
		before, err := s.find(ctx, old, v.path)
		if err != nil {
			return nil, err
		}
		switch {
		case alike(before, v.after):
		case isFolder(before) && isFolder(v.after):
			inside, err := s.changedPaths(ctx, join(dir, v.path), before.contents.hash, v.after.contents.hash)
			if err != nil {
				return nil, err
			}
			paths = append(paths, inside...)
		default:
			paths = append(paths, join(dir, v.path))
		}
	}
	return paths, nil
}
