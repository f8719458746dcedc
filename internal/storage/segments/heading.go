package segments

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/journal"
)

// stored is a segment of which only the heading has been parsed. That is at its start, so it costs next to nothing.
type stored struct {
	hash     string
	data     []byte
	previous string
	// first is the step of its first entry, or zero if it has only events.
	first int
}

func readHeading(ctx context.Context, blobs blob.Store, hash string) (stored, error) {
	data, err := blobs.Get(ctx, hash)
	if err != nil {
		return stored{}, err
	}
	if gjson.GetBytes(data, "format").Int() != journal.Format {
		// Decode says what is wrong with it.
		if _, err := journal.Decode(data); err != nil {
			return stored{}, err
		}
	}
	return stored{
		hash:     hash,
		data:     data,
		previous: gjson.GetBytes(data, "previous").Str,
		first:    int(gjson.GetBytes(data, "entries.0.step").Int()),
	}, nil
}

// last returns the step of its last entry.
func (s stored) last() int { return s.first + int(gjson.GetBytes(s.data, "entries.#").Int()) - 1 }

// entries parses those of the steps from first to last that it has, and no events.
func (s stored) entries(first, last int) (entries []journal.Entry, err error) {
	step := s.first
	for _, encoded := range gjson.GetBytes(s.data, "entries").ForEach {
		if step > last {
			break
		}
		if step >= first {
			var entry journal.Entry
			if err := json.Unmarshal([]byte(encoded.Raw), &entry); err != nil {
				return nil, fmt.Errorf("reading a journal segment: %w", err)
			}
			entries = append(entries, entry)
		}
		step++
	}
	return entries, nil
}

// backward yields the segments that have entries, newest first, and may skip those that start after a step. An error is the last thing yielded.
func backward(ctx context.Context, blobs blob.Store, newest string, last int) iter.Seq2[stored, error] {
	return func(yield func(stored, error) bool) {
		for hash := newest; hash != ""; {
			segment, err := readHeading(ctx, blobs, hash)
			if err != nil {
				yield(stored{}, err)
				return
			}
			if segment.first > 0 && !yield(segment, nil) {
				return
			}
			hash = segment.towards(last)
		}
	}
}

// List returns the hashes of a journal's segments that have entries after a step, oldest first.
func List(ctx context.Context, blobs blob.Store, newest string, after int) (hashes []string, err error) {
	for segment, err := range backward(ctx, blobs, newest, math.MaxInt) {
		if err != nil {
			return nil, err
		}
		if segment.first > after || segment.last() > after {
			hashes = append(hashes, segment.hash)
		}
		if segment.first <= after+1 {
			break
		}
	}
	slices.Reverse(hashes)
	return hashes, nil
}

// Count returns the number of a journal's entries.
func Count(ctx context.Context, blobs blob.Store, newest string) (int, error) {
	for segment, err := range backward(ctx, blobs, newest, math.MaxInt) {
		if err != nil {
			return 0, err
		}
		return segment.last(), nil
	}
	return 0, nil
}

// Range returns the entries that a journal has of the steps from first to last. It parses no others, and reads few other segments.
func Range(ctx context.Context, blobs blob.Store, newest string, first, last int) ([]journal.Entry, error) {
	var parts [][]journal.Entry
	for segment, err := range backward(ctx, blobs, newest, last) {
		if err != nil {
			return nil, err
		}
		if segment.first <= last {
			entries, err := segment.entries(first, last)
			if err != nil {
				return nil, err
			}
			parts = append(parts, entries)
		}
		if segment.first <= first {
			break
		}
	}
	slices.Reverse(parts)
	return slices.Concat(parts...), nil
}
