package workflows

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/replay/machines"
	"github.com/durableclause/durableclause/journal"
)

// FailureType is the type of the error of a run that failed.
const FailureType = "SkillFailed"

// run is the state of one history of a run.
type run struct {
	Checkpoint
	worker          *Workflows
	input           Input
	state           State
	requiresSandbox bool
	// lease holds the machine of a first history, which the worker may drop while the run waits.
	lease Lease
	// lastKept is of the turn that the last entry answers.
	lastKept activities.Kept

	// stepError is the first of a step that ends the run.
	stepError               error
	isEnding, isHandingOver bool
	// inFlight and awaitingBatch are the sums of the estimates for model calls.
	inFlight, awaitingBatch Tally
	rowBudget               rowBudget
	// copiesInUse says which working copies commands have.
	copiesInUse []bool
	// lacksPlace says that a row has given up its place in its batch.
	lacksPlace bool
	placeLock  workflow.Mutex

	// segment is what has not been sealed, and segmentBytes about the size of its entries.
	segment      journal.Segment
	segmentBytes int
	// recent is the segment's entries, or just after a seal the last entry.
	recent []journal.Entry
	// unpublished events wait for the next activity.
	unpublished []event.Event
	// unsureAt is the length of the history in the last task that markUnsure was called in.
	unsureAt int
}

// Workflows holds what a worker's runs share. None of it bears on what a run does, only on when.
type Workflows struct {
	NewLease func() Lease
	// Roles are the worker's own.
	Roles []Role
	// Observer may be nil.
	Observer Observer
	// HeartbeatTimeout is how long Temporal waits to hear of a call before it gives it to another worker. A replay does not compare it.
	HeartbeatTimeout time.Duration
}

// skillError is a failure that the skill came to by itself, and would come to again.
type skillError struct{ error }

// Run runs a skill to its end.
func (w *Workflows) Run(ctx workflow.Context, input Input) (State, error) {
	r := &run{worker: w, input: input, lease: w.NewLease(), state: State{Status: event.Running}, placeLock: workflow.NewMutex(ctx)}
	defer r.lease.Release()
	if input.Checkpoint != nil {
		r.Checkpoint = *input.Checkpoint
	}
	if grant := input.Job.Grant; grant != nil {
		r.Sizes.merge(grant.Sizes)
	}
	if r.hasRequests() {
		r.state.Status = event.Waiting
		r.describe(ctx)
	}
	r.Lineage = input.LineageFor(workflow.GetInfo(ctx).FirstRunID)
	r.input.Seed = input.SeedFor(workflow.GetInfo(ctx).FirstRunID)
	if err := errors.Join(
		workflow.SetQueryHandler(ctx, StateQuery, r.queryState),
		workflow.SetQueryHandler(ctx, StoryQuery, r.queryStory),
		workflow.SetQueryHandler(ctx, JournalQuery, r.queryJournal),
	); err != nil {
		return State{}, err
	}
	r.observeStart(ctx)
	limited, stop := r.withDeadline(ctx)
	workflow.Go(limited, r.listen)
	answer, err := r.solve(limited)
	r.lease.Release()
	if workflow.IsContinueAsNewError(err) {
		// Its waiting steps are not stopped, since a query that this history still answers must show them.
		return State{}, err
	}
	if temporal.IsCanceledError(err) && ctx.Err() == nil {
		err = fmt.Errorf("the time budget of %s is spent; --timeout raises it", seconds(r.input.Budget.TimeoutSeconds))
	}
	unrecorded := r.windUp(limited)
	stop()
	if err == nil {
		err = unrecorded
	}
	return r.finish(ctx, answer, err)
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }

// withDeadline returns a context that is cancelled when the run's time is spent.
func (r *run) withDeadline(ctx workflow.Context) (workflow.Context, workflow.CancelFunc) {
	ctx, cancel := workflow.WithCancel(ctx)
	if r.input.Budget.TimeoutSeconds > 0 {
		if r.Deadline.IsZero() {
			r.Deadline = workflow.Now(ctx).Add(seconds(r.input.Budget.TimeoutSeconds))
		}
		timer := workflow.NewTimerWithOptions(ctx, r.Deadline.Sub(workflow.Now(ctx)), workflow.TimerOptions{Summary: "the time budget"})
		workflow.Go(ctx, func(ctx workflow.Context) {
			_ = timer.Get(ctx, nil) // Either way, the context is to end.
			cancel()
		})
	}
	return ctx, cancel
}

func (r *run) solve(ctx workflow.Context) (answer *string, err error) {
	if err := r.start(ctx); err != nil {
		return nil, err
	}
	for {
		progress, err := r.advance(ctx)
		if errors.Is(err, errHeavy) {
			return nil, r.rollOver(ctx)
		} else if err != nil {
			return nil, err
		}
		r.relay(ctx, progress.Events)
		switch outcome := progress.Outcome; {
		case outcome != nil && outcome.OverLimit:
			return nil, errors.New(outcome.Error)
		case outcome != nil && outcome.Error != "":
			r.state.NoSolution = outcome.NoSolution
			return nil, skillError{errors.New(outcome.Error)}
		case outcome != nil:
			return outcome.Answer, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !progress.Waits():
			err = r.breathe(ctx)
		default:
			err = r.takeSteps(ctx, progress.Asks(), progress.Queued)
		}
		if err != nil {
			return nil, err
		}
		if r.wantsNewHistory(ctx) {
			return nil, r.rollOver(ctx)
		}
	}
}

func (r *run) start(ctx workflow.Context) error {
	if err := errors.Join(r.label(ctx), r.input.Check()); err != nil {
		return err
	}
	if r.input.Skill.Name == "" {
		return errors.New(`the input has no skill; give one as {"skill": "agent_main :- answer(hello)."}`)
	}
	program, err := engine.Load(r.input.Skill)
	if err != nil && r.Steps > 0 {
		stopTask(err.Error())
	} else if err != nil {
		return err
	}
	r.requiresSandbox = program.RequiresSandbox()
	if r.input.Checkpoint != nil {
		if r.Seq == 0 && r.Origin != "" {
			r.emit(ctx, event.Event{Type: event.Log, Content: fmt.Sprintf("The first %d steps are those of run %s.", r.Steps, r.Origin)})
		}
		return r.placeScripts(ctx, program)
	}
	machine, err := machines.New(program, r.input.ForEngine())
	if err != nil {
		return err
	}
	r.lease.Park(machine)
	return r.prepare(ctx, program)
}
