package blob

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// folderRecords is the folder of one run's records.
type folderRecords Folder

func (d folderDepot) records(scope string) Records {
	return folderRecords(filepath.Join(string(d), layoutVersion, recordsFolder, scope))
}

func (f folderRecords) Put(_ context.Context, name string, data []byte) error {
	// Blobs lie under the same parents, and rely on those being synced when they are made.
	if err := makeFolder(filepath.Dir(string(f))); err != nil {
		return err
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	return f.write(name, data)
}

func (f folderRecords) Replace(_ context.Context, name string, data []byte) error {
	return ignoreAbsent(f.write(name, data))
}

func (f folderRecords) write(name string, data []byte) error {
	file, err := os.CreateTemp(string(f), ".new-*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), Folder(f).path(name))
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}

func (f folderRecords) Get(ctx context.Context, name string) ([]byte, error) {
	data, err := Folder(f).get(ctx, name)
	return data, ignoreAbsent(err)
}

func (f folderRecords) Clear(context.Context) error { return os.RemoveAll(string(f)) }
