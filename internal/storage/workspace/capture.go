package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Source is a person's folder, which a run's files come from and go back to.
type Source struct {
	Dir string
	// Skip are folders that are neither read nor written, even if they lie in Dir.
	Skip []string
	// GlobalIgnore is the text of the person's global git ignore file.
	GlobalIgnore string
}

// Capture stores the folder without .git, what git ignores in it, and the folders in Skip.
// The notes tell the person what else was left out.
func (s Source) Capture(ctx context.Context, blobs blob.Store) (Tree, []string, error) {
	dir := s.Dir
	top, err := openPersonsFolder(dir)
	if err != nil {
		return Tree{}, nil, err
	}
	defer top.Close()
	c := &capture{top: top, skipped: findSkipped(s.Skip), nodes: newNodeStore(blobs)}
	if info, err := top.Stat("."); err == nil && c.skipped.has(info) {
		return Tree{}, nil, fmt.Errorf("%w: %s is reserved, so it cannot be a workspace", fs.ErrInvalid, dir)
	}
	rules, err := s.inheritedRules()
	if err != nil {
		return Tree{}, nil, fmt.Errorf("reading what git ignores in %s: %w", dir, err)
	}
	if rules.ignore(anyName, false) {
		c.notes = append(c.notes, fmt.Sprintf("left out the files of %q that no ! rule names: git ignores them", dir))
	}
	items, err := survey(ctx, top, capturePolicy{capture: c, rules: rules})
	if errors.Is(err, ErrTooLarge) {
		return Tree{}, nil, fmt.Errorf("%s: %w (a %s can leave things out)", dir, err, ignoreFile)
	}
	if err != nil {
		return Tree{}, nil, err
	}
	root, err := c.nodes.storeItems(ctx, items, c.load)
	if err == nil {
		err = c.nodes.flush(ctx)
	}
	if err != nil {
		return Tree{}, nil, err
	}
	return Tree{Blobs: blobs, Root: root.hash}, c.notes, nil
}

func openPersonsFolder(dir string) (*os.Root, error) {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, pathError("open", dir, fs.ErrNotExist)
	case err == nil && !info.IsDir():
		return nil, pathError("open", dir, ErrNotDir)
	}
	return os.OpenRoot(dir)
}

type capture struct {
	top     *os.Root
	skipped skippedDirs
	nodes   *nodeStore
	notes   []string
}

func (c *capture) leaveOut(path, reason string) {
	c.notes = append(c.notes, fmt.Sprintf("left out %q: %s", path, reason))
}

func (c *capture) load(file *item) (bool, error) {
	data, err := readFile(c.top, file.path, file.info)
	switch {
	case errors.Is(err, fs.ErrPermission):
		c.leaveOut(file.path, "the file may not be read")
		return false, nil
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	}
	file.content = contentOf(data)
	c.nodes.enqueue(data)
	return true, nil
}

// portableTarget makes an absolute target within the folder relative, so that it works on a worker.
func (c *capture) portableTarget(link *item) string {
	absolute, err := filepath.Abs(c.top.Name())
	if err != nil {
		return link.target
	}
	physical, _ := filepath.EvalSymlinks(absolute)
	for _, dir := range []string{absolute, physical} {
		if rest, inside := strings.CutPrefix(link.target+"/", dir+"/"); inside && dir != "" {
			return relativeTarget(link.path, rest)
		}
	}
	return link.target
}

type capturePolicy struct {
	*capture
	rules ignoreRules
}

func (p capturePolicy) enter(dir *os.Root, path string) (surveyPolicy, error) {
	info, err := lstat(dir, ignoreFile)
	if info == nil || !info.Mode().IsRegular() {
		return p, err
	}
	data, err := readFile(dir, ignoreFile, info)
	p.rules = p.rules.with(path, data)
	return p, err
}

func (p capturePolicy) unreadable(path string, _ error) error {
	p.leaveOut(path, "permission denied")
	return nil
}

func (p capturePolicy) admit(_ *os.Root, found *item) (bool, error) {
	switch {
	case found.name == ignoreFile && found.kind.isFile():
		return true, nil // even if it ignores itself: Return reads the rules from the tree
	case isGit(found.name), p.skipped.has(found.info), p.rules.ignore(found.path, found.kind == directory):
		return false, nil
	case found.kind == symlink:
		target := p.portableTarget(found)
		if leadsOut(p.top, found.path, target) {
			p.leaveOut(found.path, fmt.Sprintf("it links to %q, outside the workspace", found.target))
			return false, nil
		}
		found.target = target
	}
	return true, nil
}
