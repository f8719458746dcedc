package workspace

import (
	"bytes"
	"context"
	"strings"
)

// A move reaches a delivery as two changes: the old path loses its contents, and a new one gets them,
// perhaps edited or packed into an archive. If the second change is left out, the first must be too.

// moves follows which of a run's contents have reached the folder, and which have been withheld from it.
type moves struct {
	arrived, withheld map[string]bool // by identity
	withheldFiles     []*entry        // those that are not empty
}

func newMoves() moves { return moves{arrived: map[string]bool{}, withheld: map[string]bool{}} }

// identity is what a move leaves unchanged.
func (e *entry) identity() string {
	switch e.kind {
	case symlink:
		return "link " + e.target
	case directory:
		return "folder " + e.contents.hash
	}
	return e.hash
}

func (m *moves) arrive(e *entry) { m.arrived[e.identity()] = true }

func (m *moves) withhold(e *entry) {
	m.withheld[e.identity()] = true
	if e.size > 0 {
		m.withheldFiles = append(m.withheldFiles, e)
	}
}

// mayBeOnlyCopy reports whether deleting something could lose what the run meant to keep.
// Any withheld file may be made of it, since nothing tells an archive of it from other bytes.
func (m *moves) mayBeOnlyCopy(e *entry) bool {
	if m.withheld[e.identity()] {
		return true
	}
	return e.size > 0 && len(m.withheldFiles) > 0 && !m.arrived[e.identity()]
}

// withholdAll withholds an entry, if there is one, with all that it holds.
func (d *delivery) withholdAll(ctx context.Context, e *entry) error {
	if e == nil {
		return nil
	}
	d.moves.withhold(e)
	inside, err := d.final.list(ctx, e.contents.hash)
	for i := 0; i < len(inside) && err == nil; i++ {
		err = d.withholdAll(ctx, &inside[i])
	}
	return err
}

// findMovedAway returns the paths whose old contents the run moved to a withheld file before it wrote new ones, as in rotating a log.
// Unlike a deletion, this takes evidence: otherwise one ignored file would hold back every edit.
func (d *delivery) findMovedAway(ctx context.Context, overwrites []change) (map[string]bool, error) {
	if len(d.moves.withheldFiles) == 0 {
		return nil, nil
	}
	suspects, err := d.findEditedMoves(ctx, overwrites)
	if err != nil {
		return nil, err
	}
	byOldContents := map[string][]change{}
	for _, c := range overwrites {
		// Emptying a file drops its contents as deleting it does.
		isEmptied := c.after.size == 0 && d.moves.mayBeOnlyCopy(c.before)
		if isEmptied || d.moves.withheld[c.before.identity()] {
			suspects = append(suspects, c)
		}
		byOldContents[c.before.identity()] = append(byOldContents[c.before.identity()], c)
	}
	// A file that stays keeps out its successor, which may itself have been moved there.
	moved := map[string]bool{}
	for i := 0; i < len(suspects); i++ {
		c := suspects[i]
		if c.before.size > 0 {
			moved[c.path] = true
			suspects = append(suspects, byOldContents[c.after.identity()]...)
			delete(byOldContents, c.after.identity())
		}
	}
	return moved, nil
}

// findEditedMoves returns the overwrites that drop most of a file's words, where a withheld file has most of those
// or is named after the file, as log.1 or log.gz is after log.
func (d *delivery) findEditedMoves(ctx context.Context, overwrites []change) ([]change, error) {
	names := map[string]bool{}
	for _, file := range d.moves.withheldFiles {
		for end := len(file.name); end > 0; end = strings.LastIndexAny(file.name[:end], ".-_~") {
			names[file.name[:end]] = true
		}
	}
	var found []change
	droppedBy := map[string][]int{} // indexes of overwrites, by word
	droppedCounts := make([]int, len(overwrites))
	for i, c := range overwrites {
		dropped, err := d.wordsOfRewritten(ctx, c)
		if err != nil {
			return nil, err
		}
		if len(dropped) > 0 && names[c.before.name] {
			found = append(found, c)
			continue
		}
		droppedCounts[i] = len(dropped)
		for word := range dropped {
			droppedBy[word] = append(droppedBy[word], i)
		}
	}
	if len(droppedBy) == 0 {
		return found, nil
	}
	for _, file := range d.moves.withheldFiles {
		data, err := file.read(ctx, d.final.blobs)
		if err != nil {
			return nil, err
		}
		for i, shared := range countShared(data, droppedBy) {
			if 2*shared > droppedCounts[i] {
				found = append(found, overwrites[i])
			}
		}
	}
	return found, nil
}

// wordsOfRewritten returns the words that an overwrite drops, out of a sample, or none if it keeps at least half.
func (d *delivery) wordsOfRewritten(ctx context.Context, c change) (map[string]bool, error) {
	const sampledWords, sampledBytes = 200, 8 << 10
	if c.before.size == 0 {
		return nil, nil
	}
	before, err := c.before.read(ctx, d.base.blobs)
	if err != nil {
		return nil, err
	}
	after, err := c.after.read(ctx, d.final.blobs)
	if err != nil {
		return nil, err
	}
	words := map[string]bool{}
	for word := range bytes.FieldsSeq(before[:min(len(before), sampledBytes)]) {
		if len(words) < sampledWords {
			words[string(word)] = true
		}
	}
	sampled := len(words)
	for word := range bytes.FieldsSeq(after) {
		delete(words, string(word))
	}
	if 2*len(words) <= sampled {
		return nil, nil
	}
	return words, nil
}

// countShared returns, for each owner of some words, how many of them the data has.
func countShared(data []byte, owners map[string][]int) map[int]int {
	seen := map[string]bool{}
	counts := map[int]int{}
	for word := range bytes.FieldsSeq(data) {
		if owners[string(word)] == nil || seen[string(word)] {
			continue
		}
		seen[string(word)] = true
		for _, owner := range owners[string(word)] {
			counts[owner]++
		}
	}
	return counts
}
