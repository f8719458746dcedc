package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"syscall"
)

// Report tells what Return or Extract did, by path. What was already as wanted is not listed.
type Report struct {
	Written   []string // files and links
	Deleted   []string
	Conflicts []string // left as they are, since the folder has its own version
	Skipped   []string // ignored files, .git, links that lead out; a folder stands for all it holds
	Preserved []string // not deleted or replaced, since the run may have moved them to a path that was not written
}

// LeftOut returns the paths of all changes that were not made.
func (r Report) LeftOut() []string { return slices.Concat(r.Conflicts, r.Skipped, r.Preserved) }

// Return applies the changes from base to final to the folder, but for what the person changed meanwhile.
// What the run appended to a file goes after what others have appended. It is safe to repeat with the same log.
// The caller keeps other deliveries to the folder from overlapping it.
func (s Source) Return(ctx context.Context, base, final Tree, log AppendLog) (Report, error) {
	if base.Root == final.Root {
		return Report{}, nil
	}
	// A folder that is gone, or no folder any more, is for deliver to report.
	rules, err := s.inheritedRules()
	if err != nil && !isGone(err) && !errors.Is(err, syscall.ENOTDIR) {
		return Report{}, err
	}
	p := plan{base: newNodeStore(base.Blobs), final: newNodeStore(final.Blobs)}
	if err := p.compareDirs(ctx, "", base.Root, final.Root, rules); err != nil {
		return Report{}, err
	}
	return p.deliver(ctx, s.Dir, findSkipped(s.Skip), log)
}

// Extract copies files or folders of a tree, or all of it, to the same paths in dir, which it makes if need be.
// It overwrites nothing.
func Extract(ctx context.Context, tree Tree, dir string, paths ...string) (Report, error) {
	nodes := newNodeStore(tree.Blobs)
	p := plan{base: nodes, final: nodes}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		at, err := nodes.resolver(ctx, tree.Root).existing(path)
		switch {
		case err != nil:
			err = pathError("extract", path, err)
		case len(at.names) == 0:
			err = p.compareDirs(ctx, "", "", tree.Root, nil)
		case slices.ContainsFunc(at.names, isGit):
			p.skipped = append(p.skipped, change{path: at.path(), after: at.entry})
		default:
			err = p.addPrivateParents(ctx, tree.Root, at.names)
			if err == nil {
				err = p.compare(ctx, change{path: at.path(), after: at.entry}, nil)
			}
		}
		if err != nil {
			return Report{}, err
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Report{}, err
	}
	return p.deliver(ctx, dir, nil, nil)
}

// change is a difference at one path. Either side may be nil.
type change struct {
	path          string
	before, after *entry
}

// overwrites reports whether a write puts other contents in the place of a file or link.
func (c change) overwrites() bool { return c.before != nil && c.before.hash != c.after.hash }

// plan lists the changes to make.
type plan struct {
	base, final *nodeStore

	removals []change // contents before their folder
	writes   []change // a folder before its contents
	links    []change // after writes, when what they point through is in place
	skipped  []change
}

// addPrivateParents keeps a file that is fetched alone as well hidden as its folders made it.
func (p *plan) addPrivateParents(ctx context.Context, folder string, names []string) error {
	var dir string
	for _, name := range names[:len(names)-1] {
		parent, err := p.final.find(ctx, folder, name)
		if parent == nil {
			return err
		}
		dir = join(dir, name)
		folder = parent.contents.hash
		if parent.private {
			p.writes = append(p.writes, change{path: dir, after: parent})
		}
	}
	return nil
}

func (p *plan) compareDirs(ctx context.Context, dir, baseHash, finalHash string, rules ignoreRules) error {
	if baseHash == finalHash {
		return nil
	}
	before, err := p.base.list(ctx, baseHash)
	if err != nil {
		return err
	}
	after, err := p.final.list(ctx, finalHash)
	if err != nil {
		return err
	}
	if file := findEntry(before, ignoreFile); file != nil && file.kind.isFile() {
		data, err := file.read(ctx, p.base.blobs)
		if err != nil {
			return err
		}
		rules = rules.with(dir, data)
	}
	var changes []change
	for i, old := range before {
		if findEntry(after, old.name) == nil {
			changes = append(changes, change{path: join(dir, old.name), before: &before[i]})
		}
	}
	for i, next := range after {
		changes = append(changes, change{path: join(dir, next.name), before: findEntry(before, next.name), after: &after[i]})
	}
	for _, c := range changes {
		if err := p.compare(ctx, c, rules); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) compare(ctx context.Context, c change, rules ignoreRules) error {
	var before, after entry
	if c.before != nil {
		before = *c.before
	}
	if c.after != nil {
		after = *c.after
	}
	// A new time, other pieces for the same bytes, and wider access are no changes to bring back.
	before.modTime = after.modTime
	before.lastPiece = after.lastPiece
	before.private = before.private && after.private
	before.appendedBytes = after.appendedBytes
	if before == after {
		return nil
	}
	wasDir := before.kind == directory
	isDir := after.kind == directory
	if isGit(before.name) || isGit(after.name) || c.before == nil && rules.ignore(c.path, isDir) {
		p.skipped = append(p.skipped, c)
		return nil
	}
	replaced := c.before != nil && (c.after == nil || wasDir != isDir)
	write := c
	if replaced {
		write.before = nil
	}
	switch {
	case after.kind == symlink:
		p.links = append(p.links, write)
	case c.after != nil && (!wasDir || !isDir || c.makesPrivate()):
		p.writes = append(p.writes, write)
	}
	if err := p.compareDirs(ctx, c.path, before.contents.hash, after.contents.hash, rules); err != nil {
		return err
	}
	if replaced {
		p.removals = append(p.removals, c)
	}
	return nil
}
