package workspace

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// os.Root keeps every access within a folder, but follows links that stay within it.
// The functions here follow none.

var errChanged = errors.New("it changed while it was being read")

// fingerprint changes whenever a file does, if the clock has moved on: no command can set changeTime.
type fingerprint struct{ inode, size, modTime, changeTime int64 }

func fingerprintOf(info fs.FileInfo) fingerprint {
	stat := info.Sys().(*syscall.Stat_t)
	return fingerprint{inode: int64(stat.Ino), size: info.Size(), modTime: nanoseconds(info.ModTime()), changeTime: changeTime(stat)}
}

func hasOtherNames(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// kindOf returns 0 for a socket, device or pipe.
func kindOf(info fs.FileInfo) kind {
	switch mode := info.Mode(); {
	case mode.IsDir():
		return directory
	case mode&fs.ModeSymlink != 0:
		return symlink
	case !mode.IsRegular():
		return 0
	case mode&0o100 != 0:
		return executableFile
	}
	return plainFile
}

// lstat returns nil if nothing is there.
func lstat(dir *os.Root, name string) (fs.FileInfo, error) {
	info, err := dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

// openDir opens the folder that Lstat described.
func openDir(parent *os.Root, name string, info fs.FileInfo) (*os.Root, error) {
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	opened, err := dir.Stat(".")
	if err == nil && !os.SameFile(info, opened) {
		err = pathError("open", name, errChanged)
	}
	if err != nil {
		dir.Close()
		return nil, err
	}
	return dir, nil
}

func readNames(dir *os.Root) ([]string, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(-1)
	slices.Sort(names)
	return names, err
}

// readFile reads the file that Lstat described, up to the size it had then.
func readFile(dir *os.Root, name string, info fs.FileInfo) ([]byte, error) {
	// Without O_NONBLOCK, a pipe put in its place would block for ever.
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	opened, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !os.SameFile(info, opened) || !opened.Mode().IsRegular() {
		return nil, pathError("read", name, errChanged)
	}
	if err := checkFileSize(name, info.Size()); err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, info.Size()))
	return data.Bytes(), err
}

// removeAll also removes folders that a command made unreadable or read-only.
func removeAll(parent *os.Root, name string) error {
	if err := parent.RemoveAll(name); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err := unlockDirs(parent, name); err != nil {
		return err
	}
	return parent.RemoveAll(name)
}

func unlockDirs(parent *os.Root, name string) error {
	info, err := lstat(parent, name)
	if info == nil || !info.IsDir() {
		return err
	}
	if err := parent.Chmod(name, 0o700); err != nil {
		return err
	}
	dir, err := openDir(parent, name, info)
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := readNames(dir)
	for _, name := range names {
		err = errors.Join(err, unlockDirs(dir, name))
	}
	return err
}
