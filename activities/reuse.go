package activities

import (
	"context"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// loadReusable gives a new machine its run's results, before it is given any entry.
func (a *Activities) loadReusable(ctx context.Context, m *replay.Machine, in api.Reusable) (err error) {
	if in.List != "" && m.Reusable == nil {
		m.Reusable, err = reuse.Load(ctx, a.blobs(ctx), in.List)
	}
	return err
}

// matchReusable gives each tool call among the asks the earlier result that answers it, if there is one.
func (a *Activities) matchReusable(ctx context.Context, m *replay.Machine, in api.Reusable, asks []*api.StepSpec) error {
	for _, ask := range asks {
		if m.Reusable == nil || ask.Tool == nil {
			continue
		}
		files := workspace.Tree{Blobs: a.blobs(ctx), Root: in.Workspace}
		if ask.Files != nil {
			files.Root = ask.Files.Workspace
		}
		match, err := m.Reusable.Find(ctx, reuse.Call{Request: m.RequestOf(ask.Branch), Files: files, SkillFiles: in.SkillFiles}, in.Taken)
		if err != nil {
			return err
		}
		if match != nil {
			ask.Reused = match
			in.Taken = append(in.Taken, match.Number)
		}
	}
	return nil
}
