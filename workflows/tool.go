package workflows

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/event"
)

func (r *run) callTool(ctx workflow.Context, step *openStep) (effect.Result, error) {
	call := step.ask.Tool
	// Only the worker knows all its tools, and it alone decides. This is for showing the call, and for questions.
	spec, builtIn := hosttool.Find(call.Name)
	if !builtIn {
		spec.Name = call.Name
		spec.Capability = hosttool.External
	}
	in, err := spec.Bind(call)
	started := event.Event{Type: event.ToolCall, ToolName: call.Name, ToolState: event.ToolStarting, ToolSummary: call.Name}
	if err == nil {
		step.arguments = in.ArgsJSON()
		started.ToolArgs = shorten(step.arguments)
		started.ToolSummary = effect.Headline(in.String())
	}
	// A step that has a request already was started in an earlier history.
	step.doing = started.ToolSummary
	if step.Request == nil {
		r.emitFor(ctx, step, started)
	} else if err := r.publishFor(ctx, step); err != nil {
		return effect.Result{}, err
	}

	var outcome activities.ToolOutcome
	switch {
	case call.Name != hosttool.AskUser:
		outcome, err = r.runWithApproval(ctx, step, hosttool.Ceiling{}.NeedsApproval(in, r.input.Policy))
	case err != nil:
		outcome.Refusal = err.Error()
		err = nil
	default:
		outcome.Result, err = r.askUser(ctx, step, in.Args.Prompt)
	}
	ended := event.Event{Type: event.ToolCall, ToolName: call.Name, ToolState: event.ToolFailed, ToolSummary: started.ToolSummary}
	switch {
	case err != nil:
		ended.ToolError = "the run stopped"
	case outcome.Fault != nil:
		ended.ToolError = outcome.Fault.Message
	case outcome.Value == nil:
		ended.ToolError = outcome.Refusal
	default:
		ended.ToolState = event.ToolCompleted
		ended.ToolResult = shorten(outcome.Value)
		ended.ToolExitCode = outcome.ExitCode
	}
	r.emitFor(ctx, step, ended)
	return outcome.Result, err
}

func (r *run) askUser(ctx workflow.Context, step *openStep, prompt string) (effect.Result, error) {
	if step.Request == nil {
		if err := r.open(ctx, step, Request{Kind: InputRequest, Prompt: prompt}); err != nil {
			return effect.Result{}, err
		}
	}
	settled, reply, err := r.await(ctx, step)
	if !settled.Granted {
		return effect.Result{Value: []byte(`{"cancelled":true}`)}, err
	}
	return effect.Result{Value: fmt.Appendf(nil, `{"user_response":%s}`, jsonterm.Quote(reply))}, err
}

// runWithApproval gives the call to a worker, which runs it or says what must be approved first.
// An approved call is tried once, since one approval covers one start. Its error ends the run.
func (r *run) runWithApproval(ctx workflow.Context, step *openStep, likelyToAsk bool) (activities.ToolOutcome, error) {
	for {
		if step.Request != nil {
			if settled, _, err := r.await(ctx, step); err != nil || !settled.Granted {
				return activities.ToolOutcome{Result: effect.Result{Refusal: "it was " + settled.String()}}, err
			}
		}
		r.describe(ctx)
		label := step.doing
		if likelyToAsk && step.Proposal == nil {
			label = checkingLabel(step.ask.Tool.Name) + label
		}
		outcome, err := r.runTool(ctx, step, label, nil)
		isReferred := err == nil && outcome.Referral != nil
		if isReferred {
			outcome, err = r.runTool(ctx, step, "in the program that serves it: "+step.doing, outcome.Referral)
		}
		if isReferred && neverStarted(err) {
			if err := awaitProgram(ctx, step); err != nil {
				return outcome, err
			}
			continue
		}
		if errors.Is(err, errNotStarted) {
			step.Unstarted++
			continue
		}
		if err != nil {
			step.Attempts++
		}
		var note string
		switch {
		case err == nil && outcome.Proposal == nil:
			step.files.Workspace = outcome.Workspace
			return outcome, nil
		case ctx.Err() != nil:
			return outcome, ctx.Err()
		case endsTheRun(err):
			return outcome, plainError(err)
		case err == nil:
			step.Proposal = outcome.Proposal
		case step.Proposal == nil && isReferred && step.Attempts < activities.ToolAttempts:
			// Temporal's own retry would not pass the worker's rules again.
			if err := workflow.Sleep(ctx, delayAskedBy(err)); err != nil {
				return outcome, err
			}
			continue
		case step.Proposal == nil && !isReferred && (isBlobOutage(err) || wasCutOff(err) && step.Attempts+activities.ToolAttempts <= cutOffAttempts):
			// Neither is the tool's doing. A Go tool's own bound on its starts must still hold.
			step.Attempts += activities.ToolAttempts - 1
			continue
		case step.Proposal == nil:
			return activities.ToolOutcome{Result: effect.Result{Fault: faultOf(err)}}, nil
		case step.Proposal.MostAttempts > 0 && step.Attempts >= step.Proposal.MostAttempts:
			return activities.ToolOutcome{Result: effect.Result{Fault: &effect.Fault{Kind: "tool", Message: "its last attempt " + howItEnded(err)}}}, nil
		default:
			note = repeatWarning(step.ask.Tool.Name, err)
		}
		if err := r.open(ctx, step, Request{
			Kind: ApprovalRequest, Tool: step.ask.Tool.Name, Args: step.Proposal.Args, Command: step.Proposal.Command,
			Prompt: strings.TrimSpace(step.Proposal.Warning + " " + note),
		}); err != nil {
			return activities.ToolOutcome{}, err
		}
	}
}

