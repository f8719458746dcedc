package stack

import (
	"errors"
	"io/fs"
	"os"
)

const pausedFile = "paused"

// Pause makes the next stack in the folder start paused: it answers questions, and hands out no call until Resume.
func (f Folder) Pause() error {
	// A folder that is not there has no runs, and that of a newer build is left untouched.
	if format, err := readJSON[Format](f.file("format.json")); errors.Is(err, fs.ErrNotExist) || format.Version > FormatVersion {
		return nil
	}
	// An empty file can be made on a full disk too.
	return os.WriteFile(f.file(pausedFile), nil, 0o600)
}

// Resume lets the folder's runs go on. A stack that is running notices within moments.
func (f Folder) Resume() error { return os.RemoveAll(f.file(pausedFile)) }

// IsPaused reports whether nobody has asked for work since Pause.
func (f Folder) IsPaused() bool {
	_, err := os.Stat(f.file(pausedFile))
	return err == nil
}
