package run

import (
	"encoding/json"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
)

// step is an effect in progress. Only its api.OpenStep goes on in a new history.
type step struct {
	api.OpenStep

	// spec is nil until the step has a coroutine in this history.
	spec  *api.StepSpec
	files journal.Files
	// isParked says that it waits for a person, the clock or a wave.
	isParked bool
	// label is what the UI shows.
	label string
	// seconds is how long it took, once it has ended.
	seconds float32

	// arguments are those of a tool call.
	arguments json.RawMessage
	// refusedHosts are those that its command could not reach.
	refusedHosts  []string
	stayedOffline bool

	// model and price are those of a model call, and unanswered counts its tries that gave no reply.
	model      string
	price      api.Price
	isPriced   bool
	unanswered journal.Calls
	stored     api.StoredPrefix
	// awaitsBudget says that its call is being admitted, and hasBegun that it has been announced.
	awaitsBudget, hasBegun bool
}

// entry returns the step as the journal holds it, still without its number there.
func (s *step) entry(result effect.Result) journal.Entry {
	if s.reusedResult() > 0 {
		entry := s.spec.ReusedEntry(s.files)
		entry.Started = s.Since.UTC()
		return entry
	}
	entry := s.spec.Entry(result, s.files)
	entry.Model = s.model
	entry.Cost = s.price.Of(result.Reply)
	hasUsedTokens := result.Reply != nil || s.unanswered.Count > 0
	entry.IsFree = s.isPriced && hasUsedTokens && entry.Cost+s.unanswered.Cost == 0
	entry.Seconds = s.seconds
	entry.Started = s.Since.UTC()
	entry.Decision = s.Settled
	entry.Unanswered = s.unanswered
	entry.RefusedHosts = s.refusedHosts
	entry.StayedOffline = s.stayedOffline
	return entry
}

// reuse says that the step takes the result of an earlier run, and returns that.
func (s *step) reuse(ctx workflow.Context, events *eventLog, summary string) effect.Result {
	reused := s.spec.Reused
	kept := event.Event{Type: event.Log, Content: fmt.Sprintf("Kept the result of step %d of run %s: %s", reused.Step, reused.Run, summary)}
	if s.spec.Tool != nil {
		kept.ToolName = s.spec.Tool.Name
	}
	events.emitFor(ctx, s, kept)
	return s.spec.ReusedEntry(s.files).Result
}

// activityInput returns the part of its input that each of the step's activities has.
func (s *step) activityInput(events api.PendingEvents) api.Step {
	return api.Step{Number: s.Number, Fingerprint: s.spec.Fingerprint, Events: events}
}

// expect stops the task if the outcome in the history is that of another request than the skill makes now.
func (s *step) expect(outcome api.StepOutcome) {
	if outcome.Fingerprint != s.spec.Fingerprint && !s.spec.MayVary {
		stopTask(fmt.Sprintf("%s: at step %d the skill asks for %q, which is not what its history answers", s.spec.Place, s.Number, s.spec.Summary))
	}
}

// reusedResult returns the number of the earlier run's result that answers the step, or zero. A step that has asked a person goes on with that.
func (s *step) reusedResult() int {
	if s.spec == nil || s.spec.Reused == nil || s.Request != nil || s.Proposal != nil || s.Deferral != nil {
		return 0
	}
	return s.spec.Reused.Number
}

// waitsForServer reports whether a tool call waits for a host or a service.
func (s *step) waitsForServer() bool { return s.Request == nil && !s.Until.IsZero() }

func (s *step) spanKey() string { return fmt.Sprint("step-", s.Number) }

// startTimer starts the step's timer, or in a later history what is left of it.
func (s *step) startTimer(ctx workflow.Context, length time.Duration, summary string) workflow.Future {
	if s.Until.IsZero() {
		s.Until = workflow.Now(ctx).Add(length)
	}
	return workflow.NewTimerWithOptions(ctx, s.Until.Sub(workflow.Now(ctx)), workflow.TimerOptions{Summary: summary})
}
