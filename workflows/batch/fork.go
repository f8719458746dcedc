package batch

import (
	"fmt"
	"math/bits"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// This file is what a batch does that is a fork. It copies all its rows before it starts any, so that its origin is soon free to go.

func (b *batch) uncopied() int {
	if b.Fork == nil {
		return 0
	}
	return b.rows - b.Fork.Copied
}

// mayCopy holds during a pause too, since copying costs nothing.
func (b *batch) mayCopy() bool { return b.uncopied() > 0 && !b.Cancelling }

// copyRows copies one page, if any is left.
func (b *batch) copyRows(ctx workflow.Context) error {
	if !b.mayCopy() {
		return nil
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             api.MarkdownText(fmt.Sprintf("reuse the steps of %s, from row %d", b.Fork.Origin, b.Fork.Copied+1)),
		StartToCloseTimeout: 24 * time.Hour,
		HeartbeatTimeout:    execute.QuickHeartbeat,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: 10 * time.Second},
	})
	in := api.CopyRowsInput{BatchSettings: b.BatchSettings, Table: b.table, Fork: *b.Fork, Results: b.Results.Previous}
	in.Fork.Unchanged = nil
	var copied api.CopiedRows
	if err := workflow.ExecuteActivity(ctx, api.CopyRowsName, in).Get(ctx, &copied); err != nil {
		return execute.PlainError(err)
	}
	b.takeCopied(copied)
	return nil
}

func (b *batch) takeCopied(copied api.CopiedRows) {
	for _, row := range copied.Unchanged {
		b.Fork.MarkUnchanged(row)
	}
	if copied.Results != b.Results.Previous {
		b.Index.Add(b.Results.Previous, api.IndexedPage{Hash: copied.Results, First: b.Fork.Copied + 1, Last: b.Fork.Copied + copied.Count})
	}
	b.Fork.Copied += copied.Count
	b.Completed += len(copied.Unchanged)
	b.RowsWithProblems += copied.RowsWithProblems
	b.Reused = b.Reused.Plus(copied.Reused)
	b.Results.Previous = copied.Results
}

func (b *batch) unchangedAhead() int {
	if b.Fork == nil {
		return 0
	}
	return b.Fork.UnchangedAhead
}

// skipUnchanged counts the rows as begun that come before the next one which needs a run.
func (b *batch) skipUnchanged() {
	for b.Fork != nil && b.Fork.IsUnchanged(b.Begun+1) {
		b.Begun++
		b.Fork.UnchangedAhead--
	}
}

// countReused takes in all that a row has reused, which includes that of its earlier runs.
func (b *batch) countReused(attempt *api.RowAttempt, reused api.Tally) {
	if reused.Calls > attempt.Reused.Calls {
		b.Reused = b.Reused.Plus(reused.Minus(attempt.Reused))
		attempt.Reused = reused
	}
}

func (b *batch) describeFork(state *api.BatchState) {
	if b.Fork == nil {
		return
	}
	state.Origin = b.Fork.Origin
	state.Reused = b.Reused
	state.Uncopied = b.uncopied()
	for _, rows := range b.Fork.Unchanged {
		state.Unchanged += bits.OnesCount8(rows)
	}
}
