package run

import (
	"errors"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/budget"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// run is one history of a run.
type run struct {
	input api.Input
	// from is the checkpoint that the history started with, or the zero one.
	from     api.Checkpoint
	deadline time.Time
	// end has the fields of the state that only a run that is ending has.
	end api.State

	steps     *steps
	events    *eventLog
	journal   *journalWriter
	files     *files
	meter     *budget.Meter
	solver    *solver
	spans     *spans
	display   *display
	notices   *notices
	batch     *batchLink
	requests  *requests
	deferrals *deferrals
	models    *modelCaller
	tools     *toolCaller
}

// newRun makes the parts. Each knows only those that are made before it.
func newRun(ctx workflow.Context, w *Workflow, input api.Input) *run {
	r := &run{input: input}
	if input.Checkpoint != nil {
		r.from = *input.Checkpoint
	}
	firstHistory := workflow.GetInfo(ctx).FirstRunID
	r.from.Lineage = input.LineageFor(firstHistory)
	r.input.Seed = input.SeedFor(firstHistory)
	r.deadline = r.from.Deadline
	// Such a run was started by hand, or else before there was the rule.
	if !input.ChecksAddresses && workflow.GetInfo(ctx).ContinuedExecutionRunID == "" {
		r.input.ChecksAddresses = execute.HasChange(ctx, "check-addresses")
	}

	r.steps = newSteps(r.from)
	r.events = &eventLog{seq: r.from.Seq, fromEngine: r.from.Emitted}
	r.journal = &journalWriter{events: r.events, engine: input.Skill.Version(), sealed: r.from.Journal, steps: r.from.Steps}
	r.files = &files{RunFiles: r.from.RunFiles, events: r.events, submitted: input.Workspace}
	r.meter = &budget.Meter{Usage: r.from.Usage, Sizes: r.from.Sizes, Budget: input.Budget, Table: input.Context.Table, Job: &r.input.Job}
	if grant := input.Job.Grant; grant != nil {
		r.meter.Sizes.Merge(grant.Sizes)
	}
	r.solver = &solver{input: &r.input, lease: w.NewLease(), steps: r.steps, events: r.events, journal: r.journal, files: r.files}
	r.solver.problems = r.from.Problems
	r.spans = &spans{input: &r.input, observer: w.Observer, began: r.from.Began, scopes: r.from.Scopes}
	r.display = &display{status: event.Running, steps: r.steps, meter: r.meter, console: w.Console, ignored: r.from.Ignored}
	r.notices = &notices{input: &r.input, meter: r.meter, sent: r.from.Notices}
	r.batch = newBatchLink(ctx, &r.input, r.meter, r.steps, r.state)
	r.requests = &requests{
		count:           r.from.Requests,
		settled:         r.from.Settled,
		approvalTimeout: api.Seconds(input.ApprovalTimeoutSeconds),
		steps:           r.steps,
		events:          r.events,
		spans:           r.spans,
		display:         r.display,
		notices:         r.notices,
		batch:           r.batch,
	}
	r.deferrals = newDeferrals(ctx, &r.input, r.from.Waves, r.steps, r.meter, r.batch)
	r.models = &modelCaller{
		deferrals: r.deferrals,
		worker:    w,
		model:     input.Model,
		phase:     r.from.Phase,
		steps:     r.steps,
		events:    r.events,
		meter:     r.meter,
		spans:     r.spans,
		display:   r.display,
		batch:     r.batch,
	}
	r.tools = &toolCaller{
		worker:          w,
		steps:           r.steps,
		batch:           r.batch,
		policy:          input.Policy,
		checksAddresses: r.input.ChecksAddresses,
		lineage:         r.from.Lineage,
		events:          r.events,
		spans:           r.spans,
		display:         r.display,
		requests:        r.requests,
	}
	return r
}

// checkpoint returns what the next history starts from.
func (r *run) checkpoint() *api.Checkpoint {
	next := r.from
	next.Deadline = r.deadline
	next.Started, next.Open, next.Finished = r.steps.save()
	next.Seq = r.events.seq
	next.Emitted = r.events.fromEngine
	next.Journal = r.journal.sealed
	next.Steps = r.journal.steps
	next.RunFiles = r.files.RunFiles
	next.Usage = r.meter.Usage
	next.Sizes = r.meter.Sizes
	next.Began = r.spans.began
	next.Scopes = r.spans.scopes
	next.Notices = r.notices.sent
	next.Requests = r.requests.count
	next.Settled = r.requests.settled
	next.Ignored = r.display.ignored
	next.Waves = *r.deferrals.waves.Waves
	next.Phase = r.models.phase
	next.Problems = r.solver.problems
	return &next
}

func (r *run) state() api.State {
	state := r.end
	state.Status = r.display.status
	state.Origin = r.from.Origin
	state.Steps = r.journal.steps + len(r.steps.finished) + len(r.steps.open)
	state.Pending = r.steps.pendingRequests()
	state.Journal = r.journal.sealed
	state.Base = r.files.Base
	state.Workspace = api.Workspace{Root: r.files.Files.Workspace, Ticket: r.input.Workspace.Ticket}
	state.Usage = r.meter.Usage
	state.Settled = r.requests.settled
	if !state.Status.Final() {
		state.Deferred = r.deferrals.state()
	}
	state.Phase = r.models.phase
	state.Problems = r.solver.problems
	return state
}

func (r *run) answerQueries(ctx workflow.Context) error {
	return errors.Join(
		workflow.SetQueryHandler(ctx, api.StateQuery, func() (api.State, error) { return r.state(), nil }),
		workflow.SetQueryHandler(ctx, api.StoryQuery, r.journal.queryStory),
		workflow.SetQueryHandler(ctx, api.JournalQuery, r.journal.queryEntries),
		workflow.SetQueryHandler(ctx, api.TimelineQuery, r.queryTimeline),
	)
}

// log writes a line to the worker's log, to which Temporal adds the run's id. It holds no text of users or models.
func (r *run) log(ctx workflow.Context, message string) {
	fields := []any{"skill", r.input.Skill.Name, "steps", r.journal.steps, "tokens", r.meter.Usage.TotalTokens}
	if trace := r.spans.traceparent(ctx, api.RunKey); trace != "" {
		fields = append(fields, "traceparent", trace)
	}
	workflow.GetLogger(ctx).Info(message, fields...)
}
