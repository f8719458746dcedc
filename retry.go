package durableclause

import (
	"context"
	"errors"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/forks"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/replay/rerun"
)

// unusedID returns the id that was asked for, unless any workflow has it, or for "" a new one.
// The caller stores blobs under the id before it starts the run, so it must not wait for Temporal to refuse that.
func (c *Client) unusedID(ctx context.Context, id string, input Input) (string, error) {
	if id == "" {
		return NewID(input.Skill.Name), nil
	}
	switch _, err := c.Run(id).workflow().NewestHistory(ctx); {
	case err == nil:
		return "", refuse.Errorf("a run with the id %s exists; choose another id", id)
	case !errors.Is(err, ErrNotFound):
		return "", err
	}
	return id, nil
}

// confirmCopied returns the error of copying this run's steps for a retry or fork, which is about to start
// under the id. If this run is being deleted, it says that instead, and the copy goes too.
func (r *Run) confirmCopied(ctx context.Context, id string, files api.Workspace, err error) error {
	err = r.workflow().UnlessDeleted(ctx, err)
	if remote.IsDeleted(err) {
		return errors.Join(err, r.client.discardUnstarted(ctx, id, files))
	}
	return err
}

// discardUnstarted removes what was stored for a run that will not start.
func (c *Client) discardUnstarted(ctx context.Context, id string, files api.Workspace) error {
	return c.service.DiscardUnstarted(ctx, id, func() error { return c.forgetFolder(files) })
}

// Retry starts a run that goes on from where this one failed or was cancelled, and has its folder.
// Input is this run's, changed as wanted. An empty id is a new one.
//
// A run has one retry. If that is open or completed, Retry returns it, unless it is asked for another id
// or other settings, which it refuses. If it has failed or was cancelled too, the new run goes on from there.
func (r *Run) Retry(ctx context.Context, id string, input Input) (*Run, error) {
	input = input.WithLatestTable()
	if err := Validate(id, input); err != nil {
		return nil, err
	}
	if err := r.client.service.CheckKey(ctx); err != nil {
		return nil, err
	}
	if err := r.client.service.CheckDeferral(ctx, input); err != nil {
		return nil, err
	}
	failed, retry, err := r.LastFailure(ctx)
	if err != nil {
		return nil, err
	}
	if retry == nil {
		var isNew bool
		retry, isNew, err = failed.startRetry(ctx, id, input)
		if isNew || err != nil {
			return retry, err
		}
	}
	if err := checkSameRetry(ctx, retry, id, input, r, failed); err != nil {
		return nil, err
	}
	return retry, nil
}

// startRetry returns the retry that it has started, or one that another client has started meanwhile.
func (r *Run) startRetry(ctx context.Context, id string, input Input) (retry *Run, isNew bool, err error) {
	id, err = r.client.unusedID(ctx, id, input)
	if err != nil {
		return nil, false, err
	}
	plan, err := r.planRetry(ctx, input)
	if err != nil {
		return nil, false, r.workflow().UnlessDeleted(ctx, err)
	}
	if plan.WouldFailAgain {
		return nil, false, refuse.Errorf("run %s failed without calling a model or a tool, so it would fail the same way; retry it with a mended skill", r.ID)
	}
	prepared, err := plan.prepare(ctx, id)
	if err := r.confirmCopied(ctx, id, prepared.Workspace, err); err != nil {
		return nil, false, err
	}
	other, err := r.workflow().LinkRetry(ctx, id, func(ctx context.Context) (err error) {
		retry, err = r.client.Submit(ctx, id, prepared)
		return err
	})
	if other != "" || remote.IsDeleted(err) {
		return r.client.runOrNil(other), false, errors.Join(err, r.client.discardUnstarted(ctx, id, prepared.Workspace))
	}
	return retry, true, err
}

// retryPlan is a plan, with the run that it goes on from and that run's ticket for its folder.
type retryPlan struct {
	*rerun.RetryPlan
	source *Run
	ticket string
}

func (r *Run) planRetry(ctx context.Context, input Input) (*retryPlan, error) {
	final, err := r.Wait(ctx)
	if err != nil {
		return nil, err
	}
	source, err := forks.SourceOf(ctx, r.workflow())
	if err != nil {
		return nil, err
	}
	plan, err := rerun.Retry(ctx, source, final, input)
	return &retryPlan{RetryPlan: plan, source: r, ticket: source.Input.Workspace.Ticket}, err
}

