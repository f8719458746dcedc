package durableclause

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// Retry starts a run that goes on from where this one failed or was cancelled, and has its folder.
// Input is this run's, changed as wanted. An empty id is a new one.
//
// A run has one retry. If that is open or completed, Retry returns it, unless it is asked for another id
// or other settings, which it refuses. If it has failed or was cancelled too, the new run goes on from there.
func (r *Run) Retry(ctx context.Context, id string, input Input) (*Run, error) {
	if err := Validate(id, input); err != nil {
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
		return nil, false, r.unlessDeleted(ctx, err)
	}
	if plan.isHopeless {
		return nil, false, refusal{fmt.Errorf("run %s failed without calling a model or a tool, so it would fail the same way; retry it with a mended skill", r.ID)}
	}
	prepared, err := plan.prepare(ctx, id)
	if err := r.confirmCopied(ctx, id, prepared.Workspace, err); err != nil {
		return nil, false, err
	}
	other, err := r.linkRetry(ctx, id, func(ctx context.Context) (err error) {
		retry, err = r.client.Submit(ctx, id, prepared)
		return err
	})
	if other != nil || errors.Is(err, errBeingDeleted) || errors.Is(err, ErrNotFound) {
		return other, false, errors.Join(err, r.client.discardPrepared(ctx, id, prepared))
	}
	return retry, true, err
}

// LastFailure follows the run's retries, and theirs, to the last run that failed or was cancelled, which may be this one.
// It also returns that run's retry, which is open or completed, or nil. Its error is ErrRefused if this run is open or completed.
func (r *Run) LastFailure(ctx context.Context) (failed, retry *Run, err error) {
	state, err := r.State(ctx)
	if err := r.unlessDeleted(ctx, err); err != nil {
		return nil, nil, err
	}
	if !canBeRetried(state) {
		return nil, nil, refusal{fmt.Errorf("run %s is %s; only one that failed or was cancelled can be retried, but any can be forked", r.ID, state.Status)}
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
		return refusal{fmt.Errorf("a retry of run %s exists, as %s; to start another run from its steps, fork it", failed[0].ID, retry.ID)}
	}
	for _, run := range append([]*Run{retry}, failed...) {
		given, err := run.Input(ctx)
		if err != nil || haveSameSettings(given, input) {
			return err
		}
	}
	return refusal{fmt.Errorf("a retry of run %s exists, as %s, with other settings; fork that, or if it is open, cancel it and retry again", failed[0].ID, retry.ID)}
}

func haveSameSettings(a, b Input) bool {
	encodedA, errA := encodeSettings(a)
	encodedB, errB := encodeSettings(b)
	return errA == nil && errB == nil && bytes.Equal(encodedA, encodedB)
}

// encodeSettings leaves out what differs between runs without anyone having chosen it.
func encodeSettings(input Input) ([]byte, error) {
	input.Workspace = api.Workspace{}
	input.Checkpoint = nil
	input.Caller = ""
	input.Budget.Prices = nil
	return json.Marshal(input)
}

// discardPrepared removes what was stored for a run that will not start.
func (c *Client) discardPrepared(ctx context.Context, id string, prepared Input) error {
	if _, err := c.Run(id).IsOpen(ctx); !errors.Is(err, ErrNotFound) {
		return err
	}
	return errors.Join(c.vault.Delete(ctx, id), c.forgetFolder(prepared.Workspace))
}

// retryPlan says how a run goes on from one that has ended.
type retryPlan struct {
	*succession
	state State
	// isHopeless says that the skill is the same, and that no step of it could turn out otherwise.
	isHopeless bool
}

func (r *Run) planRetry(ctx context.Context, input Input) (*retryPlan, error) {
	state, err := r.Wait(ctx)
	if err != nil {
		return nil, err
	}
	s, err := r.succession(ctx, input)
	if err != nil {
		return nil, err
	}
	plan := &retryPlan{succession: s, state: state}
	if state.FailedByItself {
		isMended := !maps.Equal(s.sourceInput.Skill.Files, input.Skill.Files)
		s.retake, err = s.stepsToRetake(ctx, isMended)
		plan.isHopeless = len(s.retake) == 0 && !isMended
	}
	return plan, err
}

// prepare stores what the retry of this id starts with, and returns its input.
func (p *retryPlan) prepare(ctx context.Context, id string) (Input, error) {
	retry := p.source.client.Run(id)
	input, copied, err := p.handOver(ctx, retry)
	if err != nil {
		return input, err
	}
	// That keeps the idempotency keys.
	input.Checkpoint.Lineage = p.sourceInput.Checkpoint.Lineage
	// What the source paid for counts, whether or not it is reused. One that was terminated may have no usage to tell.
	if paid := p.state.Usage; paid.Calls > input.Checkpoint.Usage.Calls {
		paid.TurnedAway = input.Checkpoint.Usage.TurnedAway
		input.Checkpoint.Usage = paid
	}
	input.Checkpoint.Reusable, err = p.storeReusable(ctx, retry, copied)
	if err != nil {
		return input, err
	}
	var wasDelivered bool
	input.Workspace.Ticket, wasDelivered, err = p.handOnFolder(id)
	if err != nil {
		return input, err
	}
	input.Checkpoint.Base, err = p.base(ctx, retry, wasDelivered)
	return input, err
}

// handOnFolder returns the retry's ticket for the source's folder, and whether the source's changes are in that already.
// Those of a run that did not complete are there only if an earlier release ended it.
func (p *retryPlan) handOnFolder(id string) (ticket string, wasDelivered bool, err error) {
	source := p.source
	sourceTicket := p.sourceInput.Workspace.Ticket
	if sourceTicket == "" {
		return "", false, nil
	}
	var records writeback.Records
	if home := source.client.options.Home; home != "" {
		records = writeback.RecordsIn(home)
		if err := records.Adopt(source.ID, sourceTicket, source.belongsTo); err != nil {
			return "", false, err
		}
	}
	record, isKnown := records.Find(source.ID, sourceTicket)
	ticket, err = records.HandOn(source.ID, sourceTicket, id)
	return ticket, isKnown && record.Report != nil, err
}

// base returns the files that the retry's changes count from: those that the user's folder was last known to match.
// The skill's scripts belong to them, so that they are not taken for changes.
func (p *retryPlan) base(ctx context.Context, retry *Run, wasDelivered bool) (string, error) {
	base := p.state.Base
	hasScripts := !p.scriptsDiffer()
	if wasDelivered {
		base = p.state.Workspace.Root
	} else if p.state.Steps == 0 {
		// It may have ended before it had any files.
		base = cmp.Or(base, p.sourceInput.Workspace.Root)
		hasScripts = false
	}
	if hasScripts {
		return base, nil
	}
	return retry.addScripts(ctx, base, p.program)
}
