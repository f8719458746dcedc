package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/heartbeat"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// CallID tells one call from the others of a history. All attempts with the same id share one result.
type CallID struct {
	Step        int    `json:"step"`
	Fingerprint string `json:"fingerprint,omitempty"`
	After       int    `json:"after,omitempty"`
	IsApproved  bool   `json:"isApproved,omitempty"`
}

// ID returns that of the call which the step asks for.
func (s Step) ID() CallID { return CallID{Step: s.Number, Fingerprint: s.Fingerprint, After: s.After} }

// MayHaveBegun is for a step that is sent again after an activity whose attempts are not known. The next looks for their call.
func (s *Step) MayHaveBegun() { s.EarlierAttempts = max(s.EarlierAttempts, s.After+1) }

func (id CallID) key(ctx context.Context) calls.Key {
	execution := activity.GetInfo(ctx).WorkflowExecution
	name := fmt.Appendf(nil, "%q %d %q %d %t", execution.RunID, id.Step, id.Fingerprint, id.After, id.IsApproved)
	return calls.Key{Run: execution.ID, Name: "call-" + blob.Hash(name)[:32]}
}

// holdCall gives this attempt the call to make. If an earlier attempt has its result, or was lost with it, there is only that record.
func (a *Activities) holdCall(ctx context.Context, step Step, id CallID, repeatsLost bool) (*calls.Call, calls.Record, error) {
	attempt, key := attemptOf(ctx), id.key(ctx)
	for isFirst := step.attempt(ctx) == step.After+1; ; isFirst = false {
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
func keepOutcome[Outcome ModelOutcome | ToolOutcome](call *calls.Call, outcome Outcome) {
	result, _ := json.Marshal(outcome) // Temporal reports the same error.
	call.End(result)
}

func outcomeOf[Outcome ModelOutcome | ToolOutcome](record calls.Record) (outcome Outcome, err error) {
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
	if err := a.Vault.Records(activity.GetInfo(ctx).WorkflowExecution.ID).Clear(ctx); err != nil {
		activity.GetLogger(ctx).Warn("cannot remove the records of a run's calls", "error", err)
	}
}

// Collected is what has become of a tool call that may start only once, and whose attempt Temporal has lost.
type Collected struct {
	// Outcome is nil if the call has none.
	Outcome *ToolOutcome `json:"outcome,omitempty"`
	// NotStarted says that the call is known not to have begun.
	NotStarted bool `json:"notStarted,omitempty"`
}

// CollectCall waits for such a call, and never makes it.
func (a *Activities) CollectCall(ctx context.Context, id CallID) (_ Collected, err error) {
	ctx, end := a.begin(ctx, Step{})
	defer end(&err)
	record, err := a.Calls.Find(ctx, attemptOf(ctx), id.key(ctx))
	if err != nil || record.State != calls.Done {
		return Collected{NotStarted: record.State == calls.NotStarted}, err
	}
	outcome, err := outcomeOf[ToolOutcome](record)
	return Collected{Outcome: &outcome}, err
}

// BilledUsage is the local activity that tells what a cancelled model call has cost. That is zero if it was never sent.
func (a *Activities) BilledUsage(ctx context.Context, id CallID) (effect.Usage, error) {
	record, err := a.Calls.Peek(ctx, id.key(ctx))
	if err != nil || record.State != calls.Done {
		return record.Usage, err
	}
	outcome, err := outcomeOf[ModelOutcome](record)
	switch {
	case err != nil:
		return effect.Usage{}, err
	case outcome.Failed != nil:
		return outcome.Failed.Usage, nil
	}
	return outcome.Reply.Usage, nil
}
