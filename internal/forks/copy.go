package forks

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"
	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/rerun"
	"github.com/durableclause/durableclause/internal/shares"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/journal"
)

// rowsAtOnce hides the waits for the disk and for Temporal.
const rowsAtOnce = 16

// Copier takes the rows of a batch from the one that it is a fork of.
type Copier struct {
	Service *remote.Service
	Batch   string
	api.CopyRowsInput
	Machines *replay.Pool
}

// CopyPage copies the page of rows after those that are copied. It may be repeated.
func (c Copier) CopyPage(ctx context.Context) (api.CopiedRows, error) {
	vault := c.Service.Vault
	number := jobs.PageOf(c.Fork.Copied + 1)
	page, err := jobs.FindCopiedPage(ctx, vault, c.Batch, number)
	if err == nil && page.Rows == nil {
		page, err = c.copyRows(ctx, number)
		if err == nil {
			_, err = jobs.Put(ctx, vault.For(jobs.CopiedPageOwner(c.Batch, number)), page)
		}
	}
	if err != nil {
		return api.CopiedRows{}, err
	}
	return c.storeResults(ctx, page)
}

func (c Copier) copyRows(ctx context.Context, pageNumber int) (page jobs.CopiedPage, err error) {
	blobs := c.Service.Vault.For(c.Batch)
	table, tableErr := jobs.Get[jobs.Table](ctx, blobs, c.Table)
	index, err := jobs.Get[jobs.Sources](ctx, blobs, c.Fork.Sources)
	if err := errors.Join(tableErr, err); err != nil {
		return page, err
	}
	sources, err := jobs.Get[[]jobs.Source](ctx, blobs, index.Pages[pageNumber])
	if err != nil {
		return page, err
	}
	page = jobs.CopiedPage{Skill: c.Run.Skill, Rows: make([]jobs.CopiedRow, len(sources))}
	origin := Origin{Service: c.Service, ID: c.Fork.Origin, Run: index.Run}
	rows := &jobs.Reader{Table: table, Blobs: blobs}
	options := RowOptions(c.Fork.ForkRules)
	group, copying := errgroup.WithContext(ctx)
	group.SetLimit(rowsAtOnce)
	for i, source := range sources {
		if source.Row == 0 {
			continue
		}
		number := c.Fork.Copied + i + 1
		row, err := rows.Row(ctx, number)
		if err != nil {
			return page, errors.Join(err, group.Wait())
		}
		input := c.Run
		input.Inputs = jobs.InputsOf(c.BatchSettings, table.Columns, row)
		group.Go(func() (err error) {
			page.Rows[i], err = c.copyRow(copying, origin, source, api.RowRunID(c.Batch, number, 1), input, options)
			return err
		})
	}
	return page, group.Wait()
}

// RowOptions are those of all the rows of one fork.
func RowOptions(rules api.ForkRules) rerun.ForkOptions {
	return rerun.ForkOptions{ForkRules: rules, MayComplete: true, Load: rerun.LoadOnce()}
}

// copyRow returns an error only if that may pass. A lasting one fails the row, which would otherwise be paid for again unasked.
func (c Copier) copyRow(ctx context.Context, origin Origin, from jobs.Source, id string, input api.Input, options rerun.ForkOptions) (jobs.CopiedRow, error) {
	options.IsOtherSubject = from.IsPartial
	var forked rerun.Forked
	source, err := origin.SourceOf(ctx, from)
	if err == nil {
		forked, err = c.fork(ctx, source, id, input, options)
	}
	switch {
	case err == nil:
		forked.Input.Skill = engine.Skill{}
		forked.Input.Workspace.Ticket = ""
		return jobs.CopiedRow{Input: &forked.Input, Final: forked.Final}, nil
	case errors.Is(err, ErrNoSteps):
		return jobs.CopiedRow{}, nil
	case IsLasting(err) && ctx.Err() == nil:
		return jobs.CopiedRow{Error: err.Error()}, nil
	}
	return jobs.CopiedRow{}, err
}

