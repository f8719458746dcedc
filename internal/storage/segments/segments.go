// Package segments keeps a journal in the blob store, as a chain of segments.
package segments

import (
	"context"
	"encoding/json"
	"iter"
	"math"
	"sync"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/journal"
)

// Write stores one segment of a journal, in this build's format. The caller sets its Engine.
func Write(ctx context.Context, blobs blob.Store, segment journal.Segment) (string, error) {
	segment.Format = journal.Format
	if segment.Previous != "" {
		shortcuts, err := shortcutsAfter(ctx, blobs, segment.Previous)
		// A reader can do without them, and the new entries must not be lost with an older segment.
		if err == nil {
			segment.Shortcuts = shortcuts
		}
	}
	data, err := json.Marshal(segment)
	if err != nil {
		return "", err
	}
	return blobs.Put(ctx, data)
}

// Entries yields those of each of a journal's segments, oldest first. A journal of one segment is read once, however often it is ranged over.
func Entries(ctx context.Context, blobs blob.Store, newest string) iter.Seq2[[]journal.Entry, error] {
	readNewest := sync.OnceValues(func() (journal.Segment, error) { return Read(ctx, blobs, newest) })
	return func(yield func([]journal.Entry, error) bool) {
		if newest == "" {
			return
		}
		var hashes []string
		last, err := readNewest()
		if err == nil {
			hashes, err = List(ctx, blobs, last.Previous, 0)
		}
		for _, hash := range hashes {
			if !yield(readEntries(ctx, blobs, hash)) {
				return
			}
		}
		yield(last.Entries, err)
	}
}

func readEntries(ctx context.Context, blobs blob.Store, hash string) ([]journal.Entry, error) {
	segment, err := readHeading(ctx, blobs, hash)
	if err != nil {
		return nil, err
	}
	return segment.entries(0, math.MaxInt)
}

// Read reads one segment of a journal.
func Read(ctx context.Context, blobs blob.Store, hash string) (journal.Segment, error) {
	data, err := blobs.Get(ctx, hash)
	if err != nil {
		return journal.Segment{}, err
	}
	return journal.Decode(data)
}
