package files

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// weighedStore keeps blobs in memory, and counts their bytes.
type weighedStore struct {
	mutex sync.Mutex
	blobs map[string][]byte
	bytes int
}

func (s *weighedStore) Put(_ context.Context, data []byte) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.blobs[blob.Hash(data)] = data
	s.bytes += len(data)
	return blob.Hash(data), nil
}

func (s *weighedStore) Get(_ context.Context, hash string) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if data, ok := s.blobs[hash]; ok {
		return data, nil
	}
	return nil, blob.ErrLost
}

func TestALogIsAppendedToCheaplyAndMovesBetweenTrees(t *testing.T) {
	store := &weighedStore{blobs: map[string][]byte{}}
	text := strings.Repeat("x", 10_000)
	files := fileSystem{workspace: workspace.Tree{Blobs: store}, scratch: workspace.Tree{Blobs: store}}
	do := func(call effect.FileCall) {
		if _, err := files.do(t.Context(), call); err != nil {
			t.Fatal(err)
		}
	}
	for range 300 {
		do(effect.FileCall{Op: effect.AppendFile, Path: "/tmp/log", Text: text})
	}
	do(effect.FileCall{Op: effect.RenameFile, Path: "/tmp/log", To: "/workspace/log"})
	do(effect.FileCall{Op: effect.CopyFile, Path: "/workspace/log", To: "/workspace/copy"})
	if got, err := files.workspace.ReadFile(t.Context(), "copy"); string(got) != strings.Repeat(text, 300) {
		t.Errorf("read %d bytes, %v", len(got), err)
	}
	if store.bytes > 6_200_000 {
		t.Errorf("a log of 3 MB took %d bytes", store.bytes)
	}
}
