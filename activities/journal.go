package activities

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/journal"
)

// SealJournal is the local activity that stores a segment, then publishes events, and returns the segment's hash.
// If no call is in flight, Temporal has the result of each, and their records can go.
func (a *Activities) SealJournal(ctx context.Context, segment journal.Segment, events Riders, hasNoCalls bool) (string, error) {
	hash, err := WriteSegment(ctx, a.blobs(ctx), segment)
	if err == nil && hasNoCalls {
		a.clearCalls(ctx)
	}
	if err == nil {
		_, err = a.Publish(ctx, Step{Events: events})
	}
	return hash, err
}

// WriteSegment stores one segment of a journal, as made by this build.
func WriteSegment(ctx context.Context, blobs blob.Store, segment journal.Segment) (string, error) {
	segment.Format = journal.Format
	segment.Engine = engine.Version
	data, err := json.Marshal(segment)
	if err != nil {
		return "", err
	}
	return blobs.Put(ctx, data)
}

// ListSegments returns the hashes of a journal's segments that have entries after a step, oldest first.
func ListSegments(ctx context.Context, blobs blob.Store, newest string, after int) (hashes []string, err error) {
	for hash := newest; hash != ""; {
		segment, err := ReadSegment(ctx, blobs, hash)
		if err != nil {
			return nil, err
		}
		if count := len(segment.Entries); count > 0 && segment.Entries[count-1].Step <= after {
			break
		} else if count > 0 {
			hashes = append(hashes, hash)
		}
		hash = segment.Previous
	}
	slices.Reverse(hashes)
	return hashes, nil
}

// ReadSegment reads one segment of a journal.
func ReadSegment(ctx context.Context, blobs blob.Store, hash string) (journal.Segment, error) {
	data, err := blobs.Get(ctx, hash)
	if err != nil {
		return journal.Segment{}, err
	}
	return journal.Decode(data)
}
