// Package workspace keeps a run's files as a Merkle tree in a blob store.
//
// A [Tree] is read and changed in the store alone. [Source.Capture] makes one from a person's folder, and
// [Source.Return] and [Extract] bring files back. A [Folder] is a worker's copy for commands to work in.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
)

// MountPoint is where skills and commands see the workspace.
const MountPoint = "/workspace"

// The limits of a workspace.
const (
	MaxBytes     = 1 << 30
	MaxFiles     = 100_000   // folders and links count too
	MaxFileBytes = 256 << 20 // a file passes through memory whole
	MaxDepth     = 200       // names in a path

	maxNameBytes = 255
)

// The reasons for a refusal, besides fs.ErrNotExist, fs.ErrExist and fs.ErrInvalid.
var (
	ErrTooLarge = errors.New("the workspace is too large")
	ErrOutside  = errors.New("leads out of the workspace")
	ErrIsDir    = errors.New("is a folder")
	ErrNotDir   = errors.New("not a folder")
	ErrNotEmpty = errors.New("the folder is not empty")
)

var (
	errLinkLoop = fmt.Errorf("%w: too many links to follow", fs.ErrInvalid)
	errTooDeep  = fmt.Errorf("%w: folders are nested more than %d deep", ErrTooLarge, MaxDepth)

	refusals = []error{ErrTooLarge, ErrOutside, ErrIsDir, ErrNotDir, ErrNotEmpty, fs.ErrNotExist, fs.ErrExist, fs.ErrInvalid}
)

// IsRefusal reports whether the request itself was at fault, so that a retry would end the same way.
func IsRefusal(err error) bool {
	// A failing disk's ENOENT also counts as fs.ErrNotExist.
	if _, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
		return false
	}
	return slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) })
}

// usage is what a file or folder takes of the limits.
type usage struct{ bytes, files, depth int64 }

func (u *usage) add(other usage) {
	u.bytes += other.bytes
	u.files += other.files
	u.depth = max(u.depth, other.depth)
}

func (u usage) check() error {
	switch {
	case u.bytes > MaxBytes:
		return fmt.Errorf("%w: it holds more than %s", ErrTooLarge, formatBytes(MaxBytes))
	case u.files > MaxFiles:
		return fmt.Errorf("%w: it holds more than %d files", ErrTooLarge, MaxFiles)
	case u.depth > MaxDepth:
		return errTooDeep
	}
	return nil
}

func checkFileSize(path string, size int64) error {
	if size > MaxFileBytes {
		return fmt.Errorf("%w: %s has %s, and one file may have %s", ErrTooLarge, path, formatBytes(size), formatBytes(MaxFileBytes))
	}
	return nil
}

func formatBytes(count int64) string {
	for _, unit := range []struct {
		name  string
		bytes int64
	}{{name: "GiB", bytes: 1 << 30}, {name: "MiB", bytes: 1 << 20}, {name: "KiB", bytes: 1 << 10}} {
		if count >= unit.bytes {
			return fmt.Sprintf("%.4g %s", float64(count)/float64(unit.bytes), unit.name)
		}
	}
	return fmt.Sprintf("%d bytes", count)
}

// join appends a name to a path within the workspace, where "" is the top.
func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}
