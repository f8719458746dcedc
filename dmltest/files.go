package dmltest

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"sync"

	"github.com/durableclause/durableclause/activities/files"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/journal"
)

// The files are a worker's own, on a blob store in memory, so they behave as in a real run.

type memoryStore struct{ blobs sync.Map }

func (s *memoryStore) Put(_ context.Context, data []byte) (string, error) {
	hash := blob.Hash(data)
	s.blobs.Store(hash, bytes.Clone(data))
	return hash, nil
}

func (s *memoryStore) Get(_ context.Context, hash string) ([]byte, error) {
	data, ok := s.blobs.Load(hash)
	if !ok {
		return nil, blob.ErrLost
	}
	return bytes.Clone(data.([]byte)), nil
}

func (p *play) tree(root string) workspace.Tree { return workspace.Tree{Blobs: p.blobs, Root: root} }

func (p *play) placeFiles(ctx context.Context, program *engine.Program) (err error) {
	tree := p.tree("")
	for _, name := range ordered.Keys(p.world.Files) {
		tree, err = tree.Mkdir(ctx, path.Dir(name), true)
		if err == nil {
			tree, err = tree.WriteFile(ctx, name, []byte(p.world.Files[name]), p.now)
		}
		if err != nil {
			return fmt.Errorf("in World.Files: %w", err)
		}
	}
	tree, err = tree.AddScripts(ctx, api.ScriptsOf(program), p.now)
	p.files.Workspace = tree.Root
	return err
}

func (p *play) useFile(ctx context.Context, request *effect.Request, roots *journal.Files) (_ effect.Result, err error) {
	var outcome api.FileOutcome
	if request.File.Op == effect.MergeFiles {
		outcome, err = files.Merge(ctx, p.blobs, api.MergeInput{Base: *roots, Branches: p.machine.SpecOf(request).Merged})
	} else {
		outcome, err = files.Apply(ctx, p.blobs, api.FileInput{Call: *request.File, Files: *roots, Now: p.now})
	}
	*roots = outcome.Files
	return outcome.Result, err
}

func (p *play) readFiles(ctx context.Context) (map[string]string, error) {
	tree := p.tree(p.files.Workspace)
	texts := map[string]string{}
	for info, err := range tree.Walk(ctx) {
		if err != nil {
			return nil, err
		}
		if !info.IsDir {
			data, err := tree.ReadFile(ctx, info.Path)
			if err != nil {
				return nil, err
			}
			texts[info.Path] = string(data)
		}
	}
	return texts, nil
}