// prepare stores what the retry of this id starts with, and returns its input.
func (p *retryPlan) prepare(ctx context.Context, id string) (Input, error) {
	vault := p.source.client.service.Vault
	if err := vault.Share(ctx, p.source.ID, id); err != nil {
		return Input{}, err
	}
	input, err := p.Store(ctx, vault.For(id), id)
	if err != nil {
		return input, err
	}
	var wasDelivered bool
	input.Workspace.Ticket, wasDelivered, err = p.source.handOnFolder(p.ticket, id)
	if err != nil {
		return input, err
	}
	input.Checkpoint.Base, err = p.Base(ctx, vault.For(id), id, wasDelivered)
	return input, err
}

// RetriedAs returns the retry of this run, or nil if it has none. That of a batch's row may be the row's next run.
func (r *Run) RetriedAs(ctx context.Context) (*Run, error) {
	id, err := r.workflow().RetriedAs(ctx)
	return r.client.runOrNil(id), err
}

func (c *Client) runOrNil(id string) *Run {
	if id == "" {
		return nil
	}
	return c.Run(id)
}

// LastFailure follows the run's retries, and theirs, to the last run that failed or was cancelled, which may be this one.
// It also returns that run's retry, which is open or completed, or nil. Its error is ErrRefused if this run is open or completed.
func (r *Run) LastFailure(ctx context.Context) (failed, retry *Run, err error) {
	state, err := r.State(ctx)
	if err := r.workflow().UnlessDeleted(ctx, err); err != nil {
		return nil, nil, err
	}
	if !canBeRetried(state) {
		return nil, nil, refuse.Errorf("run %s is %s; only one that failed or was cancelled can be retried, but any can be forked", r.ID, state.Status)
	}
	for failed = r; ; failed = retry {
		retry, err = failed.RetriedAs(ctx)
		if retry == nil || err != nil {
			return failed, nil, err
		}
		isOpen, err := retry.IsOpen(ctx)
		if isOpen || err != nil {
			return failed, retry, err
		}
		state, err := retry.Wait(ctx)
		if !canBeRetried(state) || err != nil {
			return failed, retry, err
		}
	}
}

func canBeRetried(state State) bool {
	return state.Status == event.Failed || state.Status == event.Cancelled
}

// checkSameRetry refuses a request for another retry than the one that exists. One with the settings of a failed run asks for no change.
func checkSameRetry(ctx context.Context, retry *Run, id string, input Input, failed ...*Run) error {
	if id != "" && id != retry.ID {
		return refuse.Errorf("a retry of run %s exists, as %s; to start another run from its steps, fork it", failed[0].ID, retry.ID)
	}
	for _, run := range append([]*Run{retry}, failed...) {
		given, err := run.Input(ctx)
		if err != nil || api.HaveSameSettings(given.WithoutEngine(), input.WithoutEngine()) {
			return err
		}
	}
	return refuse.Errorf("a retry of run %s exists, as %s, with other settings; fork that, or if it is open, cancel it and retry again", failed[0].ID, retry.ID)
}

// Continuation waits for the run to end, and returns the input with which a run of another id goes on from its last good step,
// or from that of a retry which it has had meanwhile. Input is what that run would be given to start afresh.
// It is how a worker retries the row of a batch.
func (r *Run) Continuation(ctx context.Context, id string, input Input) (Input, error) {
	source, err := r.lastEnded(ctx)
	if err != nil {
		return input, err
	}
	earlier, err := source.Input(ctx)
	if err != nil {
		return input, err
	}
	input.Seed = earlier.Seed
	input.Workspace = api.Workspace{Root: earlier.Workspace.Root}
	plan, err := source.planRetry(ctx, input)
	if err != nil {
		return input, err
	}
	input, err = plan.prepare(ctx, id)
	// A row's next run is found by its id, and needs no link.
	if next, _ := remote.NextRowRun(source.ID); err != nil || next == id {
		return input, err
	}
	// The batch starts the run.
	other, err := source.workflow().LinkRetry(ctx, id, func(context.Context) error { return nil })
	if other != "" && other != id {
		return input, errOpenRetry(source, r.client.Run(other))
	}
	return input, err
}

// lastEnded returns the last of the run and its retries.
func (r *Run) lastEnded(ctx context.Context) (*Run, error) {
	if _, err := r.IsOpen(ctx); err != nil {
		return nil, err
	}
	state, err := r.Wait(ctx)
	if err != nil || !canBeRetried(state) {
		return r, err
	}
	failed, retry, err := r.LastFailure(ctx)
	if retry == nil || err != nil {
		return failed, err
	}
	isOpen, err := retry.IsOpen(ctx)
	if isOpen {
		return nil, errOpenRetry(failed, retry)
	}
	return retry, err
}

func errOpenRetry(failed, retry *Run) error {
	return refuse.Errorf("run %s is being retried as %s; retry the batch again when that has ended", failed.ID, retry.ID)
}
