package blob

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// parallelPuts hides a server's latency, and lets a disk commit many files at once.
const parallelPuts = 16

// PutAll stores many blobs, much faster than one Put after another and with the same promise.
func PutAll(ctx context.Context, into Store, blobs [][]byte) error {
	if folder, ok := into.(Folder); ok {
		into = folder.store()
	}
	if s, ok := into.(store); ok {
		objects := make([]object, len(blobs))
		for i, data := range blobs {
			_, objects[i] = s.forms[0].pack(data)
		}
		return s.putAll(ctx, objects)
	}
	return inParallel(ctx, len(blobs), func(i int) error {
		_, err := into.Put(ctx, blobs[i])
		return err
	})
}

func inParallel(ctx context.Context, count int, do func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelPuts)
	for i := 0; i < count && running.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// putAll syncs each folder once, and empties the drive's cache twice in all: on macOS
// File.Sync does that every time, at many milliseconds a file.
func (f Folder) putAll(ctx context.Context, objects []object) error {
	paths := make([]string, len(objects))
	temps := make([]string, len(objects))
	defer func() {
		for _, temp := range temps {
			if temp != "" {
				os.Remove(temp)
			}
		}
	}()
	err := inParallel(ctx, len(objects), func(i int) (err error) {
		paths[i] = f.path(objects[i].name)
		if stored, err := os.ReadFile(paths[i]); err == nil && bytes.Equal(stored, objects[i].data) {
			return nil
		}
		temps[i], err = writeTemp(filepath.Dir(paths[i]), objects[i].data)
		return err
	})
	if err != nil || len(objects) == 0 {
		return err
	}
	if err := withOpen(string(f), (*os.File).Sync); err != nil {
		return err
	}
	folders := map[string]bool{}
	for i, temp := range temps {
		folders[filepath.Dir(paths[i])] = true
		if temp == "" {
			continue
		}
		if err := os.Rename(temp, paths[i]); err != nil {
			return err
		}
		temps[i] = ""
	}
	for folder := range folders {
		if err := withOpen(folder, flushToDrive); err != nil {
			return err
		}
	}
	return withOpen(string(f), (*os.File).Sync)
}

func writeTemp(folder string, data []byte) (path string, err error) {
	if err := makeFolder(folder); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, ".new-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, flushToDrive(file), file.Close())
}

func flushToDrive(file *os.File) error {
	for {
		if err := syscall.Fsync(int(file.Fd())); !errors.Is(err, syscall.EINTR) {
			return os.NewSyscallError("fsync", err)
		}
	}
}

func withOpen(path string, do func(*os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(do(file), file.Close())
}
