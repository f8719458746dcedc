package workflows

import (
	"cmp"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
)

const (
	// heartbeatTimeout is how soon the death of a worker is noticed in an activity that costs nothing to repeat.
	heartbeatTimeout = 7 * time.Second
	longestModelTurn = time.Hour
	// afterWorkerDeath bounds the wait before a retry for which the activity could name no delay of its own.
	afterWorkerDeath = 2 * time.Second
)

// inlineMessageBytes is how much new text rides in a model call's input. More is stored first, and so only once.
const inlineMessageBytes = 1024

// callModel makes the step's call, and makes it again for as long as it breaks off and the budgets allow.
func (r *run) callModel(ctx workflow.Context, step *openStep) (effect.Result, error) {
	in := activities.ModelTurnInput{Model: r.input.modelFor(step.ask.Turn), Turn: *step.ask.Turn}
	in.Step = activities.Step{Number: step.Number, Fingerprint: step.ask.Fingerprint, Traceparent: r.traceparent(ctx, step.Scope)}
	for {
		admitted, err := r.admitCall(ctx, step, in.Model)
		if err != nil {
			return effect.Result{}, err
		}
		in.Affordable = r.affordable(admitted.CallPlan)
		call, err := r.makeCall(ctx, step, &in)
		r.endCall(admitted, call.used)
		if err != nil || call.retry == nil {
			return call.result, err
		}
		if err := r.awaitRetry(ctx, call.retry.RetryAfter); err != nil {
			return effect.Result{}, err
		}
		in.EarlierAttempts = call.retry.Attempts
		in.After = call.retry.Attempts
	}
}

// modelCall is how one call has ended.
type modelCall struct {
	used effect.Usage
	// result is the step's, unless the call is to be made again.
	result effect.Result
	retry  *activities.FailedCall
}

// makeCall makes one call, and adds it to the run's usage. Its error ends the run.
func (r *run) makeCall(ctx workflow.Context, step *openStep, in *activities.ModelTurnInput) (call modelCall, _ error) {
	if in.After == 0 {
		if err := r.prepareTurn(ctx, step, in); err != nil {
			return call, err
		}
	}
	outcome, err := r.takeTurn(ctx, step, *in)
	step.kept = outcome.Kept
	switch {
	case temporal.IsCanceledError(err):
		call.used = r.countCancelled(ctx, step, in.ID())
		return call, err
	case endsTheRun(err):
		return call, plainError(err)
	case err != nil:
		call.result.Fault = faultOf(err)
	case outcome.Failed != nil:
		call.used = outcome.Failed.Usage
		r.countUnanswered(ctx, step, call.used)
		if outcome.Failed.RetryAfter > 0 {
			call.retry = outcome.Failed
			return call, nil
		}
		call.result.Fault = &outcome.Failed.Fault
	default:
		step.expect(outcome.Echo)
		call.used = outcome.Reply.Usage
		call.result.Reply = outcome.Reply
		r.emitFor(ctx, step, event.Event{Type: event.Usage, Model: outcome.Reply.Model, Usage: &outcome.Reply.Usage})
	}
	r.Usage.countResult(r.entryOf(step, call.result))
	return call, nil
}

// prepareTurn stores a turn's long messages, and says that its call begins.
func (r *run) prepareTurn(ctx workflow.Context, step *openStep, in *activities.ModelTurnInput) error {
	turn := &in.Turn
	if hasLongMessages(ctx, turn) {
		storing := workflow.ExecuteLocalActivity(local(ctx, "store messages"), activities.StoreMessagesName, turn.Stored, turn.New, r.takeForLocal(ctx))
		if err := storing.Get(ctx, &turn.Stored); err != nil {
			return plainError(err)
		}
		turn.New = nil
	}
	r.Phase = cmp.Or(turn.Phase, r.Phase)
	r.emitFor(ctx, step, event.Event{Type: event.ModelCall, Model: in.Model.Name, Content: step.ask.Summary, Phase: turn.Phase})
	r.describe(ctx)
	return nil
}

// awaitRetry waits before a call is made again. A run that is ending pays for no more.
func (r *run) awaitRetry(ctx workflow.Context, delay time.Duration) error {
	if delay > activities.AtOnce {
		options := workflow.AwaitOptions{Timeout: delay, TimerOptions: workflow.TimerOptions{Summary: "before the call is made again"}}
		if _, err := workflow.AwaitWithOptions(ctx, options, func() bool { return r.isEnding }); err != nil {
			return err
		}
	}
	if r.isEnding {
		return errEnding
	}
	return nil
}

// modelFor returns the run's model as the skill has changed it. Options and effort are not carried to another, which may refuse them.
func (in Input) modelFor(turn *activities.Turn) provider.Settings {
	model, choice := in.Model, turn.Choice
	if choice.Name != "" && choice.Name != model.Name {
		model = provider.Settings{Name: choice.Name, Temperature: model.Temperature, MaxTokens: model.MaxTokens}
	}
	model.Temperature = cmp.Or(choice.Temperature, model.Temperature)
	model.MaxTokens = cmp.Or(choice.MaxTokens, model.MaxTokens)
	model.Reasoning = cmp.Or(choice.Reasoning, model.Reasoning, turn.DefaultReasoning)
	return model
}

func (r *run) takeTurn(ctx workflow.Context, step *openStep, in activities.ModelTurnInput) (activities.ModelOutcome, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             markdownText(step.ask.Summary),
		StartToCloseTimeout: longestModelTurn,
		HeartbeatTimeout:    r.worker.HeartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: activities.ModelAttempts, MaximumInterval: afterWorkerDeath},
	})
	for {
		in.Events = r.takeUnpublished()
		outcome, err := r.worker.callThroughGate(ctx, in)
		if faultOf(err).Kind != activities.NoKeyType && !isBlobOutage(err) {
			return outcome, err
		}
		in.MayHaveBegun()
	}
}

// countUnanswered counts a call of the step that gave no reply, and may be billed all the same.
func (r *run) countUnanswered(ctx workflow.Context, step *openStep, used effect.Usage) {
	entry := r.entryOf(step, effect.Result{})
	call := journal.Calls{Count: 1, Usage: used, Cost: r.input.Budget.Prices[entry.Model].OfUsage(used)}
	step.unanswered.Add(call)
	r.Usage.countUnanswered(entry, call)
	r.emitFor(ctx, step, event.Event{Type: event.Usage, Model: entry.Model, Usage: &used})
}

// countCancelled counts a call that was cancelled, if it had been sent. The run does not wait for its worker to say so.
func (r *run) countCancelled(ctx workflow.Context, step *openStep, id activities.CallID) (used effect.Usage) {
	if workflow.GetVersion(ctx, "count-cancelled-calls", workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		return used
	}
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	err := workflow.ExecuteLocalActivity(local(ctx, "count the cancelled call"), activities.BilledUsageName, id).Get(ctx, &used)
	if err == nil && used.TotalTokens > 0 {
		r.countUnanswered(ctx, step, used)
	}
	return used
}
