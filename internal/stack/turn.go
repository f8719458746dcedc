package stack

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

const (
	turnLock   = "turn.lock"
	recentFile = "recent-runs.json"
	// recentFor is far longer than Temporal's list of runs lags.
	recentFor = time.Minute
)

// Turn is one command's sole right to start the stack, to restart it, or to start a run on it.
// Without turns, a run could start on a stack that was restarted after its settings were checked.
type Turn struct {
	Folder
	lock *flock.Flock
}

// TakeTurn waits until no other command has the turn.
func (f Folder) TakeTurn(ctx context.Context) (Turn, error) {
	if err := f.Create(); err != nil {
		return Turn{}, err
	}
	turn := Turn{f, flock.New(f.file(turnLock))}
	_, err := turn.lock.TryLockContext(ctx, pollEvery)
	return turn, err
}

// End lets the next command have its turn.
func (t Turn) End() { _ = t.lock.Unlock() }

// RecordRun tells later turns of a run that Temporal's list may not show yet.
func (t Turn) RecordRun(id string) error {
	runs := t.readRecent()
	maps.DeleteFunc(runs, func(_ string, started time.Time) bool { return time.Since(started) > recentFor })
	runs[id] = time.Now()
	return t.writeRecent(runs)
}

// ForgetRuns takes deleted runs out of those that were recorded, unless another command has the turn for long.
func (f Folder) ForgetRuns(ctx context.Context, ids []string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	turn, err := f.TakeTurn(ctx)
	if err != nil {
		return nil //nolint:nilerr // A later run's record drops them too.
	}
	defer turn.End()
	runs := turn.readRecent()
	for _, id := range ids {
		delete(runs, id)
	}
	return turn.writeRecent(runs)
}

func (t Turn) writeRecent(runs map[string]time.Time) error {
	data, err := json.Marshal(runs)
	if err != nil {
		return err
	}
	return blob.WriteAtomically(t.file(recentFile), data)
}

// RecentRuns returns the ids of the runs that were recorded last. They may have ended.
func (t Turn) RecentRuns() []string { return slices.Sorted(maps.Keys(t.readRecent())) }

func (t Turn) readRecent() map[string]time.Time {
	var runs map[string]time.Time
	if data, err := os.ReadFile(t.file(recentFile)); err != nil || json.Unmarshal(data, &runs) != nil || runs == nil {
		return map[string]time.Time{}
	}
	return runs
}
