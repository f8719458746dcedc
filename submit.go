package durableclause

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	"go.opentelemetry.io/otel/propagation"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Input is a skill with all that a run of it is given.
type Input = api.Input

// SubmitSource starts a run of DML text.
func (c *Client) SubmitSource(ctx context.Context, source string, options RunOptions) (*Run, error) {
	return c.SubmitSkill(ctx, Source(source), options)
}

// SubmitFile starts a run of a skill's file, as it and the files that it consults or links are now.
// Those are looked for beside it, and then in the workspace.
func (c *Client) SubmitFile(ctx context.Context, file string, options RunOptions) (*Run, error) {
	skill, err := readSkillWith(file, cmp.Or(options.Workspace, c.options.Defaults.Workspace))
	if err != nil {
		return nil, err
	}
	return c.SubmitSkill(ctx, skill, options)
}

// SubmitSkill checks a skill and starts a run of it, with the client's Defaults for what the options leave out.
// The run outlives ctx and this process. What keeps it from starting is ErrRefused, and wraps engine.Problems if the skill has them.
func (c *Client) SubmitSkill(ctx context.Context, skill Skill, options RunOptions) (*Run, error) {
	input, err := c.NewInput(skill, options)
	if err != nil {
		return nil, err
	}
	input = input.WithEngine(version.Current)
	if err := cmp.Or(checkBeforeRunning(input), Validate(options.ID, input)); err != nil {
		return nil, err
	}
	id := cmp.Or(options.ID, NewID(skill.Name))
	for _, note := range unreadParams(input) {
		c.options.Temporal.Logger.Warn(note, "run", id)
	}
	if dir := cmp.Or(options.Workspace, c.options.Defaults.Workspace); dir != "" {
		var notes []string
		input.Workspace, notes, err = c.CaptureWorkspace(ctx, id, dir)
		if err != nil {
			return nil, err
		}
		for _, note := range notes {
			c.options.Temporal.Logger.Warn(note, "run", id)
		}
	}
	return c.Submit(ctx, id, input)
}

// NewInput is RunOptions.Input with the client's Defaults, such as for the Run of BatchSettings.
func (c *Client) NewInput(skill Skill, options RunOptions) (Input, error) {
	return options.WithDefaults(c.options.Defaults).Input(skill)
}

// Submit starts a run, under a new id if id is empty. If a run of that id exists,
// Submit returns it, provided that its input was the same. The run joins the trace of ctx, if that has one.
func (c *Client) Submit(ctx context.Context, id string, input Input) (*Run, error) {
	input = input.WithLatestTable()
	if input.StartsAfresh() {
		input = input.WithEngine(version.Current)
	}
	if err := Validate(id, input); err != nil {
		return nil, err
	}
	if err := c.service.CheckDeferral(ctx, input); err != nil {
		return nil, err
	}
	if id == "" {
		id = NewID(input.Skill.Name)
	}
	encoded, err := json.Marshal(identityOf(input))
	if err != nil {
		return nil, refuse.Wrap(err)
	}
	trace := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, trace)
	input.Caller = trace.Get("traceparent")
	input.ChecksAddresses = true
	if err := remote.Start(ctx, c.service.Run(id), input, input, blob.Hash(encoded)); err != nil {
		return nil, err
	}
	return c.Run(id), nil
}

func identityOf(input Input) Input {
	input.Caller = ""
	input.ChecksAddresses = false
	input = input.WithoutTable().WithoutEngine()
	// The default counts as what it was in the first release, whose runs and batches can be submitted again.
	const firstDefaultGas = 100_000_000
	if input.Gas == engine.DefaultGas {
		input.Gas = firstDefaultGas
	}
	// The ticket stands for the folder, whose files may have changed since, not least by this very run.
	if input.Workspace.Ticket != "" {
		input.Workspace.Root = ""
	}
	return input
}

