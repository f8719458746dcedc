package stack

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Temporal and NATS only mark what they delete as free, so the stack wipes their files afterwards.
// What it has yet to wipe is listed in a file, which outlives a crash.
const (
	deletionsFile = "deletions.jsonl"
	deletionsLock = "deletions.lock"
)

// Deletion is a history that Temporal has been told to delete.
type Deletion struct {
	ID string `json:"id"`
	// History is empty if it is not known.
	History string    `json:"history,omitempty"`
	Time    time.Time `json:"time"`
}

func (f Folder) withDeletions(work func(path string) error) error {
	lock := flock.New(f.file(deletionsLock))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return work(f.file(deletionsFile))
}

// NoteDeletion asks the stack to wipe what is left of a history.
func (f Folder) NoteDeletion(deletion Deletion) error {
	line, err := json.Marshal(deletion)
	if err != nil {
		return err
	}
	return f.withDeletions(func(path string) error {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		// The line break comes first, in case the last write was cut short.
		_, err = file.Write(append([]byte("\n"), line...))
		return errors.Join(err, file.Close())
	})
}

// LastDeletion returns when the list last changed, and false if nothing waits to be wiped.
func (f Folder) LastDeletion() (time.Time, bool) {
	info, err := os.Stat(f.file(deletionsFile))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// Deletions returns those that wait to be wiped, oldest first.
func (f Folder) Deletions() (deletions []Deletion, err error) {
	err = f.withDeletions(func(path string) error {
		deletions, err = readDeletions(path)
		return err
	})
	return deletions, err
}

func readDeletions(path string) (deletions []Deletion, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range bytes.Lines(data) {
		var deletion Deletion
		if json.Unmarshal(line, &deletion) == nil {
			deletion.Time = deletion.Time.UTC()
			deletions = append(deletions, deletion)
		}
	}
	return deletions, err
}

// ForgetDeletions takes some that Deletions has returned off the list.
func (f Folder) ForgetDeletions(wiped []Deletion) error {
	isWiped := map[Deletion]bool{}
	for _, deletion := range wiped {
		isWiped[deletion] = true
	}
	return f.withDeletions(func(path string) error {
		left, err := readDeletions(path)
		if err != nil {
			return err
		}
		left = slices.DeleteFunc(left, func(deletion Deletion) bool { return isWiped[deletion] })
		if len(left) == 0 {
			return os.RemoveAll(path)
		}
		var lines bytes.Buffer
		for _, deletion := range left {
			if err := json.NewEncoder(&lines).Encode(deletion); err != nil {
				return err
			}
		}
		return blob.WriteAtomically(path, lines.Bytes())
	})
}
