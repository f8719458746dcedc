package segments

import (
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/journal"
)

// shortcutsAfter returns those of the segment that follows one. They lead to that one, and to each whose number is its number
// with low bits cleared: after 13, to 13, 12 and 8. So any of n segments is reached in about log n reads.
func shortcutsAfter(ctx context.Context, blobs blob.Store, hash string) ([]journal.Shortcut, error) {
	previous, err := readHeading(ctx, blobs, hash)
	if err != nil {
		return nil, err
	}
	nearest := journal.Shortcut{Number: 1, Hash: hash}
	if previous.first > 0 {
		nearest.Steps = previous.last()
	} else {
		nearest.Steps, err = Count(ctx, blobs, previous.previous)
	}
	inherited := previous.shortcuts()
	if len(inherited) > 0 {
		nearest.Number = inherited[0].Number + 1
	}
	shortcuts := []journal.Shortcut{nearest}
	for _, shortcut := range inherited {
		lowestBit := shortcut.Number & -shortcut.Number
		if nearest.Number < shortcut.Number+lowestBit {
			shortcuts = append(shortcuts, shortcut)
		}
	}
	return shortcuts, err
}

func (s stored) shortcuts() (shortcuts []journal.Shortcut) {
	// They come before the entries, and a search for those of a segment that has none would go through all of it.
	const headingBytes = 8 << 10
	found := gjson.GetBytes(s.data[:min(len(s.data), headingBytes)], "shortcuts")
	if json.Unmarshal([]byte(found.Raw), &shortcuts) != nil {
		return nil
	}
	return shortcuts
}

// towards returns the oldest segment that this one knows of whose journal has a step, or else the one before it.
func (s stored) towards(step int) string {
	hash := s.previous
	for _, shortcut := range s.shortcuts() {
		if shortcut.Steps >= step {
			hash = shortcut.Hash
		}
	}
	return hash
}
