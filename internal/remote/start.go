package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/replay/rowstore"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

const (
	// LongestID is the limit on an id that a user chooses.
	LongestID = 200
	// longestDerivedID leaves room for the number of a row.
	longestDerivedID = LongestID + 30
)

// CheckID returns an error for an id that is too long, or that Temporal or a shell cannot take.
func CheckID(id string, longest int) error {
	// Temporal's client sends the id in a header, which takes only ASCII.
	unfit := func(r rune) bool { return r < ' ' || r > '~' }
	if len(id) > longest || strings.ContainsFunc(id, unfit) || strings.HasPrefix(id, "-") || id != strings.TrimSpace(id) {
		return fmt.Errorf("an id is at most %d printable ASCII characters, and does not start with - or a space or end in a space", longest)
	}
	return nil
}

// Start starts the workflow of a run or batch, unless one of that id has the same hash of its input. Run gives its search attributes.
func Start[T api.Input | api.BatchInput](ctx context.Context, w Workflow, input T, run api.Input, hash string) error {
	if err := w.service.CheckKey(ctx); err != nil {
		return err
	}
	_, err := w.service.Temporal.ExecuteWorkflow(ctx, w.startOptions(run, hash), w.Type, input)
	if _, exists := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); exists {
		return w.CheckSameInput(ctx, hash)
	}
	return Explain(w.ID, err)
}

// Reopen starts a new history for a batch that has ended, and sends it a signal. It needs the retry lock.
func (w Workflow) Reopen(ctx context.Context, input api.BatchInput, control api.Control) error {
	if err := w.service.CheckKey(ctx); err != nil {
		return err
	}
	hash, err := w.inputHash(ctx)
	if err != nil {
		return Explain(w.ID, err)
	}
	identity, err := w.service.Identify(ctx, w.ID)
	if err != nil {
		return err
	}
	options := w.startOptions(control.Settings.Run, hash)
	options.Memo[api.FirstHistoryMemo] = identity.FirstHistory
	options.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE
	options.WorkflowExecutionErrorWhenAlreadyStarted = false
	_, err = w.service.Temporal.SignalWithStartWorkflow(ctx, w.ID, api.ControlSignal, control, options, w.Type, input)
	return Explain(w.ID, err)
}

func (w Workflow) startOptions(input api.Input, hash string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID:                                       w.ID,
		TaskQueue:                                w.service.TaskQueue,
		WorkflowIDReusePolicy:                    enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		WorkflowExecutionErrorWhenAlreadyStarted: true,
		TypedSearchAttributes:                    temporal.NewSearchAttributes(input.SearchAttributes()...),
		StaticSummary:                            input.Summary(),
		Memo:                                     map[string]any{api.InputMemo: hash},
	}
}

// CheckSameInput refuses an id that was started with another input. For one that is free it returns an ErrNotFound.
func (w Workflow) CheckSameInput(ctx context.Context, hash string) error {
	earlier, err := w.inputHash(ctx)
	if err == nil && earlier != hash {
		return refuse.Errorf("a run or batch with the id %s exists, with another skill or other inputs; choose another id", w.ID)
	}
	return Explain(w.ID, err)
}

func (w Workflow) inputHash(ctx context.Context) (hash string, err error) {
	description, err := w.describe(ctx)
	if err != nil {
		return "", err
	}
	// A workflow that another program started has none.
	err = Decode(ctx, w.service, description.GetWorkflowExecutionInfo().GetMemo().GetFields()[api.InputMemo], &hash)
	if errors.Is(err, encryption.ErrMissingKey) {
		return "", err
	}
	return hash, nil
}

var errNoInput = errors.New("was started without an input")

// StoredInput returns what a run was given, with the seed that it chose, and apart from any batch or schedule.
// Its checkpoint holds only what the run keeps in every history: its origin, its lineage, and what it may reuse.
func (w Workflow) StoredInput(ctx context.Context) (input api.Input, err error) {
	if _, err := w.IsOpen(ctx); err != nil {
		return input, err
	}
	found, err := w.describe(ctx)
	info := found.GetWorkflowExecutionInfo()
	var start *historypb.WorkflowExecutionStartedEventAttributes
	if err == nil {
		start, err = w.startEvent(ctx, info.GetExecution().GetRunId())
	}
	if err != nil {
		row, err := w.unchangedRow(ctx, err)
		return asStored(row.input, w.ID), err
	}
	if arguments := start.GetInput().GetPayloads(); len(arguments) > 0 {
		err = Decode(ctx, w.service, arguments[0], &input)
	} else {
		err = refuse.Errorf("run %s %w", w.ID, errNoInput)
	}
	// A later history's input has the defaults in it.
	if memo := info.GetMemo().GetFields()[api.DefaultsMemo]; memo != nil && start.GetContinuedExecutionRunId() == "" {
		var defaults api.Defaults
		err = cmp.Or(err, Decode(ctx, w.service, memo, &defaults))
		input = defaults.Complete(input)
	}
	if memo := info.GetMemo().GetFields()[api.EngineMemo]; memo != nil && start.GetContinuedExecutionRunId() == "" {
		err = cmp.Or(err, Decode(ctx, w.service, memo, &input.Skill.Engine))
	}
	input.Rows = rowstore.Open(ctx, w.Blobs(), input.Rows)
	return asStored(input, start.GetFirstExecutionRunId()), err
}

// asStored takes the id of the run's first history.
func asStored(input api.Input, first string) api.Input {
	inherited := api.Checkpoint{Lineage: input.LineageFor(first), ReusedSettings: input.ForEngine().ReusedSettings}
	if input.Checkpoint != nil {
		inherited.Origin = input.Checkpoint.Origin
		inherited.Reusable = input.Checkpoint.Reusable
	}
	input.Seed = input.SeedFor(first)
	input.Checkpoint = &inherited
	input.Job = input.Job.Standalone()
	return input
}

// startEvent returns the first event of one of the run's histories.
func (w Workflow) startEvent(ctx context.Context, history string) (*historypb.WorkflowExecutionStartedEventAttributes, error) {
	first, err := w.service.Temporal.GetWorkflowHistory(ctx, w.ID, history, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT).Next()
	return first.GetWorkflowExecutionStartedEventAttributes(), err
}
