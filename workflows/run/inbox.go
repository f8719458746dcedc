package run

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// Each change stores the whole list again, so a run with more than this lists none, and is asked.
const (
	mostListedRequests = 8
	mostListedBytes    = 64 << 10
)

// listOpen keeps the open requests in the run's memo, so that an inbox need not ask each run.
func (q *requests) listOpen(ctx workflow.Context) error {
	if q.steps.isEnding || !execute.HasChange(ctx, "list-requests") {
		return nil
	}
	open := q.steps.pendingRequests()
	size := 0
	for _, request := range open {
		size += len(request.Prompt) + len(request.Command) + len(request.Args)
	}
	if len(open) > mostListedRequests || size > mostListedBytes {
		open = nil
	}
	isSame := slices.EqualFunc(open, q.listed, func(a, b api.Request) bool { return a.ID == b.ID })
	// A new history has the memo of the one before, but does not know what that lists.
	if isSame && q.hasListed {
		return nil
	}
	q.listed = open
	q.hasListed = true
	return workflow.UpsertMemo(ctx, map[string]any{api.RequestsMemo: open})
}
