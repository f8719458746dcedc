package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
)

var errTop = fmt.Errorf("%w: this is the workspace itself", fs.ErrInvalid)

// edit applies what plan returns: each place gets its entry, or loses it if that is nil.
// Nothing is stored unless the result is within the limits. After an error the tree is t.
func (t Tree) edit(ctx context.Context, op, path string, plan func(*nodeStore, resolver) ([]place, error)) (Tree, error) {
	nodes := newNodeStore(t.Blobs)
	places, err := plan(nodes, nodes.resolver(ctx, t.Root))
	if err != nil {
		return t, pathError(op, path, err)
	}
	top := summary{hash: t.Root}
	for _, at := range places {
		if len(at.names) == 0 {
			return t, pathError(op, path, errTop)
		}
		top, err = nodes.setPath(ctx, top.hash, at.names, at.entry)
		if err != nil {
			return t, pathError(op, path, err)
		}
	}
	err = top.usage.check()
	if err == nil {
		err = nodes.flush(ctx)
	}
	if err != nil {
		return t, pathError(op, path, err)
	}
	return Tree{Blobs: t.Blobs, Root: top.hash}, nil
}

// editFile lets fill change the file at a path, which starts empty if there is none.
func (t Tree) editFile(ctx context.Context, path string, now time.Time, fill func(*nodeStore, *entry) error) (Tree, error) {
	return t.edit(ctx, "write", path, func(nodes *nodeStore, r resolver) ([]place, error) {
		at, err := r.following().resolve(path)
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(path, "/") || at.entry != nil && at.entry.kind == directory {
			return nil, ErrIsDir
		}
		if at.entry == nil {
			at.entry = &entry{kind: plainFile}
		}
		at.entry.modTime = nanoseconds(now)
		return []place{at}, fill(nodes, at.entry)
	})
}

// WriteFile makes or replaces a file, which stays executable or private if it was. It makes no parents.
func (t Tree) WriteFile(ctx context.Context, path string, data []byte, now time.Time) (Tree, error) {
	return t.editFile(ctx, path, now, func(nodes *nodeStore, file *entry) error {
		if err := checkFileSize(path, int64(len(data))); err != nil {
			return err
		}
		file.content = contentOf(data)
		nodes.enqueue(data)
		return nil
	})
}

// AppendFile adds to a file, or makes it. What it stores grows with data, not with the file.
// Return adds these bytes also to a file that others have appended to meanwhile.
func (t Tree) AppendFile(ctx context.Context, path string, data []byte, now time.Time) (Tree, error) {
	return t.extendFile(ctx, path, data, now, true)
}

// ContinueFile is AppendFile for a further part of a file that is being written whole.
func (t Tree) ContinueFile(ctx context.Context, path string, data []byte, now time.Time) (Tree, error) {
	return t.extendFile(ctx, path, data, now, false)
}

func (t Tree) extendFile(ctx context.Context, path string, data []byte, now time.Time, isAppend bool) (Tree, error) {
	return t.editFile(ctx, path, now, func(nodes *nodeStore, file *entry) error {
		if len(data) == 0 && file.size > 0 {
			return nil
		}
		if err := checkFileSize(path, file.size+int64(len(data))); err != nil {
			return err
		}
		longer, stored, err := file.appended(ctx, t.Blobs, data)
		if err != nil {
			return err
		}
		if isAppend || file.appendedBytes > 0 {
			longer.appendedBytes = file.appendedBytes + int64(len(data))
		}
		file.content = longer
		nodes.enqueue(stored)
		return nil
	})
}

// CopyFile is WriteFile with the contents of a file of source, a tree in the same store. A private file's copy is private.
func (t Tree) CopyFile(ctx context.Context, path string, source Tree, sourcePath string, now time.Time) (Tree, error) {
	original, err := source.file(ctx, sourcePath)
	if err != nil {
		return t, err
	}
	return t.editFile(ctx, path, now, func(_ *nodeStore, file *entry) error {
		file.content = original.content
		file.private = file.private || original.private
		file.appendedBytes = 0
		return nil
	})
}

// Mkdir makes a folder. With parents it makes those too, and accepts a folder that is there.
func (t Tree) Mkdir(ctx context.Context, path string, parents bool) (Tree, error) {
	return t.edit(ctx, "mkdir", path, func(_ *nodeStore, r resolver) ([]place, error) {
		r.followLast = parents
		r.missingParents = parents
		at, err := r.resolve(path)
		switch {
		case err != nil:
			return nil, err
		case at.entry == nil:
			return []place{{names: at.names, entry: &entry{kind: directory}}}, nil
		case parents && at.entry.kind == directory:
			return nil, nil
		}
		return nil, fs.ErrExist
	})
}

// Remove deletes a file or a link.
func (t Tree) Remove(ctx context.Context, path string) (Tree, error) {
	return t.edit(ctx, "remove", path, func(_ *nodeStore, r resolver) ([]place, error) {
		at, err := r.existing(path)
		if err == nil && at.entry.kind == directory {
			err = ErrIsDir
		}
		return []place{{names: at.names}}, err
	})
}

// RemoveDir deletes an empty folder.
func (t Tree) RemoveDir(ctx context.Context, path string) (Tree, error) {
	return t.edit(ctx, "remove", path, func(_ *nodeStore, r resolver) ([]place, error) {
		at, err := r.existing(path)
		if err != nil {
			return nil, err
		}
		return []place{{names: at.names}}, checkEmptyDir(at.entry)
	})
}

func checkEmptyDir(e *entry) error {
	switch {
	case e.kind != directory:
		return ErrNotDir
	case e.contents.hash != "":
		return ErrNotEmpty
	}
	return nil
}

// Rename moves a file, link or folder. As in rename(2), a file replaces a file, and a folder an empty folder.
func (t Tree) Rename(ctx context.Context, from, to string) (Tree, error) {
	return t.edit(ctx, "rename", from+" to "+to, func(_ *nodeStore, r resolver) ([]place, error) {
		source, err := r.existing(from)
		if err != nil {
			return nil, err
		}
		target, err := r.resolve(to)
		isDir := source.entry.kind == directory
		switch {
		case err != nil || slices.Equal(source.names, target.names):
			return nil, err
		case strings.HasPrefix(target.path(), source.path()+"/"):
			err = fmt.Errorf("%w: a folder cannot move into itself", fs.ErrInvalid)
		case !isDir && target.entry != nil && target.entry.kind == directory:
			err = ErrIsDir
		case !isDir && strings.HasSuffix(to, "/"):
			err = ErrNotDir
		case isDir && target.entry != nil:
			err = checkEmptyDir(target.entry)
		}
		moved := *source.entry
		moved.appendedBytes = 0 // It replaces what has the new name.
		return []place{{names: source.names}, {names: target.names, entry: &moved}}, err
	})
}

// SetExecutable marks a file as a program. It leaves a folder as it is.
func (t Tree) SetExecutable(ctx context.Context, path string) (Tree, error) {
	return t.edit(ctx, "chmod", path, func(_ *nodeStore, r resolver) ([]place, error) {
		at, err := r.following().existing(path)
		if err != nil || at.entry.kind != plainFile {
			return nil, err
		}
		at.entry.kind = executableFile
		return []place{at}, nil
	})
}
