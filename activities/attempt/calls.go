package attempt

import (
	"context"
	"encoding/json"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

func callKey(ctx context.Context, id api.CallID) calls.Key {
	execution := activity.GetInfo(ctx).WorkflowExecution
	name := fmt.Appendf(nil, "%q %d %q %d %t", execution.RunID, id.Step, id.Fingerprint, id.After, id.IsApproved)
	return calls.Key{Run: execution.ID, Name: "call-" + blob.Hash(name)[:32]}
}

// HoldCall gives this attempt the call to make. It returns only a record if an earlier attempt has the
// result, or if one was lost during the call and repeatsLost is false. It takes a context from Begin.
func (t *Tracker) HoldCall(ctx context.Context, step api.Step, id api.CallID, repeatsLost bool) (*calls.Call, calls.Record, error) {
	mayHaveRecord := Number(ctx, step) != step.After+1
	for {
		if mayHaveRecord {
			record, err := t.AwaitCall(ctx, id)
			if err != nil || record.State == calls.Done || record.State == calls.Running && !repeatsLost {
				return nil, record, err
			}
		}
		if call := t.Calls.Hold(ctx, heartbeatOf(ctx), callKey(ctx, id)); call != nil {
			return call, calls.Record{}, nil
		}
		mayHaveRecord = true
	}
}

// AwaitCall returns a call's record once no living worker is making the call. It takes a context from Begin.
func (t *Tracker) AwaitCall(ctx context.Context, id api.CallID) (calls.Record, error) {
	return t.Calls.Find(ctx, heartbeatOf(ctx), callKey(ctx, id))
}

// PeekCall returns a call's record as it is now.
func (t *Tracker) PeekCall(ctx context.Context, id api.CallID) (calls.Record, error) {
	return t.Calls.Peek(ctx, callKey(ctx, id))
}

// EndCall ends a call, and records its outcome for later attempts.
func EndCall[Outcome api.ModelOutcome | api.ToolOutcome](call *calls.Call, outcome Outcome) {
	result, _ := json.Marshal(outcome) // Temporal reports the same error.
	call.End(result)
}

// OutcomeOf returns what EndCall has recorded.
func OutcomeOf[Outcome api.ModelOutcome | api.ToolOutcome](record calls.Record) (outcome Outcome, err error) {
	err = json.Unmarshal(record.Result, &outcome)
	return outcome, err
}
