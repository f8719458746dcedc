package writeback

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// Deliver applies a run's changes, once. It returns nil if this machine does not expect them.
func (r Records) Deliver(ctx context.Context, run, ticket string, base, final workspace.Tree) (*Record, error) {
	if r == "" {
		return nil, nil
	}
	record, err := r.readOwn(run, ticket)
	if record == nil || record.Report != nil {
		return record, err
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := r.settlePending(); err != nil {
		return nil, err
	}
	record, err = r.readOwn(run, ticket)
	if record == nil || record.Report != nil {
		return record, err
	}
	log := appendLog{records: r, ticket: ticket, done: map[string]bool{}}
	for _, path := range record.Appended {
		log.done[path] = true
	}
	report, err := SourceOf(*record).Return(ctx, base, final, log)
	if err == nil {
		record.Appended = nil
		record.Report = &report
		err = r.write(ticket, *record)
	}
	if err := errors.Join(err, r.settlePending()); err != nil {
		return nil, err
	}
	return record, nil
}

// readOwn returns nil if there is no record, or if it is another run's.
func (r Records) readOwn(run, ticket string) (*Record, error) {
	record, err := r.read(ticket)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil || record.Run != run {
		return nil, err
	}
	return &record, nil
}

// turn queues this process's deliveries, so that a thousand rows do not all poll the lock.
var turn = make(chan struct{}, 1)

// lock admits one delivery at a time, whatever its folder, since one folder can lie in another.
func (r Records) lock(ctx context.Context) (unlock func(), err error) {
	select {
	case turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	file := flock.New(string(r) + ".lock")
	if _, err := file.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		<-turn
		return nil, err
	}
	return func() {
		_ = file.Close() // Nothing was written to it.
		<-turn
	}, nil
}

// pendingAppends are those that the holder of the lock has begun.
type pendingAppends struct {
	Ticket  string             `json:"ticket"`
	Appends []workspace.Append `json:"appends"`
}

func (r Records) pendingPath() string { return string(r) + ".pending" }

func (r Records) readPending() (pending pendingAppends, err error) {
	data, err := os.ReadFile(r.pendingPath())
	if err == nil {
		err = json.Unmarshal(data, &pending)
	}
	return pending, err
}

// settlePending notes in its record which appends an interrupted delivery made.
// That can only be told before another delivery appends, perhaps the same line.
func (r Records) settlePending() error {
	pending, err := r.readPending()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if record, err := r.read(pending.Ticket); err == nil && record.Report == nil {
		record.Appended = append(record.Appended, SourceOf(record).AppendsMade(pending.Appends)...)
		if err := r.write(pending.Ticket, record); err != nil {
			return err
		}
	}
	return os.RemoveAll(r.pendingPath())
}

// appendLog is the workspace.AppendLog of one delivery.
type appendLog struct {
	records Records
	ticket  string
	done    map[string]bool
}

func (l appendLog) IsDone(path string) bool { return l.done[path] }

func (l appendLog) Begin(appends []workspace.Append) error {
	data, err := json.Marshal(pendingAppends{Ticket: l.ticket, Appends: appends})
	if err != nil {
		return err
	}
	return blob.WriteAtomically(l.records.pendingPath(), data)
}