// Validate returns the error, which is ErrRefused, that Submit would give before it asks the server.
func Validate(id string, input Input) error {
	input = input.WithLatestTable()
	program, err := engine.Load(input.Skill)
	if err == nil {
		err = errors.Join(program.Accepts(len(input.Args)), program.CheckParams(input.Params), program.CheckContext(input.Inputs), input.Check(), CheckNewID(id))
	}
	if err == nil && input.Rows.Count == 0 {
		err = jobs.CheckNeedsNoRows(program)
	}
	if err != nil {
		return refuse.Wrap(err)
	}
	return nil
}

// CheckNewID returns an ErrRefused for an id that no new run or batch can have.
func CheckNewID(id string) error {
	_, isRow := api.BatchOf(id)
	_, isFired := api.FiringOf(id)
	if isRow || isFired || strings.HasPrefix(id, api.ScheduleOwner("")) || strings.HasPrefix(id, api.NoticePrefix) || api.IsWaveID(id) {
		return refuse.Errorf("the id %s has a form that is kept for the work of batches, schedules and webhooks; choose another", id)
	}
	if err := remote.CheckID(id, remote.LongestID); err != nil {
		return refuse.Wrap(err)
	}
	return nil
}

// NewID returns an unused id. It starts with the skill's name, so that a list of runs is readable.
func NewID(skill string) string {
	const (
		nameLength   = 32
		randomLength = 10
	)
	words := strings.FieldsFunc(strings.TrimSuffix(skill, path.Ext(skill)), func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) == 0 {
		words = []string{"run"}
	}
	return fmt.Sprintf("%.*s-%s", nameLength, strings.Join(words, "-"), strings.ToLower(rand.Text()[:randomLength]))
}

// Child is a run that a workflow of yours has started. It is an ordinary run too, under its ID.
type Child struct {
	ID     string
	future workflow.ChildWorkflowFuture
}

// StartChild starts a run from a workflow, whose worker's client must come from Dial or pass Wrap. The context's
// ChildWorkflowOptions count; the task queue is the parent's unless they name another. The run is cancelled when ctx
// is, and by default when the parent ends. A workflow reads no folder, so the options cannot have a Workspace.
func StartChild(ctx workflow.Context, skill Skill, options RunOptions) (*Child, error) {
	if options.Workspace != "" {
		return nil, refuse.Errorf("a child run cannot be given a folder as its workspace")
	}
	input, err := options.Input(skill)
	err = cmp.Or(err, CheckNewID(options.ID))
	if err != nil {
		return nil, err
	}
	child := workflow.GetChildWorkflowOptions(ctx)
	if err := remote.CheckChildKey(ctx, child.TaskQueue); err != nil {
		return nil, err
	}
	child.WorkflowID = cmp.Or(options.ID, child.WorkflowID)
	child.StaticSummary = cmp.Or(child.StaticSummary, input.Summary())
	// A run that is terminated cannot end its commands or seal its journal.
	child.ParentClosePolicy = cmp.Or(child.ParentClosePolicy, enums.PARENT_CLOSE_POLICY_REQUEST_CANCEL)
	child.WaitForCancellation = true
	// A second run of an id would share the first one's blobs, events and idempotency keys.
	child.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
	child.RetryPolicy = nil
	input = input.WithEngine(version.Current)
	input.ChecksAddresses = true
	future := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, child), api.RunName, input)
	var started workflow.Execution
	if err := future.GetChildWorkflowExecution().Get(ctx, &started); err != nil {
		return nil, err
	}
	return &Child{ID: started.ID, future: future}, nil
}

// Wait returns the run's final state. That the run failed or was cancelled is in the state, and is not an error.
func (c *Child) Wait(ctx workflow.Context) (state State, err error) {
	err = c.future.Get(ctx, &state)
	if _, ended := errors.AsType[*temporal.ChildWorkflowExecutionError](err); ended {
		return remote.RunStateAfter(err), nil
	}
	return state, err
}

// Result waits for the run's answer. For a run that failed or was cancelled, the error is a *RunError.
func (c *Child) Result(ctx workflow.Context) (string, error) {
	final, err := c.Wait(ctx)
	if err != nil {
		return "", err
	}
	return answerOf(c.ID, final)
}
