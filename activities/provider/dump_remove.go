package provider

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// dumpName has the time, the start of the run's id, the step and some random letters.
var dumpName = regexp.MustCompile(`^\d{8}T\d{6}\.\d{3}-(.*)-\d+-[A-Z2-7]{4}\.(?:request\.json|response\.txt)$`)

// RemoveDumps deletes from a dump's folder the files of runs that were deleted at these times. Later files are those of a new run of that id.
func RemoveDumps(dir string, deleted map[string]time.Time) error {
	byLabel := map[string]time.Time{}
	for run, at := range deleted {
		byLabel[notInNames.ReplaceAllString(fmt.Sprintf("%.100s", run), "_")] = at
	}
	entries, failures := os.ReadDir(dir)
	if errors.Is(failures, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		parts := dumpName.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		at, isDeleted := byLabel[parts[1]]
		if !isDeleted {
			continue
		}
		if info, err := entry.Info(); err == nil && !info.ModTime().After(at) {
			failures = errors.Join(failures, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return failures
}
