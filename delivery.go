package durableclause

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// ReturnFiles brings the changes of a completed run back to the folder that it was submitted with, unless that
// has been done. It returns nil if the run has not completed, or if there is no such folder on this machine.
func (r *Run) ReturnFiles(ctx context.Context, final State) (*Delivery, error) {
	ticket := final.Workspace.Ticket
	if final.Status != event.Completed || ticket == "" || r.client.options.Home == "" {
		return nil, nil
	}
	records := writeback.RecordsIn(r.client.options.Home)
	if err := records.Adopt(r.ID, ticket, r.belongsTo); err != nil {
		return nil, err
	}
	return records.Deliver(ctx, r.ID, ticket, r.tree(final.Base), r.tree(final.Workspace.Root))
}

// belongsTo reports whether the run was started by the batch or schedule whose files have this owner.
func (r *Run) belongsTo(owner string) bool {
	id := r.ID
	if batch, isRow := api.BatchOf(id); isRow {
		id = batch
	}
	if _, isFired := api.FiringOf(id); isFired {
		schedule, _, _ := strings.Cut(id, "@")
		if owner == jobs.FilesOf(api.ScheduleOwner(schedule)) {
			return true
		}
	}
	return owner == jobs.FilesOf(id)
}

// LeftOutOf returns the changes that a delivery did not make, or nil if it made all.
func LeftOutOf(delivery Delivery) *LeftOut { return writeback.LeftOut(delivery) }

// LeftOutError is the error for a run that completed, but some of whose changes are not in its folder.
type LeftOutError struct {
	ID      string
	LeftOut LeftOut
}

func (e *LeftOutError) Error() string {
	return fmt.Sprintf("run %s completed, but %s; to fetch its files: %s", e.ID, e.LeftOut.Reason, api.FetchCommand(e.ID))
}

// returnAllFiles is ReturnFiles with a *LeftOutError for the changes of a completed run that were not made.
func (r *Run) returnAllFiles(ctx context.Context, final State) error {
	delivery, err := r.ReturnFiles(ctx, final)
	if err != nil {
		return fmt.Errorf("bringing the run's files back: %w", err)
	}
	leftOut := final.LeftOut
	if delivery != nil {
		leftOut = LeftOutOf(*delivery)
	}
	if final.Status != event.Completed || leftOut == nil || leftOut.Pending {
		return nil
	}
	return &LeftOutError{ID: r.ID, LeftOut: *leftOut}
}

// wasEndedFromOutside reports whether Temporal ended the run before it could write its final state.
func wasEndedFromOutside(state State) bool {
	return state.Status.Final() && state.Status != event.Completed && state.Journal == ""
}

// addFileOutcome adds to a final state what the run could not know: a later delivery on this machine, or that it was terminated.
func (r *Run) addFileOutcome(ctx context.Context, final *State) {
	if wasEndedFromOutside(*final) {
		const patience = 3 * time.Second
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		// Only a worker knows its files, and the rest of the state is worth having without one.
		var last State
		if query(ctx, r.handle, api.StateQuery, &last) == nil {
			final.Workspace = last.Workspace
			final.Base = last.Base
		}
	}
	if final.Workspace.Ticket == "" || final.Workspace.Root == final.Base {
		return
	}
	var record Delivery
	var isKnown bool
	if home := r.client.options.Home; home != "" {
		record, isKnown = writeback.RecordsIn(home).Find(r.ID, final.Workspace.Ticket)
	}
	isCompleted := final.Status == event.Completed
	switch {
	case isKnown && record.Report != nil:
		final.SetLeftOut(LeftOutOf(record), isCompleted)
	case !isCompleted:
		final.SetLeftOut(api.LeftOutOfIncomplete(r.ID), false)
	}
}

// BatchDelivery names the runs of a batch's rows whose changes are not all in its folder, in the order of the rows.
type BatchDelivery struct {
	// LeftOut have completed. The state of each says more.
	LeftOut []string
	// Pending have completed, but the folder is on another machine.
	Pending []string
	// Incomplete have failed or were cancelled, and so changed nothing.
	Incomplete []string
}

// ReturnFiles brings back the changes of the completed rows that no worker could.
func (b *Batch) ReturnFiles(ctx context.Context) (files BatchDelivery, err error) {
	input, _, err := b.snapshot(ctx)
	if err != nil || input.Run.Workspace.Ticket == "" {
		return files, err
	}
	_, results, err := b.Results(ctx)
	if err != nil {
		return files, err
	}
	for _, result := range results {
		if result.Status == event.Failed || result.Status == event.Cancelled {
			files.Incomplete = append(files.Incomplete, result.Run)
		}
		if result.Status != event.Completed || result.Conflicts == 0 {
			continue
		}
		run := b.client.Run(result.Run)
		final, err := run.Wait(ctx)
		if err != nil {
			return files, err
		}
		delivery, err := run.ReturnFiles(ctx, final)
		switch {
		case ctx.Err() != nil:
			return files, ctx.Err()
		case delivery != nil && LeftOutOf(*delivery) == nil:
			// All its changes are in the folder now.
		case delivery == nil && err == nil && final.LeftOut != nil && final.LeftOut.Pending:
			files.Pending = append(files.Pending, run.ID)
		default:
			files.LeftOut = append(files.LeftOut, run.ID)
		}
	}
	return files, nil
}
