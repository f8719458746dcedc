package blob

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// Folder is a Store in a local folder, which it makes when first needed.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

func (f Folder) store() store { return newStore(f, encryption.Keyring{}) }

// Put implements Store.
func (f Folder) Put(ctx context.Context, data []byte) (string, error) {
	return f.store().Put(ctx, data)
}

// Get implements Store.
func (f Folder) Get(ctx context.Context, hash string) ([]byte, error) {
	return f.store().Get(ctx, hash)
}

func (f Folder) locate(name string) string { return f.path(name) }

// put repairs a damaged copy.
func (f Folder) put(_ context.Context, o object) error {
	if stored, err := os.ReadFile(f.path(o.name)); err == nil && bytes.Equal(stored, o.data) {
		return nil
	}
	if err := makeFolder(string(f)); err != nil {
		return err
	}
	return WriteAtomically(f.path(o.name), o.data)
}

func (f Folder) get(_ context.Context, name string) ([]byte, error) {
	data, err := os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errAbsent
	}
	return data, err
}

func (f Folder) list(context.Context) (names []string, err error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if isName(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (f Folder) remove(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// makeFolder syncs each new name into its parent, without which a power loss may take the folder and all that was synced in it.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return withOpen(filepath.Dir(path), flushToDrive)
}

// WriteAtomically writes a private file so that after a crash it is either whole or as it was.
func WriteAtomically(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
