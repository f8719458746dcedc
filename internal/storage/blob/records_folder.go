package blob

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// folderRecords is the folder of one run's records. Each version of a record is a line that is appended to its
// file, since renaming a new file over the old makes ext4 write it out, which would slow every step.
type folderRecords Folder

// lineEnd tells a whole line from one that a crash or a full disk has cut.
const lineEnd = "."

func (d folderBackend) records(scope string) Records {
	return folderRecords(filepath.Join(string(d), layoutVersion, recordsFolder, scope))
}

func (f folderRecords) Put(_ context.Context, name string, data []byte) error {
	err := f.append(name, data, os.O_CREATE)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Blobs lie under the same parents, and rely on those being synced when they are made.
	if err := makeFolder(filepath.Dir(string(f))); err != nil {
		return err
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	return f.append(name, data, os.O_CREATE)
}

func (f folderRecords) Replace(_ context.Context, name string, data []byte) error {
	return ignoreAbsent(f.append(name, data, 0))
}

func (f folderRecords) append(name string, data []byte, flags int) error {
	file, err := os.OpenFile(Folder(f).path(name), os.O_WRONLY|os.O_APPEND|flags, 0o600)
	if err != nil {
		return err
	}
	line := base64.StdEncoding.AppendEncode([]byte("\n"), data)
	_, err = file.Write(append(line, lineEnd...))
	return errors.Join(err, file.Close())
}

func (f folderRecords) Get(ctx context.Context, name string) ([]byte, error) {
	content, err := Folder(f).get(ctx, name)
	for _, line := range slices.Backward(bytes.Split(content, []byte("\n"))) {
		encoded, isWhole := bytes.CutSuffix(line, []byte(lineEnd))
		data, damage := base64.StdEncoding.AppendDecode(nil, encoded)
		if isWhole && damage == nil {
			return data, nil
		}
	}
	return nil, ignoreAbsent(err)
}

func (f folderRecords) Clear(context.Context) error { return os.RemoveAll(string(f)) }