// cutOffAttempts outlasts a long spell of dying workers, and still ends a call that kills each worker that makes it.
const cutOffAttempts = 10 * activities.ToolAttempts

func wasCutOff(err error) bool {
	return temporal.IsTimeoutError(err) || faultOf(err).Kind == activities.HandedBackType
}

func howItEnded(err error) string {
	if wasCutOff(err) {
		return "was cut off, so what it did is not known"
	}
	return "ended with an error: " + effect.Headline(faultOf(err).Message)
}

func repeatWarning(tool string, err error) string {
	again := "Approving calls it again; nothing that it did has been undone."
	if spec, _ := hosttool.Find(tool); spec.IsShell() || spec.Capability == hosttool.FileIO {
		again = "Approving runs it again, on the files as they were before."
	}
	return "This was approved and started before, but " + strings.TrimSuffix(howItEnded(err), ".") + ". " + again
}

func checkingLabel(tool string) string {
	if _, builtIn := hosttool.Find(tool); builtIn {
		return "check, not run: "
	}
	return "unless it needs approval: "
}

// takeCopy returns the number of a working copy that no other call has. Thousands of branches share a few that way.
func (r *run) takeCopy() int {
	number := slices.Index(r.copiesInUse, false)
	if number < 0 {
		number = len(r.copiesInUse)
		r.copiesInUse = append(r.copiesInUse, false)
	}
	r.copiesInUse[number] = true
	return number
}

func (r *run) runTool(ctx workflow.Context, step *openStep, summary string, referral *activities.Referral) (outcome activities.ToolOutcome, err error) {
	in := activities.RunToolInput{
		Step: r.heading(step), Call: *step.ask.Tool, Policy: r.input.Policy, RequiresSandbox: r.requiresSandbox,
		Workspace: step.files.Workspace, Copy: r.takeCopy(), Approved: step.Proposal, Referral: referral,
		IdempotencyKey: activities.IdempotencyKey(r.Lineage, step.Branch, step.ask.Index, step.ask.Fingerprint),
	}
	in.EarlierAttempts = step.Attempts
	in.Traceparent = r.traceparent(ctx, step.key())
	defer func() { r.copiesInUse[in.Copy] = false }()
	retries := &temporal.RetryPolicy{MaximumAttempts: activities.ToolAttempts, MaximumInterval: afterWorkerDeath}
	if in.StartsOnce() {
		retries.MaximumAttempts = 1
		in.After = step.Attempts + step.Unstarted
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             markdownText(summary),
		StartToCloseTimeout: hosttool.LongestCommand + time.Hour,
		HeartbeatTimeout:    r.worker.HeartbeatTimeout,
		RetryPolicy:         retries,
		// A run counts as cancelled only once its command is dead.
		WaitForCancellation: true,
	})
	call := func(ctx workflow.Context) workflow.Future {
		return workflow.ExecuteActivity(ctx, activities.RunToolName, in)
	}
	if referral == nil {
		err = r.worker.executeAs(ctx, ToolsRole, &in.EarlierAttempts, call).Get(ctx, &outcome)
	} else {
		queue := activities.ToolQueue(workflow.GetInfo(ctx).TaskQueueName, in.Call.Name)
		err = call(workflow.WithScheduleToStartTimeout(workflow.WithTaskQueue(ctx, queue), referralLife)).Get(ctx, &outcome)
	}
	if in.StartsOnce() && isResultLost(err) && ctx.Err() == nil {
		outcome, err = r.collect(ctx, step, in.ID(), err)
	}
	if err == nil {
		step.expect(outcome.Echo)
	}
	return outcome, err
}
