package timeline

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/journal"
)

// Journal is a run's input and its entries so far. An error is the last thing that Entries yields.
type Journal struct {
	Input   api.Input
	Entries iter.Seq2[journal.Entry, error]
	// Finished is how many steps had finished when the page was read. Entries may have more by now.
	Finished int
}

// ReadDetail returns a step of a page in full. A journal holds no requests, so it replays the run up to that step.
func (j Journal) ReadDetail(ctx context.Context, step api.TimelineStep) (Detail, error) {
	// What the skill cannot be run for is no reason to keep back what the journal has.
	m, replayErr := replay.Load(j.Input.Skill, j.Input.ForEngine())
	detail := Detail{TimelineStep: step}
	var request *effect.Request
	isRecorded := false
	for entry, err := range j.Entries {
		if err != nil {
			return Detail{}, err
		}
		if replayErr == nil {
			request, replayErr = m.FeedOwn(ctx, entry)
		}
		isRecorded = j.isEntryOf(step, entry)
		if isRecorded {
			detail.TimelineStep = replay.TimelineStepOf(entry)
			detail.addResult(entry)
			break
		}
	}
	if !isRecorded && replayErr == nil {
		request, replayErr = openRequest(ctx, m, step.Branch)
	}
	if m != nil && m.Err != nil || ctx.Err() != nil {
		return Detail{}, errors.Join(replayErr, ctx.Err())
	}
	detail.SourceLine = lineAt(j.Input.Skill, detail.Place)
	if replayErr != nil {
		detail.ReplayError = replayErr.Error()
		return detail, nil
	}
	detail.addRequest(request)
	return detail, nil
}

// isEntryOf goes by the branch for a step that was in progress, since a branch has one at a time and the number may have changed.
func (j Journal) isEntryOf(step api.TimelineStep, entry journal.Entry) bool {
	if step.InProgress {
		return entry.Step > j.Finished && entry.Branch == step.Branch
	}
	return entry.Step == step.Number
}

func openRequest(ctx context.Context, m *replay.Machine, branch string) (*effect.Request, error) {
	if err := m.Work(ctx); err != nil {
		return nil, err
	}
	request := m.RequestOf(branch)
	if request == nil {
		return nil, fmt.Errorf("the skill asks for nothing there after step %d", m.Steps)
	}
	return request, nil
}
