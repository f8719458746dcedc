package segments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/journal"
)

type memory struct {
	blobs map[string][]byte
	reads int
}

func (m *memory) Put(_ context.Context, data []byte) (string, error) {
	m.blobs[blob.Hash(data)] = data
	return blob.Hash(data), nil
}

func (m *memory) Get(_ context.Context, hash string) ([]byte, error) {
	m.reads++
	if m.blobs[hash] == nil {
		return nil, blob.ErrLost
	}
	return m.blobs[hash], nil
}

// lookalike is a tool's result that has the keys of a segment.
const lookalike = `{"format":9,"previous":"x","entries":[{"step":99}],"text":"\"]},{\\"}`

// store writes a journal whose segments have so many entries each, and returns their hashes.
func store(t *testing.T, sizes ...int) (blobs *memory, hashes []string) {
	blobs = &memory{blobs: map[string][]byte{}}
	step := 0
	previous := ""
	for _, size := range sizes {
		segment := journal.Segment{Previous: previous, Events: []event.Event{{Step: 77, ToolResult: []byte(lookalike)}}}
		for range size {
			step++
			segment.Entries = append(segment.Entries, journal.Entry{Step: step, Result: effect.Result{Value: []byte(lookalike)}})
		}
		var err error
		previous, err = Write(t.Context(), blobs, segment)
		if err != nil {
			t.Fatal(err)
		}
		hashes = append(hashes, previous)
	}
	return blobs, hashes
}

func TestEveryRangeOfAJournal(t *testing.T) {
	blobs, hashes := store(t, 0, 3, 0, 1, 2, 0)
	newest := hashes[len(hashes)-1]
	if count, err := Count(t.Context(), blobs, newest); count != 6 || err != nil {
		t.Errorf("counted %d, %v", count, err)
	}
	for first := 1; first <= 8; first++ {
		for last := first; last <= 8; last++ {
			entries, err := Range(t.Context(), blobs, newest, first, last)
			if err != nil || len(entries) != max(min(last, 6)-first+1, 0) {
				t.Fatalf("from %d to %d: %d entries, %v", first, last, len(entries), err)
			}
			for i, entry := range entries {
				if entry.Step != first+i || string(entry.Result.Value) != lookalike {
					t.Errorf("from %d to %d: entry %d is %+v", first, last, i, entry)
				}
			}
		}
	}
}

func TestListHasTheSegmentsWithEntriesAfterAStep(t *testing.T) {
	blobs, hashes := store(t, 3, 0, 1, 2, 0)
	all := []string{hashes[0], hashes[2], hashes[3]}
	for after, want := range [][]string{all, all, all, all[1:], all[2:], all[2:], nil, nil} {
		if got, err := List(t.Context(), blobs, hashes[4], after); !slices.Equal(got, want) || err != nil {
			t.Errorf("after step %d: got %v, %v; want %v", after, got, err, want)
		}
	}
}

func TestAnyStepOfALongJournalTakesFewReads(t *testing.T) {
	blobs, hashes := store(t, slices.Repeat([]int{2, 1, 0, 1}, 75)...)
	for step := 1; step <= 300; step++ {
		blobs.reads = 0
		entries, err := Range(t.Context(), blobs, hashes[299], step, step)
		if err != nil || len(entries) != 1 || entries[0].Step != step || blobs.reads > 10 {
			t.Fatalf("step %d: %d entries in %d reads, %v", step, len(entries), blobs.reads, err)
		}
	}
}

func TestAJournalWithoutShortcutsGoesOnWithThem(t *testing.T) {
	blobs := &memory{blobs: map[string][]byte{}}
	newest := ""
	for step := 1; step <= 12; step++ {
		var err error
		if step <= 5 {
			newest, err = blobs.Put(t.Context(), fmt.Appendf(nil, `{"format":1,"engine":1,"previous":%q,"entries":[{"step":%d}]}`, newest, step))
		} else {
			newest, err = Write(t.Context(), blobs, journal.Segment{Previous: newest, Entries: []journal.Entry{{Step: step}}})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for step := 1; step <= 11; step++ {
		entries, err := Range(t.Context(), blobs, newest, step, step+1)
		if err != nil || len(entries) != 2 || entries[0].Step != step {
			t.Errorf("from step %d: %+v, %v", step, entries, err)
		}
	}
}

func TestASegmentIsStoredThoughTheOneBeforeIsLost(t *testing.T) {
	blobs := &memory{blobs: map[string][]byte{}}
	if _, err := Write(t.Context(), blobs, journal.Segment{Previous: blob.Hash(nil)}); err != nil {
		t.Error(err)
	}
}

func TestABrokenChainIsAnError(t *testing.T) {
	blobs, hashes := store(t, 2, 2)
	for stored, want := range map[string]error{"": blob.ErrLost, `{"format":2}`: journal.ErrOtherVersion} {
		delete(blobs.blobs, hashes[0])
		if stored != "" {
			blobs.blobs[hashes[0]] = []byte(stored)
		}
		if _, err := Range(t.Context(), blobs, hashes[1], 1, 4); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
