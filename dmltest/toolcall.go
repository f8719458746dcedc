package dmltest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/tools"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows/toolcall"
)

// A call is admitted and settled by the worker's code, and package toolcall decides what follows each
// attempt, as it does for a workflow. This file stands in only for Temporal and for the person.

// toolCall is one call, through all its attempts.
type toolCall struct {
	play   *play
	record *ToolCall
	input  api.RunToolInput
	tool   tools.Tool
	// isMissing says that the World has nothing to stand for the tool.
	isMissing bool
}

var errMissingTool = errors.New("the World has that neither in Tools nor in Results")

// run does what a run's workflow does for a tool step.
func (c *toolCall) run(ctx context.Context, files *journal.Files) (effect.Result, error) {
	var state api.ToolCallState
	for {
		outcome, err := c.runActivity(ctx, int(toolcall.Prepare(&c.input, state)))
		if errors.Is(err, errMissingTool) {
			return effect.Result{}, err
		}
		next := toolcall.Decide(&state, c.record.Name, toolcall.Attempt{Outcome: outcome, Err: err, Cancelled: ctx.Err()})
		switch next.Action {
		case toolcall.Finish:
			files.Workspace = outcome.Workspace
			return outcome.Result, nil
		case toolcall.Throw:
			return effect.Result{Fault: next.Fault}, nil
		case toolcall.EndRun:
			return effect.Result{}, next.Err
		case toolcall.Repeat:
			c.play.now = c.play.now.Add(next.Delay)
		case toolcall.Ask:
			c.record.NeedsApproval = true
			if approve := c.play.world.Approve; approve != nil && !approve(*c.record) {
				return toolcall.Denied(api.Settlement{}), nil
			}
		default:
			return effect.Result{}, fmt.Errorf("dmltest cannot take the action %d on a tool call", next.Action)
		}
	}
}

// runActivity retries an attempt as Temporal does, but only moves the clock in between.
func (c *toolCall) runActivity(ctx context.Context, mostTries int) (api.ToolOutcome, error) {
	for try := 1; ; try++ {
		outcome, err := c.attempt(ctx, try)
		failure, ok := errors.AsType[*temporal.ApplicationError](err)
		if !ok || failure.NonRetryable() || try == mostTries {
			return outcome, err
		}
		c.play.now = c.play.now.Add(failure.NextRetryDelay())
	}
}

func (c *toolCall) attempt(ctx context.Context, try int) (api.ToolOutcome, error) {
	if err := ctx.Err(); err != nil {
		return api.ToolOutcome{}, err
	}
	call := &tools.Call{
		Toolbox: c.play.toolbox,
		Input:   c.input,
		Run:     c.play.runID(),
		Try:     try,
		Blobs:   c.play.blobs,
		Now:     func() time.Time { return c.play.now },
		Report:  func(event.Event) {},
	}
	proposal, err := call.Admit(c.tool)
	switch {
	case err != nil:
		return call.Settle(ctx, err)
	case c.isMissing:
		return api.ToolOutcome{}, errMissingTool
	case proposal != nil:
		return api.ToolOutcome{Proposal: proposal}, nil
	}
	c.record.Attempts++
	outcome, err := call.Perform(ctx)
	if err != nil {
		return call.Settle(ctx, err)
	}
	return outcome, nil
}
