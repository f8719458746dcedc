package peer

import (
	"fmt"

	"go.temporal.io/sdk/workflow"
)

// Batch is a number of rows of one task each.
type Batch struct {
	Rows        int
	Concurrency int
}

// RowID returns the id of a row's workflow. Rows count from 1.
func RowID(batch string, row int) string { return fmt.Sprint(batch, "@", row) }

// Parent is the workflow that starts an Agent for each row as soon as there is room, and returns their results.
// It never continues as new, so it does for a few thousand rows at most.
func Parent(ctx workflow.Context, batch Batch) (results []string, err error) {
	results = make([]string, batch.Rows)
	ends := workflow.NewSelector(ctx)
	running := 0
	for next := 0; err == nil && (next < batch.Rows || running > 0); {
		if next == batch.Rows || running == batch.Concurrency {
			ends.Select(ctx)
			running--
			continue
		}
		result := &results[next]
		next++
		running++
		options := workflow.ChildWorkflowOptions{WorkflowID: RowID(workflow.GetInfo(ctx).WorkflowExecution.ID, next)}
		child := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, options), Agent, Job{Tasks: 1})
		ends.AddFuture(child, func(ended workflow.Future) { err = ended.Get(ctx, result) })
	}
	return results, err
}
