package workspace

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// AppendLog lets Return be repeated without appending twice. The file cannot tell, since two runs may append the same line.
type AppendLog interface {
	// IsDone reports whether an earlier attempt appended to the file at this path.
	IsDone(path string) bool
	// Begin stores the appends that are about to be made. Unless the delivery is known to have
	// ended well, [Source.AppendsMade] must be asked about them before any other delivery starts.
	Begin([]Append) error
}

// Append says where a run's bytes go in a file of the folder.
type Append struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
	Hash   string `json:"hash"`
}

// AppendsMade returns the paths of the appends that have been made.
func (s Source) AppendsMade(appends []Append) (paths []string) {
	top, err := openPersonsFolder(s.Dir)
	if err != nil {
		return nil
	}
	defer top.Close()
	for _, a := range appends {
		file, err := top.OpenFile(a.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			continue
		}
		data, err := io.ReadAll(io.NewSectionReader(file, a.Offset, a.Size))
		file.Close()
		if err == nil && blob.Hash(data) == a.Hash {
			paths = append(paths, a.Path)
		}
	}
	return paths
}

// addition is a change that only adds to the end of a file.
type addition struct {
	// start is where the added bytes begin in the run's file. The folder's file must agree with it up to there.
	start  int64
	isDone bool
}

// prepareAppends returns the additions among the writes, by path, and logs those that are yet to be made.
func (d *delivery) prepareAppends(ctx context.Context, writes []change, log AppendLog) (map[string]*addition, error) {
	if log == nil {
		return nil, nil
	}
	additions := map[string]*addition{}
	var appends []Append
	for _, c := range writes {
		start, added, err := d.addedBytes(ctx, c)
		switch {
		case errors.Is(err, blob.ErrLost):
			continue // write reports it, and goes on with the other files.
		case err != nil:
			return nil, pathError("bring back", c.path, err)
		case len(added) == 0:
			continue
		}
		additions[c.path] = &addition{start: start, isDone: log.IsDone(c.path)}
		if additions[c.path].isDone {
			continue
		}
		offset := start
		if info, err := d.top.Lstat(c.path); err == nil {
			offset = info.Size()
		}
		appends = append(appends, Append{Path: c.path, Offset: offset, Size: int64(len(added)), Hash: blob.Hash(added)})
	}
	if len(appends) == 0 {
		return additions, nil
	}
	return additions, log.Begin(appends)
}

// addedBytes returns what a change adds to the end of a file and where, or nothing if it is another kind of change.
// Where the run is not known to have appended, only further lines after those that it was given count.
func (d *delivery) addedBytes(ctx context.Context, c change) (start int64, added []byte, err error) {
	isKnown := c.after.appendedBytes > 0
	switch {
	case c.before == nil && isKnown:
		// What the run wrote before it appended, such as a header, others have written too.
		start = c.after.size - c.after.appendedBytes
	case c.before != nil && c.before.kind.isFile() && c.before.size < c.after.size && (isKnown || c.before.size > 0):
		start = c.before.size
	default:
		return 0, nil, nil
	}
	data, err := c.after.read(ctx, d.final.blobs)
	switch {
	case err != nil:
		return 0, nil, err
	case c.before != nil && blob.Hash(data[:start]) != c.before.hash:
		return 0, nil, nil
	case !isKnown && (data[start-1] != '\n' || bytes.IndexByte(data, 0) >= 0):
		return 0, nil, nil
	}
	return start, data[start:], nil
}

func (d *delivery) writeAddition(ctx context.Context, c change, added *addition) error {
	if added.isDone {
		d.report.Written = append(d.report.Written, c.path)
		return nil
	}
	dir, err := d.descend(path.Dir(c.path), c.before == nil)
	if err != nil {
		return conflictIfGone(err)
	}
	defer dir.Close()
	info, err := lstat(dir, c.after.name)
	switch {
	case err != nil:
		return err
	case info == nil || holds(dir, c.after.name, info, c.before):
		return d.write(ctx, c)
	case !info.Mode().IsRegular() || hasOtherNames(info):
		return errConflict
	}
	return d.appendAfterOthers(ctx, dir, info, c, added.start)
}

// appendAfterOthers writes in place, so that its cost does not grow with what others have appended.
func (d *delivery) appendAfterOthers(ctx context.Context, dir *os.Root, info fs.FileInfo, c change, start int64) error {
	data, err := c.after.read(ctx, d.final.blobs)
	if err != nil {
		return err
	}
	file, err := dir.OpenFile(c.after.name, os.O_RDWR|os.O_APPEND|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrPermission) {
		return errConflict
	}
	if err != nil {
		return err
	}
	defer file.Close()
	opened, err := file.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(info, opened) {
		return errConflict
	}
	head, err := io.ReadAll(io.LimitReader(file, start))
	if err != nil {
		return err
	}
	if !bytes.Equal(head, data[:start]) {
		return errConflict
	}
	if c.after.appendedBytes == 0 {
		others, err := io.ReadAll(io.LimitReader(file, MaxFileBytes))
		if err != nil {
			return err
		}
		// Nothing tells whether lines that are there already were meant to be there twice.
		isRepeat := bytes.HasPrefix(others, data[start:]) || bytes.Contains(others, data[start-1:])
		if isRepeat || !bytes.HasSuffix(others, []byte("\n")) {
			return errConflict
		}
	}
	if mode := modeFor(c, opened); mode != opened.Mode().Perm() {
		if err := file.Chmod(mode); err != nil {
			return err
		}
	}
	if err := writeAndSync(file, data[start:]); err != nil {
		// A full disk must not leave half a line.
		return errors.Join(err, file.Truncate(opened.Size()))
	}
	d.report.Written = append(d.report.Written, c.path)
	return nil
}
