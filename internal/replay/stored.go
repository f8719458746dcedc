package replay

import (
	"context"
	"fmt"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// backlog holds the entries, and the hashes of the segments, that a machine has yet to be given.
type backlog struct {
	entries  []journal.Entry
	segments []string
}

// NextStored returns the entry after the machine's last step, from the sealed journal whose newest segment has this hash.
// It reads a segment at a time, so rebuilding a machine takes little memory however long the run is.
func (m *Machine) NextStored(ctx context.Context, blobs blob.Store, newest string) (journal.Entry, error) {
	for {
		for len(m.backlog.entries) > 0 && m.backlog.entries[0].Step <= m.Steps {
			m.backlog.entries = m.backlog.entries[1:]
		}
		if len(m.backlog.entries) > 0 {
			return m.backlog.entries[0], nil
		}
		if err := m.readSegment(ctx, blobs, newest); err != nil {
			return journal.Entry{}, err
		}
	}
}

func (m *Machine) readSegment(ctx context.Context, blobs blob.Store, newest string) error {
	unread := m.backlog.segments
	if len(unread) == 0 {
		listed, err := segments.List(ctx, blobs, newest, m.Steps)
		if err != nil {
			return err
		}
		unread = listed
	}
	if len(unread) == 0 {
		return fmt.Errorf("%w: it has no step %d", journal.ErrOtherVersion, m.Steps+1)
	}
	segment, err := segments.Read(ctx, blobs, unread[0])
	if err != nil {
		return err
	}
	if segment.Engine != m.engine {
		return fmt.Errorf("%w: it was made by engine %d, and the run has engine %d", journal.ErrOtherVersion, segment.Engine, m.engine)
	}
	m.backlog = backlog{entries: segment.Entries, segments: unread[1:]}
	return nil
}
