package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// The reasons not to make one change, which do not stop the others.
var (
	errConflict  = errors.New("the folder has its own version")
	errSkipped   = errors.New("not to be brought back")
	errPreserved = errors.New("it may be the only copy")
)

// maxFailures is how many errors a delivery meets before it gives up.
const maxFailures = 10

// delivery makes a plan's changes in a person's folder.
type delivery struct {
	top         *os.Root
	base, final *nodeStore
	reserved    skippedDirs
	moves       moves
	report      Report
	// One file that cannot be written should not hold back the rest.
	failures []error
}

// deliver merges appends only if it is given a log.
func (p *plan) deliver(ctx context.Context, dir string, reserved skippedDirs, log AppendLog) (Report, error) {
	top, err := openPersonsFolder(dir)
	if err != nil {
		return Report{}, err
	}
	defer top.Close()
	d := delivery{top: top, base: p.base, final: p.final, reserved: reserved, moves: newMoves()}
	err = d.apply(ctx, p, log)
	for _, paths := range []*[]string{&d.report.Written, &d.report.Deleted, &d.report.Conflicts, &d.report.Skipped, &d.report.Preserved} {
		slices.Sort(*paths)
		*paths = slices.Compact(*paths)
	}
	return d.report, errors.Join(errors.Join(d.failures...), err, ctx.Err())
}

// apply adds before it destroys, so that it knows by then which contents did not arrive.
func (d *delivery) apply(ctx context.Context, p *plan, log AppendLog) error {
	for _, c := range p.skipped {
		d.report.Skipped = append(d.report.Skipped, c.path)
		if err := d.withholdAll(ctx, c.after); err != nil {
			return err
		}
	}
	reused := p.reusedPaths()
	obstacles, removals := partition(p.removals, reused.covers)
	blocked, writes := partition(p.writes, reused.covers)
	additions, err := d.prepareAppends(ctx, writes, log)
	if err != nil {
		return err
	}
	overwrites, creations := partition(writes, func(c change) bool { return c.overwrites() && additions[c.path] == nil })

	d.writeEach(ctx, creations, func(ctx context.Context, c change) error {
		if added := additions[c.path]; added != nil {
			return d.writeAddition(ctx, c, added)
		}
		return d.write(ctx, c)
	})
	overwrites = d.each(ctx, overwrites, d.checkOverwrite, d.moves.withhold)
	d.each(ctx, obstacles, d.remove, nil)
	d.writeEach(ctx, blocked, d.write)
	moved, err := d.findMovedAway(ctx, overwrites)
	if err != nil {
		return err
	}
	d.writeEach(ctx, overwrites, func(ctx context.Context, c change) error {
		if moved[c.path] {
			return errPreserved
		}
		return d.write(ctx, c)
	})
	d.writeEach(ctx, p.links, d.write)
	err = d.withdrawOutwardLinks(p.links)
	d.each(ctx, removals, d.remove, nil)
	return err
}

func partition(changes []change, test func(change) bool) (matching, others []change) {
	for _, c := range changes {
		if test(c) {
			matching = append(matching, c)
		} else {
			others = append(others, c)
		}
	}
	return matching, others
}

// foldedPaths is a set in which paths are the same if some file system takes them so, as macOS does a.txt and A.txt.
type foldedPaths map[string]bool

func fold(path string) string { return strings.ToLower(norm.NFC.String(path)) }

// covers reports whether the change is at or below one of the paths.
func (paths foldedPaths) covers(c change) bool {
	for at := fold(c.path); at != "."; at = path.Dir(at) {
		if paths[at] {
			return true
		}
	}
	return false
}

// reusedPaths returns those where something must be removed before something else can be written.
func (p *plan) reusedPaths() foldedPaths {
	removed := foldedPaths{}
	for _, c := range p.removals {
		removed[fold(c.path)] = true
	}
	reused := foldedPaths{}
	for _, c := range slices.Concat(p.writes, p.links) {
		if at := fold(c.path); removed[at] {
			reused[at] = true
		}
	}
	return reused
}

func (d *delivery) writeEach(ctx context.Context, changes []change, write func(context.Context, change) error) {
	for _, c := range d.each(ctx, changes, write, d.moves.withhold) {
		d.moves.arrive(c.after)
	}
}

