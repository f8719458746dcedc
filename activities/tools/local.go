package tools

import (
	"context"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
)

// TryToolLocally is the local activity for a call that needs only the blob store, and so may be made any number of times.
// It returns nil if the call needs more, is not allowed or fails. RunTool then takes it, with its approvals and retries.
func (a *Activities) TryToolLocally(ctx context.Context, input api.RunToolInput) (*api.ToolOutcome, error) {
	a.Events.SendPending(ctx, input.Events)
	call := a.newCall(ctx, input)
	if !call.admitLocally(ctx) {
		return nil, nil
	}
	calling, ended := a.Observer.ToolCall(ctx, attempt.InfoOf(ctx, input.Step), input.Call.Name)
	outcome, err := call.Perform(calling)
	ended(err)
	if err == nil {
		return &outcome, nil
	}
	return settleLocally(ctx, call, err), nil
}

// DeclineTool stands in for TryToolLocally on a worker that lacks the role of tools, and so their rules and secrets.
func (a *Activities) DeclineTool(ctx context.Context, input api.RunToolInput) (*api.ToolOutcome, error) {
	a.Events.SendPending(ctx, input.Events)
	return nil, nil
}

// settleLocally returns nil for an error that another attempt may mend.
func settleLocally(ctx context.Context, call *Call, cause error) *api.ToolOutcome {
	if outcome, err := call.Settle(ctx, cause); err == nil && outcome.Wait == nil {
		return &outcome
	}
	return nil
}

// admitLocally reports whether the call may run without approval, and reads no page and parses no file.
func (c *Call) admitLocally(ctx context.Context) bool {
	name := c.Input.Call.Name
	if !hosttool.NeedsOnlyBlobs(name, c.Input.Document != "") {
		return false
	}
	called, err := c.Toolbox.Find(ctx, name)
	if err != nil {
		return false
	}
	proposal, err := c.Admit(called)
	if proposal != nil || err != nil {
		return false
	}
	return name != hosttool.ReadDocument || c.hasStoredFileText(ctx)
}
