// Package jobs has the activities of batches, schedules and webhooks. They reach runs through the Go client.
package jobs

import (
	"context"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// WriteBacks returns the records of the folders that were submitted from the client's home.
func WriteBacks(client *durableclause.Client) writeback.Records {
	if client.Options().Home == "" {
		return ""
	}
	return writeback.RecordsIn(client.Options().Home)
}

// shareWorkspace gives one owner's workspace to another, with the record of the folder that it is written back to.
func shareWorkspace(ctx context.Context, client *durableclause.Client, files api.Workspace, from, to string) (_ api.Workspace, err error) {
	if files.Root != "" {
		err = client.Blobs().Share(ctx, from, to)
	}
	if err == nil {
		files.Ticket, err = WriteBacks(client).HandOn(from, files.Ticket, to)
	}
	return files, err
}

// recaptureWorkspace is shareWorkspace, but with the files that the folder has now, if it is on this machine.
func recaptureWorkspace(ctx context.Context, client *durableclause.Client, files api.Workspace, from, to string) (_ api.Workspace, err error) {
	record, known := WriteBacks(client).Find(from, files.Ticket)
	if !known {
		return shareWorkspace(ctx, client, files, from, to)
	}
	files, _, err = client.RecaptureWorkspace(ctx, to, record)
	return files, err
}