// each returns the changes that apply accepted. It reports the others, and gives their new entries to onLeftOut, if there is one.
func (d *delivery) each(ctx context.Context, changes []change, apply func(context.Context, change) error, onLeftOut func(*entry)) (accepted []change) {
	for _, c := range changes {
		if ctx.Err() != nil || len(d.failures) == maxFailures {
			break
		}
		switch err := apply(ctx, c); {
		case err == nil:
			accepted = append(accepted, c)
			continue
		case errors.Is(err, errConflict):
			d.report.Conflicts = append(d.report.Conflicts, c.path)
		case errors.Is(err, errSkipped):
			d.report.Skipped = append(d.report.Skipped, c.path)
		case errors.Is(err, errPreserved):
			d.report.Preserved = append(d.report.Preserved, c.path)
		default:
			d.failures = append(d.failures, pathError("bring back", c.path, err))
		}
		if onLeftOut != nil {
			onLeftOut(c.after)
		}
	}
	return accepted
}

// descend opens a folder through real folders only.
func (d *delivery) descend(dirPath string, create bool) (*os.Root, error) {
	dir, err := d.top.OpenRoot(".")
	if dirPath == "." || err != nil {
		return dir, err
	}
	for name := range strings.SplitSeq(dirPath, "/") {
		inside, err := d.openChild(dir, name, create)
		dir.Close()
		if err != nil {
			return nil, err
		}
		dir = inside
	}
	return dir, nil
}

