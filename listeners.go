package durableclause

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause/api"
)

// longestPoll is a little over the time after which an idle worker asks for work again.
const longestPoll = 90 * time.Second

// Listener is a worker that asks for work.
type Listener struct {
	Identity string
	// Host is empty unless the identity has Temporal's usual form, PID@HOST@...
	Host string
}

// Listeners returns the workers of a role that have asked for the task queue's work in the last 90 seconds.
func (c *Client) Listeners(ctx context.Context, role api.Role) (listeners []Listener, err error) {
	kind := enums.TASK_QUEUE_TYPE_ACTIVITY
	if role == api.WorkflowsRole {
		kind = enums.TASK_QUEUE_TYPE_WORKFLOW
	}
	queue, err := c.temporal.DescribeTaskQueue(ctx, role.Queue(c.options.TaskQueue), kind)
	if err != nil {
		return nil, fmt.Errorf("asking for the workers of task queue %s: %w", c.options.TaskQueue, explain("", err))
	}
	for _, poller := range queue.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) > longestPoll {
			continue
		}
		listener := Listener{Identity: poller.GetIdentity()}
		if parts := strings.Split(listener.Identity, "@"); len(parts) >= 3 {
			listener.Host = parts[1]
		}
		listeners = append(listeners, listener)
	}
	return listeners, nil
}
