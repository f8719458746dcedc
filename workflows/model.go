package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

const (
	// heartbeatTimeout is how soon the death of a worker is noticed.
	heartbeatTimeout = 7 * time.Second
	longestModelTurn = time.Hour
	// afterWorkerDeath bounds the wait before a retry for which the activity could name no delay of its own.
	afterWorkerDeath = 2 * time.Second
)

// inlineMessageBytes is how much new text rides in a model call's input. More is stored first, and so only once.
const inlineMessageBytes = 1024

func (r *run) callModel(ctx workflow.Context, step *openStep) (effect.Result, error) {
	ask, used := step.ask, r.Usage
	used.Calls += r.modelCalls
	if err := r.input.Budget.Spent(used); err != nil {
		return effect.Result{}, fmt.Errorf("%w\n  at %s", err, ask.Place)
	}
	model := r.input.modelFor(ask.Turn)
	if _, isPriced := r.input.Budget.Prices[model.Name]; !isPriced && (r.input.Budget.Cost > 0 || r.input.Job.NeedsPrices) {
		return effect.Result{}, fmt.Errorf("%w\n  at %s", errNoPrice(model.Name), ask.Place)
	}
	r.modelCalls++
	defer func() { r.modelCalls-- }()
	if err := r.askBatch(ctx, rowWantsCall); err != nil {
		return effect.Result{}, err
	}
	turn := *ask.Turn
	if turn.SkillBytes > inlineMessageBytes {
		storing := workflow.ExecuteLocalActivity(local(ctx, "store messages"), activities.StoreMessagesName, turn.Stored, turn.New, r.takeForLocal(ctx))
		if err := storing.Get(ctx, &turn.Stored); err != nil {
			return effect.Result{}, plainError(err)
		}
		turn.New = nil
	}
	r.Phase = cmp.Or(turn.Phase, r.Phase)
	r.emitFor(ctx, step, event.Event{Type: event.ModelCall, Model: model.Name, Content: ask.Summary, Phase: turn.Phase})
	r.describe(ctx)

	outcome, err := r.takeTurn(ctx, step, model, turn)
	if step.kept = outcome.Kept; endsTheRun(err) {
		return effect.Result{}, plainError(err)
	} else if err != nil {
		return effect.Result{Fault: faultOf(err)}, nil
	}
	step.expect(outcome.Echo)
	r.emitFor(ctx, step, event.Event{Type: event.Usage, Model: outcome.Reply.Model, Usage: &outcome.Reply.Usage})
	return effect.Result{Reply: outcome.Reply}, nil
}

// modelFor returns the run's model as the skill has changed it. Options and effort are not carried to another, which may refuse them.
func (in Input) modelFor(turn *activities.Turn) provider.Settings {
	model, choice := in.Model, turn.Choice
	if choice.Name != "" && choice.Name != model.Name {
		model = provider.Settings{Name: choice.Name, Temperature: model.Temperature, MaxTokens: model.MaxTokens}
	}
	model.Temperature, model.MaxTokens = cmp.Or(choice.Temperature, model.Temperature), cmp.Or(choice.MaxTokens, model.MaxTokens)
	model.Reasoning = cmp.Or(choice.Reasoning, model.Reasoning, turn.UsualReasoning)
	return model
}

func (r *run) takeTurn(ctx workflow.Context, step *openStep, model provider.Settings, turn activities.Turn) (outcome activities.ModelOutcome, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             markdownText(step.ask.Summary),
		StartToCloseTimeout: longestModelTurn,
		HeartbeatTimeout:    heartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: activities.ModelAttempts, MaximumInterval: afterWorkerDeath},
	})
	for {
		in := activities.ModelTurnInput{Step: r.heading(step), Model: model, Turn: turn}
		in.Traceparent = r.traceparent(ctx, step.Scope)
		outcome, err = r.worker.callThroughGate(ctx, in)
		if faultOf(err).Kind != activities.NoKeyType && !isBlobOutage(err) {
			return outcome, err
		}
	}
}

// isBlobOutage reports whether an activity's last attempt failed for the blob store. That is not the call's doing, so the run waits it out.
func isBlobOutage(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == activities.BlobOutageType {
			return true
		}
	}
	return false
}

// endsTheRun reports whether an activity's error is none for the skill to catch.
func endsTheRun(err error) bool {
	return temporal.IsCanceledError(err) || err != nil && faultOf(err).Kind == activities.LostType
}

// faultOf describes an activity that failed for good, without Temporal's wrapping.
func faultOf(err error) *effect.Fault {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		fault := &effect.Fault{Kind: cmp.Or(failure.Type(), string(provider.Unavailable)), Message: failure.Message()}
		if fault.Kind == effect.ContextTooLong {
			_ = failure.Details(&fault.Window) // Without one, the engine finds the window by trying.
		}
		return fault
	}
	return &effect.Fault{Kind: string(provider.Unavailable), Message: "no worker finished the call in time"}
}
