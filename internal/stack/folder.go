// Package stack finds, starts and stops the local stack: one background process
// with Temporal, its web UI, NATS and a worker. The servers themselves are in
// package servers, so that only dcctl's main package and package localstack link them.
package stack

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// Folder is the data folder in dcctl's home.
type Folder string

const dataFolderName = "data"

// FolderIn returns the data folder of a home.
func FolderIn(home string) Folder { return Folder(filepath.Join(home, dataFolderName)) }

func (f Folder) file(name string) string { return filepath.Join(string(f), name) }

// Blobs is the folder of the blob store.
func (f Folder) Blobs() string { return f.file("blobs") }

// Runs holds a folder for each run's commands.
func (f Folder) Runs() string { return workspace.CopiesIn(filepath.Dir(string(f))) }

// Database is Temporal's SQLite file.
func (f Folder) Database() string { return f.file("temporal.db") }

// Events is the folder of JetStream's files.
func (f Folder) Events() string { return f.file("nats") }

// Log is the file that the background process writes to.
func (f Folder) Log() string { return f.file("stack.log") }

// Create makes the folder if need be, and makes it private. It leaves that of a newer build untouched.
func (f Folder) Create() error {
	if format, _ := readJSON[Format](f.file("format.json")); format.Version > FormatVersion {
		return fmt.Errorf("%s was written by a newer dcctl (format %d, this one reads %d); use that one, or set another DCCTL_HOME", f, format.Version, FormatVersion)
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	// A home that holds other things too, such as /tmp, is not ours to close.
	home := filepath.Dir(string(f))
	entries, err := os.ReadDir(home)
	if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != dataFolderName && e.Name() != settings.FileName }) {
		_ = os.Chmod(home, 0o700) // It may be someone else's, and the data folder is private anyway.
	}
	return os.Chmod(string(f), 0o700)
}

// Format says which builds can open a data folder.
type Format struct {
	Version int `json:"version"`
	// TemporalServer made the SQLite schema, which that server neither checks nor migrates.
	TemporalServer string `json:"temporalServer"`
}

// FormatVersion is the layout of the data folder that this build writes.
const FormatVersion = 1

// ClaimFormat records the format of a new folder.
func (f Folder) ClaimFormat(temporalServer string) error {
	_, err := readJSON[Format](f.file("format.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return writeJSON(f.file("format.json"), Format{Version: FormatVersion, TemporalServer: temporalServer})
	}
	return err
}

func readJSON[T Format | Info | Stopping | dumpFolders](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return value, nil
}

func writeJSON[T Format | Info | dumpFolders](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return blob.WriteAtomically(path, append(data, '\n'))
}
