package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// runName is the file, beside a working copy's files, that holds the id of its run.
const runName = "run"

var copyName = regexp.MustCompile(`^[0-9a-f]{32}(-\d+)?$`)

func prefixOf(run string) string { return blob.Hash([]byte(run))[:32] }

// CopiesIn returns the folder of the working copies in a dcctl home.
func CopiesIn(home string) string { return filepath.Join(home, "data", "runs") }

// OpenCopy is OpenFolder for one of a run's working copies below parent. Commands that overlap use different numbers.
func OpenCopy(ctx context.Context, parent, run string, number int) (*Folder, error) {
	name := prefixOf(run)
	if number > 0 {
		name += fmt.Sprint("-", number)
	}
	folder, err := OpenFolder(ctx, filepath.Join(parent, name))
	if err != nil {
		return nil, err
	}
	if err := folder.home.WriteFile(runName, []byte(run), 0o600); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

func listCopies(parent string) ([]string, error) {
	entries, err := os.ReadDir(parent)
	if isGone(err) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() || !copyName.MatchString(entry.Name()) {
			continue
		}
		// The folder may hold other things too.
		if _, err := os.Lstat(filepath.Join(parent, entry.Name(), lockName)); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// RemoveCopies deletes the working copies of these runs. One that is in use is left to a Collector.
func RemoveCopies(parent string, runs ...string) error {
	prefixes := map[string]bool{}
	for _, run := range runs {
		prefixes[prefixOf(run)] = true
	}
	names, err := listCopies(parent)
	for _, name := range names {
		if prefix, _, _ := strings.Cut(name, "-"); prefixes[prefix] {
			err = errors.Join(err, removeUnlessInUse(filepath.Join(parent, name)))
		}
	}
	return err
}

func removeUnlessInUse(dir string) error {
	if err := RemoveFolder(dir); !errors.Is(err, errInUse) {
		return err
	}
	return nil
}

// Collector deletes the working copies of runs that have ended. It asks, since a run that is
// terminated tells nobody, and no run knows which workers have copies of its files.
type Collector struct {
	Parent   string
	HasEnded func(ctx context.Context, run string) (bool, error)

	lastAsked map[string]time.Time
}

// Collect goes through the copies that are not in use, those not asked about for longest first.
// It stops once it has found mostOpen runs to be open, which bounds what waiting runs cost.
func (c *Collector) Collect(ctx context.Context, mostOpen int) error {
	names, failures := listCopies(c.Parent)
	lastAsked := make(map[string]time.Time, len(names))
	for _, name := range names {
		lastAsked[name] = c.lastAsked[name]
	}
	c.lastAsked = lastAsked
	slices.SortFunc(names, func(a, b string) int { return lastAsked[a].Compare(lastAsked[b]) })
	for _, name := range names {
		dir := filepath.Join(c.Parent, name)
		run, isIdle := runOfIdle(dir)
		if !isIdle {
			continue
		}
		lastAsked[name] = time.Now()
		// A copy that names no run is from an earlier build. If its run is open, it gets the files again.
		if run != "" {
			ended, err := c.HasEnded(ctx, run)
			if err != nil {
				return errors.Join(failures, err)
			}
			if !ended {
				mostOpen--
				if mostOpen <= 0 {
					break
				}
				continue
			}
		}
		failures = errors.Join(failures, removeUnlessInUse(dir))
	}
	return failures
}

func runOfIdle(dir string) (run string, isIdle bool) {
	lock, err := tryLock(dir)
	if err != nil {
		return "", false
	}
	defer lock.Close()
	id, _ := os.ReadFile(filepath.Join(dir, runName))
	return string(id), true
}