// IsLasting reports whether the error of copying a row would come again.
func IsLasting(err error) bool {
	_, isUnloadable := errors.AsType[engine.Problems](err)
	// No worker can replay such a run, which is a common reason why one was terminated.
	_, isUnreadable := errors.AsType[*serviceerror.QueryFailed](err)
	return isUnloadable || isUnreadable && !remote.IsOutage(err) ||
		remote.IsDeleted(err) || errors.Is(err, blob.ErrLost) || errors.Is(err, refuse.ErrRefused) || errors.Is(err, journal.ErrOtherVersion)
}

func (c Copier) fork(ctx context.Context, source rerun.Source, id string, input api.Input, options rerun.ForkOptions) (rerun.Forked, error) {
	vault := c.Service.Vault
	plan, err := Plan(source, input, options)
	if err == nil {
		err = ShareBlobs(ctx, vault, source, id)
	}
	if root := input.Workspace.Root; err == nil && root != "" && root != source.Input.Workspace.Root {
		err = vault.Share(ctx, jobs.FilesOf(c.Batch), id)
	}
	if err != nil {
		return rerun.Forked{}, err
	}
	lease := c.Machines.Lease("")
	defer lease.Release()
	plan.OnLarge = AwaitMemory(ctx, lease)
	return plan.Store(ctx, vault.For(id), id)
}

// AwaitMemory returns what a row's replay calls before it works with much memory.
func AwaitMemory(ctx context.Context, lease *replay.Lease) func() {
	return func() {
		for ctx.Err() == nil && !lease.Grow(time.Second) {
			continue
		}
	}
}

// storeResults adds those of the rows that have completed to the batch's.
func (c Copier) storeResults(ctx context.Context, page jobs.CopiedPage) (copied api.CopiedRows, err error) {
	copied = api.CopiedRows{Count: len(page.Rows), Results: c.Results}
	results := api.ResultPage{Previous: c.Results}
	for i := range page.Rows {
		number := c.Fork.Copied + i + 1
		row := page.Row(number)
		if row.Final == nil {
			continue
		}
		result := api.ResultOf(number, api.RowRunID(c.Batch, number, 1), *row.Final)
		result.Journal = api.JournalOf(*row.Input, *row.Final)
		results.Rows = append(results.Rows, result)
		copied.Unchanged = append(copied.Unchanged, number)
		copied.Reused = copied.Reused.Plus(result.Reused.Tally())
		if len(result.Problems) > 0 {
			copied.RowsWithProblems++
		}
	}
	if len(results.Rows) > 0 {
		copied.Results, err = jobs.Put(ctx, c.Service.Vault.For(c.Batch), results)
	}
	return copied, err
}

// RemoveCopies deletes all that a batch has copied from its origin. If it is interrupted, it can be called again.
func RemoveCopies(ctx context.Context, vault blob.Vault, batch string, isFork bool) error {
	pages := 0
	for {
		stored, err := vault.List(ctx, jobs.CopiedPageOwner(batch, pages))
		if err != nil && !errors.Is(err, encryption.ErrMissingKey) {
			return err
		}
		if len(stored) == 0 && err == nil {
			break
		}
		pages++
	}
	// A fork may have been stopped in the middle of the next page.
	if isFork || pages > 0 {
		pages++
	}
	for page := pages - 1; page >= 0; page-- {
		if err := removePage(ctx, vault, batch, page); err != nil {
			return err
		}
	}
	return nil
}

// removePage takes the page first, so that none of its rows is found half deleted.
func removePage(ctx context.Context, vault blob.Vault, batch string, page int) error {
	if err := vault.Delete(ctx, jobs.CopiedPageOwner(batch, page)); err != nil {
		return err
	}
	group, removing := errgroup.WithContext(ctx)
	group.SetLimit(rowsAtOnce)
	for i := range jobs.RowsPerPage {
		id := api.RowRunID(batch, page*jobs.RowsPerPage+i+1, 1)
		group.Go(func() error {
			return errors.Join(vault.Delete(removing, id), vault.Delete(removing, shares.MarkersOf(id)))
		})
	}
	return group.Wait()
}
