package durableclause

import (
	"context"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/journal"
)

// toolOf returns the name of the tool that a step called, or "".
func toolOf(entry journal.Entry) string {
	if entry.Kind != effect.ToolKind {
		return ""
	}
	return strings.TrimPrefix(entry.Summary, "exec ")
}

// storeReusable stores, for a retry, the results of the source's tool calls that succeeded and were not copied, and
// those that the source was given and did not use. It returns the hash of their list.
func (s *succession) storeReusable(ctx context.Context, retry *Run, copied map[int]bool) (string, error) {
	inherited, err := s.source.inherited(ctx)
	if err != nil {
		return "", err
	}
	earlier, err := reuse.Load(ctx, retry.blobs(), inherited.Reusable)
	if err != nil {
		return "", err
	}
	start, err := retry.addScripts(ctx, s.sourceInput.Workspace.Root, s.sourceProgram)
	if err != nil {
		return "", err
	}
	var (
		results []reuse.Result
		// replies holds, by step, the indexes of the results that are replies.
		replies = map[int]int{}
		roots   = branchRoots{"": start}
	)
	for entries, err := range s.source.stretches(ctx) {
		if err != nil {
			return "", err
		}
		var values [][]byte
		for _, entry := range entries {
			earlier.NoteEntry(entry)
			before := roots.advance(entry)
			if !s.isReusable(entry) || copied[entry.Step] {
				continue
			}
			if toolOf(entry) == effect.AskUser {
				replies[entry.Step] = len(results)
			}
			values = append(values, entry.Result.Value)
			results = append(results, reuse.Result{
				Run: s.source.ID, Step: entry.Step, Branch: entry.Branch, Fingerprint: entry.Fingerprint,
				Value: blob.Hash(entry.Result.Value), Before: before, After: entry.Files.Workspace,
			})
		}
		if err := blob.PutAll(ctx, retry.blobs(), values); err != nil {
			return "", err
		}
	}
	if len(replies) > 0 {
		if err := s.notePrinted(ctx, results, replies); err != nil {
			return "", err
		}
	}
	return reuse.Store(ctx, retry.blobs(), append(results, earlier.Unused()...))
}

// isReusable leaves out a reply that the skill may have failed on. Any other call that succeeded is never made again.
func (s *succession) isReusable(entry journal.Entry) bool {
	tool := toolOf(entry)
	if tool == "" || tool == effect.AskUser && s.retake[entry.Step] {
		return false
	}
	return reuse.Succeeded(tool, entry.Result)
}

// notePrinted runs the source's skill on its journal again, to find what it had shown at each question.
func (s *succession) notePrinted(ctx context.Context, results []reuse.Result, replies map[int]int) error {
	m, err := s.source.newMachine(ctx)
	if err != nil {
		return err
	}
	m.Reusable = reuse.None()
	for step, err := range m.Replay(ctx, s.source.Steps(ctx)) {
		if err != nil {
			return err
		}
		if at, isReply := replies[step.Entry.Step]; isReply {
			results[at].Printed = m.Reusable.Printed(step.Entry.Branch)
		}
	}
	return nil
}

// branchRoots holds the workspaces of the main line, and of the branches that have changed theirs.
type branchRoots map[string]string

// advance takes in a step, and returns its branch's workspace before it.
func (b branchRoots) advance(entry journal.Entry) string {
	branch := entry.Branch
	before, isKnown := b[branch]
	for !isKnown {
		branch, _, _ = effect.SplitBranch(branch)
		before, isKnown = b[branch]
	}
	if entry.Files.Workspace != before {
		b[entry.Branch] = entry.Files.Workspace
	}
	return before
}
