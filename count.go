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
	counted, err := c.temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query + " AND " + equals("TaskQueue", c.options.TaskQueue)})
	return counted.GetCount(), explain("", err)
}
