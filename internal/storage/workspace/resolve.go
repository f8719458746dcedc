package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const maxLinksFollowed = 40

// place is where a path leads.
type place struct {
	names []string // from the top, with no link among the folders
	entry *entry   // nil if nothing is there
}

func (p place) path() string { return strings.Join(p.names, "/") }

// resolver follows a path name by name as the kernel does: cleaning it first would get link/.. wrong.
type resolver struct {
	top entry
	// find returns the last of the names, which is in parent, or nil.
	find func(parent *entry, names []string) (*entry, error)

	followLast     bool
	missingParents bool // carry on as if they were empty folders
}

func (s *nodeStore) resolver(ctx context.Context, root string) resolver {
	return resolver{
		top: entry{kind: directory, contents: summary{hash: root}},
		find: func(parent *entry, names []string) (*entry, error) {
			return s.find(ctx, parent.contents.hash, names[len(names)-1])
		},
	}
}

// belowMountPoint returns the relative form of an absolute path in the workspace.
func belowMountPoint(absolute string) (string, bool) {
	first, rest, _ := strings.Cut(strings.TrimLeft(absolute, "/"), "/")
	return strings.TrimLeft(rest, "/"), path.IsAbs(absolute) && "/"+first == MountPoint
}

func (r resolver) resolve(name string) (place, error) {
	var names, pending []string
	trail := []*entry{&r.top}
	enter := func(target string) error {
		if path.IsAbs(target) {
			var inside bool
			target, inside = belowMountPoint(target)
			if !inside {
				return ErrOutside
			}
			names = nil
			trail = trail[:1]
		}
		pending = slices.Concat(strings.FieldsFunc(target, func(c rune) bool { return c == '/' }), pending)
		return nil
	}
	if err := enter(name); err != nil {
		return place{}, err
	}
	for followed := 0; len(pending) > 0; {
		next := pending[0]
		parent := trail[len(trail)-1]
		pending = pending[1:]
		switch {
		case parent == nil && !r.missingParents:
			return place{}, fs.ErrNotExist
		case parent != nil && parent.kind != directory:
			return place{}, ErrNotDir
		case next == ".":
			continue
		case next == ".." && len(names) == 0:
			return place{}, ErrOutside
		case next == "..":
			names = names[:len(names)-1]
			trail = trail[:len(trail)-1]
			continue
		case !isName(next):
			return place{}, fmt.Errorf("%w: a name cannot hold a zero byte", fs.ErrInvalid)
		case len(names) >= MaxDepth:
			return place{}, errTooDeep
		}
		var found *entry
		if parent != nil {
			var err error
			found, err = r.find(parent, append(names, next))
			if err != nil {
				return place{}, err
			}
		}
		if found == nil && len(next) > maxNameBytes {
			return place{}, fmt.Errorf("%w: a name may have %d bytes", fs.ErrInvalid, maxNameBytes)
		}
		if found == nil || found.kind != symlink || len(pending) == 0 && !r.followLast {
			names = append(names, next)
			trail = append(trail, found)
			continue
		}
		followed++
		if followed > maxLinksFollowed {
			return place{}, errLinkLoop
		}
		if err := enter(found.target); err != nil {
			return place{}, err
		}
	}
	last := trail[len(trail)-1]
	if strings.HasSuffix(name, "/") && last != nil && last.kind != directory {
		return place{}, ErrNotDir
	}
	return place{names: names, entry: last}, nil
}
