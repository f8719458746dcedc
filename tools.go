package durableclause

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
)

// Catalogue is what a worker has.
type Catalogue = api.Catalogue

// Workers counts the workers that have asked for the task queue's work lately. One that has died is counted for some minutes.
func (c *Client) Workers(ctx context.Context) (int, error) {
	queue, err := c.temporal.DescribeTaskQueue(ctx, c.options.TaskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	if _, unknown := errors.AsType[*serviceerror.NamespaceNotFound](err); unknown {
		err = fmt.Errorf("there is no namespace %s", c.options.Temporal.Namespace)
	}
	return len(queue.GetPollers()), err
}

// Tools asks a worker of the task queue for its tools. That starts its MCP servers.
func (c *Client) Tools(ctx context.Context) (catalogue Catalogue, err error) {
	const patience = 90 * time.Second
	asking, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: "list-tools-" + rand.Text(), TaskQueue: c.options.TaskQueue, WorkflowExecutionTimeout: patience,
	}, api.ListToolsName)
	if err == nil {
		err = asking.Get(ctx, &catalogue)
	}
	if temporal.IsTimeoutError(err) {
		return catalogue, fmt.Errorf("%w: no worker of task queue %s answered", ErrUnreachable, c.options.TaskQueue)
	}
	return catalogue, explain("", err)
}