func (d *delivery) openChild(parent *os.Root, name string, create bool) (*os.Root, error) {
	info, err := parent.Lstat(name)
	if isGone(err) && create {
		err = parent.Mkdir(name, 0o777)
		if err == nil {
			info, err = parent.Lstat(name)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, errConflict
	case d.reserved.has(info):
		return nil, errSkipped
	}
	return openDir(parent, name, info)
}

// holds reports whether the file or link that Lstat described has the entry's contents.
func holds(dir *os.Root, name string, info fs.FileInfo, e *entry) bool {
	if info == nil || e == nil {
		return false
	}
	if e.kind == symlink {
		target, err := dir.Readlink(name)
		return err == nil && target == e.target
	}
	if !e.kind.isFile() || !info.Mode().IsRegular() || info.Size() != e.size {
		return false
	}
	data, err := readFile(dir, name, info)
	return err == nil && blob.Hash(data) == e.hash
}

// checkUntouched narrows to an instant the time in which a person's edit could be lost.
func checkUntouched(dir *os.Root, name string, seen fs.FileInfo) error {
	now, err := lstat(dir, name)
	if err == nil && ((now == nil) != (seen == nil) || now != nil && fingerprintOf(now) != fingerprintOf(seen)) {
		return errConflict
	}
	return err
}

func (d *delivery) remove(_ context.Context, c change) error {
	dir, err := d.descend(path.Dir(c.path), false)
	if isGone(err) || errors.Is(err, errConflict) {
		return nil // its folder is gone, so it is too
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	name := c.before.name
	info, err := lstat(dir, name)
	switch {
	case info == nil:
		return err
	case c.before.kind == directory && info.IsDir():
		if c.before.contents.hash == "" && d.moves.mayBeOnlyCopy(c.before) {
			return errPreserved
		}
		// A folder that holds something of the person's stays.
		if err := dir.Remove(name); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	case holds(dir, name, info, c.before):
		if d.moves.mayBeOnlyCopy(c.before) {
			return errPreserved
		}
		if err := checkUntouched(dir, name, info); err != nil {
			return err
		}
		if err := dir.Remove(name); err != nil {
			return err
		}
		d.report.Deleted = append(d.report.Deleted, c.path)
		return nil
	case c.after != nil:
		return nil // writing its successor tells a repeat from a conflict
	}
	return errConflict
}

func (d *delivery) write(ctx context.Context, c change) error {
	if c.after.kind == directory {
		return d.writeDir(c)
	}
	want := *c.after
	if want.kind == symlink {
		if fromTop, inside := belowMountPoint(want.target); inside && !climbsMidway(fromTop) {
			want.target = relativeTarget(c.path, fromTop)
		}
		if climbsMidway(want.target) || leadsOut(d.top, c.path, want.target) {
			return errSkipped
		}
	}
	dir, err := d.descend(path.Dir(c.path), c.before == nil)
	if err != nil {
		return conflictIfGone(err)
	}
	defer dir.Close()
	info, err := lstat(dir, want.name)
	if err != nil {
		return err
	}
	isNew := info == nil && c.before == nil
	mode := modeFor(c, info)
	switch {
	case holds(dir, want.name, info, &want):
		if want.kind == symlink || mode == info.Mode().Perm() {
			return nil
		}
	case !isNew && !holds(dir, want.name, info, c.before):
		return errConflict
	case !isNew && want.kind == symlink && d.moves.mayBeOnlyCopy(c.before):
		return errPreserved
	}
	if err := d.replace(ctx, dir, want, info, mode); err != nil {
		return err
	}
	d.report.Written = append(d.report.Written, c.path)
	return nil
}

// checkOverwrite finds the conflict that write would, and changes nothing.
func (d *delivery) checkOverwrite(_ context.Context, c change) error {
	dir, err := d.descend(path.Dir(c.path), false)
	if err != nil {
		return conflictIfGone(err)
	}
	defer dir.Close()
	info, err := lstat(dir, c.after.name)
	if err == nil && !holds(dir, c.after.name, info, c.before) && !holds(dir, c.after.name, info, c.after) {
		return errConflict
	}
	return err
}

// writeDir makes a folder, or closes one that the run made private.
func (d *delivery) writeDir(c change) error {
	isNew := c.before == nil
	parent, err := d.descend(path.Dir(c.path), isNew)
	if err != nil {
		return conflictIfGone(err)
	}
	defer parent.Close()
	if isNew {
		if err := parent.Mkdir(c.after.name, c.after.widestMode()); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	dir, err := d.openChild(parent, c.after.name, false)
	if err != nil {
		return conflictIfGone(err)
	}
	defer dir.Close()
	if !c.makesPrivate() {
		return nil
	}
	info, err := dir.Stat(".")
	if err != nil {
		return err
	}
	return dir.Chmod(".", info.Mode()&^groupAndOthers)
}

func conflictIfGone(err error) error {
	if isGone(err) {
		return errConflict
	}
	return err
}

// replace puts a file or link in place in one step. A file gets the present time, so that build tools notice it.
func (d *delivery) replace(ctx context.Context, dir *os.Root, want entry, existing fs.FileInfo, mode fs.FileMode) (err error) {
	temp := ".dcctl-" + rand.Text()
	defer func() { _ = dir.Remove(temp) }() // usually renamed by then
	if want.kind == symlink {
		err = dir.Symlink(want.target, temp)
	} else {
		err = d.writeTemp(ctx, dir, temp, want.content, mode)
		if err == nil && existing != nil && existing.Mode().IsRegular() {
			err = dir.Chmod(temp, mode) // the umask is for new files only
		}
	}
	if err != nil {
		return err
	}
	// Unlike a rename, a hard link cannot overwrite a file that has just appeared. Not every file system has them.
	if existing == nil && want.kind.isFile() && dir.Link(temp, want.name) == nil {
		return nil
	}
	if err := checkUntouched(dir, want.name, existing); err != nil {
		return err
	}
	return dir.Rename(temp, want.name)
}

func (d *delivery) writeTemp(ctx context.Context, dir *os.Root, name string, want content, mode fs.FileMode) error {
	data, err := want.read(ctx, d.final.blobs)
	if err != nil {
		return err
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(writeAndSync(file, data), file.Close())
}

func writeAndSync(file *os.File, data []byte) error {
	_, err := file.Write(data)
	// On macOS File.Sync also empties the drive's cache, which is too slow for thousands of files.
	if err == nil && syscall.Fsync(int(file.Fd())) != nil {
		err = file.Sync()
	}
	return err
}

// withdrawOutwardLinks removes new links that a later one joined up with a link of the person's that leads out.
func (d *delivery) withdrawOutwardLinks(links []change) error {
	written := map[string]bool{}
	for _, path := range d.report.Written {
		written[path] = true
	}
	var failures error
	for _, c := range links {
		if target, err := d.top.Readlink(c.path); err == nil && written[c.path] && leadsOut(d.top, c.path, target) {
			failures = errors.Join(failures, d.top.Remove(c.path))
			written[c.path] = false
			d.moves.withhold(c.after)
			d.report.Skipped = append(d.report.Skipped, c.path)
		}
	}
	d.report.Written = slices.DeleteFunc(d.report.Written, func(path string) bool { return !written[path] })
	return failures
}
