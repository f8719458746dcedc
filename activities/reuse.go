package activities

import (
	"context"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// loadReusable gives a new machine its run's results, before it is given any entry.
func (j Journal) loadReusable(ctx context.Context, m *replay.Machine, in api.Reusable) (err error) {
	if in.List != "" && m.Reusable == nil {
		m.Reusable, err = reuse.Load(ctx, j.blobs(ctx), in.List)
	}
	return err
}

// matchReusable gives each tool call among the steps the earlier result that answers it, if there is one.
func (j Journal) matchReusable(ctx context.Context, m *replay.Machine, in api.Reusable, steps []*api.StepSpec) error {
	for _, step := range steps {
		if m.Reusable == nil || step.Tool == nil {
			continue
		}
		files := workspace.Tree{Blobs: j.blobs(ctx), Root: in.Workspace}
		if step.Files != nil {
			files.Root = step.Files.Workspace
		}
		match, err := m.Reusable.Find(ctx, reuse.Call{Request: m.RequestOf(step.Branch), Files: files, SkillFiles: in.SkillFiles}, in.Taken)
		if err != nil {
			return err
		}
		if match != nil {
			step.Reused = match
			in.Taken = append(in.Taken, match.Number)
		}
	}
	return nil
}
