package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// surveyedFiles is where a survey gives up: far enough past the limit to tell what is large.
const surveyedFiles = 2 * MaxFiles

// item is something found on disk. A file's hash is not known yet.
type item struct {
	entry
	path     string
	info     fs.FileInfo
	children []item
}

// surveyPolicy is how a person's folder and a worker's differ.
type surveyPolicy interface {
	// enter returns the policy for the contents of a folder.
	enter(dir *os.Root, path string) (surveyPolicy, error)
	// admit reports whether something belongs in the tree, and may adjust it.
	admit(dir *os.Root, found *item) (bool, error)
	// unreadable returns nil if the folder may be left out.
	unreadable(path string, err error) error
}

// survey lists a folder without reading its files, so that one too large is refused before anything is stored.
func survey(ctx context.Context, top *os.Root, policy surveyPolicy) ([]item, error) {
	var s surveyor
	items, err := s.list(ctx, top, "", policy)
	if err != nil {
		return nil, err
	}
	total := usageOf(items)
	if err := total.check(); err != nil {
		return nil, fmt.Errorf("%w; the largest parts are %s", err, largestParts(items, total))
	}
	return items, s.oversizedFile
}

type surveyor struct {
	seen          int
	oversizedFile error
}

func (s *surveyor) list(ctx context.Context, dir *os.Root, path string, policy surveyPolicy) ([]item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	names, err := readNames(dir)
	if err != nil {
		return nil, err
	}
	if len(names) > 0 && strings.Count(join(path, names[0]), "/") >= MaxDepth {
		return nil, errTooDeep
	}
	policy, err = policy.enter(dir, path)
	if err != nil {
		return nil, err
	}
	items := make([]item, 0, min(len(names), surveyedFiles))
	for _, name := range names {
		if s.seen >= surveyedFiles {
			break
		}
		found := item{entry: entry{name: name}, path: join(path, name)}
		admitted, err := s.examine(ctx, dir, &found, policy)
		if errors.Is(err, fs.ErrPermission) {
			admitted = false
			err = policy.unreadable(found.path, err)
		}
		if err != nil {
			return nil, err
		}
		if admitted {
			s.seen++
			items = append(items, found)
		}
	}
	return items, nil
}

func (s *surveyor) examine(ctx context.Context, dir *os.Root, found *item, policy surveyPolicy) (admitted bool, err error) {
	found.info, err = lstat(dir, found.name)
	if found.info == nil {
		return false, err
	}
	found.private = isPrivate(found.info)
	found.kind = kindOf(found.info)
	switch found.kind {
	case 0:
		return false, nil
	case symlink:
		found.target, err = dir.Readlink(found.name)
		if err != nil {
			return false, err
		}
	case plainFile, executableFile:
		found.size = found.info.Size()
		found.modTime = nanoseconds(found.info.ModTime())
	}
	if admitted, err := policy.admit(dir, found); !admitted || err != nil {
		return false, err
	}
	if found.kind != directory {
		s.oversizedFile = cmp.Or(s.oversizedFile, checkFileSize(found.path, found.size))
		return true, nil
	}
	inside, err := openDir(dir, found.name, found.info)
	if err != nil {
		return false, err
	}
	defer inside.Close()
	found.children, err = s.list(ctx, inside, found.path, policy)
	found.contents.usage = usageOf(found.children)
	return true, err
}

func usageOf(items []item) (total usage) {
	for i := range items {
		total.add(items[i].usage())
	}
	return total
}

func largestParts(items []item, total usage) string {
	const named = 3
	slices.SortStableFunc(items, func(a, b item) int {
		if total.bytes > MaxBytes {
			return cmp.Compare(b.usage().bytes, a.usage().bytes)
		}
		return cmp.Compare(b.usage().files, a.usage().files)
	})
	var parts []string
	for _, part := range items[:min(named, len(items))] {
		if inside := part.contents.usage; part.kind == directory {
			parts = append(parts, fmt.Sprintf("%s/ (%s in %d files)", part.name, formatBytes(inside.bytes), inside.files))
		} else {
			parts = append(parts, fmt.Sprintf("%s (%s)", part.name, formatBytes(part.size)))
		}
	}
	return strings.Join(parts, ", ")
}

// storeItems stores what a survey found. load gives a file its hash and queues its contents, or leaves it out.
func (s *nodeStore) storeItems(ctx context.Context, items []item, load func(file *item) (kept bool, err error)) (summary, error) {
	entries := make([]entry, 0, len(items))
	for i := range items {
		found := &items[i]
		kept := true
		err := ctx.Err()
		switch {
		case err != nil:
		case found.kind == directory:
			found.contents, err = s.storeItems(ctx, found.children, load)
		case found.kind.isFile():
			kept, err = load(found)
		}
		if err == nil && s.isFull() {
			err = s.flush(ctx)
		}
		if err != nil {
			return summary{}, err
		}
		if kept {
			entries = append(entries, found.entry)
		}
	}
	return s.build(entries, 0), nil
}
