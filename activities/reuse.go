package activities

import (
	"context"

	"github.com/durableclause/durableclause/internal/replay/machines"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// Reusable says which results of earlier runs a retry may take for its tool calls.
type Reusable struct {
	// List is the hash of the results, or empty for a run that has none.
	List string
	// Taken has the numbers of those that steps have been given which are not in the journal yet.
	Taken []int
	// Workspace is the root of the main line's files.
	Workspace  string
	SkillFiles map[string]string
}

// loadReusable gives a new machine its run's results, before it is given any entry.
func (a *Activities) loadReusable(ctx context.Context, m *machines.Machine, in Reusable) (err error) {
	if in.List != "" && m.Reusable == nil {
		m.Reusable, err = reuse.Load(ctx, a.blobs(ctx), in.List)
	}
	return err
}

// matchReusable gives each tool call among the asks the earlier result that answers it, if there is one.
func (a *Activities) matchReusable(ctx context.Context, m *machines.Machine, in Reusable, asks []*Ask) error {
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
