package replay

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

var errAway = errors.New("the store is away")

// unsteadyStore fails its read of one number, counted from 1.
type unsteadyStore struct {
	blobs          map[string][]byte
	reads, failsAt int
}

func (s *unsteadyStore) Put(_ context.Context, data []byte) (string, error) {
	s.blobs[blob.Hash(data)] = data
	return blob.Hash(data), nil
}

func (s *unsteadyStore) Get(_ context.Context, hash string) ([]byte, error) {
	s.reads++
	if s.reads == s.failsAt {
		return nil, errAway
	}
	return s.blobs[hash], nil
}

func seal(t *testing.T, blobs blob.Store, newest string, parts ...[]journal.Entry) string {
	t.Helper()
	for _, entries := range parts {
		hash, err := segments.Write(t.Context(), blobs, journal.Segment{Engine: version.Current, Previous: newest, Entries: entries})
		if err != nil {
			t.Fatal(err)
		}
		newest = hash
	}
	return newest
}

// feedStored brings a machine up to a step, and tries again whenever the store is away.
func feedStored(t *testing.T, m *Machine, blobs blob.Store, newest string, steps int) {
	t.Helper()
	for m.Steps < steps {
		entry, err := m.NextStored(t.Context(), blobs, newest)
		if err == nil {
			_, err = m.Feed(t.Context(), entry)
		}
		if err != nil && !errors.Is(err, errAway) {
			t.Fatal(err)
		}
	}
}

func TestAMachineIsRebuiltFromSegmentsWhicheverReadFails(t *testing.T) {
	// Each of the four segments is read for the list, and the three with entries once more.
	const reads = 7
	entries := record(t, oneAtATime)
	for failsAt := range reads + 1 {
		blobs := &unsteadyStore{blobs: map[string][]byte{}}
		newest := seal(t, blobs, "", entries[:2], nil, entries[2:3], entries[3:])
		blobs.reads = 0
		blobs.failsAt = failsAt
		m := load(t, oneAtATime)
		feedStored(t, m, blobs, newest, len(entries))
		if err := m.Work(t.Context()); err != nil || failsAt == 0 && blobs.reads != reads {
			t.Errorf("got %v, after %d reads", err, blobs.reads)
		}
		wantAnswer(t, m, `[["ok(2)","ok(4)"],6]`)
	}
}

func TestAMachineCatchesUpWithAJournalThatHasGrown(t *testing.T) {
	entries := record(t, oneAtATime)
	blobs := &unsteadyStore{blobs: map[string][]byte{}}
	m := load(t, oneAtATime)
	older := seal(t, blobs, "", entries[:2])
	feedStored(t, m, blobs, older, 2)
	// The third step comes from the run itself, before it is sealed with the rest.
	if _, err := m.Feed(t.Context(), entries[2]); err != nil {
		t.Fatal(err)
	}
	if entry, err := m.NextStored(t.Context(), blobs, seal(t, blobs, older, entries[2:])); err != nil || entry.Step != 4 {
		t.Errorf("got %+v (%v)", entry, err)
	}
}

func TestAJournalThatIsShortOrOfAnotherEngineCannotBeFollowed(t *testing.T) {
	blobs := &unsteadyStore{blobs: map[string][]byte{}}
	data, err := json.Marshal(journal.Segment{Format: journal.Format, Engine: version.First, Entries: record(t, twoCalls)})
	if err != nil {
		t.Fatal(err)
	}
	ofAnother, _ := blobs.Put(t.Context(), data)
	for _, newest := range []string{seal(t, blobs, "", nil), ofAnother} {
		if entry, err := load(t, twoCalls).NextStored(t.Context(), blobs, newest); !errors.Is(err, journal.ErrOtherVersion) {
			t.Errorf("got %+v (%v)", entry, err)
		}
	}
}
