// Package workflowtest runs a workflow in the SDK's test environment, with no server and on a simulated clock.
//
// Handlers stand in for all that the workflow starts or sends. They run as its coroutines, so they take time with
// workflow.Sleep and a test goes the same way every time. Nothing retries them: a handler's error is the final one.
package workflowtest

import (
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
)

// TaskQueue is that of the workflow.
const TaskQueue = "dml"

// Start is when the workflow's first history starts.
var Start = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// Env is the world of one workflow, through all its histories.
type Env struct {
	// TestWorkflowEnvironment is that of the current history, and nil before Execute.
	*testsuite.TestWorkflowEnvironment
	T testing.TB
	// Attributes are the search attributes that the workflow starts with.
	Attributes temporal.SearchAttributes
	// IsByHand leaves out the memo that our client gives a workflow.
	IsByHand bool
	// Predates names the changes to the workflow's code that its histories do not have.
	Predates []string

	id       string
	handlers map[string]handler
	commands []Command
	actions  []*action
	details  func() string
}

type action struct {
	at     time.Duration
	do     func()
	isDone bool
}

// New returns the world of a workflow of this id.
func New(t testing.TB, id string) *Env {
	return &Env{T: t, id: id, handlers: map[string]handler{}}
}

// At has something happen so long after Start. The test fails if the workflow ends first.
func (e *Env) At(elapsed time.Duration, do func()) {
	a := &action{at: elapsed, do: do}
	e.actions = append(e.actions, a)
	if e.TestWorkflowEnvironment != nil {
		e.schedule(a)
	}
}

func (e *Env) schedule(a *action) {
	e.RegisterDelayedCallback(func() {
		a.isDone = true
		a.do()
	}, a.at-e.Elapsed())
}

// SignalAt sends a signal so long after Start. Its value is JSON, as a person might type it.
func (e *Env) SignalAt(elapsed time.Duration, name, value string) {
	e.At(elapsed, func() { e.SignalWorkflow(name, json.RawMessage(value)) })
}

// Elapsed returns the time since Start.
func (e *Env) Elapsed() time.Duration { return e.Now().Sub(Start) }

// Query asks the current history.
func Query[Out any](e *Env, name string, args ...any) (out Out) {
	e.T.Helper()
	answer, err := e.QueryWorkflow(name, args...)
	if err == nil {
		err = answer.Get(&out)
	}
	if err != nil {
		e.T.Errorf("the query %s: %v", name, err)
	}
	return out
}

// Details returns what the Temporal UI shows as the workflow's current details.
func (e *Env) Details() string {
	return e.details()
}

// WantDetails requires the current details to have some texts.
func (e *Env) WantDetails(texts ...string) {
	e.T.Helper()
	for _, text := range texts {
		if !strings.Contains(e.Details(), text) {
			e.T.Errorf("after %s the details lack %q:\n%.2000s", e.Elapsed(), text, e.Details())
		}
	}
}

// WantDetailsAt is WantDetails so long after Start.
func (e *Env) WantDetailsAt(elapsed time.Duration, texts ...string) {
	e.At(elapsed, func() { e.WantDetails(texts...) })
}

// Execute runs a workflow to its end. Each new history is noted as a command named Rollover.
func Execute[In, Out any](e *Env, run func(workflow.Context, In) (Out, error), in In) (Out, error) {
	e.T.Helper()
	for {
		out, err := executeHistory(e, run, in)
		rollover, ok := errors.AsType[*workflow.ContinueAsNewError](err)
		if !ok {
			e.checkActions()
			return out, err
		}
		in = *new(In)
		if err := converter.GetDefaultDataConverter().FromPayloads(rollover.Input, &in); err != nil {
			e.T.Fatal(err)
		}
		e.note(Command{Name: Rollover}, in)
	}
}

func executeHistory[In, Out any](e *Env, run func(workflow.Context, In) (Out, error), in In) (out Out, err error) {
	e.startHistory()
	hasReturned := false
	history := func(ctx workflow.Context, in In) error {
		workflow.GetInfo(ctx).FirstRunID = "first"
		e.details = func() string { return workflow.GetCurrentDetails(ctx) }
		out, err = run(ctx, in)
		hasReturned = true
		return nil
	}
	e.RegisterWorkflowWithOptions(history, workflow.RegisterOptions{Name: "history"})
	e.ExecuteWorkflow("history", in)
	if !hasReturned {
		return out, e.GetWorkflowError()
	}
	return out, err
}

func (e *Env) startHistory() {
	now := Start
	isFirst := e.TestWorkflowEnvironment == nil
	if !isFirst {
		now = e.Now()
	}
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	e.TestWorkflowEnvironment = suite.NewTestWorkflowEnvironment()
	e.SetStartTime(now)
	e.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: e.id, TaskQueue: TaskQueue})
	e.SetCurrentHistoryLength(1)
	if !isFirst {
		e.SetContinuedExecutionRunID("earlier")
	}
	if err := e.SetTypedSearchAttributesOnStart(e.Attributes); err != nil {
		e.T.Fatal(err)
	}
	if !e.IsByHand {
		if err := e.SetMemoOnStart(map[string]any{api.InputMemo: "hash"}); err != nil {
			e.T.Fatal(err)
		}
	}
	// These two are in real time, and must outlast a busy machine.
	e.SetTestTimeout(time.Minute)
	e.SetWorkerOptions(worker.Options{
		DeadlockDetectionTimeout: time.Minute,
		Interceptors:             []interceptor.WorkerInterceptor{&workerInterceptor{env: e}},
	})
	for _, a := range e.actions {
		if !a.isDone {
			e.schedule(a)
		}
	}
}

func (e *Env) checkActions() {
	e.T.Helper()
	for _, a := range e.actions {
		if !a.isDone {
			e.T.Errorf("the workflow ended after %s, before what was to happen at %s", e.Elapsed(), a.at)
		}
	}
}
