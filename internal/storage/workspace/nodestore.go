package workspace

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

const (
	parallelGets = 16
	batchBytes   = 32 << 20
	batchBlobs   = 2048
)

// nodeStore reads and writes folders for the length of one operation.
type nodeStore struct {
	blobs blob.Store
	known map[string][]byte // nodes that are stored or queued, by hash
	used  map[string][]byte // those that this operation read or wrote

	queue       [][]byte
	queuedBytes int
}

func newNodeStore(blobs blob.Store) *nodeStore {
	return &nodeStore{blobs: blobs, known: map[string][]byte{}, used: map[string][]byte{}}
}

func (s *nodeStore) enqueue(data []byte) {
	s.queue = append(s.queue, data)
	s.queuedBytes += len(data)
}

func (s *nodeStore) isFull() bool { return s.queuedBytes >= batchBytes || len(s.queue) >= batchBlobs }

func (s *nodeStore) flush(ctx context.Context) error {
	queue := s.queue
	s.queue = nil
	s.queuedBytes = 0
	return blob.PutAll(ctx, s.blobs, queue)
}

func (s *nodeStore) read(ctx context.Context, hash string) (node, error) {
	if hash == "" {
		return node{}, nil
	}
	data, ok := s.known[hash]
	if !ok {
		var err error
		data, err = s.blobs.Get(ctx, hash)
		if err != nil {
			return node{}, err
		}
		s.known[hash] = data
	}
	s.used[hash] = data
	return decodeNode(hash, data)
}

func (s *nodeStore) write(n node) summary {
	written := n.totals()
	if written.names == 0 {
		return summary{}
	}
	data := n.encode()
	written.hash = blob.Hash(data)
	if _, ok := s.known[written.hash]; !ok {
		s.known[written.hash] = data
		s.enqueue(data)
	}
	s.used[written.hash] = data
	return written
}

// prefetch loads the unknown nodes of a tree a level at a time, rather than a round trip for each.
func (s *nodeStore) prefetch(ctx context.Context, root string) error {
	for level := []string{root}; len(level) > 0; {
		slices.Sort(level)
		level = slices.DeleteFunc(slices.Compact(level), func(hash string) bool { return hash == "" || s.known[hash] != nil })
		fetched := make([][]byte, len(level))
		group, running := errgroup.WithContext(ctx)
		group.SetLimit(parallelGets)
		for i, hash := range level {
			group.Go(func() (err error) {
				fetched[i], err = s.blobs.Get(running, hash)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		var below []string
		for i, hash := range level {
			n, err := decodeNode(hash, fetched[i])
			if err != nil {
				return err
			}
			s.known[hash] = fetched[i]
			for _, part := range n.parts {
				below = append(below, part.hash)
			}
			for _, e := range n.entries {
				if e.kind == directory {
					below = append(below, e.contents.hash)
				}
			}
		}
		level = below
	}
	return nil
}

// list returns a folder's entries, sorted.
func (s *nodeStore) list(ctx context.Context, folder string) ([]entry, error) {
	n, err := s.read(ctx, folder)
	if err != nil {
		return nil, err
	}
	entries, err := s.gather(ctx, n, make([]entry, 0, min(uint64(n.totals().names), MaxFiles)))
	slices.SortFunc(entries, byName)
	return entries, err
}

func (s *nodeStore) gather(ctx context.Context, n node, entries []entry) ([]entry, error) {
	for _, part := range n.parts {
		child, err := s.read(ctx, part.hash)
		if err != nil {
			return nil, err
		}
		entries, err = s.gather(ctx, child, entries)
		if err != nil {
			return nil, err
		}
	}
	return append(entries, n.entries...), nil
}

// find returns nil if the folder lacks the name.
func (s *nodeStore) find(ctx context.Context, folder, name string) (*entry, error) {
	for level := 0; ; level++ {
		n, err := s.read(ctx, folder)
		if err != nil {
			return nil, err
		}
		if n.parts == nil {
			return findEntry(n.entries, name), nil
		}
		folder = n.parts[partFor(name, level)].hash
	}
}

func findEntry(sorted []entry, name string) *entry {
	if i, found := slices.BinarySearchFunc(sorted, entry{name: name}, byName); found {
		return &sorted[i]
	}
	return nil
}

// build writes the nodes for a folder's entries, or for the part of them at a level of splitting.
func (s *nodeStore) build(entries []entry, level int) summary {
	if len(entries) <= leafEntries {
		slices.SortFunc(entries, byName)
		return s.write(node{entries: entries})
	}
	var groups [splitParts][]entry
	for _, e := range entries {
		part := partFor(e.name, level)
		groups[part] = append(groups[part], e)
	}
	parts := make([]summary, splitParts)
	for i, group := range groups {
		parts[i] = s.build(group, level+1)
	}
	return s.write(node{parts: parts})
}

// set returns the folder with e under the name, or without the name if e is nil.
func (s *nodeStore) set(ctx context.Context, folder string, level int, name string, e *entry) (summary, error) {
	n, err := s.read(ctx, folder)
	if err != nil {
		return summary{}, err
	}
	if n.parts == nil {
		entries := slices.DeleteFunc(n.entries, func(old entry) bool { return old.name == name })
		if e != nil {
			entries = append(entries, *e)
			entries[len(entries)-1].name = name
		}
		return s.build(entries, level), nil
	}
	part := &n.parts[partFor(name, level)]
	*part, err = s.set(ctx, part.hash, level+1, name, e)
	if err != nil {
		return summary{}, err
	}
	if n.totals().names > leafEntries {
		return s.write(n), nil
	}
	entries, err := s.gather(ctx, n, nil)
	return s.build(entries, level), err
}

// setPath is set for a path without links. It makes the folders that are missing.
func (s *nodeStore) setPath(ctx context.Context, folder string, names []string, e *entry) (summary, error) {
	if len(names) > 1 {
		parent, err := s.find(ctx, folder, names[0])
		if err != nil {
			return summary{}, err
		}
		if parent == nil {
			parent = &entry{kind: directory}
		}
		parent.contents, err = s.setPath(ctx, parent.contents.hash, names[1:], e)
		if err != nil {
			return summary{}, err
		}
		e = parent
	}
	return s.set(ctx, folder, 0, names[0], e)
}
