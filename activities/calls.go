package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/heartbeat"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

func callKey(ctx context.Context, id api.CallID) calls.Key {
	execution := activity.GetInfo(ctx).WorkflowExecution
	name := fmt.Appendf(nil, "%q %d %q %d %t", execution.RunID, id.Step, id.Fingerprint, id.After, id.IsApproved)
	return calls.Key{Run: execution.ID, Name: "call-" + blob.Hash(name)[:32]}
}

// holdCall gives this attempt the call to make. If an earlier attempt has its result, or was lost with it, there is only that record.
func (a *Activities) holdCall(ctx context.Context, step api.Step, id api.CallID, repeatsLost bool) (*calls.Call, calls.Record, error) {
	attempt, key := attemptOf(ctx), callKey(ctx, id)
	for isFirst := attemptNumber(ctx, step) == step.After+1; ; isFirst = false {
		if !isFirst {
			record, err := a.Calls.Find(ctx, attempt, key)
			if err != nil || record.State == calls.Done || record.State == calls.Running && !repeatsLost {
				return nil, record, err
			}
		}
		if call := a.Calls.Hold(ctx, attempt, key); call != nil {
			return call, calls.Record{}, nil
		}
	}
}

// keepOutcome ends a call that has one.
func keepOutcome[Outcome api.ModelOutcome | api.ToolOutcome](call *calls.Call, outcome Outcome) {
	result, _ := json.Marshal(outcome) // Temporal reports the same error.
	call.End(result)
}

func outcomeOf[Outcome api.ModelOutcome | api.ToolOutcome](record calls.Record) (outcome Outcome, err error) {
	err = json.Unmarshal(record.Result, &outcome)
	return outcome, err
}

// isSuperseded reports whether an attempt ended because another has its place. It must leave that one's record alone.
func isSuperseded(err error) bool { return errors.Is(err, heartbeat.ErrLost) }

// untilStored waits out a blob store that is away or full, so that a call is not made again for want of a place for its result.
func untilStored(ctx context.Context, store func() error) error {
	for {
		err := store()
		_, isAway := errors.AsType[*blob.UnavailableError](err)
		if !isAway && !errors.Is(err, syscall.ENOSPC) {
			return err
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return err
		}
	}
}

// clearCalls removes the records of the run's calls. What it cannot remove goes with the run.
func (a *Activities) clearCalls(ctx context.Context) {
	if err := a.Vault.Records(runID(ctx)).Clear(ctx); err != nil {
		activity.GetLogger(ctx).Warn("cannot remove the records of a run's calls", "error", err)
	}
}

// CollectCall waits for such a call, and never makes it.
func (a *Activities) CollectCall(ctx context.Context, id api.CallID) (_ api.Collected, err error) {
	ctx, end := a.begin(ctx, api.Step{})
	defer end(&err)
	record, err := a.Calls.Find(ctx, attemptOf(ctx), callKey(ctx, id))
	if err != nil || record.State != calls.Done {
		return api.Collected{NotStarted: record.State == calls.NotStarted}, err
	}
	outcome, err := outcomeOf[api.ToolOutcome](record)
	return api.Collected{Outcome: &outcome}, err
}

// BilledUsage is the local activity that tells what a cancelled model call has cost. That is zero if it was never sent.
func (a *Activities) BilledUsage(ctx context.Context, id api.CallID) (effect.Usage, error) {
	record, err := a.Calls.Peek(ctx, callKey(ctx, id))
	if err != nil || record.State != calls.Done {
		return record.Usage, err
	}
	outcome, err := outcomeOf[api.ModelOutcome](record)
	switch {
	case err != nil:
		return effect.Usage{}, err
	case outcome.Failed != nil:
		return outcome.Failed.Usage, nil
	}
	return outcome.Reply.Usage, nil
}
