package worker

import (
	"context"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/tools/web"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/writeback"
	"github.com/durableclause/durableclause/internal/webhook"
	"github.com/durableclause/durableclause/workflows/batch"
	"github.com/durableclause/durableclause/workflows/notify"
	"github.com/durableclause/durableclause/workflows/run"
	"github.com/durableclause/durableclause/workflows/schedule"
)

// registerJobs adds batches, schedules and webhooks.
func registerJobs(registry registry, client *durableclause.Client, options Options) {
	registry.RegisterWorkflowWithOptions(batch.Batch, workflow.RegisterOptions{Name: api.BatchName})
	registry.RegisterWorkflowWithOptions(schedule.Fire, workflow.RegisterOptions{Name: api.FireName})
	registry.RegisterWorkflowWithOptions(notify.Notify, workflow.RegisterOptions{Name: api.NotifyName})
	registry.RegisterWorkflowWithOptions(run.RetryLink, workflow.RegisterOptions{Name: api.RetryLinkName})
	registry.RegisterActivityWithOptions(&batchActivities{client}, activity.RegisterOptions{})
	registry.RegisterActivityWithOptions(&scheduleActivities{client}, activity.RegisterOptions{})
	guard := web.Fetcher{AllowPrivate: options.Tools.AllowPrivate}
	if options.NotifyAnywhere {
		guard.AllowPrivate = []string{"*"}
	}
	registry.RegisterActivityWithOptions(&webhook.Sender{Home: client.Options().Home, Guard: guard}, activity.RegisterOptions{})
}

func recordsOf(client *durableclause.Client) writeback.Records {
	if client.Options().Home == "" {
		return ""
	}
	return writeback.RecordsIn(client.Options().Home)
}

// handOn gives one owner's workspace to another, and its way back to a folder.
func handOn(ctx context.Context, client *durableclause.Client, files api.Workspace, from, to string) (_ api.Workspace, err error) {
	if files.Root != "" {
		err = client.Blobs().Share(ctx, from, to)
	}
	if err == nil {
		files.Ticket, err = recordsOf(client).HandOn(from, files.Ticket, to)
	}
	return files, err
}

// captureAnew is handOn, but with the files that the folder has now, if it is on this machine.
func captureAnew(ctx context.Context, client *durableclause.Client, files api.Workspace, from, to string) (_ api.Workspace, err error) {
	record, known := recordsOf(client).Find(from, files.Ticket)
	if !known {
		return handOn(ctx, client, files, from, to)
	}
	files, _, err = client.RecaptureWorkspace(ctx, to, record)
	return files, err
}
