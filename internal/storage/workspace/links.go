package workspace

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// leadsOut reports whether a link with this target would lead out of a person's folder or into .git,
// given the other links there.
func leadsOut(top *os.Root, link, target string) bool {
	if path.IsAbs(target) {
		return true
	}
	onDisk := resolver{top: entry{kind: directory}, followLast: true, missingParents: true}
	onDisk.find = func(_ *entry, names []string) (*entry, error) {
		name := strings.Join(names, "/")
		info, err := lstat(top, name)
		if info == nil {
			return nil, err
		}
		found := entry{kind: kindOf(info)}
		if found.kind == symlink {
			// On a person's machine, MountPoint is as far outside as any other absolute path.
			found.target, err = top.Readlink(name)
			if path.IsAbs(found.target) {
				return nil, ErrOutside
			}
		}
		return &found, err
	}
	at, err := onDisk.resolve(path.Dir(link) + "/" + target)
	if err != nil {
		return !errors.Is(err, ErrNotDir) // such a link leads nowhere
	}
	return slices.ContainsFunc(at.names, isGit)
}

// relativeTarget returns how a link names a path that is given from the top.
func relativeTarget(link, fromTop string) string {
	target, err := filepath.Rel(path.Dir(link), path.Clean(fromTop))
	if err != nil {
		return fromTop
	}
	return target
}

// climbsMidway reports whether a target has .. after a name. Such a link can be turned outwards
// later without being touched, by making that name a link.
func climbsMidway(target string) bool {
	descended := false
	for name := range strings.SplitSeq(target, "/") {
		if name == ".." && descended {
			return true
		}
		descended = descended || isName(name)
	}
	return false
}
