package durableclause

import (
	"context"

	"go.temporal.io/api/workflowservice/v1"
)

// Count returns how many of the runs or batches in the client's task queue match. Like List, it may lag by a moment.
func (c *Client) Count(ctx context.Context, filter Filter) (int64, error) {
	query, err := filter.query()
	if err != nil {
		return 0, err
	}
	query += " AND " + mayEqual("TaskQueue", c.options.TaskQueue)
	if filter.hasExactQuery() && isSearchable(c.options.TaskQueue) {
		counted, err := c.temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})
		return counted.GetCount(), explain("", err)
	}
	var count int64
	for info, err := range c.executions(ctx, query) {
		if err != nil {
			return 0, err
		}
		if info.GetTaskQueue() == c.options.TaskQueue && filter.matches(summarize(info)) {
			count++
		}
	}
	return count, nil
}

// hasExactQuery is false with labels, whose case SQLite ignores.
func (f Filter) hasExactQuery() bool {
	return len(f.Labels) == 0 && isSearchable(f.Skill) && isSearchable(f.Batch) && isSearchable(f.Schedule)
}
